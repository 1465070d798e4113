// reproduce.sh. Only quoted commands and numbers go into it.

#include "cases/text.h"
#include "reports/bundle.h"

namespace sieve {
namespace {

constexpr std::string_view kStart = R"sh(#!/bin/sh
# Shows the fault that README.md describes. Exits 1 if it shows, 0 if it does not, and 2 if a
# program is missing. TOOL, SPIRV_VAL, GLSLANG and SPIRV_SIEVE name other builds than those on PATH.
set -u
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
cp "$(dirname "$0")"/* "$work" || exit 2

# Prints a program's full path.
need() {
  found=$(command -v "$1") || { echo "$1 is needed, and is not on PATH" >&2; exit 2; }
  realpath -s "$found"
}
shows() { echo "The fault shows: $1."; exit 1; }
is_gone() { echo "The fault does not show. README.md has the versions that it was found with."; exit 0; }

)sh";

constexpr std::string_view kNeedValidator = "check=$(need \"${SPIRV_VAL:-spirv-val}\") || exit 2\n";
constexpr std::string_view kNeedGlslang =
    "check=$(need \"${GLSLANG:-glslangValidator}\") || exit 2\n";

// Puts the compiler's output in place of the script's module.
constexpr std::string_view kSwapModule =
    R"sh(  spirv-dis --raw-id output.spv -o output.spvasm || exit 2
  awk '/^END/ { skip = 0 } !skip { print } /^SHADER/ { skip = 1; system("cat output.spvasm") }' \
    case.amber >compiled.amber
)sh";

std::string ShowChange(const Recipe& recipe) {
  if (recipe.output_name != "output.spv") return Format("cat {}\n", recipe.output_name);
  const std::string mark =
      recipe.wrong_id == 0
          ? ""
          : Format(" |\n  sed '/^[ +] *%{} = /s/$/    <-- wrong/'", recipe.wrong_id);
  if (recipe.input_name != "input.spv") return Format("spirv-dis --raw-id output.spv{}\n", mark);
  return Format(
      "echo 'What the compiler changed:'\n"
      "spirv-dis --raw-id input.spv -o before.txt\nspirv-dis --raw-id output.spv -o after.txt\n"
      "diff -U 40 before.txt after.txt{}\n",
      mark);
}

std::string ShowValue(const Bundle& bundle) {
  const Recipe& recipe = bundle.recipe;
  std::string text;
  if (!bundle.for_gl.modules().empty()) {
    text =
        "if command -v shader_runner >/dev/null; then\n"
        "  shader_runner case.shader_test -auto || shows 'the test fails'\n  is_gone\nfi\n";
  } else if (recipe.suits_amber) {
    text = "if command -v amber >/dev/null; then\n";
    if (!recipe.program.empty() && recipe.output_name != "output.spv") {
      text += Format("  {}  \"$check\" {} || exit 2\n", kNeedGlslang, recipe.check_arguments);
    }
    if (!recipe.program.empty()) text += kSwapModule;
    // A driver's own optimiser may hide or repeat a compiler's fault, so a pass proves nothing.
    text += Format("  amber {}.amber || shows 'an expectation fails'\nfi\n",
                   recipe.program.empty() ? "case" : "compiled");
  }
  return text + Format(
                    "[ -n \"$sieve\" ] || {{ echo 'Amber or spirv-sieve is needed to show the "
                    "values' >&2; exit 2; }}\n"
                    "\"$sieve\" run case.textproto -t {}\n"
                    "case $? in 0) ;; 1) shows 'see the values above' ;; *) exit 2 ;; esac\n",
                    recipe.target);
}

}  // namespace

std::string ReproduceScript(const Bundle& bundle) {
  const Recipe& recipe = bundle.recipe;
  const Verdict verdict = bundle.finding.verdict;
  const bool is_value = recipe.program.empty() || verdict == Verdict::kWrongResult ||
                        verdict == Verdict::kIntroducesUndefined;
  std::string text(kStart);
  if (is_value) text += "sieve=$(need \"${SPIRV_SIEVE:-spirv-sieve}\" 2>/dev/null)\n";
  if (!recipe.program.empty()) {
    text += Format("usual={}\ntool=$(need \"${{TOOL:-$usual}}\") || exit 2\n", recipe.program);
  }
  if (verdict == Verdict::kInvalidOutput)
    text += recipe.output_name == "output.spv" ? kNeedValidator : kNeedGlslang;
  text += "cd \"$work\" || exit 2\n";
  const std::string command = "\"$tool\" " + recipe.arguments;
  if (is_value) {
    if (!recipe.program.empty()) text += command + " || exit 2\n" + ShowChange(recipe);
    text += ShowValue(bundle);
  } else if (verdict == Verdict::kInvalidOutput) {
    text +=
        Format("{} || shows 'the tool fails'\n\"$check\" {} || shows 'the output is not valid'\n",
               command, recipe.check_arguments);
  } else if (verdict == Verdict::kVerdictMismatch) {
    text += command + (recipe.must_accept ? " || shows 'a valid module is refused'\n"
                                          : " && shows 'an invalid module is accepted'\n");
  } else {
    text += Format("timeout 60 {} || shows \"the tool ends with status $? (124 is a hang)\"\n",
                   command);
  }
  return text + "is_gone\n";
}

}  // namespace sieve
