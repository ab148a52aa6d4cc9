# The paper at full scale. It has never been run: docs/protocol.md estimates its time, memory and disk.
name: paper
data_dir: data # a file that is missing here is downloaded to here

general: # English Wikipedia of February 2019 (CC BY-SA), a year before the paper, as the Internet Archive keeps it
  path: enwiki-20190201.xml.bz2
  url: https://archive.org/download/enwiki-20190201/enwiki-20190201-pages-articles-multistream.xml.bz2
domain:
  sites: sites.txt # yours to write, one site per line; the paper crawled 500 security companies
task: # MalwareTextDB 2.0, labelled by Lim et al. (ACL 2017) and Phandi et al. (SemEval-2018 Task 8)
  path: malwaretextdb-2.0.tar.xz
  url: https://github.com/basel-a/secureNLP/archive/6438597d50f1110e4c1c00d53158ce7a4bf339e6.tar.gz
  members: "*/MalwareTextDB-2.0/data/*/tokenized/*.tokens"
split: random
positive: relevant
compare_with_paper: true

crawl: {pages_per_site: 2000} # add `contact: you@example.org`, so that the sites can reach you
corpus:
  min_similarity: 0.2 # the paper gives no value; logs/corpus/domain.log shows how the scores are spread
  exclude_task: true
word2vec: {engine: numba}
