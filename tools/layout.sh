# shellcheck shell=bash
# Lays out a folder that needs neither the checkout nor the toolchain, for install and package.
# shellcheck source=tools/common.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/common.sh"

# Copies a program or library, without debug information, and makes it look for libraries in lib/.
# Names of functions stay, for the frames of a crash.
add_file() {
  local source=$1 copy=$2
  mkdir -p "${copy%/*}"
  "$prefix/bin/llvm-strip" --strip-debug -o "$copy" "$source"
  chmod 755 "$copy"
  # shellcheck disable=SC2016
  "$prefix/bin/patchelf" --set-rpath '$ORIGIN/../lib' "$copy"
}

# Adds every library that the files load and that neither tree has. The C library is the machine's.
add_libraries() {
  local tree=$1 main=$2 name path
  shift 2
  while read -r name _ path _; do
    [[ $path != not ]] || fail "$name was not found"
    case $name in
      libc.so.* | libm.so.* | libdl.so.* | librt.so.* | libpthread.so.* | *ld-linux*) ;;
      *) [[ -e $main/lib/$name || -e $tree/lib/$name ]] || add_file "$path" "$tree/lib/$name" ;;
    esac
  done < <(ldd "$@" | grep ' => ')
}

# Adds a library of the toolchain that a loader opens, and the manifest that names it.
add_plug_in() {
  local tree=$1 main=$2 library=$3 manifest=share/$4
  add_file "$prefix/lib/$library" "$tree/lib/$library"
  add_libraries "$tree" "$main" "$prefix/lib/$library"
  mkdir -p "$tree/${manifest%/*}"
  sed "s|\"$prefix/lib/|\"../../../lib/|" "$prefix/$manifest" >"$tree/$manifest"
}

# Usage: lay_out_programs TREE
lay_out_programs() {
  local tree=$1 program programs
  prefix=$(toolchain)
  cd "$root" || fail "cannot enter $root"
  tools/bazel build --show_result=0 //:programs >&2 || fail "the build failed"
  mapfile -t programs < <(tools/bazel cquery --output=files //:programs 2>/dev/null)
  for program in "${programs[@]}"; do add_file "$program" "$tree/bin/${program##*/}"; done
  add_libraries "$tree" "$tree" "${programs[@]}"
  # DebugPrintf works through this layer.
  add_plug_in "$tree" "$tree" libVkLayer_khronos_validation.so \
    vulkan/explicit_layer.d/VkLayer_khronos_validation.json
  cp -r --parents LICENSE README.md docs/{*.md,*.png,bugs} tools/campaign.sbatch "$tree"
}

# Usage: lay_out_drivers TREE TREE_OF_THE_PROGRAMS
lay_out_drivers() {
  add_plug_in "$1" "$2" libvulkan_lvp.so vulkan/icd.d/lvp_icd.x86_64.json
  add_plug_in "$1" "$2" libEGL_mesa.so.0 glvnd/egl_vendor.d/50_mesa.json
}
