#!/usr/bin/env bash
# Usage: mpi_test.sh MPIRUN SAMPLE
# Runs samples/mpi on the simulator, with Open MPI. The ranks talk only through this machine's memory.
set -euo pipefail

mpirun=("$1" --host localhost --oversubscribe --bind-to none --timeout 300
  --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo)
sample=$2
((EUID != 0)) || mpirun+=(--allow-run-as-root)
export PTXX_DEVICE=simulator

# KEYS_IN KEYS_OUT, each with a number for every rank.
check() {
  local in=($1) out=($2) rank
  "${mpirun[@]}" -n ${#in[@]} "$sample" "${in[@]}" | sort | diff - <(for rank in "${!in[@]}"; do
    echo "rank $rank on ptxx simulator: ${in[rank]} keys in, ${out[rank]} out; the sort and the histogram match the host"
  done)
}

check "20000 0 3002" "7667 7667 7668"
check "0 0 2" "0 1 1"
check "0 0 0" "0 0 0"
check "500" "500"

# One rank's failure ends them all.
if output=$("${mpirun[@]}" -n 3 "$sample" 10 many 10 2>&1); then exit 1; fi
grep -qF "'many' is not a number of keys" <<<"$output"
