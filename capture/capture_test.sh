#!/usr/bin/env bash
# Captures applications on the bundled lavapipe.
# shellcheck source=cli/test_support.sh
source cli/test_support.sh

application=$PWD/capture/test_application
faulty_driver=$PWD/capture/libtest_driver_fault.so
seeds=$PWD/corpus/seeds
kernels=$PWD/judge/testdata/kernels
export VK_DRIVER_FILES=$TOOLCHAIN/share/vulkan/icd.d/lvp_icd.x86_64.json MESA_SHADER_CACHE_DISABLE=true

# Usage: shader NAME STATEMENTS
shader() {
  cat >"$1.comp" <<GLSL
#version 450
layout(binding = 0) buffer A { uint a[16]; };
layout(binding = 1) buffer B { uint b[16]; };
layout(push_constant) uniform P { uint k; };
void main() { uint i = gl_WorkGroupID.x; $2 }
GLSL
  "$sieve" convert "$1.comp" -o "$1.spv"
}

use_faulty_driver() {
  sed "s|\"library_path\": .*\"|\"library_path\": \"$faulty_driver\"|" "$VK_DRIVER_FILES" >faulty.json
  export VK_DRIVER_FILES=$PWD/faulty.json REAL_DRIVER=$TOOLCHAIN/lib/libvulkan_lvp.so
}

test_each_way_of_dispatching_is_recorded_and_changes_nothing() {
  shader scale 'b[8 + i] = b[8 + i] * k + a[i];'
  expect 3 '^checksum' "$application" scale.spv
  local checksum
  checksum=$(grep checksum said)
  expect 0 "^$checksum\$" "$sieve" capture -- "$application" scale.spv
  grep -q '^pass  *scale: 2 dispatches, 8 of 8 bytes' said
  grep -q '^pass  *scale-pushed: 1 dispatch, 8 of 8 bytes' said
  grep -q 'exited with status 3' said
  VK_DRIVER_FILES=none expect 0 '^3 pass' "$sieve" run sieve-capture -t recorded
  expect 0 '^3 pass' "$sieve" run sieve-capture -t vulkan:lavapipe
  expect 0 '^pass  *scale: 2 dispatches' "$sieve" report sieve-capture
  expect 0 '^3 unsupported' "$sieve" run sieve-capture -t 'spirv-opt -O | recorded'
  # The module is stored once.
  [[ $(find sieve-capture/contents -type f | wc -l) == 1 ]]
  expect 0 '^6 cases' "$sieve" fuzz sieve-capture -t reference --cases 6 --instructions 50
}

test_the_layers_own_commands_are_valid() {
  shader scale 'b[8 + i] = b[8 + i] * k + a[i];'
  VK_ADD_LAYER_PATH=$TOOLCHAIN/share/vulkan/explicit_layer.d VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation \
    expect 0 '^pass' "$sieve" capture -- "$application" scale.spv
  [[ $(<said) != *VUID* ]]
}

test_images_samplers_and_addresses_are_recorded() {
  "$sieve" capture --json -- "$sieve" run -j1 -t vulkan:lavapipe "$seeds"/{image_filter,texel_buffers,specialized}.amber \
    "$kernels"/{sample-offset-nearest.amber,address-scale-in-place.comp} >lines 2>said
  [[ $(grep -c '"verdict":"pass"' lines) == "$(wc -l <lines)" && $(wc -l <lines) -ge 5 && $(<said) != *skipped* ]]
}

test_flags_choose_what_is_kept() {
  shader one 'b[8 + i] = k;'
  shader other 'b[8 + i] = k + 1;'
  expect 0 '^pass  *one: 1 dispatch' "$sieve" capture --only 'o?e' --first 1 -- "$application" one.spv other.spv
  [[ $(<said) != *other* && $(find sieve-capture -name '*.sieve' | wc -l) == 2 ]]
  expect 0 '^skipped  *one: more than the disk budget' "$sieve" capture --budget 100 -- "$application" one.spv
  [[ -z $(find sieve-capture -name '*.sieve') ]]
  expect 2 'is not empty' "$sieve" capture --out . -- true
  expect 2 'cannot run nowhere' "$sieve" capture -- nowhere
  expect 0 'No Vulkan compute dispatch' "$sieve" capture -- true
}

test_a_shaders_own_fault_is_the_applications() {
  shader racy 'b[15] = i;'
  expect 0 "The bug is the application's" "$sieve" capture -- "$application" racy.spv
  grep -q '^undefined  *racy-pushed' said
}

test_a_drivers_fault_is_named_and_reduced_without_the_application() {
  shader good 'b[8 + i] = a[i] + k;'
  shader bad 'b[8 + i] = (b[i] ^ k) * 5 + b[i + 2];'
  use_faulty_driver
  expect 1 'The bug is in the driver' "$sieve" capture -- "$application" good.spv bad.spv
  [[ $(grep -c '^pass  *good' said) == 2 && $(grep -c '^wrong-result  *bad' said) == 2 ]]
  expect 1 'first bad dispatch is sieve-capture/00004-bad' "$sieve" report sieve-capture
  expect 1 'wrong result for OpBitwiseXor' "$sieve" triage sieve-capture/00004-bad.sieve -t "vulkan:$VK_DRIVER_FILES" --reruns 1 --out out
  grep -Eq 'Reduced from [0-9]+ to [0-9]{2} ' said
}

test_a_crash_keeps_the_pipeline_that_was_built_or_run() {
  shader good 'b[8 + i] = k;'
  shader reverses 'b[8 + i] = bitfieldReverse(a[i]);'
  cat >wild.comp <<'GLSL'
#version 450
#extension GL_EXT_buffer_reference_uvec2 : enable
layout(buffer_reference) buffer Word { uint word; };
layout(push_constant) uniform P { uint k; };
void main() { Word(uvec2(k << 4, 0)).word = 1; }
GLSL
  "$sieve" convert wild.comp -o wild.spv
  expect 0 'ended by signal 11' "$sieve" capture -- "$application" good.spv wild.spv
  grep -q '^pass  *good' said
  grep -q '^inconclusive  *wild: .*ended while this dispatch ran' said
  expect 0 '^undefined' "$sieve" run sieve-capture/*wild.sieve -t reference
  use_faulty_driver
  expect 0 '^unfinished .* ended while the driver built it' "$sieve" capture -- "$application" good.spv reverses.spv
  cmp reverses.spv sieve-capture/*.spv
}

run_tests
