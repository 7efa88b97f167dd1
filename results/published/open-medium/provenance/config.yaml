study: open-medium
seeds: [1]
frequency: [$DATA/frequency/wikitext2.tsv]
prepared_treebank: null
test_sentences: 1000
frequency_columns: {word: word, count: null, logfreq: logfreq}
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
silver:
  text: [$DATA/text/novels, $DATA/text/wikipedia]
  tokens: 10000000
  shard_tokens: 1000000
  unseen: [$DATA/zuco/sentiment_labels_task1.csv, $DATA/zuco/relations_labels_task2.csv,
    $DATA/ucl/eyetracking.tsv, $DATA/ucl/n400.tsv, $DATA/natural-stories/all_stories.tok,
    $DATA/sap/items/ClassicGP.csv, $DATA/sap/items/filler.csv, $DATA/syntaxgym]
  held_out_every: 100
  min_tokens: 3
  max_tokens: 60
  parser: {encoder: sentence-transformers/all-MiniLM-L12-v2, epochs: 8, batch_pieces: 768,
    learning_rate: 0.0003, seed: 1}
pieces: {kind: bpe, size: 8000}
training: {epochs: 1, batch_size: 64, optimiser: muon, learning_rate: 0.003, schedule: trapezoid,
  dropout: 0.0, weight_decay: 0.1, clip: 5.0, precision: auto, legal_actions: prefix}
models:
  lstm:
    like: null
    architecture: {system: words, memory: lstm, composition: false, layers: 2, width: 301,
      heads: 4, positions: 1024}
    training: {}
    seeds: null
    backbone: null
    load: null
    huggingface: null
    leading_space: false
    ready: null
  rnng:
    like: null
    architecture: {system: top-down, memory: lstm, composition: true, layers: 2, width: 276,
      heads: 4, positions: 1024}
    training: {}
    seeds: null
    backbone: null
    load: null
    huggingface: null
    leading_space: false
    ready: null
  rnng-nocomp:
    like: null
    architecture: {system: top-down, memory: lstm, composition: false, layers: 2,
      width: 301, heads: 4, positions: 1024}
    training: {}
    seeds: null
    backbone: null
    load: null
    huggingface: null
    leading_space: false
    ready: null
  rnng-lc:
    like: null
    architecture: {system: left-corner, memory: lstm, composition: true, layers: 2,
      width: 276, heads: 4, positions: 1024}
    training: {}
    seeds: null
    backbone: null
    load: null
    huggingface: null
    leading_space: false
    ready: null
  transformer:
    like: null
    architecture: {system: words, memory: transformer, composition: false, layers: 3,
      width: 272, heads: 4, positions: 1024}
    training: {}
    seeds: null
    backbone: null
    load: null
    huggingface: null
    leading_space: false
    ready: null
  cag:
    like: null
    architecture: {system: top-down, memory: transformer, composition: true, layers: 3,
      width: 256, heads: 4, positions: 128}
    training: {}
    seeds: null
    backbone: null
    load: null
    huggingface: null
    leading_space: false
    ready: null
  cag-nocomp:
    like: null
    architecture: {system: top-down, memory: transformer, composition: false, layers: 3,
      width: 272, heads: 4, positions: 1024}
    training: {}
    seeds: null
    backbone: null
    load: null
    huggingface: null
    leading_space: false
    ready: null
  rnng-gpt2:
    like: null
    architecture: {}
    training: {}
    seeds: null
    backbone: null
    load: rnng-gpt2
    huggingface: null
    leading_space: false
    ready: null
  gpt2:
    like: null
    architecture: {}
    training: {}
    seeds: null
    backbone: null
    load: null
    huggingface: openai-community/gpt2
    leading_space: false
    ready: null
corpora:
  zuco:
    layout: zuco
    path: $DATA/zuco
    columns: {reader: reader, sentence_id: sentence_id, word_index: word_index, sentence_index: null,
      word: word, time: time, order: null, freq: null, prev_freq: null, length: null,
      prev_length: null, is_last: null, sentence_length: null}
    first_index: null
    exclude: {}
    split_sentences: true
    signed: null
    covariates: []
    measure: GD
    stand_in: ''
  ucl:
    layout: table
    path: $DATA/ucl/eyetracking.tsv
    columns: {reader: subj_nr, sentence_id: sent_nr, word_index: word_pos, sentence_index: null,
      word: word, time: RTfirstpass, order: null, freq: null, prev_freq: null, length: null,
      prev_length: null, is_last: null, sentence_length: null}
    first_index: null
    exclude:
      reject_data: [true]
      reject_word: [true]
      subj_nr: [6, 22, 24, 26, 27, 34, 35, 36]
    split_sentences: false
    signed: null
    covariates: []
    measure: GD
    stand_in: 'stand-in fillers: UCL first-pass times, not SAP self-paced times'
  n400:
    layout: table
    path: $DATA/ucl/n400.tsv
    columns: {reader: subj_nr, sentence_id: sent_nr, word_index: word_pos, sentence_index: null,
      word: word, time: N400, order: null, freq: null, prev_freq: null, length: null,
      prev_length: null, is_last: null, sentence_length: null}
    first_index: null
    exclude:
      reject_data: [true]
      reject_word: [true]
    split_sentences: false
    signed: true
    covariates: [baseline]
    measure: GD
    stand_in: ''
  natural-stories:
    layout: table
    path: $DATA/natural-stories/means.tsv
    columns: {reader: reader, sentence_id: item, word_index: zone, sentence_index: null,
      word: word, time: gmeanItemRT, order: null, freq: null, prev_freq: null, length: null,
      prev_length: null, is_last: null, sentence_length: null}
    first_index: null
    exclude: {}
    split_sentences: true
    signed: null
    covariates: []
    measure: GD
    stand_in: ''
search:
  least_action_beam: 100
  action_beam_factor: 2
  caps: {open_brackets: 100, opened_in_a_row: 12, stacked_unaries: 4}
study1:
  corpora: [zuco, ucl, n400, natural-stories]
  models: [lstm, transformer, rnng, rnng-nocomp, cag, cag-nocomp, rnng-lc, rnng-gpt2,
    gpt2]
  word_beam: 10
  analyses:
    default: {}
    published:
      corpora: [zuco]
    frequency-by-length:
      corpora: [zuco]
      baseline: . + freq:length + prev_freq:prev_length
  regression:
    baseline: .
    predictors: [surp, prev_surp]
    terms: null
    reader_slopes: null
    response: time
    log_time: true
    rules: default
    swapped_rules: []
    folds: 10
    permutations: 10000
study2:
  model: [rnng-lc, rnng-gpt2]
  references: [lstm, gpt2]
  word_beams: [1, 2, 3, 4, 5, 10, 25, 50, 100, 250, 500, 1000]
  items: $DATA/sap/items/ClassicGP.csv
  dataset: sap
  fillers: ucl
  frequency: []
  human_times: null
  human_effects: {MVRR: 124.9, NPS: 44.8, NPZ: 112.0}
  regression:
    baseline: .
    predictors: [surp, prev_surp]
    terms: null
    reader_slopes: null
suites:
  paths: [$DATA/syntaxgym]
  models: null
  word_beams: [10]
  layout:
    columns: {suite: suite, item: item, condition: condition, sentence: sentence,
      critical: critical, region: region, text: text}
    spillover: 2
    region_marks: null
    split_sentences: true
    contrasts: []
    predictions: []
