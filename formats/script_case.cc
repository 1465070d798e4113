#include "formats/script_case.h"

#include "cases/limits.h"
#include "cases/text.h"

namespace sieve::formats {

uint32_t ScriptCase::AddResource(std::string_view name) {
  built_.add_resources()->set_name(AsUtf8(name));
  return built_.resources_size() - 1;
}

void ScriptCase::Grow(uint32_t index, uint64_t size, uint32_t line) {
  std::string& contents = *resource(index).mutable_contents();
  if (size <= contents.size()) return;
  if (size - contents.size() > kMaxResourceBytes - resource_bytes_) {
    throw BadInput{line, Format("the buffers pass the limit of {} bytes", kMaxResourceBytes)};
  }
  resource_bytes_ += size - contents.size();
  contents.resize(size);
}

void ScriptCase::AddCommand(Command command, uint32_t line) {
  if (static_cast<uint32_t>(built_.commands_size()) >= kMaxCommands) {
    throw BadInput{line, Format("more than the limit of {} commands", kMaxCommands)};
  }
  CheckRoomForProbes(command.expect().probes_size(), line);
  probes_ += command.expect().probes_size();
  if (command.line() == 0) command.set_line(line);
  *built_.add_commands() = std::move(command);
}

void ScriptCase::AddDispatch(uint32_t pipeline, Statements& script) {
  Command command;
  Dispatch& dispatch = *command.mutable_dispatch();
  dispatch.set_pipeline(pipeline);
  dispatch.set_x(script.TakeUint("a number of workgroups"));
  dispatch.set_y(script.TakeUint("a number of workgroups"));
  dispatch.set_z(script.TakeUint("a number of workgroups"));
  AddCommand(std::move(command), script.line());
}

void ScriptCase::AddExpect(Expect expect, uint32_t line) {
  Command command;
  *command.mutable_expect() = std::move(expect);
  AddCommand(std::move(command), line);
}

void ScriptCase::CheckRoomForProbes(uint64_t count, uint32_t line) const {
  if (count > kMaxProbes - probes_) {
    throw BadInput{line, Format("more than the limit of {} expected values", kMaxProbes)};
  }
}

void ScriptCase::AddRequirement(std::string_view name) {
  // These have no name in Vulkan, and the modules' capabilities say the same.
  if (name.starts_with("SubgroupSupported")) return;
  const std::string bare = AsUtf8(name.substr(name.rfind('.') + 1));
  if (!std::ranges::contains(built_.requirements(), bare)) built_.add_requirements(bare);
}

Case ScriptCase::Finish() {
  if (std::ranges::contains(built_.requirements(), "VK_KHR_spirv_1_4")) {
    for (Module& module : *built_.mutable_modules()) {
      if (!module.has_environment()) *module.mutable_environment() = *ParseEnvironment("spv1.4");
    }
  }
  return std::move(built_);
}

}  // namespace sieve::formats
