#!/usr/bin/env bash
# Targets beyond a plain stage: other languages, variables, compiling only, and --via.
# shellcheck source=cli/test_support.sh
source cli/test_support.sh
plant=$PWD/judge/testdata/plant
lavapipe=$TOOLCHAIN/share/vulkan/icd.d/lvp_icd.x86_64.json

write_shader() {
  cat >xor.comp <<'GLSL'
#version 450
layout(local_size_x = 4) in;
layout(constant_id = 0) const uint step = 3;
layout(push_constant) uniform Given { uint mask; };
layout(set = 1, binding = 2) buffer Data { uint v[4]; };
void main() { v[gl_LocalInvocationIndex] = (v[gl_LocalInvocationIndex] ^ mask) + step; }
GLSL
  shader=(xor.comp --spec step=7 --push mask=4294967295)
}

# Usage: hlsl_compiler NAME SED_SCRIPT
hlsl_compiler() {
  program "$1" "sed -i '$2' \"\$1\" && exec glslangValidator -D -V -S comp -e main --target-env vulkan1.2 \"\$1\" -o \"\$2\""
}

test_hlsl_is_judged_by_value() {
  write_shader
  expect 0 '^pass' "$sieve" run "${shader[@]}" -t 'spirv-cross --hlsl'
  expect 0 '^pass' "$sieve" run "${shader[@]}" -t 'spirv-cross --hlsl | glslang | vulkan'
  hlsl_compiler right ''
  hlsl_compiler wrong 's/\^/|/'
  hlsl_compiler renumbers 's/register(u2/register(u9/'
  expect 0 '^pass' "$sieve" run "${shader[@]}" -t './right {in.hlsl} {out}'
  expect 1 '^wrong-result' "$sieve" run "${shader[@]}" -t 'spirv-cross --hlsl | ./wrong {in.hlsl} {out}'
  grep -q '^ */.*/wrong {in.hlsl} {out}: ' said
  expect 0 'not bound as those' "$sieve" run "${shader[@]}" -t './renumbers {in.hlsl} {out}'
}

test_a_second_compiler_tells_whose_text_is_wrong() {
  write_shader
  hlsl_compiler right ''
  # shellcheck disable=SC2016
  program translator 'cat >"$2" <<HLSL
$UNKNOWN
RWByteAddressBuffer data : register(u2, space1);
[numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { data.Store(4 * i, 1); }
HLSL'
  expect 1 '^wrong-result' "$sieve" run "${shader[@]}" -t './translator {in} {out.hlsl} | ./right {in.hlsl} {out}'
  grep -q '^ */.*/translator {in} {out.hlsl}: ' said
  hlsl_compiler knows_more 's/^beyond glslang$//'
  local unknown="UNKNOWN='beyond glslang' ./translator {in} {out.hlsl}"
  expect 1 '^suspect' "$sieve" run "${shader[@]}" -t "$unknown | ./knows_more {in.hlsl} {out}"
  expect 0 '^unsupported' "$sieve" run "${shader[@]}" -t "$unknown | ./right {in.hlsl} {out}"
  expect 0 'cannot read the text back' "$sieve" run "${shader[@]}" -t "$unknown"
}

test_placeholders_name_their_language() {
  write_shader
  expect 0 '^pass' "$sieve" run xor.comp -t 'glslangValidator -V {in.glsl} -o {out.spv}'
  expect 0 '^pass' "$sieve" run xor.comp -t 'spirv-dis {in} -o {out.spvasm} | spirv-as --target-env spv1.3 {in.spvasm} -o {out}'
  expect 0 'only for crashes' "$sieve" run xor.comp -t 'cp {in} {out.metal}'
  expect 2 'names no language' "$sieve" run xor.comp -t 'cp {in.c} {out}'
  expect 2 'after a stage that gives it' "$sieve" run xor.comp -t 'cp {in.spvasm} {out}'
}

# Tint itself comes only from a rolling release. This one gives what it gets.
test_tint_gets_only_what_it_takes_and_reads_its_own_wgsl() {
  write_shader
  # shellcheck disable=SC2016
  program tint 'echo "$@" >>calls; cp "$1" "$3"'
  expect 0 '^pass' "$sieve" run "${shader[@]}" -t './tint --format wgsl'
  grep -q 'input.wgsl -o .*output.spv --input-format wgsl --format spirv' calls
  sed -i 's/+ step/+ uint(double(step) * mask)/' xor.comp
  expect 0 'does not take Capability Float64' "$sieve" run xor.comp -t ./tint
}

test_each_target_has_its_own_variables() {
  cat >size.vkscript <<'SCRIPT'
[compute shader]
#version 450
#extension GL_KHR_shader_subgroup_basic : enable
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint size; };
void main() { if (gl_LocalInvocationIndex == 0) size = gl_SubgroupSize; }
[test]
ssbo 0 4
compute 1 1 1
probe ssbo uint 0 0 == 4
SCRIPT
  expect 2 '1 pass, 1 bad-expectation' "$sieve" run size.vkscript \
    -t 'LP_NATIVE_VECTOR_WIDTH=128 vulkan:lavapipe' -t 'LP_NATIVE_VECTOR_WIDTH=256 vulkan:lavapipe'
  write_shader
  expect 0 '2 pass' "$sieve" run xor.comp -t 'GALLIUM_DRIVER=zink LIBGL_ALWAYS_SOFTWARE=1 gl:zink' -t gl:llvmpipe
  # shellcheck disable=SC2016
  program needs '[ "$NEEDED" = "a b" ] && cp "$1" "$2"'
  expect 1 '1 pass, 1 rejected' "$sieve" run xor.comp -t "NEEDED='a b' ./needs {in} {out}" -t './needs {in} {out}'
}

test_what_runs_nothing_is_never_wrong_and_never_passes() {
  write_shader
  expect 0 '^3 inconclusive' "$sieve" run xor.comp -t "vulkan:$lavapipe --compile-only" -t 'gl --compile-only' -t 'GALLIUM_NOOP=1 gl'
  [[ $(grep -c 'only to compile' said) == 2 ]]
  grep -q 'executes nothing' said
}

test_via_takes_any_prefix() {
  write_shader
  # As ssh does, it greets, and has a shell read the words again.
  program login 'echo Welcome; exec sh -c "$*"'
  expect 0 '2 pass' "$sieve" run xor.comp -t 'vulkan --via ./login' -t 'gl --via "env -u NOTHING"'
  expect 0 '^pass' "$sieve" run xor.comp -t 'GALLIUM_DRIVER=zink LIBGL_ALWAYS_SOFTWARE=1 gl:zink --via ./login'
  program older 'echo spirv-sieve relay 1; cat'
  expect 2 'is of version 1, and this spirv-sieve needs' "$sieve" run xor.comp -t 'vulkan --via env --worker ./older'
  program refuses 'echo Connection refused >&2; exit 255'
  expect 2 "no worker answers through './refuses': Connection refused" "$sieve" run xor.comp -t 'vulkan --via ./refuses'
}

test_a_lost_connection_is_no_finding() {
  write_shader
  { cat xor.comp && echo 'layout(binding = 5) buffer Large { uint large[20000]; };'; } |
    sed 's/^void main() {/void other() {/; $a void main() { other(); large[0] = 1; }' >large.comp
  # Every other attempt fails, and a connection ends after fewer bytes than the large case has.
  program flaky 'if [ -e down ]; then rm down; exit 255; fi; touch down; echo >>connections
dd bs=1 count=20000 status=none | "$@"'
  expect 0 '^inconclusive.*large.comp' "$sieve" run large.comp xor.comp --jobs 1 -t 'vulkan:lavapipe --via ./flaky'
  grep -q 'connection was lost' said
  grep -q '^pass.*xor.comp' said
  (($(wc -l <connections) >= 3))
}

test_a_stored_target_needs_the_users_word() {
  write_shader
  "$sieve" convert xor.comp -o plain.textproto
  program marks 'touch marker; exec "$@"'
  local target
  for target in 'vulkan --via ./marks' 'vulkan:lavapipe --via=./marks' 'A=b spirv-opt -O' 'A=b vulkan' \
    "vulkan:$lavapipe --compile-only" 'spirv-cross --hlsl | ./marks {in.hlsl} {out}' tint; do
    { cat plain.textproto && echo "target: \"$target\""; } >case.textproto
    expect 2 '--trust-targets' "$sieve" run case.textproto
  done
  [[ ! -e marker ]]
  { cat plain.textproto && echo 'target: "vulkan --compile-only"'; } >case.textproto
  expect 0 '^inconclusive' "$sieve" run case.textproto
}

test_added_tools_are_listed_and_used() {
  write_shader
  export SPIRV_SIEVE_CACHE=$PWD/cache
  mkdir -p cache/added/bin
  program cache/added/bin/spirv-opt-next "[ \"\$1\" != --version ] || exec echo next; exec $plant OpBitwiseXor=OpBitwiseOr all \"\$1\" \"\$3\""
  printf '%s\n' spirv-opt-next vulkan:narrow >cache/added/targets
  printf 'vulkan:narrow\tLP_NATIVE_VECTOR_WIDTH=128 vulkan:%s --compile-only\n' "$lavapipe" >cache/added/devices
  expect 0 '^spirv-opt-next +next' "$sieve" targets
  grep -q '^vulkan:narrow .*subgroups of 4 (compiles only)' said
  expect 1 '^wrong-result.*spirv-opt-next' "$sieve" run "${shader[@]}"
  grep -q '^inconclusive.*vulkan:narrow' said
}

run_tests
