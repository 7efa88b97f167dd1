# Study 1's statistics on the table that Yoshida, Sugimoto & Oseki released, with their surprisal.
# Put data/gd_analysis.csv.gz from github.com/osekilab/CAG-EyeTrack in the data folder.
study: released-table
seeds: [3435, 3436, 3437]

corpora:
  zuco:
    path: $DATA/gd_analysis.csv.gz
    split_sentences: false
    columns:
      reader: subj
      sentence_id: [task, sent_id]
      word_index: word_id
      time: GD
      order: sent_id
      # Only fixated words have a row, so nothing can be worked out from the text.
      length: length
      prev_length: prev_length
      freq: freq
      prev_freq: prev_freq
      is_last: is_sent_last
      sentence_length: max_word_id

models:
  lstm: {ready: {column: "surp_lstm_seed{seed}", previous: "prev_surp_lstm_seed{seed}"}}
  transformer: {ready: {column: "surp_transformer_seed{seed}", previous: "prev_surp_transformer_seed{seed}"}}
  rnng: {ready: {column: "surp_rnng_seed{seed}", previous: "prev_surp_rnng_seed{seed}"}}
  rnng-nocomp: {ready: {column: "surp_actionlstm_seed{seed}", previous: "prev_surp_actionlstm_seed{seed}"}}
  cag: {ready: {column: "surp_cag_seed{seed}", previous: "prev_surp_cag_seed{seed}"}}
  cag-nocomp: {ready: {column: "surp_plm_seed{seed}", previous: "prev_surp_plm_seed{seed}"}}

study1:
  corpora: [zuco]
  regression:
    rules: paper
    # The authors' script takes log2 of these two columns.
    baseline: order + position + length + prev_length + log2(freq) + log2(prev_freq)
