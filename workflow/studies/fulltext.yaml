# All the public text of the replication, with the rivals that mix the same two sets of vectors.
name: fulltext
data_dir: data # a file that is missing here is downloaded to here

general: # English Wikipedia, 2015 (CC BY-SA)
  path: enwiki-2015.tar.xz
  url: https://github.com/jason-feng/wikiVisual/archive/1c0fac92f29f17c1603bfffbe864e0dfdff66897.tar.gz
  members: "*/text/A[A-D]/wiki_*"
domain:
  - path: cti-eacl24.tar.xz # security vendors' reports, collected by Bae et al., EACL 2024
    url: https://github.com/cwbae10-purdue/CTI-EACL24/archive/5990586483b6ba4c7e6eef0ddb1c3698a740308b.tar.gz
    members: "*/threat-reports-*/*.txt"
  - path: threat-intelligence-corpus.tar.xz # security articles, collected by eyalmazuz
    url: https://github.com/eyalmazuz/ThreatIntelligenceCorpus/archive/c47f9d2b7ba92e0cbba71c67b938a49e055c5cdc.tar.gz
    members: "*/Corpus/*.txt"
task: # MalwareTextDB 2.0, labelled by Lim et al. (ACL 2017) and Phandi et al. (SemEval-2018 Task 8)
  path: malwaretextdb-2.0.tar.xz
  url: https://github.com/basel-a/secureNLP/archive/6438597d50f1110e4c1c00d53158ce7a4bf339e6.tar.gz
  members: "*/MalwareTextDB-2.0/data/*/tokenized/*.tokens"
split: random
positive: relevant
compare_with_paper: true

dims: [100]
repeats: [1, 3, 5, 10]
rivals: [tfidf, reverse, svd, cca]
corpus: {exclude_task: true}
word2vec: {engine: numba}
deterministic: true
