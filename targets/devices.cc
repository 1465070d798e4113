#include "targets/devices.h"

#include <map>
#include <mutex>

#include "cases/strings.h"
#include "cases/text.h"
#include "targets/added_tools.h"
#include "targets/device_probes.h"
#include "targets/diagnosis.h"
#include "targets/drivers/driver_sets.h"
#include "targets/target.h"

namespace sieve {
namespace {

struct Device {
  // Has the variables and flags that reach it.
  Stage route;
  // The set of drivers that has it, and its place in that set's list.
  std::string drivers;
  uint32_t number;
  DeviceInfo info;
};

// Answers that all threads share, since each costs the start of a driver.
template <typename Value>
class SharedCache {
 public:
  template <typename Compute>
  Value Get(const std::string& key, const Compute& compute) {
    const std::lock_guard lock(mutex_);
    auto found = values_.find(key);
    if (found == values_.end()) found = values_.emplace(key, compute()).first;
    return found->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Value> values_;
};

std::string Label(const DeviceInfo& device) {
  return Format("{}, {}", device.name(), device.driver());
}

// The place of the first device that the text selects. "#2" is the second in the list.
std::optional<size_t> Select(const std::vector<DeviceInfo>& devices, std::string_view text) {
  for (size_t at = 0; at < devices.size(); ++at) {
    if (text == Format("#{}", at + 1) || Lowercase(Label(devices[at])).contains(Lowercase(text))) {
      return at;
    }
  }
  return std::nullopt;
}

// The plainest text that selects this device.
std::string Selector(const std::vector<DeviceInfo>& devices, size_t at) {
  const std::string& name = devices[at].name();
  const std::string& driver = devices[at].driver();
  const std::string& titled = ToolOf(devices[at].stage()).facts().api == VULKAN ? driver : name;
  for (const std::string& text : {Lowercase(titled.substr(0, titled.find(' '))), driver, name}) {
    if (!text.empty() && Select(devices, text) == at) return text;
  }
  return Format("#{}", at + 1);
}

std::string AdviceFor(const Tool& back_end) {
  return Format(
      "install the GPU's {} driver, or unpack spirv-sieve's software drivers over the "
      "program's folder, or name a driver's manifest as {}:PATH.json",
      back_end.facts().loader, back_end.facts().name);
}

Response ListSet(const Stage& back_end, const std::string& set, Workers& workers) {
  static SharedCache<Response> lists;
  return lists.Get(Format("{} {}", StageText(back_end), set), [&] {
    Response response = workers.AskDriver(back_end, set, Request());
    // The machine's software drivers are seldom the ones that will be used.
    if (set == kSystemDrivers && std::ranges::all_of(response.devices(), &DeviceInfo::is_software))
      workers.EndDriver(back_end, set);
    return response;
  });
}

// With no `drivers`: those of the machine and the bundled ones, the best first.
Result<std::vector<Device>> DevicesOf(Stage back_end, const std::string& drivers,
                                      Workers& workers) {
  back_end.clear_device();
  const std::vector<std::string> sets =
      drivers.empty() ? std::vector{std::string(kBundledDrivers), std::string(kSystemDrivers)}
                      : std::vector{drivers};
  std::vector<Device> devices;
  std::vector<std::string> errors;
  for (const std::string& set : sets) {
    const Response list = ListSet(back_end, set, workers);
    const std::string& error = list.result().message();
    if (!error.empty() && set != kBundledDrivers) errors.push_back(error);
    for (int number = 0; number < list.devices_size(); ++number) {
      Device device = {back_end, set, static_cast<uint32_t>(number), list.devices(number)};
      device.info.set_is_bundled(set == kBundledDrivers);
      *device.info.mutable_stage() = back_end;
      const bool is_repeat = std::ranges::any_of(devices, [&](const Device& earlier) {
        return earlier.drivers != set && Label(earlier.info) == Label(device.info);
      });
      if (!is_repeat) devices.push_back(std::move(device));
    }
  }
  if (devices.empty()) {
    return Error(Format("there is no {} device{}{}", back_end.tool(), errors.empty() ? "" : ": ",
                        Join(errors, "; ")));
  }
  std::ranges::stable_sort(devices, {},
                           [](const Device& device) { return device.info.is_software(); });
  std::vector<DeviceInfo> infos;
  infos.reserve(devices.size());
  for (const Device& device : devices) infos.push_back(device.info);
  for (size_t at = 0; at < devices.size(); ++at) {
    devices[at].info.mutable_stage()->set_device(Selector(infos, at));
  }
  return devices;
}

Result<Device> Search(const Stage& back_end, Workers& workers) {
  const Tool& tool = ToolOf(back_end);
  const std::string& text = back_end.device();
  const auto first_of = [&](const Stage& route, const std::string& drivers) {
    return DevicesOf(route, drivers, workers).transform([&](std::vector<Device> devices) {
      *devices.front().info.mutable_stage() = back_end;
      return devices.front();
    });
  };
  if (text.ends_with(".json")) return first_of(back_end, text);
  if (const auto added = AddedDevice(Format("{}:{}", back_end.tool(), text))) {
    return ParseTarget(*added).and_then([&](Target target) {
      Stage& route = target.stages.back();
      route.mutable_variables()->MergeFrom(back_end.variables());
      route.mutable_flags()->MergeFrom(back_end.flags());
      return first_of(route, route.device());
    });
  }

  const Result<std::vector<Device>> devices = DevicesOf(back_end, "", workers);
  std::vector<DeviceInfo> infos;
  std::vector<std::string> choices;
  for (const Device& device : devices.value_or(std::vector<Device>())) {
    infos.push_back(device.info);
    choices.push_back(Format("{} ({})", StageText(device.info.stage()), Label(device.info)));
  }
  if (const std::optional<size_t> at = Select(infos, text)) return (*devices)[*at];
  if (const std::optional<Tool::HiddenDrivers> hidden = tool.FindHiddenDrivers(text)) {
    return first_of(back_end, hidden->set).transform_error([&](const std::string&) {
      return hidden->advice;
    });
  }
  if (!devices && HasFlag(back_end, kViaFlag)) return Error(devices.error());
  if (!devices) return Error(Format("{}; {}", devices.error(), AdviceFor(tool)));
  return Error(Format("no device matches '{}'; the choices are {}", text, Join(choices, ", ")));
}

Result<Device> FindDevice(const Stage& back_end, Workers& workers) {
  Check(IsDriver(back_end), "the stage is a driver");
  static SharedCache<Result<Device>> found;
  return found.Get(StageText(back_end), [&] { return Search(back_end, workers); });
}

// Adds what only a run can tell.
DeviceInfo Probed(const Device& device, Workers& workers) {
  DeviceInfo info = device.info;
  const bool has_subgroups = info.subgroup_size() != 0;
  if (HasFlag(device.route, kCompileOnlyFlag)) {
    info.set_why_nothing_runs("it is asked only to compile");
  } else if (has_subgroups && SubgroupsAreKnown(info, workers)) {
    info.set_subgroups_are_known(true);
  } else if (ExecutesNothing(info, workers)) {
    info.set_why_nothing_runs("the device executes nothing");
  }
  // No value is compared then, and the compiler should get subgroup operations too.
  if (!info.why_nothing_runs().empty()) info.set_subgroups_are_known(has_subgroups);
  return info;
}

}  // namespace

DeviceList ListDevices(Workers& workers) {
  DeviceList list;
  for (const Tool* tool : Tools()) {
    if (tool->facts().role != Tool::Role::kDriver || tool->facts().worker.empty()) continue;
    const Result<std::vector<Device>> devices = DevicesOf(MakeStage(*tool), "", workers);
    if (!devices) {
      list.missing.push_back(Format("{}; {}", devices.error(), AdviceFor(*tool)));
      continue;
    }
    for (const Device& device : *devices) list.devices.push_back(device.info);
  }
  return list;
}

Result<DeviceInfo> DescribeDevice(const Stage& back_end, Workers& workers) {
  if (ToolOf(back_end).facts().worker.empty()) {
    DeviceInfo none;
    *none.mutable_stage() = back_end;
    return none;
  }
  static SharedCache<DeviceInfo> probed;
  return FindDevice(back_end, workers).transform([&](const Device& device) {
    return probed.Get(StageText(device.info.stage()), [&] { return Probed(device, workers); });
  });
}

bool IsGpu(const Stage& stage, Workers& workers) {
  return IsDriver(stage) &&
         !DescribeDevice(stage, workers).transform(&DeviceInfo::is_software).value_or(true);
}

StageResult RunOnDevice(const Stage& back_end, Case test_case, Workers& workers,
                        bool only_compiles) {
  const Tool& tool = ToolOf(back_end);
  if (tool.facts().worker.empty()) return tool.Answer(test_case);
  test_case.clear_recording();
  const Result<Device> device = FindDevice(back_end, workers);
  if (!device) return MakeResult(StageResult::MISUSED, device.error());
  const Reason misfit = tool.Fit(test_case, device->info, [&](const Artifact& spirv) {
    return workers.Validate(spirv).status() == StageResult::OK;
  });
  if (misfit) return MakeResult(StageResult::UNSUPPORTED, *misfit);

  Request request;
  *request.mutable_test_case() = std::move(test_case);
  request.set_device(device->number);
  request.set_compile_only(only_compiles);
  request.set_outlives_crash(workers.options().drivers_outlive_crashes);
  StageResult result =
      std::move(*workers.AskDriver(device->route, device->drivers, request).mutable_result());
  if (result.status() == StageResult::REFUSED)
    result.set_status(tool.ReadRefusal(back_end, result.message()));
  return result;
}

std::string VersionOf(const Stage& stage, Workers& workers) {
  if (!IsDriver(stage) || ToolOf(stage).facts().worker.empty()) return workers.Version(stage);
  return DescribeDevice(stage, workers).transform(Label).value_or("");
}

uint32_t ReleaseYear(const Stage& stage, Workers& workers) {
  const Tool& tool = ToolOf(stage);
  static SharedCache<uint32_t> years;
  return years.Get(StageText(IsDriver(stage) ? stage : WithFlags(stage, {})), [&] {
    const bool has_own_flag = !stage.program().empty() && !tool.facts().dating_flag.empty();
    return tool.ReleaseYear(has_own_flag ? workers.Printed(stage, tool.facts().dating_flag)
                                         : VersionOf(stage, workers));
  });
}

Stage Dated(Stage stage, Workers& workers) {
  if (ToolOf(stage).IntakeOf(stage) != nullptr) stage.set_release_year(ReleaseYear(stage, workers));
  return stage;
}

}  // namespace sieve
