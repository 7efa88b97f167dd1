# The demo: both studies on simulated data, with tiny models. Nothing is downloaded.
# docs/config.md lists every key; workflow/studies/ has the studies on real data.
study: demo
seeds: [1]
test_sentences: 50

# Trees from a small grammar, and readers whose times follow that grammar's surprisal.
simulation:
  trees: {sentences: 3000}
  readers: {readers: 20, sentences: 50, items: 12}

treebank:
  layout: files
  train: [$SIMULATED/train.mrg]
  dev: [$SIMULATED/dev.mrg]
  test: [$SIMULATED/test.mrg]
# A tiny parser learns from those trees, and labels raw text from the same grammar.
silver:
  text: [$SIMULATED/text.txt]
  unseen: [$SIMULATED/gaze.csv, $SIMULATED/fillers.csv, $SIMULATED/items.csv]
  tokens: 4000
  shard_tokens: 4000
  held_out_every: 20
  parser: {encoder: $SIMULATED/encoder, epochs: 3, batch_pieces: 256, learning_rate: 0.002}
pieces: {size: 380} # few enough that rare words take several pieces
training: {epochs: 4, batch_size: 64, learning_rate: 0.01, schedule: trapezoid, precision: float32}

models:
  lstm: {architecture: {width: 32, layers: 1}}
  transformer: {architecture: {width: 32, layers: 1}}
  rnng: {architecture: {width: 32, layers: 1}}
  rnng-nocomp: {architecture: {width: 32, layers: 1}}
  cag: {architecture: {width: 32, layers: 1}}
  cag-nocomp: {architecture: {width: 32, layers: 1}}
  rnng-lc: {architecture: {width: 32, layers: 1}}

frequency: [$SIMULATED/frequency.csv]
corpora:
  gaze: {path: $SIMULATED/gaze.csv}
  fillers: {path: $SIMULATED/fillers.csv, layout: sap}

study1:
  corpora: [gaze]
  models: [lstm, transformer, rnng, rnng-nocomp, cag, cag-nocomp]

study2:
  model: rnng-lc
  references: [lstm]
  word_beams: [1, 2, 10, 50]
  items: $SIMULATED/items.csv
  fillers: fillers
  human_times: $SIMULATED/item_times.csv
