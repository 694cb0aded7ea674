#!/usr/bin/env bash
# Usage: check.sh WAY BUILD_FOLDER COMPILER
# Builds and runs the consumer in one of the ways that users do, outside the checkout and with no CUDA toolkit.
set -euo pipefail

way=$1 build=$2
export CXX=$3
checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$checkout/tests/package/consumer" "$work/source"
cd "$work"

if nvcc=$(command -v nvcc) && [[ $nvcc != /usr/bin/nvcc && $nvcc != /bin/nvcc ]]; then
  PATH=$(tr : '\n' <<<"$PATH" | grep -vxF "$(dirname "$nvcc")" | paste -sd:)
fi

fail() {
  printf '%s\n' "$@"
  exit 1
}

skip() {
  echo "check.sh: SKIPPED: $1"
  exit 77
}

need() { command -v "$1" >/dev/null || skip "$1 is not installed"; }

install_and_move() {
  cmake --install "$1" --prefix "$work/first" >/dev/null
  mv first prefix
  if grep -rIlF -e "$checkout" -e "$1" -e "$work" prefix; then
    fail "these installed files name a path that their users will not have"
  fi
}

run_consumer() {
  cmake -S source -B consumer --log-level=WARNING "$@"
  cmake --build consumer --parallel "$(nproc)"
  consumer/consumer
}

# The working tree as a repository, so that changes count before they are committed.
make_repository() {
  need git
  mkdir repository
  tar -C "$checkout" --exclude="./build*" --exclude="./.?*" -c . | tar -C repository -x
  git -C repository init --quiet --initial-branch=main
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit --quiet -m Snapshot
}

run_with_pkg_config() {
  need pkg-config
  export PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name ptxx.pc)")${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
  "$CXX" -std=c++20 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror source/main.cpp -o from_pkg_config \
    $(pkg-config --cflags --libs ptxx) -Wl,-rpath,"$(pkg-config --variable=libdir ptxx)"
  ./from_pkg_config
}

# If this build has the command, the prefix must have one that runs.
check_command() { [[ ! -e $build/bin/ptxx ]] || prefix/bin/ptxx --version; }

check_subproject_adds_nothing() {
  cmake --install consumer --prefix "$work/prefix"
  for unwanted in prefix consumer/CPackConfig.cmake consumer/_deps/ptxx-build/{tests,samples,bin}; do
    [[ ! -e $unwanted ]] || fail "as a subproject, ptxx made $unwanted"
  done
}

# The two compilers evaluate arguments in opposite orders. These rows reach each primitive's strategies between them.
compare_ptx() {
  local type target size
  [[ -e $build/bin/ptxx ]] || skip "comparing the two builds' PTX needs the ptxx command"
  while read -r type target size; do
    "$build/bin/ptxx" dump --all --type "$type" --target "$target" --size "$size" --output "ours/$type" &>/dev/null
    prefix/bin/ptxx dump --all --type "$type" --target "$target" --size "$size" --output "theirs/$type" &>/dev/null
  done <<'END'
u32 sm_90 268435456
f64 sm_80 65536
u8 sm_75 5000000
f16 sm_90 1000
END
  diff -rq ours theirs || fail "$CXX gives other PTX; look for two loads or effects in one argument list:" \
    "$(diff -r ours theirs | head -n 60)"
}

need "$CXX"
case $way in
  find_package)
    install_and_move "$build"
    check_command
    run_consumer -DCMAKE_PREFIX_PATH="$work/prefix"
    ;;
  pkg-config)
    install_and_move "$build"
    run_with_pkg_config
    ;;
  archive)
    cpack --config "$build/CPackConfig.cmake" -B . >/dev/null
    mkdir prefix
    tar -xzf ptxx-*.tar.gz -C prefix --strip-components=1
    check_command
    run_consumer -DCMAKE_PREFIX_PATH="$work/prefix"
    ;;
  fetch_content)
    # This is the only way that compiles the library again, so it is shared, and serves every check that needs that.
    make_repository
    run_consumer -DPTXX_REPOSITORY="file://$work/repository" -DBUILD_SHARED_LIBS=ON -DPTXX_WARNINGS_AS_ERRORS=ON
    check_subproject_adds_nothing

    run_consumer -DPTXX_INSTALL=ON -DPTXX_BUILD_COMMAND=ON
    install_and_move "$work/consumer"
    rm -r consumer
    run_consumer -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON --no-warn-unused-cli
    ldd consumer/consumer | grep "$work/prefix/.*libptxx.so"
    run_with_pkg_config
    compare_ptx
    ;;
  *) fail "no such way: $way" ;;
esac
