#!/usr/bin/env bash
# Replays the seeds through each libFuzzer target, and tries libFuzzer's own modes.
set -euo pipefail
fuzzers=$PWD/fuzzers
sieve=$PWD/cli/spirv-sieve
faults=$PWD/judge/testdata/faults
"$fuzzers/write_seeds" "$TEST_TMPDIR/seeds" corpus/seeds/* corpus/examples/* fuzzers/seeds/*
"$sieve" convert fuzzers/seeds/every_command.amber -o "$TEST_TMPDIR/amber.sieve"
"$sieve" convert fuzzers/seeds/every_command.vkscript -o "$TEST_TMPDIR/vkscript.sieve"
cd "$TEST_TMPDIR"
export TMPDIR=$PWD

# Usage: expect STATUS PATTERN COMMAND...; what the command printed stays in ./said.
expect() {
  local status=0
  "${@:3}" >said 2>&1 || status=$?
  [[ $status == "$1" ]] && grep -Eq -- "$2" said && return
  echo "expected status $1 and /$2/ from: ${*:3}"$'\n'"got $status: $(tail -n 30 said)"
  return 1
}

while read -r name form; do
  expect 0 'fuzzing was not performed' "$fuzzers/$name" "seeds/$form"/*
done <"$fuzzers/shipped.txt"

# OSS-Fuzz's start: four runs from no corpus. None may be of a generated case, which could meet a
# real fault.
while read -r name _; do
  for seed in 1337 1 2; do
    mkdir "start-$name-$seed"
    expect 0 'Done 4 runs' "$fuzzers/$name" -seed="$seed" -runs=4 "start-$name-$seed"
    expect 1 '' grep -rc generate "start-$name-$seed" /dev/null
  done
done <"$fuzzers/shipped.txt"
VK_DRIVER_FILES=$TOOLCHAIN/share/vulkan/icd.d/lvp_icd.x86_64.json \
  expect 0 'fuzzing was not performed' "$fuzzers/vulkan_fuzzer" seeds/case/{hash_rounds,image_filter}.sieve
VK_DRIVER_FILES=/nowhere.json expect 2 VK_DRIVER_FILES "$fuzzers/vulkan_fuzzer" -runs=0
SPIRV_SIEVE_FLAGS=--no-such-pass expect 2 no-such-pass "$fuzzers/spirv_opt_fuzzer" -runs=0
SPIRV_SIEVE_KNOWN=missing.txt expect 2 missing.txt "$fuzzers/spirv_opt_fuzzer" -runs=0

# Equal seeds give equal corpora, which merge, and which the command line takes.
echo '*' >everything.txt
mkdir first second merged forked
for corpus in first second; do
  SPIRV_SIEVE_KNOWN=everything.txt expect 0 'Done 40 runs' \
    "$fuzzers/spirv_val_fuzzer" -seed=1 -runs=40 -max_len=65536 -reload=0 "$corpus"
done
diff -r first second
grep -rq generate first
expect 0 'MERGE-OUTER: [1-9][0-9]* new files' "$fuzzers/spirv_val_fuzzer" -merge=1 merged first second
expect 0 '^pass' "$sieve" run merged -t spirv-val
SPIRV_SIEVE_KNOWN=everything.txt expect 0 'fuzzed for [0-9]+ iterations' \
  "$fuzzers/spirv_val_fuzzer" -fork=1 -runs=20 -max_len=65536 forked merged

# A finding aborts, unless it is known; and the command line takes the artifact as it is.
"$sieve" triage "$faults/spirv-opt-negate-sdiv-int-min.vkscript" -t 'spirv-opt -O' --out found >said || true
"$sieve" convert found/findings/*/original.textproto -o failing.sieve
cp failing.sieve crash-1
export SPIRV_SIEVE_KNOWN=
expect 77 '^ASSERTION FAILED: FuzzerHash=[a-z]+ spirv-opt --simplify-instructions: wrong result for .' \
  "$fuzzers/spirv_opt_fuzzer" crash-1
echo 'spirv-opt --simplify-instructions: wrong result' >known.txt
SPIRV_SIEVE_KNOWN=known.txt expect 0 '^Muted: spirv-opt --simp' "$fuzzers/spirv_opt_fuzzer" crash-1
SPIRV_SIEVE_KNOWN=found expect 0 '^Muted: found/' "$fuzzers/spirv_opt_fuzzer" crash-1
SPIRV_SIEVE_KEEP=kept expect 0 '^Kept: kept/spirv-opt-simp' "$fuzzers/spirv_opt_fuzzer" crash-1
SPIRV_SIEVE_KNOWN=kept expect 0 '^Muted: kept/' "$fuzzers/spirv_opt_folding_fuzzer" crash-1
expect 1 '^wrong-result' "$sieve" run kept
# Keeping also mutes a fault of the stage that reads a translator's text.
in_reader=$fuzzers/known-faults/spirv-cross-glslang-invalid-output-a010.sieve
SPIRV_SIEVE_KEEP=reader expect 0 '^Kept: reader/spirv-cross-glslang-' "$fuzzers/spirv_cross_fuzzer" "$in_reader"
SPIRV_SIEVE_KNOWN=reader expect 0 '^Muted: reader/' "$fuzzers/spirv_cross_fuzzer" "$in_reader"
expect 0 'CRASH_MIN: failed to minimize beyond' "$fuzzers/spirv_opt_fuzzer" -minimize_crash=1 -seed=1 \
  -runs=60 -exact_artifact_path=minimized crash-1
(($(stat -c %s minimized) < $(stat -c %s crash-1)))
expect 1 '^wrong-result' "$sieve" run minimized
