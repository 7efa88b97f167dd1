#!/usr/bin/env bash
# Run a command with a one-node Slurm on loopback, from Debian's slurm-wlm and munge. Needs root.
#   tests/slurm/one_node.sh snakemake --profile workflow/profiles/slurm
set -euo pipefail

state=$(mktemp -d)
chmod 755 "$state"
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$state"' EXIT
host=$(hostname -s)

mungekey --create --keyfile "$state/munge.key"
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
  --pid-file "$state/munged.pid" --seed-file "$state/munged.seed" 2>"$state/munged.log" &

export SLURM_CONF="$state/slurm.conf"
cat >"$SLURM_CONF" <<CONF
ClusterName=loopback
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
MinJobAge=86400
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=$(free -m | awk '/Mem/ {print $2 - 512}')
PartitionName=all Nodes=ALL Default=YES State=UP
CONF

# Snakemake clears Slurm's variables, so each client gets its configuration from a wrapper.
mkdir "$state/bin"
for client in sbatch srun squeue scancel sinfo scontrol sacct sacctmgr; do
  printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v $client)" \
    >"$state/bin/$client"
done
chmod +x "$state"/bin/*
export PATH="$state/bin:$PATH"

until [ -S "$state/munge.socket" ]; do sleep 0.2; done
slurmctld -D 2>"$state/slurmctld.log" &
slurmd -D 2>"$state/slurmd.log" &
for _ in $(seq 30); do
  if sinfo --noheader --format %t 2>/dev/null | grep -qx idle; then
    "$@"
    exit
  fi
  sleep 1
done
tail "$state"/*.log >&2
exit 1
