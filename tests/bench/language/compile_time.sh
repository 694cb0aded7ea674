#!/usr/bin/env bash
# Usage: compile_time.sh [COMPILER]
# Times the compiler on a file with one small kernel: the least processor time of three runs, against 1.5 s.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
includes=("$root"/{emit,dsl,runtime,library/collectives,library/algorithms}/include)
TIMEFORMAT='%U %S'

for level in -O0 -O2; do
  for _ in 1 2 3; do
    { time "${1:-c++}" -std=c++20 "$level" "${includes[@]/#/-I}" -c "$root/samples/sum_positive.cpp" -o /dev/null; } 2>&1
  done | awk -v level="$level" '{ if (NR == 1 || $1 + $2 < least) least = $1 + $2 }
    END { printf "language/compile sum_positive.cpp %s  %.2f s, allowed 1.50 s\n", level, least }'
done
