#!/usr/bin/env bash
# Holds bugs.md and glsl-bugs.md to their reproducers.
# shellcheck source=cli/test_support.sh
source cli/test_support.sh
docs=$PWD/docs

# Prints each row's file, verdict and target.
rows() { sed -nE 's/^\| \[[^]]*\]\(([^)]*)\) \| .([^|]*). \| ([a-z-]+) \|.*/\1 \3 \2/p' "$docs/${1:-bugs.md}"; }

test_every_reproducer_is_listed_and_defined() {
  diff <(rows | cut -d ' ' -f 1 | sort) <(cd "$docs" && printf '%s\n' bugs/*.* | sort)
  expect 0 "^$(rows | wc -l) pass$" "$sieve" run "$docs"/bugs/*.* -t reference
}

test_the_pinned_releases_have_their_faults() {
  local file verdict target
  while read -r file verdict target; do
    expect 1 "^$verdict " "$sieve" run "$docs/$file" -t "${target/#spirv-opt/$TOOLCHAIN/bin/spirv-opt}"
  done < <(rows | grep -v ':nvidia\|:swiftshader\| tint\| spirv-cross-current')
}

test_each_shader_is_that_of_a_case_which_shows_its_fault() {
  diff <(rows glsl-bugs.md | cut -d ' ' -f 1 | sort) <(cd "$docs" && printf '%s\n' bugs/glsl/*.comp | sort)
  local file verdict target stored limit
  while read -r file verdict target; do
    stored=$docs/${file%.comp}.sieve
    "$sieve" convert "$stored" -o shader.comp
    diff shader.comp "$docs/$file"
    limit=60
    [[ $verdict != hang ]] || limit=3
    expect 1 "^$verdict " "$sieve" run "$stored" -t "$target" --timeout "$limit"
  done < <(rows glsl-bugs.md)
}

run_tests
