#include "cases/text.h"
#include "cli/common.h"
#include "reports/version.h"

namespace sieve {
namespace {

constexpr std::array kCompilers = {Stage::SPIRV_OPT, Stage::SPIRV_VAL, Stage::GLSLANG,
                                   Stage::SPIRV_CROSS};

}  // namespace

std::string VersionText() {
  Workers workers;
  std::string text = Format("spirv-sieve {}", kVersion);
  for (const Stage::Kind kind : kCompilers) {
    text += Format("\n{}: {}", ToolName(MakeStage(kind)), workers.Version(MakeStage(kind)));
  }
  return text;
}

int TargetsCommand(const Arguments& arguments) {
  const auto say = [&](const std::string& target, const std::string& version) {
    Say(arguments.json ? JsonLine({{"target", target}, {"version", version}})
                       : Format("{:<24} {}", target, version));
  };
  Workers workers;
  say("reference", "the CPU reference");
  for (const Stage::Kind kind : kCompilers)
    say(ToolName(MakeStage(kind)), workers.Version(MakeStage(kind)));
  const DeviceList list = workers.ListDevices();
  for (const DeviceInfo& device : list.devices) {
    say(StageText(device.stage()),
        Format(
            "{}, {}, version {}{}{}", device.name(), device.driver(), device.api_version(),
            device.subgroup_size() == 0 ? "" : Format(", subgroups of {}", device.subgroup_size()),
            device.is_bundled() ? " (bundled)" : ""));
  }
  for (const std::string& why : list.missing) Tell(why);
  return kExitClean;
}

}  // namespace sieve
