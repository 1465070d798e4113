#!/usr/bin/env bash
# Holds bugs.md to its reproducers.
# shellcheck source=cli/test_support.sh
source cli/test_support.sh
docs=$PWD/docs

# Prints each row's file, verdict and target.
rows() { sed -nE 's/^\| \[[^]]*\]\(([^)]*)\) \| .([^|]*). \| ([a-z-]+) \|.*/\1 \3 \2/p' "$docs/bugs.md"; }

test_every_reproducer_is_listed_and_defined() {
  diff <(rows | cut -d ' ' -f 1 | sort) <(cd "$docs" && printf '%s\n' bugs/* | sort)
  expect 0 "^$(rows | wc -l) pass$" "$sieve" run "$docs/bugs" -t reference
}

test_the_pinned_releases_have_their_faults() {
  local file verdict target
  while read -r file verdict target; do
    expect 1 "^$verdict " "$sieve" run "$docs/$file" -t "${target/#spirv-opt/$TOOLCHAIN/bin/spirv-opt}"
  done < <(rows | grep -v ':nvidia\|:swiftshader\| tint\| spirv-cross-current')
}

run_tests
