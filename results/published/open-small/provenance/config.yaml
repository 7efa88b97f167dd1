study: open-small
seeds: [1, 2]
frequency: [$DATA/frequency/wikitext2.tsv]
test_sentences: 200
simulation: null
treebank:
  layout: open
  sources: [masc, gum, dickens]
  train: []
  dev: []
  test: []
  path: $DATA/bllip
  max_tokens: 60
  cleaning:
    delete_tags: [-NONE-, SU, CODE]
    never_delete: [-LRB-, -RRB-]
    drop_labels: [EDITED, REF, EQUA, CIT]
    unwrap_labels: [ROOT, CAPTION, HEADING, TITLE, CC, CD, IN, IP, JJ, LS, NFP, NN,
      NNS, SYM, UH, VB, VBN, WP, XX, XXX]
    respell: {RSQUO: '''', 'n?t': n't}
  convention:
    split_hyphens: true
    attached_prefixes: [anti, co, counter, cross, e, ex, inter, mid, multi, neo, non,
      over, pan, post, pre, pro, re, semi, sub, un]
    abbreviations: [Mr, Mrs, Ms, Dr, Prof, Rev, St, Jr, Sr, Gen, Gov, Sen, Rep, Col,
      Lt, Sgt, Capt, Mt, Ft, Inc, Corp, Co, Ltd, Bros, Fig, vs, etc, al, Ph.D, Jan,
      Feb, Aug, Sept, Oct, Nov, Dec]
pieces: {kind: bpe, size: 4000}
training: {epochs: 3, batch_size: 64, learning_rate: 0.008, schedule: trapezoid, dropout: 0.1,
  weight_decay: 0.0, clip: 5.0, precision: auto, legal_actions: prefix}
models:
  lstm:
    like: null
    architecture: {system: words, memory: lstm, composition: false, layers: 2, width: 128,
      heads: 4, positions: 1024}
    training: {}
    seeds: null
    huggingface: null
    leading_space: false
    ready: null
  rnng:
    like: null
    architecture: {system: top-down, memory: lstm, composition: true, layers: 2, width: 128,
      heads: 4, positions: 1024}
    training: {}
    seeds: null
    huggingface: null
    leading_space: false
    ready: null
  rnng-nocomp:
    like: null
    architecture: {system: top-down, memory: lstm, composition: false, layers: 2,
      width: 128, heads: 4, positions: 1024}
    training: {}
    seeds: null
    huggingface: null
    leading_space: false
    ready: null
  rnng-lc:
    like: null
    architecture: {system: left-corner, memory: lstm, composition: true, layers: 2,
      width: 128, heads: 4, positions: 1024}
    training: {}
    seeds: null
    huggingface: null
    leading_space: false
    ready: null
  transformer:
    like: null
    architecture: {system: words, memory: transformer, composition: false, layers: 2,
      width: 128, heads: 4, positions: 1024}
    training: {learning_rate: 0.004}
    seeds: null
    huggingface: null
    leading_space: false
    ready: null
  cag:
    like: null
    architecture: {system: top-down, memory: transformer, composition: true, layers: 2,
      width: 128, heads: 4, positions: 128}
    training: {learning_rate: 0.004}
    seeds: null
    huggingface: null
    leading_space: false
    ready: null
  cag-nocomp:
    like: null
    architecture: {system: top-down, memory: transformer, composition: false, layers: 2,
      width: 128, heads: 4, positions: 1024}
    training: {learning_rate: 0.004}
    seeds: null
    huggingface: null
    leading_space: false
    ready: null
  gpt2:
    like: null
    architecture: {}
    training: {}
    seeds: null
    huggingface: openai-community/gpt2
    leading_space: false
    ready: null
corpora:
  zuco:
    layout: zuco
    path: $DATA/zuco
    columns: {reader: reader, sentence_id: sentence_id, word_index: word_index, word: word,
      time: time, order: null, freq: null, prev_freq: null, length: null, prev_length: null,
      is_last: null, sentence_length: null}
    first_index: null
    exclude: {}
    measure: GD
    stand_in: ''
  ucl:
    layout: table
    path: $DATA/ucl/eyetracking.tsv
    columns: {reader: subj_nr, sentence_id: sent_nr, word_index: word_pos, word: word,
      time: RTfirstpass, order: null, freq: null, prev_freq: null, length: null, prev_length: null,
      is_last: null, sentence_length: null}
    first_index: null
    exclude:
      reject_data: [true]
      reject_word: [true]
      subj_nr: [6, 22, 24, 26, 27, 34, 35, 36]
    measure: GD
    stand_in: 'stand-in fillers: UCL first-pass times, not SAP self-paced times'
search:
  least_action_beam: 100
  action_beam_factor: 2
  caps: {open_brackets: 100, opened_in_a_row: 12, stacked_unaries: 4}
study1:
  corpora: [zuco, ucl]
  models: [lstm, transformer, rnng, rnng-nocomp, cag, cag-nocomp, gpt2]
  word_beam: 10
  regression:
    terms: [order, position, length, prev_length, freq, prev_freq, surp, prev_surp]
    log_time: true
    rules: default
    folds: 10
    permutations: 10000
study2:
  model: rnng-lc
  references: [lstm, gpt2]
  word_beams: [1, 2, 3, 4, 5, 10, 25, 50, 100]
  items: $DATA/sap/items/ClassicGP.csv
  dataset: sap
  fillers: ucl
  frequency: []
  human_times: null
  human_effects: {MVRR: 124.9, NPS: 44.8, NPZ: 112.0}
  regression:
    terms: [surp, prev_surp, position, freq, length, prev_freq, prev_length]
    reader_slopes: [surp, prev_surp]
