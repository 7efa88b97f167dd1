# Both studies on all of the open text, at the papers' widths, seeds and beams, for a GPU.
study: open
seeds: [1, 2, 3]

treebank:
  layout: open
  sources: [masc, gum, dickens] # CRAFT is biomedical, and as large as the rest together
  max_tokens: 60
  cleaning:
    delete_tags: [-NONE-, SU, CODE]
    never_delete: [-LRB-, -RRB-] # MASC tags round brackets CODE
    drop_labels: [EDITED, REF, EQUA, CIT] # false starts, references and formulae
    # Wrappers, and the tags that a few constituents have for a label.
    unwrap_labels: [ROOT, CAPTION, HEADING, TITLE,
                    CC, CD, IN, IP, JJ, LS, NFP, NN, NNS, SYM, UH, VB, VBN, WP, XX, XXX]
    respell: {RSQUO: "'", "n?t": "n't"}
silver: {tokens: 30_000_000} # more than there is, so all of it
pieces: {size: 8000}
# One pass sees no sentence twice, so there is no dropout. Without weight decay, Muon's weights
# grow until composition is chaotic. docs/silver.md has the trials.
training:
  epochs: 1
  batch_size: 64
  optimiser: muon
  learning_rate: 0.003
  weight_decay: 0.1
  schedule: trapezoid
  dropout: 0

models:
  lstm: {}
  rnng: {}
  rnng-nocomp: {}
  rnng-lc: {seeds: [1, 2, 3, 4, 5]}
  transformer: {}
  cag: {}
  cag-nocomp: {}
  rnng-gpt2: # the shipped model of this name is open-medium's
    like: rnng-lc
    backbone: hf:openai-community/gpt2
    architecture: {layers: 1, width: 256}
    training: {epochs: 3, dropout: 0.1}
    seeds: [1]
  gpt2: {huggingface: openai-community/gpt2}

corpora:
  zuco: {layout: zuco, path: $DATA/zuco}
  ucl:
    path: $DATA/ucl/eyetracking.tsv
    columns: {reader: subj_nr, sentence_id: sent_nr, word_index: word_pos, time: RTfirstpass}
    split_sentences: false
    exclude: # as the corpus's authors do
      reject_data: [true]
      reject_word: [true]
      subj_nr: [6, 22, 24, 26, 27, 34, 35, 36]
    stand_in: "stand-in fillers: UCL first-pass times, not SAP self-paced times"
  n400:
    path: $DATA/ucl/n400.tsv
    columns: {reader: subj_nr, sentence_id: sent_nr, word_index: word_pos, time: N400}
    split_sentences: false
    exclude: {reject_data: [true], reject_word: [true]}
    signed: true # microvolts
    covariates: [baseline] # the potential before the word
  natural-stories: # one mean for each word, so there is no reader
    path: $DATA/natural-stories/means.tsv
    columns: {sentence_id: item, word_index: zone, time: gmeanItemRT}

study1:
  corpora: [zuco, ucl, n400, natural-stories]
  analyses:
    default: {}
    published: {corpora: [zuco]} # its rules are about ZuCo's screen
    frequency-by-length: # how much of each gain a richer baseline leaves
      corpora: [zuco]
      baseline: . + freq:length + prev_freq:prev_length
  models: [lstm, transformer, rnng, rnng-nocomp, cag, cag-nocomp, rnng-lc, rnng-gpt2, gpt2]

study2:
  model: [rnng-lc, rnng-gpt2]
  references: [lstm, gpt2]
  fillers: ucl
  human_effects: {MVRR: 124.9, NPS: 44.8, NPZ: 112.0} # ms; Huang et al. (2024)

suites: {paths: [$DATA/syntaxgym]}
