# Finds or installs what ./run needs. Whatever is already installed is used as it is, with no network.

deps=$root/.deps
export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$deps/catch2:$deps/cccl

say() { echo "run: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

apt_get() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >/dev/null
}

update_apt() {
  [[ -n ${apt_updated:-} ]] || apt_get update || fail "apt-get update failed"
  apt_updated=yes
}

install_from_apt() {
  command -v apt-get >/dev/null || fail "please install what Debian calls $*"
  say "installing $* with apt-get"
  update_apt
  apt_get install -y --no-install-recommends "$@" || fail "could not install $*"
}

# NAME VERSION
install_from_conda_forge() {
  command -v micromamba >/dev/null ||
    fail "$1 $2 is missing. Install micromamba, and it will be fetched into .deps; or install it yourself and" \
      "name its prefix in CMAKE_PREFIX_PATH"
  say "installing $1 $2 from conda-forge into .deps/$1"
  micromamba create --yes --quiet --no-deps --prefix "$deps/$1" --channel conda-forge "$1=$2" >/dev/null
}

# Takes the arguments of find_package, as one word.
has_package() { cmake -S "$root/cmake/probe" -B "$deps/probe" -G Ninja -U '*_DIR' -DPACKAGE="$1" &>/dev/null; }

# COMMAND DEBIAN_PACKAGE
need_command() { command -v "$1" >/dev/null || install_from_apt "$2"; }

# CMAKE_PACKAGE DEBIAN_PACKAGE
need_package() { has_package "$1" || install_from_apt "$2"; }

need_build_tools() {
  need_command "${CXX:-c++}" g++
  need_command cmake cmake
  need_command ninja ninja-build
  need_package "fmt 9" libfmt-dev
}

need_test_tools() {
  need_build_tools
  need_command python3 python3
  has_package "Catch2 3.3" && return
  # Debian 12's Catch2 is version 2, and conda-forge's builds after 3.5 do not link with its GCC.
  command -v apt-get >/dev/null && update_apt
  if apt-cache show libcatch2-dev 2>/dev/null | grep '^Version: 3' >/dev/null; then
    install_from_apt libcatch2-dev
  else
    install_from_conda_forge catch2 3.5.4
  fi
}

# What only some tests need. Outside CI, a machine that cannot get these skips those tests.
want_companions() {
  local missing=()
  command -v clang++ >/dev/null || missing+=(clang)
  command -v git >/dev/null || missing+=(git)
  command -v pkg-config >/dev/null || missing+=(pkg-config)
  command -v mpirun >/dev/null && has_package MPI || missing+=(libopenmpi-dev openmpi-bin)
  has_package "CLI11 2.1" || missing+=(libcli11-dev)
  has_package dlpack || missing+=(libdlpack-dev)
  has_package "Python3 3.9 COMPONENTS Interpreter Development.Module" || missing+=(python3-dev)
  ((${#missing[@]} > 0)) || return 0
  (install_from_apt "${missing[@]}") && return
  [[ -z ${CI:-} ]] || exit 1
  say "going on without them; the tests that need them will be skipped"
}
