# The papers' own data and settings. It needs a cluster, and files that you supply: see docs/data.md.
# Sizes, training and beams are the defaults, which are the papers'.
study: paper
device: cuda
seeds: [3435, 3436, 3437]

treebank:
  layout: bllip
  path: $DATA/bllip
  convention: {split_hyphens: false}
pieces: {kind: gpt2}
training: {legal_actions: published}
search: {action_beam_factor: 10}

models:
  lstm: {}
  transformer: {}
  rnng: {}
  rnng-nocomp: {}
  cag: {}
  cag-nocomp: {}
  rnng-lc: {seeds: [3435, 3436, 3437, 3438, 3439]}
  gpt2: {huggingface: openai-community/gpt2, leading_space: true}

corpora:
  zuco: {layout: zuco, path: $DATA/zuco}
  sap-fillers: {layout: sap, path: $DATA/sap-official/Fillers.csv}

study1:
  corpora: [zuco]
  models: [lstm, transformer, rnng, rnng-nocomp, cag, cag-nocomp]
  analyses: {published: {}, default: {}}

study2:
  model: rnng-lc
  references: [lstm, gpt2]
  fillers: sap-fillers
  human_times: $DATA/sap-official/ClassicGardenPathSet.csv
  frequency: [$DATA/sap/surprisal/ClassicGP.gpt2.csv, $DATA/sap/surprisal/filler.gpt2.csv]
