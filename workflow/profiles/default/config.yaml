# One machine. Each job gets one thread, and Snakemake holds torch and R to it, so jobs never
# oversubscribe the cores and results do not depend on --cores. Jobs spread over the GPUs there are.
cores: all
rerun-incomplete: true # what a killed run left is redone; training resumes from its checkpoint
scheduler: greedy
