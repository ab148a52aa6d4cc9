# Whether a sentence of a film review is positive.
# The paper's methods in one of the benchmark's six domains.
name: films
data_dir: data # a file that is missing here is downloaded to here

general: # English Wikipedia, 2015 (CC BY-SA)
  path: enwiki-2015.tar.xz
  url: https://github.com/jason-feng/wikiVisual/archive/1c0fac92f29f17c1603bfffbe864e0dfdff66897.tar.gz
  members: "*/text/A[A-D]/wiki_*"
domain: # unlabelled IMDb reviews, collected by Maas et al. (2011)
  path: benchmark/imdb-unlabelled.tar.xz
  url: https://github.com/iamsorenl/Feature-Engineering-and-Sentiment-Analysis/archive/55144e2ea1de74c60ce9190a47b605b4b071e0ee.tar.gz
  members: "*/aclImdb/train/unsup/*.txt"
task: # SST-2, whole sentences only, by Socher et al. (2013)
  path: benchmark/sst2.tar.xz
  url: https://github.com/AcademiaSinicaNLPLab/sentiment_dataset/archive/23c72429de5fb3d2f3da87bf2efb5559c15b78f7.tar.gz
  members:
    - "*/stsa.binary.train"
    - "*/stsa.binary.dev"
    - "*/stsa.binary.test"
split: random
positive: 1
base_model: intfloat/e5-small-v2
teacher: null # the study is about word vectors; the student is scored on the task's official split

corpus: {general_words: 20000000, domain_words: 4000000, exclude_task: true}
dims: [100]
lambdas: [0.2, 0.4]
repeats: [3, 10]
rivals: [tfidf, base, adapted]
word2vec: {engine: numba}
deterministic: true
