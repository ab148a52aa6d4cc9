# Whether a Stack Overflow post is positive, negative or neutral.
# The paper's methods in one of the benchmark's six domains.
name: software
data_dir: data # a file that is missing here is downloaded to here

general: # English Wikipedia, 2015 (CC BY-SA)
  path: enwiki-2015.tar.xz
  url: https://github.com/jason-feng/wikiVisual/archive/1c0fac92f29f17c1603bfffbe864e0dfdff66897.tar.gz
  members: "*/text/A[A-D]/wiki_*"
domain:
  - path: benchmark/stackoverflow-questions.tar.xz # from TensorFlow's tutorial (CC BY-SA)
    url: https://github.com/ilin-t/python-test-repo/archive/965452c41a9a59aa04dd4bc03ccd45f81a67ae94.tar.gz
    members: "*/stack_overflow_16k/t*/*.txt"
  - path: benchmark/stackoverflow-ner.tar.xz # the text of StackOverflowNER (MIT)
    url: https://github.com/jeniyat/StackOverflowNER/archive/d1f408d235fcfbb268f028ef53162398ecb8a328.tar.gz
    members:
      - "*/annotated_ner_data/StackOverflow/train.txt"
      - "*/annotated_ner_data/StackOverflow/dev.txt"
      - "*/annotated_ner_data/StackOverflow/test.txt"
task: # Senti4SD, labelled by Calefato et al., 2018 (MIT)
  path: benchmark/senti4sd.tar.xz
  url: https://github.com/collab-uniba/Senti4SD/archive/8a3467e9e8dbaa0af9343862aadc83a56a4668bc.tar.gz
  members: "*/Senti4SD_Train_Test_Partitions/*"
  header: false
  label: 2
  text: 3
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
