#include "cases/text.h"
#include "cli/common.h"
#include "reports/version.h"
#include "targets/added_tools.h"
#include "targets/devices.h"

namespace sieve {
namespace {

std::vector<Stage> BuiltInCompilers() {
  std::vector<Stage> stages;
  for (const Tool* tool : Tools()) {
    if (IsBuiltIn(*tool) && !tool->facts().is_only_for_source) stages.push_back(MakeStage(*tool));
  }
  return stages;
}

std::string AgeOf(const Stage& stage, Workers& workers) {
  const uint32_t year = ReleaseYear(stage, workers);
  return IsYearsOld(year) ? Format(" (a release of {})", year) : "";
}

std::string DescriptionOf(const DeviceInfo& device) {
  return Format(
      "{}, {}, version {}{}{}{}", device.name(), device.driver(), device.api_version(),
      device.subgroup_size() == 0 ? "" : Format(", subgroups of {}", device.subgroup_size()),
      device.is_bundled() ? " (bundled)" : "",
      device.why_nothing_runs().empty() ? "" : " (compiles only)");
}

Result<std::string> DescriptionOf(const Stage& stage, Workers& workers) {
  if (!IsDriver(stage)) return workers.Version(stage);
  return DescribeDevice(stage, workers).transform([](const DeviceInfo& device) {
    return DescriptionOf(device);
  });
}

}  // namespace

std::string VersionText() {
  Workers workers;
  std::string text = Format("spirv-sieve {}", kVersion);
  for (const Stage& stage : BuiltInCompilers()) {
    text += Format("\n{}: {}", ToolName(stage), workers.Version(stage));
  }
  return text;
}

int TargetsCommand(const Arguments& arguments) {
  const auto say = [&](const std::string& target, const std::string& version) {
    Say(arguments.json ? JsonLine({{"target", target}, {"version", version}})
                       : Format("{:<24} {}", target, version));
  };
  Workers workers;
  say(ToolName(ReferenceStage()), "the CPU reference");
  for (const Stage& stage : BuiltInCompilers())
    say(ToolName(stage), workers.Version(stage) + (arguments.json ? "" : AgeOf(stage, workers)));
  const DeviceList list = ListDevices(workers);
  for (const DeviceInfo& device : list.devices)
    say(StageText(device.stage()), DescriptionOf(device));
  for (const std::string& text : AddedTargets()) {
    const Result<std::string> description = ParseTarget(text).and_then(
        [&](const Target& target) { return DescriptionOf(target.stages.back(), workers); });
    description ? say(text, *description) : Tell(Format("{}: {}", text, description.error()));
  }
  for (const std::string& why : list.missing) Tell(why);
  if (AddedTargets().empty() && !arguments.json)
    Tell(
        "tools/add-targets adds Tint, a current SPIRV-Cross and the compilers of four GPU "
        "drivers.");
  return kExitClean;
}

}  // namespace sieve
