#include "cli/common.h"

#include <algorithm>

#include "campaign/replay.h"
#include "cases/case.h"
#include "cases/text.h"
#include "formats/files.h"
#include "judge/choose.h"
#include "targets/added_tools.h"
#include "targets/devices.h"

namespace sieve {

Result<std::vector<NamedTarget>> TargetsOf(const Arguments& arguments) {
  std::vector<NamedTarget> targets;
  Workers workers;
  for (const std::string& text : arguments.targets) {
    Result<Target> target = ParseTarget(text);
    if (!target) return Error(target.error());
    if (const Stage& last = target->stages.back(); IsDriver(last)) {
      if (const auto device = DescribeDevice(last, workers); !device) return Error(device.error());
    }
    targets.push_back({text, *std::move(target)});
  }
  if (!targets.empty()) return targets;
  for (const Target& target : DefaultTargets(workers)) {
    const std::string name = TargetText(target);
    targets.push_back({name, target, std::ranges::contains(AddedTargets(), name)});
  }
  return targets;
}

Result<Known> KnownSignatures(const Arguments& arguments) {
  Result<Known> known = arguments.known.empty() ? Known() : ReadKnown(arguments.known);
  if (!known || known->findings.empty()) return known;
  const auto releases =
      arguments.targets.empty() ? std::vector<NamedTarget>() : TargetsOf(arguments);
  if (!releases) return Error(releases.error());
  DropFixed(*known, *releases, arguments.trusts_targets, WorkerOptionsOf(arguments), Tell);
  return known;
}

FailOn FailOnOf(const Arguments& arguments) {
  FailOn verdicts;
  for (const std::string& name : arguments.fail_on) verdicts.insert(ParseVerdict(name).value());
  return verdicts;
}

WorkerOptions WorkerOptionsOf(const Arguments& arguments) {
  WorkerOptions options = {.is_limit_fixed = arguments.timeout.has_value()};
  if (arguments.timeout) options.compiler_seconds = options.driver_seconds = *arguments.timeout;
  return options;
}

std::chrono::steady_clock::time_point DeadlineAfter(std::optional<double> seconds) {
  using Clock = std::chrono::steady_clock;
  if (!seconds) return Clock::time_point::max();
  return Clock::now() +
         std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(*seconds));
}

Target ChooseFlagsFor(const Case& test_case, const Target& target, Workers& workers) {
  uint64_t hash = 0;
  for (const Module& module : test_case.modules()) {
    ForEachInstruction(module, [&](const Instruction& instruction) {
      if (instruction.type() != 0) hash = Mix(hash, instruction.opcode());
    });
  }
  Random random(hash);
  return ChooseFlags(target, random, workers);
}

}  // namespace sieve
