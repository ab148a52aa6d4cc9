# Which of four emotions a tweet shows.
# The paper's methods in one of the benchmark's six domains.
name: tweets
data_dir: data # a file that is missing here is downloaded to here

general: # English Wikipedia, 2015 (CC BY-SA)
  path: enwiki-2015.tar.xz
  url: https://github.com/jason-feng/wikiVisual/archive/1c0fac92f29f17c1603bfffbe864e0dfdff66897.tar.gz
  members: "*/text/A[A-D]/wiki_*"
domain: # the tweets of TweetEval's other tasks; some are hate speech
  path: benchmark/tweeteval.tar.xz
  url: https://github.com/cardiffnlp/tweeteval/archive/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66.tar.gz
  members:
    - "*/emoji/*_text.txt"
    - "*/hate/*_text.txt"
    - "*/irony/*_text.txt"
    - "*/offensive/*_text.txt"
    - "*/stance/*_text.txt"
    - "*/sentiment/test_text.txt"
    - "*/sentiment/val_text.txt"
  format: lines
task: # TweetEval's emotion task, labelled by Mohammad et al. (2018)
  path: benchmark/tweeteval.tar.xz
  url: https://github.com/cardiffnlp/tweeteval/archive/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66.tar.gz
  members: "*/emotion/*_text.txt"
  labels: "*/emotion/*_labels.txt"
split: random
base_model: intfloat/e5-small-v2
teacher: null # the study is about word vectors; the student is scored on the task's official split

corpus: {general_words: 20000000, domain_words: 4000000, exclude_task: true}
dims: [100]
lambdas: [0.2, 0.4]
repeats: [3, 10]
rivals: [tfidf, base, adapted]
word2vec: {engine: numba}
deterministic: true
