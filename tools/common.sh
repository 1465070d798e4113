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

# Usage: unpack_debian_release RELEASE ARCHITECTURE FOLDER PACKAGE...
# Unpacks packages of any release of Debian, with all that they depend on, and lists their versions
# in FOLDER/versions. It needs no root, and leaves the system's own lists alone.
unpack_debian_release() (
  local release=$1 architecture=$2 folder=$3 work package
  local keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  shift 3
  type -P apt-get dpkg-deb >/dev/null || fail "apt-get and dpkg are needed to fetch $*"
  [[ -r $keyring ]] || fail "Debian's keys are needed to fetch $*: install debian-archive-keyring"
  mkdir -p "$folder"
  work=$(mktemp -d "$folder.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  mkdir -p "$work"/{lists,archives}/partial
  touch "$work/status"
  echo "deb [signed-by=$keyring] ${DEBIAN_MIRROR:-http://deb.debian.org/debian} $release main" \
    >"$work/sources.list"
  local apt=(apt-get -qq "-oDir::State::Lists=$work/lists" "-oDir::State::status=$work/status"
    "-oDir::Cache=$work" "-oDir::Etc::SourceList=$work/sources.list" -oDir::Etc::SourceParts=-
    "-oAPT::Architecture=$architecture" "-oAPT::Architectures=$architecture"
    "-oAPT::Sandbox::User=$(id -un)" -oDebug::NoLocking=1 -oAcquire::Languages=none)
  echo "Fetching $* of Debian $release" >&2
  { "${apt[@]}" update && "${apt[@]}" install --download-only --no-install-recommends "$@"; } \
    >"$work/log" 2>&1 || fail "apt-get could not download $*: $(tail -n 3 "$work/log")"
  for package in "$work"/archives/*.deb; do
    dpkg-deb --extract "$package" "$folder" || fail "cannot unpack ${package##*/}"
    # shellcheck disable=SC2016
    dpkg-deb --show --showformat='${Package} ${Version}\n' "$package" >>"$folder/versions"
  done
)

# Usage: debian_release RELEASE ARCHITECTURE PACKAGE...
# Prints a folder of the cache that holds those of a stable release, and unpacks them if needed.
debian_release() {
  local folder work
  folder=$cache/debian-$(echo "$*" | sha256sum | cut -c1-12)
  if [[ ! -d $folder ]]; then
    mkdir -p "$cache"
    work=$(mktemp -d "$cache/download.XXXXXX")
    # Another clone may have finished first.
    unpack_debian_release "$1" "$2" "$work/files" "${@:3}" && mv -T "$work/files" "$folder" 2>/dev/null
    rm -rf "$work"
    [[ -d $folder ]] || exit 2
  fi
  echo "$folder"
}

# Prints the pinned compiler's command for aarch64 Linux, one word a line.
aarch64_compiler() {
  local prefix cross
  prefix=$(toolchain) || exit
  cross=$(conda_environment sysroot_linux-aarch64=2.34 libgcc-devel_linux-aarch64=16.2.0 \
    libstdcxx-devel_linux-aarch64=16.2.0) || exit
  printf '%s\n' "$prefix/bin/clang++" --no-default-config --target=aarch64-conda-linux-gnu \
    "--gcc-toolchain=$cross" "--sysroot=$cross/aarch64-conda-linux-gnu/sysroot" "-idirafter$prefix/include"
}
