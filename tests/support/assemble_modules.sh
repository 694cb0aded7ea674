#!/usr/bin/env bash
# Usage: assemble_modules.sh FOLDER
# Assembles each distinct module that the tests dumped under FOLDER, for its own target.
set -euo pipefail

if ! command -v ptxas >/dev/null; then
  echo "SKIPPED: ptxas is not on the PATH"
  exit 77
fi

assemble() {
  local module status=0
  for module; do
    ptxas -O0 -w -arch="$(grep -m1 -oP '^\s*\.target\s+\Ksm_\w+' "$module")" -o /dev/null "$module" || status=1
  done
  return $status
}
export -f assemble

# A test of how bad PTX is refused calls its kernel invalid_something.
mapfile -t modules < <(grep -rsLZ --include='*.ptx' '\.entry invalid_' "$1" | xargs -0r md5sum | sort | uniq -w32 | cut -c35-)
if ((${#modules[@]} == 0)); then
  echo "SKIPPED: the tests that ran loaded no module"
  exit 77
fi
printf '%s\0' "${modules[@]}" | xargs -0 -n16 -P"$(nproc)" bash -c 'assemble "$@"' assemble
echo "${#modules[@]} distinct modules assembled"
