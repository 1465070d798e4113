// reproduce.sh. Only quoted commands and numbers go into it.

#include "cases/text.h"
#include "formats/write.h"
#include "reports/bundle.h"

namespace sieve {
namespace {

constexpr std::string_view kStart = R"sh(#!/bin/sh
# Shows the fault that README.md describes. Exits 1 if it shows, 0 if it does not, and 2 if the
# programs here cannot tell. TOOL, SPIRV_VAL, GLSLANG and SPIRV_SIEVE name other builds.
# For `git bisect run`, give --bisect: it judges only the build at hand, and exits 125 for 2.
set -u
case $* in
  '') bisect=false unknown=2 ;;
  --bisect) bisect=true unknown=125 ;;
  *) echo "Usage: $0 [--bisect]" >&2; exit 2 ;;
esac
full_path() { found=$(command -v "$1") && realpath -s "$found"; }
shows() { echo "The fault shows: $1."; exit 1; }
cannot_tell() { echo "Cannot tell: $1." >&2; exit $unknown; }

work=$(mktemp -d) || cannot_tell 'there is no folder to work in'
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")"/* "$work" || cannot_tell 'the files could not be copied'

# Runs a command, and sets $ending to what it does.
attempt() {
  timeout 60 "$@" >log.txt 2>&1
  case $? in
    0) ending=succeeds ;;
    124) ending=hangs ;;
    125 | 126 | 127) ending='does not start' ;;
    129 | 130 | 131 | 137 | 138 | 140 | 143 | 152 | 153) ending='is killed from outside' ;;
    13? | 14? | 15?) ending=crashes ;;
    *) ending=fails ;;
  esac
  cat log.txt
  if [ "$ending" = fails ] && grep -q 'Sanitizer: ' log.txt; then ending=crashes; fi
}

# The same for Amber and piglit, which have one status for a wrong value and a missing device.
replay() {
  attempt "$@"
  if grep -Eq 'Verifier failed|Buffers have different values|test failed: Reference' log.txt; then
    ending='gives a wrong value'
  elif grep -Eq 'vkCreate(ShaderModule|ComputePipelines) Fail|Failed to (compile|link)' log.txt; then
    ending='refuses the shader'
  elif grep -q 'VK_ERROR_DEVICE_LOST' log.txt; then
    ending=crashes
  elif grep -q 'vkWaitForFences Timeout' log.txt; then
    ending=hangs
  elif [ "$ending" = fails ] || grep -q '"result": "skip"' log.txt; then
    ending='cannot run the test here'
  fi
  echo "$1 $ending."
}

# Has spirv-sieve's CPU reference and validator judge a target. Returns if it passes.
sieve=$(full_path "${SPIRV_SIEVE:-spirv-sieve}")
judge() {
  [ -n "$sieve" ] || cannot_tell "$2; put spirv-sieve on PATH"
  "$sieve" run case.textproto -t "$1" >verdict.txt
  cat verdict.txt
  if grep -Eq "^($verdicts) " verdict.txt; then shows 'see the verdict above'; fi
  grep -q '^pass' verdict.txt || cannot_tell 'spirv-sieve gives neither a pass nor this fault'
}

)sh";

constexpr std::string_view kEnd =
    "echo 'The fault does not show. README.md has the versions that it was found with.'\n";

// Without validation layers, which few machines have; with a Vulkan that takes every SPIR-V
// version; and with time for a software driver.
constexpr std::string_view kAmber = "amber -d -v 1.3 -f 50000";

// Puts the compiler's output in place of the script's module.
constexpr std::string_view kSwapModule =
    R"sh(  spirv-dis --raw-id output.spv -o output.spvasm || cannot_tell 'the output cannot be listed'
  awk '/^END/ { skip = 0 } !skip { print } /^SHADER/ { skip = 1; system("cat output.spvasm") }' \
    case.amber >compiled.amber
)sh";

bool IsAboutValues(Verdict verdict) {
  return verdict == Verdict::kWrongResult || verdict == Verdict::kIntroducesUndefined ||
         verdict == Verdict::kSuspect;
}

// The script's first lines. Another build may show one wrong value under another of those verdicts.
std::string Start(Verdict verdict) {
  return Format(
      "{}verdicts='{}'\n", kStart,
      IsAboutValues(verdict) ? "wrong-result|introduces-undefined|suspect" : VerdictName(verdict));
}

// The $ending that is the fault.
std::string_view FaultyEnding(Verdict verdict, bool is_driver) {
  if (verdict == Verdict::kCrash) return "crashes";
  if (verdict == Verdict::kHang) return "hangs";
  if (IsAboutValues(verdict)) return "gives a wrong value";
  return is_driver ? "refuses the shader" : "fails";
}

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

bool SuitsAmber(const Bundle& bundle) {
  return bundle.recipe.suits_amber && WhyAmberCannotRun(bundle.self_checking).empty() &&
         AmberScriptText(bundle.self_checking);
}

// Empty if neither Amber nor piglit can run the case on a driver.
std::string RunnerCommand(const Bundle& bundle) {
  if (SuitsAmber(bundle)) return Format("{} case.amber", kAmber);
  if (!ShaderTestText(bundle.for_gl)) return "";
  const bool is_es = bundle.for_gl.modules(0).environment().api() == OPENGL_ES;
  return Format("shader_runner{} case.shader_test -auto -fbo", is_es ? "_gles3" : "");
}

std::string ShowCompiledValue(const Bundle& bundle) {
  const Recipe& recipe = bundle.recipe;
  std::string text;
  if (SuitsAmber(bundle)) {
    text = "if command -v amber >/dev/null; then\n";
    if (!GivesSpirv(recipe)) {
      text += Format("  \"$check\" {} || cannot_tell 'the output does not compile'\n",
                     recipe.check_arguments);
    }
    text +=
        Format(R"sh({0}  # A device that gets the compiler's input wrong says nothing of its output.
  replay {1} case.amber
  if [ "$ending" = succeeds ]; then
    replay {1} compiled.amber
    [ "$ending" != 'gives a wrong value' ] || shows 'an expectation fails'
  fi
fi
)sh",
               kSwapModule, kAmber);
  }
  // The device's own optimiser may hide the fault, so a pass there proves nothing.
  return text + Format("judge {} 'no stock tool here shows the values'\n", recipe.target_with_tool);
}

std::string ShowOnDriver(const Bundle& bundle) {
  std::string text = "ending=\n";
  if (const std::string runner = RunnerCommand(bundle); !runner.empty()) {
    text += Format("if command -v {} >/dev/null; then\n  replay {}\nfi\n",
                   runner.substr(0, runner.find(' ')), runner);
  }
  // Amber and piglit take the device that the environment gives them, which may be another than
  // the finding's. In a bisection it is the one to judge.
  return text + Format(R"sh([ "$ending" != '{0}' ] || shows "the driver $ending"
if $bisect && [ -n "$ending" ]; then
  [ "$ending" = succeeds ] || cannot_tell "the driver $ending"
else
  judge {1} 'no stock tool here shows it'
fi
)sh",
                       FaultyEnding(bundle.finding.verdict, true), bundle.recipe.target_with_tool);
}

// An older checker may lack the rule that is broken, or refuse what was right all along.
std::string ShowInvalid(const Recipe& recipe) {
  if (recipe.check_arguments.empty())
    return Format("judge {} 'no stock tool here checks the output'\n", recipe.target_with_tool);
  const std::string takes_input =
      recipe.input_check_arguments.empty()
          ? ""
          : Format(" && \"$check\" {} >/dev/null 2>&1", recipe.input_check_arguments);
  return Format(
      R"sh(version=
if [ -n "$check" ]{0}; then
  attempt "$check" {1}
  [ "$ending" != fails ] || shows 'the output is not valid'
  [ "$ending" = succeeds ] || cannot_tell "the checker $ending"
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
  const Verdict verdict = bundle.finding.verdict;
  const auto run = [&](std::string_view faulty, std::string_view right) {
    const std::string shows =
        faulty.empty() ? ""
                       : Format("[ \"$ending\" != {} ] || shows \"the tool $ending\"\n", faulty);
    return Format(
        "attempt \"$tool\" {}\n{}[ \"$ending\" = {} ] || cannot_tell \"the tool $ending\"\n",
        recipe.arguments, shows, right);
  };
  if (IsAboutValues(verdict))
    return run("", "succeeds") + ShowChange(bundle) + ShowCompiledValue(bundle);
  if (verdict == Verdict::kInvalidOutput) return run("", "succeeds") + ShowInvalid(recipe);
  if (verdict == Verdict::kVerdictMismatch && !recipe.must_accept)
    return "echo 'The module is not valid.'\n" + run("succeeds", "fails");
  return run(FaultyEnding(verdict, false), "succeeds");
}

}  // namespace

std::string DriverCommand(const Bundle& bundle) {
  const std::string runner = RunnerCommand(bundle);
  return runner.empty() ? "spirv-sieve run case.textproto -t " + bundle.recipe.target_with_tool
                        : runner;
}

std::string ReproduceScript(const Bundle& bundle) {
  const Recipe& recipe = bundle.recipe;
  const std::string head = Start(bundle.finding.verdict);
  if (recipe.program.empty())
    return Format("{}cd \"$work\" || exit $unknown\n{}{}", head, ShowOnDriver(bundle), kEnd);
  const std::string start = Format(
      R"sh(usual={0}
tool=$(full_path "${{TOOL:-$usual}}")
check=$(full_path "{1}")
cd "$work" || exit $unknown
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
    return Format("{}{}{}{}{}", head, start, kNeedTool, ShowWithTool(bundle), kEnd);
  // The stock tool may be another release than the one that was tested.
  return Format(R"sh({}{}(
{}{})
status=$?
if [ $status != 1 ] && ! $bisect && [ -z "${{TOOL:-}}" ] && [ -n "$sieve" ]; then
  echo "No $usual on PATH shows it. It was found in the one that is built into spirv-sieve:"
  judge {} ''
elif [ $status != 0 ]; then
  exit $status
fi
{})sh",
                head, start, kNeedTool, ShowWithTool(bundle), recipe.built_in_target, kEnd);
}

}  // namespace sieve
