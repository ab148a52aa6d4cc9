# Run this study with: domainvec run study.yaml
# Only the name, a general source and a domain source are required. Commented keys show their defaults.

name: my-study # the results go to results/my-study/

# A source is a file, folder, glob or archive, or a list of them. Paths start at the working directory.
general: wikipedia.xml.bz2 # general text; or instead, general_vectors: glove.6B.300d.txt
domain: documents/ # your domain's text; for a table, {path: notes.csv, text: body}

# Labelled sentences, which judge the vectors. Without them you get vectors, but no scores.
task: {path: labelled.csv, text: text, label: label} # the file, and the names of its two columns
# positive: "yes" # with two classes, the one whose F1 counts

# The paper's whole grid is large. For a first look, try dims: [100], lambdas: [0, 0.4, 1] and repeats: [].
# dims: [100, 200, 300]
# lambdas: [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0] # INTERPOL's weights of the general vectors
# repeats: [0, 1, 3, 5, 10, 15, 20, 25, 50, 100] # FUSION's repeats of the domain text; [] skips FUSION
# rivals: [tfidf] # also reverse, svd and cca
# runs: 10 # splits into training, dev and test sentences
# neighbors: [bug] # the words of Table 3; choose some that mean something else in your domain
# word2vec: {engine: gensim, epochs: 5, min_count: 5} # the engine numba is several times faster
# deterministic: false # true: word2vec on one thread, and the same numbers on every run
