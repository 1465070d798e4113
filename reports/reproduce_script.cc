// reproduce.sh. Only quoted commands and numbers go into it.

#include "cases/text.h"
#include "reports/bundle.h"

namespace sieve {
namespace {

constexpr std::string_view kStart = R"sh(#!/bin/sh
# Shows the fault that README.md describes. Exits 1 if it shows, 0 if it does not, and 2 if the
# programs here cannot tell. TOOL, SPIRV_VAL, GLSLANG and SPIRV_SIEVE name other builds.
set -u
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
cp "$(dirname "$0")"/* "$work" || exit 2

full_path() { found=$(command -v "$1") && realpath -s "$found"; }
shows() { echo "The fault shows: $1."; exit 1; }
cannot_tell() { echo "Cannot tell: $1." >&2; exit 2; }

# Has spirv-sieve's CPU reference and validator judge a target. Returns if it passes.
sieve=$(full_path "${SPIRV_SIEVE:-spirv-sieve}")
judge() {
  [ -n "$sieve" ] || cannot_tell "$2; put spirv-sieve on PATH"
  "$sieve" run case.textproto -t "$1" >verdict.txt
  status=$?
  cat verdict.txt
  [ "$status" != 1 ] || shows 'see the verdict above'
  grep -q '^pass' verdict.txt || cannot_tell 'spirv-sieve gives neither a pass nor a finding'
}

)sh";

constexpr std::string_view kEnd =
    "echo 'The fault does not show. README.md has the versions that it was found with.'\n";

// Puts the compiler's output in place of the script's module.
constexpr std::string_view kSwapModule =
    R"sh(  spirv-dis --raw-id output.spv -o output.spvasm || exit 2
  awk '/^END/ { skip = 0 } !skip { print } /^SHADER/ { skip = 1; system("cat output.spvasm") }' \
    case.amber >compiled.amber
)sh";

bool GivesSpirv(const Recipe& recipe) { return recipe.output_name == "output.spv"; }

// Prints a file, and points out the line that the pattern matches if it is the only one.
std::string PointOut(std::string_view file, std::string_view pattern, std::string_view note) {
  if (pattern.empty()) return Format("cat {}\n", file);
  return Format(R"sh(pattern='{1}'
if [ "$(grep -c "$pattern" {0})" = 1 ]; then
  sed "/$pattern/s/\$/    <-- {2}/" {0}
else
  cat {0}
fi
)sh",
                file, pattern, note);
}

std::string ShowChange(const Bundle& bundle) {
  const Recipe& recipe = bundle.recipe;
  constexpr std::string_view kStores = "stores the wrong value";
  const bool has_value = !bundle.values.empty();
  if (!GivesSpirv(recipe))
    return PointOut(recipe.output_name, has_value ? R"(^ *[^ ]*\.[^ ]* = )" : "", kStores);
  const std::string_view list = recipe.input_name != "input.spv"
                                    ? "spirv-dis --raw-id output.spv -o listing.txt\n"
                                    : "echo 'What the compiler changed:'\n"
                                      "spirv-dis --raw-id input.spv -o before.txt\n"
                                      "spirv-dis --raw-id output.spv -o after.txt\n"
                                      "diff -U 40 before.txt after.txt >listing.txt\n";
  return std::string(list) +
         (recipe.wrong_id != 0
              ? PointOut("listing.txt", Format("^[ +] *%{} = ", recipe.wrong_id), "wrong")
              : PointOut("listing.txt", has_value ? "^[ +] *OpStore " : "", kStores));
}

std::string ShowValue(const Bundle& bundle) {
  const Recipe& recipe = bundle.recipe;
  std::string text;
  if (!bundle.for_gl.modules().empty()) {
    text =
        "if command -v shader_runner >/dev/null; then\n"
        "  shader_runner case.shader_test -auto || shows 'the test fails'\nfi\n";
  } else if (recipe.suits_amber) {
    text = "if command -v amber >/dev/null; then\n";
    if (!recipe.program.empty() && !GivesSpirv(recipe))
      text += Format("  \"$check\" {} || exit 2\n", recipe.check_arguments);
    if (!recipe.program.empty()) text += kSwapModule;
    text += Format("  amber {}.amber || shows 'an expectation fails'\nfi\n",
                   recipe.program.empty() ? "case" : "compiled");
  }
  // Those use a device of their choice, whose optimiser may hide a fault: a pass proves nothing.
  return text + Format("judge {} 'no stock tool here shows the values'\n", recipe.target_with_tool);
}

// An older checker may lack the rule that is broken, or refuse what was right all along.
std::string ShowInvalid(const Recipe& recipe) {
  const std::string takes_input =
      recipe.input_check_arguments.empty()
          ? ""
          : Format(" && \"$check\" {} >/dev/null 2>&1", recipe.input_check_arguments);
  return Format(
      R"sh(version=
if [ -n "$check" ]{0}; then
  "$check" {1} || shows 'the output is not valid'
  version=$("$check" --version 2>&1 | grep -Eo '[0-9]+\.[0-9]+' | head -n 1)
fi
if ! printf '%s\n' '{2}' "$version" | sort -CV; then
  echo 'The output was refused by version {2} of its checker. The one here is older, or missing.'
  judge {3} 'the checker is too old'
fi
)sh",
      takes_input, recipe.check_arguments, recipe.check_version, recipe.target_with_tool);
}

std::string ShowWithTool(const Bundle& bundle) {
  const Recipe& recipe = bundle.recipe;
  const std::string command = "\"$tool\" " + recipe.arguments;
  const std::string run = command + " || cannot_tell 'the tool fails in another way'\n";
  switch (bundle.finding.verdict) {
    case Verdict::kWrongResult:
    case Verdict::kIntroducesUndefined:
      return run + ShowChange(bundle) + ShowValue(bundle);
    case Verdict::kInvalidOutput:
      return run + ShowInvalid(recipe);
    case Verdict::kVerdictMismatch:
      return command + (recipe.must_accept ? " || shows 'a valid module is refused'\n"
                                           : " && shows 'an invalid module is accepted'\n");
    default:
      return Format(
          "timeout 60 {}\nstatus=$?\n[ $status != 124 ] || shows 'the tool hangs'\n"
          "[ $status = 0 ] || shows \"the tool ends with status $status\"\n",
          command);
  }
}

}  // namespace

std::string ReproduceScript(const Bundle& bundle) {
  const Recipe& recipe = bundle.recipe;
  if (recipe.program.empty())
    return Format("{}cd \"$work\" || exit 2\n{}{}", kStart, ShowValue(bundle), kEnd);
  const std::string start = Format(
      R"sh(usual={0}
tool=$(full_path "${{TOOL:-$usual}}")
check=$(full_path "{1}")
cd "$work" || exit 2
# spirv-sieve knows a stage by its file name.
export tool
printf '#!/bin/sh\nexec "$tool" "$@"\n' >{2} && chmod +x {2}

)sh",
      recipe.program,
      GivesSpirv(recipe) ? "${SPIRV_VAL:-spirv-val}" : "${GLSLANG:-glslangValidator}",
      recipe.stand_in);
  constexpr std::string_view kNeedTool =
      "[ -n \"$tool\" ] || cannot_tell \"${TOOL:-$usual} was not found\"\n";
  if (recipe.built_in_target.empty())
    return Format("{}{}{}{}{}", kStart, start, kNeedTool, ShowWithTool(bundle), kEnd);
  // The stock tool may be another release than the one that was tested.
  return Format(R"sh({}{}(
{}{})
status=$?
if [ $status != 1 ] && [ -z "${{TOOL:-}}" ] && [ -n "$sieve" ]; then
  echo "No $usual on PATH shows it. It was found in the one that is built into spirv-sieve:"
  judge {} ''
elif [ $status != 0 ]; then
  exit $status
fi
{})sh",
                kStart, start, kNeedTool, ShowWithTool(bundle), recipe.built_in_target, kEnd);
}

}  // namespace sieve
