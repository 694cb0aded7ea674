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

need() {
  command -v "$1" >/dev/null && return
  echo "check.sh: SKIPPED: $1 is not installed"
  exit 77
}

install_and_move() {
  cmake --install "$1" --prefix "$work/first" >/dev/null
  mv first prefix
  if grep -rIlF -e "$checkout" -e "$1" -e "$work" prefix; then
    echo "these installed files name a path that their users will not have"
    exit 1
  fi
}

configure_consumer() { cmake -S source -B consumer --log-level=WARNING "$@"; }

run_consumer() {
  configure_consumer "$@"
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

need "$CXX"
case $way in
  find_package)
    install_and_move "$build"
    run_consumer -DCMAKE_PREFIX_PATH="$work/prefix"
    ;;
  pkg-config)
    need pkg-config
    install_and_move "$build"
    export PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name ptxx.pc)")${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    "$CXX" -std=c++20 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror source/main.cpp -o consumer \
      $(pkg-config --cflags --libs ptxx) -Wl,-rpath,"$(pkg-config --variable=libdir ptxx)"
    ./consumer
    ;;
  archive)
    cpack --config "$build/CPackConfig.cmake" -B . >/dev/null
    mkdir prefix
    tar -xzf ptxx-*.tar.gz -C prefix --strip-components=1
    run_consumer -DCMAKE_PREFIX_PATH="$work/prefix"
    ;;
  subproject)
    make_repository
    configure_consumer -DPTXX_REPOSITORY="file://$work/repository" -DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON --no-warn-unused-cli
    cmake --install consumer --prefix "$work/prefix"
    [[ ! -e prefix && ! -e consumer/_deps/ptxx-build/tests && ! -e consumer/CPackConfig.cmake ]]
    ;;
  fetch_content)
    make_repository
    run_consumer -DPTXX_REPOSITORY="file://$work/repository"
    ;;
  shared_install)
    cmake -S "$checkout" -B library --log-level=WARNING -DBUILD_SHARED_LIBS=ON -DBUILD_TESTING=OFF \
      -DCMAKE_BUILD_TYPE=None -DPTXX_WARNINGS_AS_ERRORS=ON
    cmake --build library --parallel "$(nproc)"
    install_and_move "$work/library"
    run_consumer -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON --no-warn-unused-cli
    ldd consumer/consumer | grep "$work/prefix/.*libptxx.so"
    ;;
  *)
    echo "no such way: $way"
    exit 2
    ;;
esac
