#include "targets/tool.h"

#include <algorithm>
#include <filesystem>

#include "cases/text.h"
#include "targets/gl_lowering.h"
#include "targets/tools/list.h"
#include "targets/traits.h"

namespace sieve {
namespace {

std::vector<const Tool*>& List() {
  static std::vector<const Tool*> tools = ListedTools();
  return tools;
}

const Tool* FirstTool(const std::function<bool(const Tool&)>& fits) {
  const auto found = std::ranges::find_if(List(), [&](const Tool* tool) { return fits(*tool); });
  return found != List().end() ? *found : nullptr;
}

// The first that a compiler of the list offers.
std::optional<Stage> FirstStage(const std::function<std::optional<Stage>(const Tool&)>& offer) {
  for (const Tool* tool : List()) {
    if (tool->facts().role != Tool::Role::kCompiler) continue;
    if (std::optional<Stage> stage = offer(*tool)) return stage;
  }
  return std::nullopt;
}

const Tool& FirstInRole(Tool::Role role) {
  return *FirstTool([&](const Tool& tool) { return tool.facts().role == role; });
}

}  // namespace

Artifact::Language Tool::Takes(const Stage& /*stage*/) const { return facts_.takes; }

std::optional<Stage> Tool::Taking(Stage stage, Artifact::Language language) const {
  return Takes(stage) == language ? std::optional(std::move(stage)) : std::nullopt;
}

Dialect Tool::Gives(const Stage& /*stage*/) const { return {}; }

// NOLINTNEXTLINE(performance-unnecessary-value-param): overrides change their copy.
std::optional<Stage> Tool::Giving(Stage /*stage*/, const Dialect& /*dialect*/) const {
  return std::nullopt;
}

std::optional<Stage> Tool::ReaderOf(const Stage& stage) const {
  return FrontEndFor(Gives(stage).language);
}

bool Tool::GivesRunnableText(const Stage& stage) const {
  return Gives(stage).language == Artifact::SPIRV || ReaderOf(stage).has_value();
}

Result<Case> Tool::Lower(const Stage& stage, const Case& input) const {
  const Dialect given = Gives(stage);
  switch (given.language) {
    case Artifact::SPIRV:
    case Artifact::ASSEMBLY:
      return input;
    case Artifact::GLSL:
      return given.api == VULKAN ? SplitEntryPoints(input) : LowerForGl(input);
    case Artifact::HLSL:
      return BakeSpecializations(input).transform(WithPushConstantsInBuffers);
    default:
      return BakeSpecializations(input);
  }
}

void Tool::CompleteFlags(Stage& /*stage*/, const Artifact& /*input*/) const {}

void Tool::DrawFlags(Stage& /*stage*/, Random& /*random*/, const std::optional<Dialect>& /*wanted*/,
                     bool /*may_be_unrunnable*/) const {}

Flags Tool::InputFlags(const Stage& /*stage*/) const { return {}; }

Flags Tool::Arguments(const Stage& stage, const std::string& input_path,
                      const std::string& output_path) const {
  // The input comes first, so that a flag that lacks its value cannot swallow it.
  Flags arguments = {input_path};
  if (facts_.role == Role::kCompiler) arguments.insert(arguments.end(), {"-o", output_path});
  arguments.append_range(stage.flags());
  return arguments;
}

Flags Tool::Words(const Stage& stage) const { return {stage.flags().begin(), stage.flags().end()}; }

std::string Tool::PassName(std::string_view /*word*/) const { return {}; }

bool Tool::IsMacro(std::string_view /*word*/) const { return false; }

Flags Tool::PassesInHelp(std::string_view /*help*/, std::string_view /*macro*/) const { return {}; }

std::string Tool::PlainerPass(std::string_view /*word*/) const { return {}; }

const Intake* Tool::IntakeOf(const Stage& /*stage*/) const { return nullptr; }

uint32_t Tool::ReleaseYear(std::string_view /*said*/) const { return 0; }

Reason Tool::WhyUnsupported(const Stage& /*stage*/, const Case& /*input*/,
                            const Module& /*module*/) const {
  return std::nullopt;
}

Reason Tool::Fit(Case& /*test_case*/, const DeviceInfo& /*device*/,
                 const ValidityCheck& /*is_valid*/) const {
  return std::nullopt;
}

void Tool::DescribeFor(const Case& /*test_case*/, DeviceInfo& /*device*/) const {}

StageResult Tool::Answer(const Case& /*test_case*/) const { return {}; }

std::optional<Tool::HiddenDrivers> Tool::FindHiddenDrivers(std::string_view /*device*/) const {
  return std::nullopt;
}

StageResult::Status Tool::ReadRefusal(const Stage& /*stage*/, std::string_view /*printed*/) const {
  return StageResult::REFUSED;
}

Reason Tool::ReadOutput(const Stage& /*stage*/, const Artifact& /*input*/,
                        Artifact& /*output*/) const {
  return std::nullopt;
}

bool Tool::IsTooOld(const Stage& /*given*/, std::string_view /*printed*/) const { return false; }

bool Tool::IsNoise(std::string_view /*line*/) const { return false; }

SourceComplaint Tool::ReadComplaint(std::string_view /*message*/) const { return {}; }

const Rewrites& Tool::rewrites() const {
  static const Rewrites kNone;
  return kNone;
}

std::span<const Tool* const> Tools() { return List(); }

void AddTool(const Tool& tool) {
  Check(FindTool(tool.facts().name) == nullptr, "a tool's name is its own");
  List().push_back(&tool);
}

const Tool* FindTool(std::string_view name) {
  for (const Tool* tool : List()) {
    if (tool->facts().name == name) return tool;
  }
  return nullptr;
}

const Tool& ToolOf(const Stage& stage) {
  const Tool* tool = FindTool(stage.tool());
  Check(tool != nullptr, "a stage's tool is in the list");
  return *tool;
}

Stage MakeStage(const Tool& tool, const Flags& flags) {
  Stage stage;
  stage.set_tool(std::string(tool.facts().name));
  stage.mutable_flags()->Add(flags.begin(), flags.end());
  return stage;
}

Stage ReferenceStage() { return MakeStage(FirstInRole(Tool::Role::kReference)); }

Stage ValidatorStage(const Flags& flags) {
  return MakeStage(FirstInRole(Tool::Role::kValidator), flags);
}

Stage OptimizerStage(const Flags& flags) { return MakeStage(*FirstTool(&Tool::HasPasses), flags); }

std::optional<Stage> FrontEndFor(Artifact::Language language) {
  return FirstStage([&](const Tool& tool) { return tool.Taking(MakeStage(tool), language); });
}

std::optional<Stage> FindTranslator(const Dialect& dialect) {
  return FirstStage([&](const Tool& tool) { return tool.Giving(MakeStage(tool), dialect); });
}

Stage TranslatorTo(const Dialect& dialect) {
  const std::optional<Stage> found = FindTranslator(dialect);
  Check(found.has_value(), "some tool gives each language that a stage of a target takes");
  return *found;
}

std::string ToolName(const Stage& stage) {
  return stage.tool().empty() ? std::filesystem::path(stage.program()).filename().string()
                              : stage.tool();
}

bool IsDriver(const Stage& stage) { return ToolOf(stage).facts().role == Tool::Role::kDriver; }

bool IsValidator(const Stage& stage) {
  return ToolOf(stage).facts().role == Tool::Role::kValidator;
}

bool IsBackEnd(const Stage& stage) {
  return IsDriver(stage) || ToolOf(stage).facts().role == Tool::Role::kReference;
}

bool IsBuiltIn(const Tool& tool) {
  return !tool.facts().worker.empty() && tool.facts().role != Tool::Role::kDriver;
}

std::optional<Dialect> TextFor(const DeviceInfo& device) {
  const Tool::Facts& facts = ToolOf(device.stage()).facts();
  if (facts.takes == Artifact::SPIRV) return std::nullopt;
  return Dialect{facts.takes, facts.api, device.glsl_version()};
}

uint32_t LoopBudget(std::string_view device_name) {
  return device_name.contains("llvmpipe") ? 65535 : 0;
}

Reason WhyUnsupported(const Stage& stage, const Case& input) {
  const Intake* intake = ToolOf(stage).IntakeOf(stage);
  for (const Module& module : input.modules()) {
    if (module.version() == 0) continue;
    if (const Reason trait = intake != nullptr ? intake->FirstRefused(module) : std::nullopt)
      return Format("it does not take {}", *trait);
    if (Reason reason = ToolOf(stage).WhyUnsupported(stage, input, module)) return reason;
  }
  return std::nullopt;
}

Stage CompleteFlags(const Stage& stage, const Artifact& input) {
  Stage complete = stage;
  ToolOf(stage).CompleteFlags(complete, input);
  return complete;
}

Flags StockCommand(const Stage& stage, const std::string& input_path,
                   const std::string& output_path) {
  const Tool& tool = ToolOf(stage);
  const std::string_view usual =
      tool.facts().program.empty() ? tool.facts().name : tool.facts().program;
  Flags command = {stage.program().empty() ? std::string(usual) : stage.program()};
  command.append_range(tool.Arguments(stage, input_path, output_path));
  return command;
}

}  // namespace sieve
