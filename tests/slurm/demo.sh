#!/usr/bin/env bash
# Run the demo through the Slurm profile, cancel one training job on the way, and compare the
# tables with those of a local run. From the repository's root, in the environment, after `make`:
#   tests/slurm/one_node.sh tests/slurm/demo.sh
set -euo pipefail

local_tables=$PWD/results/demo/tables
work=$(mktemp -d)
synsurp init "$work"
cd "$work"

snakemake --profile workflow/profiles/slurm --slurm-status-command squeue \
  --slurm-init-seconds-before-status-checks 3 --seconds-between-status-checks 3 &
until job=$(squeue --noheader --states RUNNING --format '%i %k' | grep -m1 rule_train); do
  kill -0 $!
  sleep 0.5
done
scancel "${job%% *}"
wait $!

squeue --noheader --states CANCELLED --format 'cancelled: %k, with %m' | grep rule_train
squeue --noheader --states COMPLETED --format 'completed: %k, with %m' | grep -F "${job#* },"
diff --recursive "$local_tables" results/demo/tables
echo "Slurm and the local run gave the same tables"
rm -rf "$work"
