#include "targets/workers.h"

#include "cases/case.h"
#include "cases/instruction.h"
#include "cases/strings.h"
#include "cases/text.h"
#include "targets/diagnosis.h"
#include "targets/process/programs.h"
#include "targets/process/remote_worker.h"
#include "targets/target.h"

namespace sieve {
namespace {

// An input of this size has twice the time of an empty one.
constexpr double kBytesToDoubleTime = 64 << 10;

// Names the source's own file and lines, in place of the file that the compiler saw.
std::string Relocate(const Tool& tool, std::string_view message, const Artifact& source) {
  const std::string file = InputFileName(source.language());
  std::string relocated;
  for (std::string_view line : SplitAt(message, '\n')) {
    if (tool.IsNoise(line)) continue;
    const size_t at = line.find(file + ":");
    if (at != std::string_view::npos && !source.path().empty()) {
      const std::string_view rest = line.substr(at + file.size() + 1);
      const std::string_view number = rest.substr(0, rest.find(':'));
      if (const std::optional<uint32_t> parsed = ParseUnsigned(number)) {
        relocated += Format("{}:{}", source.path(), *parsed + source.line_offset());
        line = rest.substr(number.size());
      }
    }
    relocated.append(line).append("\n");
  }
  return std::string(Trim(relocated));
}

// Grows with what there is to compile, to run and to copy.
double TimeFactor(const Case& test_case) {
  double factor = 1;
  for (const Module& module : test_case.modules()) {
    factor += CountInstructions(module) / 4e3 + module.source().text().size() / 1e5;
  }
  for (const Resource& resource : test_case.resources()) factor += resource.contents().size() / 1e8;
  for (const Command& command : test_case.commands()) {
    const Dispatch& dispatch = command.dispatch();
    factor += 1e-3 + std::min(1e-5 * dispatch.x() * dispatch.y() * dispatch.z(), 100.0);
  }
  return factor;
}

// Has the tool read what it said or gave. `complete` is the stage as it ran.
StageResult Interpret(const Stage& given, const Stage& complete, const Artifact& input,
                      StageResult result) {
  const Tool& tool = ToolOf(given);
  if (result.status() == StageResult::OK && tool.facts().role == Tool::Role::kCompiler) {
    Artifact& output = *result.mutable_output();
    output.set_language(tool.Gives(complete).language);
    *output.mutable_environment() = input.environment();
    output.set_entry_point(input.entry_point());
    output.set_is_translated(output.language() != Artifact::SPIRV);
    if (const Reason limit = tool.ReadOutput(complete, input, output)) {
      result.set_status(StageResult::UNSUPPORTED);
      result.set_message(*limit);
    }
  }
  if (result.status() != StageResult::REFUSED) return result;
  result.set_status(tool.ReadRefusal(complete, result.message()));
  if (result.status() != StageResult::MISUSED) return result;
  if (tool.IsTooOld(given, result.message())) {
    return MakeResult(StageResult::UNSUPPORTED, Format("{} does not know {}", given.program(),
                                                       EnvironmentName(input.environment())));
  }
  return MakeResult(StageResult::MISUSED,
                    Format("{} did not take its arguments ({}): {}", given.program(),
                           Join(complete.flags(), " "), SplitAt(result.message(), '\n').front()));
}

// Stages with the same key share a worker.
Flags WorkerKey(const Stage& stage, Flags command) {
  command.append_range(stage.variables());
  for (const std::string_view flag : {kViaFlag, kWorkerFlag})
    command.push_back(IsDriver(stage) ? FlagValue(stage, flag).value_or("") : "");
  return command;
}

std::unique_ptr<Worker> MakeWorker(const Stage& stage, Flags command) {
  command[0] = CompanionPath("targets", command[0]);
  if (IsDriver(stage) && HasFlag(stage, kViaFlag))
    return std::make_unique<RemoteWorker>(stage, command);
  return std::make_unique<WorkerProcess>(WithVariables(stage.variables(), std::move(command)));
}

}  // namespace

Workers::Workers(const WorkerOptions& options) : options_(options) {}

Workers::Workers(Workers&&) noexcept = default;

Workers::~Workers() = default;

Response Workers::Ask(const Stage& stage, const Flags& command, const Request& request,
                      double seconds) {
  std::unique_ptr<Worker>& process = processes_[WorkerKey(stage, command)];
  if (!process) process = MakeWorker(stage, command);
  Response response = process->Ask(request, {seconds, options_.memory_bytes, options_.should_stop});
  time_.under_test += response.result().cpu_seconds();
  return response;
}

Response Workers::AskCompiler(const Request& request) {
  const Stage& stage = request.stage();
  const Tool::Facts& facts = ToolOf(stage).facts();
  const double factor = facts.patience * (1 + request.input().bytes().size() / kBytesToDoubleTime);
  const double seconds = options_.compiler_seconds * (options_.is_limit_fixed ? 1 : factor);
  if (!stage.program().empty()) {
    Response response;
    *response.mutable_result() =
        RunProgram(stage, request.input(), {seconds, options_.memory_bytes, options_.should_stop});
    time_.under_test += response.result().cpu_seconds();
    return response;
  }
  if (options_.compilers != nullptr) return options_.compilers(request);
  return Ask(stage,
             {std::string(facts.worker), std::string(facts.is_slow_to_start ? facts.name : "")},
             request, seconds);
}

StageResult Workers::Compile(const Stage& stage, const Artifact& input) {
  Request request;
  *request.mutable_stage() = CompleteFlags(stage, input);
  *request.mutable_input() = input;
  StageResult result =
      Interpret(stage, request.stage(), input, std::move(*AskCompiler(request).mutable_result()));
  if (input.language() != Artifact::SPIRV)
    result.set_message(Relocate(ToolOf(stage), result.message(), input));
  return result;
}

StageResult Workers::Validate(const Artifact& spirv, const Flags& relaxations) {
  StageResult result = Compile(ValidatorStage(relaxations), spirv);
  time_.under_test -= result.cpu_seconds();
  time_.validating += result.cpu_seconds();
  return result;
}

std::string Workers::Version(const Stage& stage) {
  const Tool& tool = ToolOf(stage);
  if (stage.program().empty() && IsBuiltIn(tool)) {
    Request request;
    *request.mutable_stage() = stage;
    request.set_version(true);
    const StageResult result = AskCompiler(request).result();
    return result.status() == StageResult::OK ? result.message() : "";
  }
  if (stage.program().empty() || tool.facts().version_flag.empty()) return {};
  const std::string printed = Printed(stage, tool.facts().version_flag);
  if (IsUsageError(printed)) return {};
  const std::string_view text = Trim(printed);
  return std::string(text.substr(0, std::min<size_t>(text.find('\n'), 200)));
}

std::string Workers::Printed(const Stage& stage, std::string_view flag) const {
  return PrintedBy(WithVariables(stage.variables(), {stage.program(), std::string(flag)}),
                   {options_.compiler_seconds, options_.memory_bytes});
}

Result<Flags> Workers::ExpandPasses(const Stage& stage) {
  const Tool& tool = ToolOf(stage);
  Flags words;
  for (const std::string& word : tool.Words(stage)) {
    Flags passes;
    if (!tool.IsMacro(word)) {
      passes = {word};
    } else if (stage.program().empty()) {
      Request request;
      *request.mutable_stage() = MakeStage(tool, {word});
      request.set_pass_names(true);
      passes.assign_range(AskCompiler(request).passes());
    } else {
      passes = tool.PassesInHelp(Printed(stage, "--help"), word);
    }
    if (passes.empty())
      return Error(Format("{} does not say what {} stands for", StageText(stage), word));
    words.append_range(passes);
  }
  return words;
}

Flags Workers::DriverCommand(const Stage& back_end, const std::string& drivers) const {
  return {std::string(ToolOf(back_end).facts().worker), back_end.tool(), drivers,
          options_.validate_vulkan ? "validate" : "plain"};
}

Response Workers::AskDriver(const Stage& back_end, const std::string& drivers,
                            const Request& request) {
  if (options_.driver != nullptr) return options_.driver(request);
  const double factor = options_.is_limit_fixed ? 1 : TimeFactor(request.test_case());
  return Ask(back_end, DriverCommand(back_end, drivers), request, options_.driver_seconds * factor);
}

void Workers::EndDriver(const Stage& back_end, const std::string& drivers) {
  processes_.erase(WorkerKey(back_end, DriverCommand(back_end, drivers)));
}

}  // namespace sieve
