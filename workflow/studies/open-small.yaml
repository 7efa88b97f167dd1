# Both studies on open data, with models small enough for a laptop.
study: open-small
seeds: [1, 2]
test_sentences: 200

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
pieces: {size: 4000}
training: {epochs: 3, batch_size: 64, learning_rate: 0.008, schedule: trapezoid}

models:
  lstm: {architecture: {width: 128}}
  rnng: {architecture: {width: 128}}
  rnng-nocomp: {architecture: {width: 128}}
  rnng-lc: {architecture: {width: 128}}
  transformer: &attention {architecture: {width: 128, layers: 2}, training: {learning_rate: 0.004}}
  cag: *attention
  cag-nocomp: *attention
  rnng-gpt2: {load: rnng-gpt2} # as shipped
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
  models: [lstm, transformer, rnng, rnng-nocomp, cag, cag-nocomp, rnng-gpt2, gpt2]

study2:
  model: [rnng-lc, rnng-gpt2]
  references: [lstm, gpt2]
  fillers: ucl
  human_effects: {MVRR: 124.9, NPS: 44.8, NPZ: 112.0} # ms; Huang et al. (2024)
  word_beams: [1, 2, 3, 4, 5, 10, 25, 50, 100]

suites: {paths: [$DATA/syntaxgym]}
