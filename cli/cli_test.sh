#!/usr/bin/env bash
# Runs the program as a person would.
# shellcheck source=cli/test_support.sh
source cli/test_support.sh
faults=$PWD/judge/testdata/faults
examples=$PWD/corpus/examples
stored=$PWD/cli/testdata/format-1
planted="$PWD/cli/testdata/planted/spirv-opt -O"

test_wrong_usage_lists_the_choices() {
  expect 2 'The commands are:.* fuzz' "$sieve" fuz
  expect 2 'The flags are:.* --show' "$sieve" run x --sho
  expect 2 'spirv-opt' "$sieve" run "$faults" -t spirv-pot
  expect 2 'no-such-pass' "$sieve" fuzz -t 'spirv-opt --no-such-pass' --cases 5
}

test_a_bad_file_does_not_stop_the_others() {
  printf '#!amber\nBUFFER b DATA_TYPE nonsense\n' >'bad <&>.amber'
  expect 2 'amber:2: ' "$sieve" run bad*.amber "$examples/heap_printf.comp" -t reference --json --junit out.xml
  grep -q '"verdict":"pass"' said
  grep -q 'name="bad &#60;&#38;&#62;.amber"><error' out.xml
}

test_a_bare_shader_takes_real_inputs() {
  cat >scale.comp <<'GLSL'
#version 450
layout(constant_id = 3) const int kFactor = 1;
layout(push_constant) uniform Push { int add; };
layout(set = 1, binding = 2) buffer Data { int v[]; };
void main() { v[gl_WorkGroupID.x] = v[gl_WorkGroupID.x] * kFactor + add; }
GLSL
  printf '\1\0\0\0\2\0\0\0' >in.bin
  printf '\20\0\0\0' >push.bin
  for target in reference vulkan gl; do
    expect 0 '"1:2":"0e0000000c000000"' "$sieve" run scale.comp -t "$target" --show --json \
      --input 1:2=in.bin --push push.bin --spec 3=-2 --dispatch 2,1,1
  done
  expect 2 'no binding 0:0' "$sieve" run scale.comp -t reference --input 0:0=in.bin
}

test_conversions_keep_the_fault() {
  local last=$faults/spirv-opt-negate-sdiv-int-min.vkscript
  for next in a.amber b.textproto c.sieve; do
    "$sieve" convert "$last" -o "$next"
    expect 1 '^wrong-result' "$sieve" run "$next" -t "$planted"
    last=$next
  done
  "$sieve" convert c.sieve -o d.spv
  spirv-val d.spv
}

test_a_harmless_pass_gives_no_finding_and_jobs_change_no_case() {
  for jobs in 1 3; do
    expect 0 '"cases":400.*"findings":0' "$sieve" fuzz -t 'spirv-opt --compact-ids' --seed 5 \
      --cases 400 --jobs "$jobs" --out "out$jobs" --json
    grep -o '"digest":[0-9]*' said >"digest$jobs"
  done
  cmp digest1 digest3
  diff -r out1/corpus out3/corpus
}

test_broken_programs_get_their_verdicts_and_the_campaign_goes_on() {
  program crashes 'kill -SEGV $$'
  program hangs 'sleep 1000'
  program babbles "echo garbage >\"\$2\""
  expect 1 '"reference":\{"[a-z]+":' "$sieve" fuzz --seed 1 --cases 3 --timeout 0.2s --json -t reference \
    -t './crashes {in} {out}' -t './hangs {in} {out}' -t './babbles {in} {out}'
  grep -Eq 'crashes [^:]*:\{"crash":3' said
  grep -Eq 'hangs [^:]*:\{"hang":3' said
  grep -Eq 'babbles [^:]*:\{"invalid-output":3' said
}

test_a_campaign_resumes_and_shards_merge() {
  expect 0 '^20 cases' "$sieve" fuzz -t reference --seed 1 --cases 20 --shard 0/2
  expect 0 'Resuming .* after 20 cases' "$sieve" fuzz -t reference --cases 30 --shard 0/2
  expect 0 '^25 cases' "$sieve" fuzz -t reference --seed 1 --cases 25 --shard 1/2
  expect 0 '"cases":55' "$sieve" report sieve-out sieve-out/shard-1 --json
  expect 2 'another campaign' flock sieve-out/shard-0/.lock "$sieve" fuzz -t reference --cases 1 --shard 0/2
}

test_a_shard_takes_over_what_another_has_found() {
  program crashes 'echo "Assertion failed: all is well"; kill -ABRT $$'
  expect 1 '^New: ' "$sieve" fuzz -t './crashes {in} {out}' --seed 1 --cases 2 --shard 1/2
  expect 1 ' 3x ' "$sieve" fuzz -t './crashes {in} {out}' --seed 1 --cases 3 --shard 2/2
  [[ $(<said) != *New:* ]]
  cmp sieve-out/shard-{1,2}/findings/*/case.spv
  expect 1 ' 5x ' "$sieve" report sieve-out
}

test_a_failure_outlives_a_kill_during_its_triage() {
  # Its second run is the first of triage.
  program kills "echo >>runs; [ \$(wc -l <runs) = 2 ] && kill -KILL \$PPID; kill -SEGV \$\$"
  expect 137 Fuzzing "$sieve" fuzz -t './kills {in} {out}' --seed 1 --cases 1 --jobs 1
  expect 1 '^crash' "$sieve" run sieve-out/waiting
  expect 1 '^New: .*crash' "$sieve" fuzz -t reference --cases 1
  rmdir sieve-out/waiting
}

test_an_interrupt_does_not_wait_for_a_hang() {
  program hangs "kill -TERM \$PPID; sleep 1000"
  expect 0 '^0 cases' "$sieve" fuzz -t './hangs {in} {out}' --timeout 1h --jobs 1
}

test_a_campaign_shorter_than_a_hang_reports_it() {
  program hangs 'sleep 1000'
  expect 1 '^New: .*hang' "$sieve" fuzz -t './hangs {in} {out}' --time 1s --timeout 2.5s --jobs 1
}

test_a_bundle_shows_its_fault_and_replays() {
  cp "$faults"/spirv-opt-{negate-sdiv-int-min,iadd-zero-signedness}.vkscript .
  expect 1 'The bug is in spirv-opt --simplify-instructions' "$sieve" triage . -t "$planted" --out out
  expect 1 'The fault shows: the output is not valid' out/findings/*invalid-output*/reproduce.sh
  expect 1 'The fault shows: see the verdict' out/findings/*wrong-result*/reproduce.sh
  grep -q -- '<-- wrong' said
  expect 0 '^pass' "$sieve" run out/findings/*wrong-result*/case.amber -t vulkan:lavapipe
  grep -q '^EXPECT' out/findings/*wrong-result*/case.amber
  expect 1 '1 wrong-result, 1 invalid-output' "$sieve" run out/findings -t "$planted"
  echo 'spirv-opt --simplify-instructions: wrong result for OpSNegate of OpSDiv' >known
  expect 0 '\(known\)' "$sieve" run out/findings/*wrong-result* -t "$planted" --known known
}

test_a_known_folder_mutes_until_its_fault_is_fixed() {
  local folding='spirv-opt --simplify-instructions' sdiv=$faults/spirv-opt-negate-sdiv-int-min.vkscript
  program mine "exec spirv-opt --simplify-instructions \"\$1\" -o \"\$2\""
  expect 1 'The bug is in' "$sieve" triage "$sdiv" -t './mine {in} {out}' --reruns 1 --out old
  expect 0 '\(known\)' "$sieve" run "$sdiv" -t './mine {in} {out}' --known old
  echo old/findings/* >known
  expect 0 '\(known\)' "$sieve" run "$sdiv" -t './mine {in} {out}' --known known
  expect 1 '^wrong-result' "$sieve" run "$sdiv" -t "$folding" --known old
  program mine "cp \"\$1\" \"\$2\""
  expect 0 'has lapsed' "$sieve" run "$sdiv" -t './mine {in} {out}' --known old
}

test_a_finding_names_its_seed() {
  cp "$faults/spirv-opt-negate-sdiv-int-min.vkscript" mine.vkscript
  expect 1 'from the seed mine.vkscript' \
    "$sieve" fuzz mine.vkscript -t 'spirv-opt --simplify-instructions' --seed 1 --cases 20 --jobs 1
  grep -q 'from the seed .mine.vkscript' sieve-out/findings/*/README.md
  grep -q '"seed_file": "mine.vkscript"' sieve-out/findings/*/finding.json
}

test_the_first_stored_format_still_opens() {
  expect 1 'OpSNegate of OpSDiv' "$sieve" report "$stored"
  expect 0 '^2 pass' "$sieve" run "$stored/findings" "$stored/corpus" -t reference
}

test_reduce_takes_a_command_and_spares_its_input() {
  "$sieve" convert "$faults/spirv-opt-ssa-rewrite-lost-store.vkscript" -o in.spv
  program stores "spirv-dis \"\$1\" | grep -q OpStore"
  expect 0 'Wrote out.spv' "$sieve" reduce in.spv -o out.spv -- ./stores
  ./stores out.spv
  spirv-val out.spv
  (($(stat -c %s out.spv) < $(stat -c %s in.spv) / 2))
  expect 2 'never overwrites' "$sieve" reduce in.spv -o ./in.spv -- ./stores
  expect 2 'does not exit with 0' "$sieve" reduce in.spv -o other.spv -- false
}

run_tests
