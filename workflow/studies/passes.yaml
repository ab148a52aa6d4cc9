# Is FUSION's lead only more training? At its best N on dev, 10, its 5 epochs pass over the domain text 50 times.
name: passes
data_dir: data # a file that is missing here is downloaded to here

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

corpus: {domain_words: 1254624, exclude_task: true}
dims: [100]
rivals: [tfidf] # so that DOMAIN is judged, though there is no general text
word2vec: {engine: numba, epochs: 50, seeds: 1} # one training, as in the replication
deterministic: true
