# The methods. A row's digest covers the module of `call`, all that it imports, `teacher` and `settings`.
#
# runs:    for a group of data sets or a single one, the sizes that it is measured at
# vectors: whether it starts from the data set's fitted `DomainVectors`
# alone:   no other row runs beside it, since it is timed or uses every core
# readme:  the README quotes its rows of the size `more` on the group `sentences`, so those run first

student: # one training gives the student and the cascade
  call: ours.student
  teacher: &e5 intfloat/e5-small-v2
  vectors: true
  readme: true
  runs: {sentences: &each [few, more, all], intents: *each, domains: [all]}
blend:
  call: ours.blend
  teacher: *e5
  vectors: true
  runs: {sentences: *each, intents: *each, domains: [all], languages: [more, all]}
tfidf:
  call: rivals.tfidf
  readme: true
  runs: {sentences: *each, intents: *each, domains: [all], languages: [more, all]}
wordllama:
  call: rivals.wordllama
  runs: {sentences: *each, intents: *each, domains: [all]}
frozen:
  call: rival_frozen.frozen
  teacher: *e5
  runs: {sentences: *each, intents: *each, domains: [all]}
setfit:
  call: rival_setfit.setfit
  teacher: *e5
  settings: {steps: 200}
  readme: true
  runs: {sentences: [few, more], intents: [few, more]}
student_minilm:
  call: ours.student
  teacher: &minilm sentence-transformers/all-MiniLM-L6-v2
  vectors: true
  runs: {sentences: [more]}
suggested:
  call: ours.suggested
  teacher: *e5
  vectors: true
  settings: {rounds: 5}
  draws: 3
  runs: {hwu64: [more]}

index: {call: search.index, teacher: *e5, runs: {search: [all]}}
index_minilm: {call: search.index, teacher: *minilm, runs: {search: [all]}}
index_alone: {call: search.index, runs: {search: [all]}}
encoder: {call: search.encoder, teacher: *e5, runs: {search: [all]}}

speeds:
  call: speeds.predicting
  teacher: *e5
  vectors: true
  settings: {minilm: *minilm, minilm_8_bits: Xenova/all-MiniLM-L6-v2}
  readme: true
  draws: 1
  alone: true
  runs: {films: [more]}
search_speed: {call: search.speed, alone: true, runs: {text: [all]}}
skipgram: {call: skipgram.skipgram, alone: true, runs: {text: [all]}}

study: {call: studies.study, alone: true, runs: {paper: [all], vectors: [all]}}
