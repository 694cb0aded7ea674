#!/usr/bin/env bash
# Usage: compile_time.sh [COMPILER]
# Times the compiler on a file with one small kernel: the least processor time of three runs, against 1.5 s.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
includes=("$root"/{emit,dsl,runtime,library,library/collectives,library/algorithms}/include)
compiler=${1:-c++}
exec 3>&2
TIMEFORMAT='%U %S'

compile() { "$compiler" -std=c++20 "$1" "${includes[@]/#/-I}" -c "$root/samples/sum_positive.cpp" -o /dev/null 2>&3; }

for level in -O0 -O2; do
  times=$(for _ in 1 2 3; do { time compile "$level"; } 2>&1 || exit; done)
  awk -v level="$level" '{ if (NR == 1 || $1 + $2 < least) least = $1 + $2 }
    END { printf "language/compile sum_positive.cpp %s  %.2f s, allowed 1.50 s\n", level, least }' <<<"$times"
done
