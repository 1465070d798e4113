#include "judge/choose.h"

#include "targets/added_tools.h"
#include "targets/devices.h"

namespace sieve {

std::vector<Target> DefaultTargets(Workers& workers) {
  std::vector<Target> targets = {{{ReferenceStage()}}};
  for (const Tool* tool : Tools()) {
    if (IsBuiltIn(*tool) && !tool->facts().is_only_for_source)
      targets.push_back({{MakeStage(*tool)}});
  }
  for (const DeviceInfo& device : ListDevices(workers).devices)
    targets.push_back({{device.stage()}});
  for (const std::string& text : AddedTargets()) {
    Result<Target> added = ParseTarget(text);
    if (!added) continue;
    const Stage& last = added->stages.back();
    if (IsDriver(last) && !DescribeDevice(last, workers)) continue;
    // A newer release takes the place of the built-in one.
    std::erase_if(targets, [&](const Target& one) {
      return !IsDriver(last) && TargetText(one) == last.tool() && one.stages[0].program().empty();
    });
    targets.push_back(*std::move(added));
  }
  return targets;
}

Target ChooseFlags(Target target, Random& random, Workers& workers, bool may_be_unrunnable) {
  for (size_t index = 0; index < target.stages.size(); ++index) {
    const bool is_last = index + 1 == target.stages.size();
    std::optional<Dialect> wanted;
    if (!is_last && IsDriver(target.stages[index + 1]))
      wanted = DescribeDevice(target.stages[index + 1], workers)
                   .transform(TextFor)
                   .value_or(std::nullopt);
    Stage& stage = target.stages[index];
    ToolOf(stage).DrawFlags(stage, random, wanted, may_be_unrunnable && is_last);
  }
  return target;
}

}  // namespace sieve
