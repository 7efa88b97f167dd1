# A Slurm cluster. Add slurm_account and slurm_partition to default-resources if yours needs them.
# Rules ask for a GPU when the study has `device: cuda`. Memory grows with each attempt.
executor: slurm
jobs: 100
retries: 2
rerun-incomplete: true
latency-wait: 60
scheduler: greedy

default-resources:
  runtime: 60 # minutes
  mem_mb: 2000 * attempt

set-resources:
  parser: {runtime: 240, mem_mb: 6000 * attempt}
  silver_text: {runtime: 60, mem_mb: 2000 * attempt}
  annotate: {runtime: 60, mem_mb: 4000 * attempt}
  treebank: {runtime: 120, mem_mb: 4000 * attempt}
  train: {runtime: 1440, mem_mb: 6000 * attempt} # a job that times out resumes on the next attempt
  train_on_backbone: {runtime: 480, mem_mb: 12000 * attempt}
  evaluate: {runtime: 120, mem_mb: 4000 * attempt}
  score: {runtime: 240, mem_mb: 5000 * attempt}
  score_huggingface: {runtime: 120, mem_mb: 6000 * attempt}
  effects_in_ms: {runtime: 240, mem_mb: 6000 * attempt}
