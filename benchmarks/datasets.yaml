# The data sets. A row's digest covers `read`, `teacher` and `study`, so an edit to the other keys redoes nothing.
#
# group:  decides which methods run on it, and which table of the docs shows it
# labels: the sizes `few` and `more`; every task also has the size `all`, with one draw
# read:   the arguments of its reader in readers.py; `like` takes the sources in `roles` from that shipped study
# study:  keys that are set on top of the shipped study of this name, or of the name in `like`

tweets:
  <<: &sentences {group: sentences, labels: {few: 50, more: 200}, draws: 3}
  read: {reader: official, like: tweets, measure: macro F1, names: {0: anger, 1: joy, 2: optimism, 3: sadness}}
films:
  <<: *sentences
  read: {reader: official, like: films, measure: macro F1, names: {0: negative, 1: positive}}
software:
  <<: *sentences
  read: {reader: official, like: software, measure: macro F1}

hwu64:
  title: HWU64
  group: intents
  labels: {few: 64, more: 320}
  read:
    reader: intents
    folder: "*/Datasets/HWU64"
    task: &intents
      path: benchmark/intents.tar.xz
      url: https://github.com/jianguoz/Few-Shot-Intent-Detection/archive/fa9553312b1dba54b1be0aae2d30b13171f898e5.tar.gz
clinc150:
  title: CLINC150
  group: intents
  labels: {few: 150, more: 750}
  read: {reader: intents, folder: "*/Datasets/CLINC150", task: *intents, strange: oos/test}

finance:
  group: domains
  read: {reader: official, like: finance, measure: weighted F1, names: {0: dovish, 1: hawkish, 2: neutral}}
biomed:
  group: domains
  read: {reader: official, like: biomed, measure: accuracy}
security:
  group: domains
  read:
    reader: official
    like: security
    measure: F1 of relevant
    # The other test folders belong to other subtasks of SemEval-2018 Task 8.
    members: ["*-2.0/data/train/tokenized/*.tokens", "*-2.0/data/dev/tokenized/*.tokens", "*-2.0/data/test_1/tokenized/*.tokens"]

chinese:
  <<: &languages
    {group: languages, labels: {more: 200}, draws: 3, teacher: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}
  title: Chinese reviews
  read:
    reader: chinese
    task:
      path: benchmark/chinese-reviews.tar.xz
      url: https://github.com/SophonPlus/ChineseNlpCorpus/archive/a0b781d72158bde242c0626c9e354d2b328865ff.tar.gz
thai:
  <<: *languages
  title: Thai messages
  read:
    reader: thai
    task:
      path: benchmark/wisesight.tar.xz
      url: https://github.com/PyThaiNLP/wisesight-sentiment/archive/c1d063649abc3a6870b5fd1aae26cd1c64bdde7b.tar.gz
german:
  <<: *languages
  title: German tweets
  read:
    reader: german
    task:
      path: benchmark/germeval-2018.tar.xz
      url: https://github.com/uds-lsv/GermEval-2018-Data/archive/9877472d39523effd54cd079b4c61157ed141508.tar.gz

scifact:
  title: SciFact
  group: search
  read:
    reader: scifact
    task:
      path: benchmark/scifact.tar.xz
      url: https://github.com/sumithra-p-v/claimverifier/archive/b42f1c3444b28884ddcfadffafbfe223646c6c37.tar.gz
cranfield:
  title: Cranfield
  group: search
  read:
    reader: smart
    files: [cran.all.1400, cran.qry, cranqrel]
    task: &smart
      path: benchmark/cranfield-med.tar.xz
      url: https://github.com/lailaglez/belief-network-irs/archive/9094e4cde738bd93ed1747dc958b5acb0e0fa684.tar.gz
med:
  title: MED
  group: search
  read: {reader: smart, files: [MED.ALL, MED.QRY, MED.REL], task: *smart}

wikipedia:
  group: text
  read: {reader: passages, like: replication, roles: [general], count: 100000}

replication: {group: paper, study: {}, lambda_one: true}
fulltext: {group: paper, study: {}}
cbow: {group: paper, study: {}}
procrustes: {group: paper, study: {}}
passes: {group: paper, study: {}}

security_study: {group: vectors, title: security, study: {like: security}}
biomed_study: {group: vectors, title: biomed, study: {like: biomed}}
finance_study: {group: vectors, title: finance, study: {like: finance}}
tweets_study: {group: vectors, title: tweets, study: {like: tweets}}
films_study: {group: vectors, title: films, study: {like: films}}
software_study: {group: vectors, title: software, study: {like: software}}
