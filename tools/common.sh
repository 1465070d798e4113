# shellcheck shell=bash
# Shared by the scripts of this folder.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
cache=${SPIRV_SIEVE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/spirv-sieve}
export root cache

fail() {
  echo "spirv-sieve: $*" >&2
  exit 2
}

# Prints the folder of a conda-forge environment that holds the given packages, and creates it if
# needed. The folder is named after the package list, so clones share it.
conda_environment() {
  local prefix client
  prefix=$cache/env-$(echo "$*" | sha256sum | cut -c1-12)
  if [[ ! -e $prefix/.complete ]]; then
    client=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1) || true
    [[ -n $client ]] ||
      fail "a conda client is needed to install the toolchain: put micromamba, mamba or conda on PATH"
    mkdir -p "$cache" || fail "cannot create $cache; set SPIRV_SIEVE_CACHE to a writable folder"
    (
      flock 9
      [[ ! -e $prefix/.complete ]] || exit 0
      echo "Installing $# packages from conda-forge into $prefix (once)"
      rm -rf "$prefix"
      "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" ||
        fail "$client could not install the packages; its message is above"
      touch "$prefix/.complete"
    ) 9>"$prefix.lock" >&2 </dev/null || exit 2
  fi
  echo "$prefix"
}

# Prints the folder of the pinned toolchain.
toolchain() {
  local packages
  [[ $(uname -sm) == "Linux x86_64" ]] || fail "the pinned toolchain needs Linux on x86-64"
  mapfile -t packages <"$root/tools/environment.txt"
  conda_environment "${packages[@]}"
}
