# Both studies on open data, at the papers' widths, seeds and beams. It is meant for a GPU.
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
pieces: {size: 8000}
# The treebank is under 2% of BLLIP-LG, so batches are smaller and regularisation is stronger.
training:
  epochs: 12
  batch_size: 64
  learning_rate: 0.004
  schedule: trapezoid
  dropout: 0.2
  weight_decay: 0.1

models:
  lstm: {}
  rnng: {}
  rnng-nocomp: {}
  rnng-lc: {seeds: [1, 2, 3, 4, 5]}
  transformer: &attention {training: {epochs: 10, learning_rate: 0.0025}}
  cag: *attention
  cag-nocomp: *attention
  gpt2: {huggingface: openai-community/gpt2}

corpora:
  zuco: {layout: zuco, path: $DATA/zuco}
  ucl:
    path: $DATA/ucl/eyetracking.tsv
    columns: {reader: subj_nr, sentence_id: sent_nr, word_index: word_pos, time: RTfirstpass}
    exclude: # as the corpus's authors do
      reject_data: [true]
      reject_word: [true]
      subj_nr: [6, 22, 24, 26, 27, 34, 35, 36]
    stand_in: "stand-in fillers: UCL first-pass times, not SAP self-paced times"

study1:
  corpora: [zuco, ucl]
  models: [lstm, transformer, rnng, rnng-nocomp, cag, cag-nocomp, gpt2]

study2:
  model: rnng-lc
  references: [lstm, gpt2]
  fillers: ucl
  human_effects: {MVRR: 124.9, NPS: 44.8, NPZ: 112.0} # ms; Huang et al. (2024)
