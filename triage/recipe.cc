#include "triage/recipe.h"

#include <algorithm>
#include <ranges>

#include "cases/binary.h"
#include "cases/instruction.h"
#include "cases/text.h"
#include "oracles/outputs.h"
#include "targets/devices.h"
#include "targets/target.h"
#include "triage/diagnose.h"

namespace sieve {
namespace {

std::string ShellWords(std::span<const std::string> words) {
  return Join(words | std::views::transform(ShellQuote), " ");
}

std::string ArgumentsOf(const Stage& stage, const Artifact& input, const std::string& from,
                        const std::string& to) {
  const std::vector<std::string> command = StockCommand(CompleteFlags(stage, input), from, to);
  return ShellWords(std::span(command).subspan(1));
}

// The first instruction of the output whose id held another value in the input. Passes keep the
// ids of what they do not replace.
Id FirstWrongValue(const Case& test_case, const Module& output) {
  Case compiled = test_case;
  *compiled.mutable_modules(0) = output;
  const Expected before = RunReference(test_case, {.observe = true});
  const Expected after = RunReference(compiled, OptionsAfterCompiling({.observe = true}, before));
  Id wrong = 0;
  ForEachInstruction(output, [&](const Instruction& instruction) {
    const auto right = before.observations[0].find(instruction.result());
    const auto found = after.observations[0].find(instruction.result());
    if (wrong == 0 && right != before.observations[0].end() &&
        found != after.observations[0].end() && right->second.certainty == Certainty::kExact &&
        right->second.first_value != found->second.first_value) {
      wrong = instruction.result();
    }
  });
  return wrong;
}

// "2026.2" from "SPIRV-Tools v2026.2.1".
std::string MajorAndMinor(std::string_view version) {
  version.remove_prefix(std::min(version.find_first_of("0123456789"), version.size()));
  version = version.substr(0, version.find_first_not_of("0123456789."));
  return std::string(version.substr(0, version.find('.', version.find('.') + 1)));
}

}  // namespace

Target WithProgram(const Fault& fault, const std::string& program) {
  Target target = fault.target;
  const auto last = std::ranges::find_last(target.stages, fault.blamed.tool(), &Stage::tool);
  // An implied stage took the case's own source, or else the last stage's output.
  Stage& stage = !last.empty() ? last[0]
                               : *target.stages.insert(fault.is_in_source ? target.stages.begin()
                                                                          : target.stages.end(),
                                                       fault.blamed);
  stage.set_program(program);
  return target;
}

Recipe RecipeOf(const Fault& fault, Workers& workers) {
  const Stage& stage = fault.blamed;
  const Tool& tool = ToolOf(stage);
  Recipe recipe = {.wrong_id = fault.wrong_id,
                   .target_with_tool = ShellQuote(TargetText(fault.target))};
  // Stock commands would lack the variables, and Amber would take another device.
  if (IsDriver(stage) || !stage.variables().empty()) {
    recipe.suits_amber =
        stage.variables().empty() && stage.flags().empty() && tool.facts().api == VULKAN &&
        DescribeDevice(stage, workers).value_or(DeviceInfo()).why_nothing_runs().empty();
    return recipe;
  }

  const Artifact::Language given = tool.Gives(stage).language;
  const bool gives_text = given != Artifact::SPIRV;
  recipe.program = ShellQuote(StockCommand(stage, "", "").front());
  recipe.input_name = InputFileName(fault.input.language());
  recipe.input = fault.input.bytes();
  recipe.output_name = OutputFileName(given);
  recipe.arguments = ArgumentsOf(stage, fault.input, recipe.input_name, recipe.output_name);
  recipe.stand_in = stage.tool().empty() ? "tool" : stage.tool();
  if (stage.program().empty()) recipe.built_in_target = recipe.target_with_tool;
  if (!tool.facts().is_only_for_source)
    recipe.target_with_tool = ShellQuote(TargetText(WithProgram(fault, "./" + recipe.stand_in)));

  const bool needs_relaxations =
      !fault.is_in_source && workers.Validate(fault.input).status() != StageResult::OK;
  // Other text is made from a lowered case, and the script has no stock checker for it.
  if (gives_text && given != Artifact::GLSL) return recipe;
  const Stage checker = gives_text
                            ? FrontEndFor(Artifact::GLSL).value()
                            : ValidatorStage(needs_relaxations ? tool.InputFlags(stage) : Flags());
  recipe.check_arguments =
      ArgumentsOf(checker, fault.output, recipe.output_name, OutputFileName(Artifact::SPIRV));
  if (!gives_text && fault.input.language() == Artifact::SPIRV)
    recipe.input_check_arguments = ArgumentsOf(checker, fault.input, recipe.input_name, "");
  recipe.check_version = MajorAndMinor(workers.Version(checker));
  recipe.must_accept = fault.refuses_valid;
  const Verdict verdict = fault.judgement.verdict;
  recipe.suits_amber = (verdict == Verdict::kWrongResult || verdict == Verdict::kSuspect) &&
                       fault.test_case.modules_size() == 1 &&
                       fault.output.environment().api() == VULKAN;
  const std::optional<Module> output = ModuleOf(fault.output);
  if (recipe.suits_amber && recipe.wrong_id == 0 && output && tool.HasPasses())
    recipe.wrong_id = FirstWrongValue(fault.test_case, *output);
  return recipe;
}

}  // namespace sieve
