# Whether a sentence of the US central bank is dovish (0), hawkish (1) or neutral (2).
# The paper's methods in one of the benchmark's six domains.
name: finance
data_dir: data # a file that is missing here is downloaded to here

general: # English Wikipedia, 2015 (CC BY-SA)
  path: enwiki-2015.tar.xz
  url: https://github.com/jason-feng/wikiVisual/archive/1c0fac92f29f17c1603bfffbe864e0dfdff66897.tar.gz
  members: "*/text/A[A-D]/wiki_*"
domain: # its minutes, speeches and press conferences
  path: benchmark/fomc.tar.xz
  url: https://github.com/gtfintechlab/fomc-hawkish-dovish/archive/98646987452b326507479cf641571b33814bb73f.tar.gz
  members:
    - "*/raw_data/meeting_minutes/*.txt"
    - "*/raw_data/speech/text/all/*.txt"
    - "*/raw_data/press_conference/csv/all/*.csv"
  text: sentence
task: # labelled by Shah et al., ACL 2023 (CC BY-NC 4.0)
  path: benchmark/fomc.tar.xz
  url: https://github.com/gtfintechlab/fomc-hawkish-dovish/archive/98646987452b326507479cf641571b33814bb73f.tar.gz
  members: "*/lab-manual-split-combine-t*-5768.xlsx"
  text: sentence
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
