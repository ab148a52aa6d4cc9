# Run this study with: domainvec run study.yaml
name: my-study # the results go to results/my-study/
base_model: intfloat/e5-small-v2 # a name on Hugging Face, or a folder
domain: documents/ # your domain's text: a file, folder, glob or archive; for a table, {path: notes.csv, text: body}
task: labelled.csv # columns text and label; for others, {path: labelled.csv, text: body, label: topic}

# Without a task you get vectors and an encoder, and `domainvec suggest` chooses texts to label.
# Commented keys show their defaults.
# teacher: auto # the sentence encoder to distil: the base model, if that is one; null for none
# positive: "yes" # with two classes, the one whose F1 counts
# rivals: null # a list, such as [tfidf, base, adapted, distilled, encoder], scores those too, and takes longer
# tune: true # tunes the teacher on the labels, to teach the student; false exports the blend, in far less time
# export_encoder: false # true exports the cascade, which asks the tuned teacher where the student is unsure
# split: null # follows a column such as split, group, document or patient; random ignores them
# runs: 10 # splits into training, dev and test sentences
# deterministic: false # true: word2vec on one thread, and the same numbers on every run

# To search the domain's documents: domainvec run study.yaml index. These two keys measure how well that works.
# queries: queries.csv # columns id and text
# judgements: judgements.csv # columns query, document and grade, or TREC's qrels

# The paper's grid needs general text too. It is large: start with dims: [100], lambdas: [0, 0.4, 1], repeats: [].
# general: wikipedia.xml.bz2 # or instead, general_vectors: glove.6B.300d.txt
# dims: [100, 200, 300]
# lambdas: [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0] # INTERPOL's weights of the general vectors
# repeats: [0, 1, 3, 5, 10, 15, 20, 25, 50, 100] # FUSION's repeats of the domain text; [] skips FUSION
# word2vec: {engine: gensim, epochs: 5, min_count: 5} # the engine numba is several times faster
