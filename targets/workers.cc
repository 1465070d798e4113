#include "targets/workers.h"

#include "cases/binary.h"
#include "cases/case.h"
#include "cases/text.h"
#include "targets/diagnosis.h"
#include "targets/flags.h"
#include "targets/process/programs.h"
#include "targets/process/worker_process.h"
#include "targets/strings.h"
#include "targets/target.h"

namespace sieve {
namespace {

// An input of this size has twice the time of an empty one.
constexpr double kBytesToDoubleTime = 64 << 10;

// Names the source's own file and lines, in place of the file that the compiler saw.
std::string Relocate(std::string_view message, const Artifact& source) {
  const std::string file = InputFileName(source.language());
  std::string relocated;
  for (std::string_view line : SplitAt(message, '\n')) {
    if (line == file || ContainsAny(line, {"compilation terminated", "No code generated",
                                           "SPIR-V is not generated"})) {
      continue;
    }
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
  return std::string(Trimmed(relocated));
}

// spirv-opt's help lists a macro's passes, one a line after two tabs, below the macro's own line.
std::vector<std::string_view> PassesInHelp(std::string_view help, std::string_view macro) {
  std::vector<std::string_view> names;
  bool is_below_macro = false;
  for (const std::string_view line : SplitAt(help, '\n')) {
    if (line.starts_with("  -")) is_below_macro = Trimmed(line) == macro;
    if (is_below_macro && line.starts_with("\t\t")) names.push_back(Trimmed(line));
  }
  return names;
}

}  // namespace

Artifact SpirvArtifact(const Module& module) {
  Artifact artifact;
  artifact.set_bytes(EncodeSpirv(module));
  *artifact.mutable_environment() = EnvironmentOf(module);
  return artifact;
}

Workers::Workers(const WorkerOptions& options) : options_(options) {}

Workers::~Workers() = default;

Response Workers::Ask(const std::vector<std::string>& arguments, const Request& request,
                      double seconds) {
  std::unique_ptr<WorkerProcess>& process = processes_[arguments];
  if (!process) process = std::make_unique<WorkerProcess>(arguments);
  Response response = process->Ask(request, {seconds, options_.memory_bytes, options_.should_stop});
  time_.under_test += response.result().cpu_seconds();
  return response;
}

Response Workers::AskCompiler(const Request& request) {
  const Stage& stage = request.stage();
  const double seconds =
      options_.compiler_seconds * (1 + request.input().bytes().size() / kBytesToDoubleTime);
  if (!stage.program().empty()) {
    // Zig's first run also compiles its standard library.
    const double allowed = stage.kind() == Stage::ZIG ? 10 * seconds : seconds;
    Response response;
    *response.mutable_result() =
        RunProgram(stage, request.input(), {allowed, options_.memory_bytes, options_.should_stop});
    time_.under_test += response.result().cpu_seconds();
    return response;
  }
  if (options_.compilers != nullptr) return options_.compilers(request);
  // glslang is slow to start, so it has a worker that the others' crashes do not end.
  return Ask({"sieve-compiler-worker", stage.kind() == Stage::GLSLANG ? "glsl" : "spirv"}, request,
             seconds);
}

StageResult Workers::Compile(const Stage& stage, const Artifact& input) {
  Request request;
  *request.mutable_stage() = CompleteFlags(stage, input);
  *request.mutable_input() = input;
  StageResult result = std::move(*AskCompiler(request).mutable_result());
  if (result.status() == StageResult::MISUSED && !HasFlag(stage, "--target-env")) {
    // The flag is ours, so the program is only too old for the input.
    const std::string_view message = result.message();
    if (ContainsAny(message.substr(std::min(message.find("): "), message.size())),
                    {"target-env", "target env"})) {
      return MakeResult(StageResult::UNSUPPORTED, Format("{} does not know {}", stage.program(),
                                                         EnvironmentName(input.environment())));
    }
  }
  if (input.language() != Artifact::SPIRV) result.set_message(Relocate(result.message(), input));
  return result;
}

StageResult Workers::Validate(const Artifact& spirv) {
  StageResult result = Compile(MakeStage(Stage::SPIRV_VAL), spirv);
  time_.under_test -= result.cpu_seconds();
  time_.validating += result.cpu_seconds();
  return result;
}

std::string Workers::Version(const Stage& stage) {
  if (IsDriver(stage)) {
    const Result<DeviceInfo> device = Describe(stage);
    return device ? Format("{}, {}", device->name(), device->driver()) : "";
  }
  if (stage.kind() == Stage::REFERENCE || stage.kind() == Stage::PROGRAM) return {};
  if (stage.program().empty()) {
    if (stage.kind() == Stage::ZIG) return {};
    Request request;
    *request.mutable_stage() = stage;
    request.set_version(true);
    const StageResult result = AskCompiler(request).result();
    return result.status() == StageResult::OK ? result.message() : "";
  }
  const std::string flag = stage.kind() == Stage::SPIRV_CROSS ? "--revision"
                           : stage.kind() == Stage::ZIG       ? "version"
                                                              : "--version";
  const std::string printed =
      PrintedBy({stage.program(), flag}, {options_.compiler_seconds, options_.memory_bytes});
  const std::string_view text = Trimmed(printed);
  return std::string(text.substr(0, std::min<size_t>(text.find('\n'), 200)));
}

Result<std::vector<std::string>> Workers::ExpandPasses(const Stage& spirv_opt) {
  std::vector<std::string> flags;
  for (const std::string& flag : OptimizerFlags(spirv_opt)) {
    if (flag != "-O" && flag != "-Os") {
      flags.push_back(flag);
      continue;
    }
    std::string text;
    std::vector<std::string_view> names;
    if (spirv_opt.program().empty()) {
      Request request;
      *request.mutable_stage() = MakeStage(Stage::SPIRV_OPT, {flag});
      request.set_pass_names(true);
      const StageResult result = AskCompiler(request).result();
      if (result.status() == StageResult::OK) text = result.message();
      names = SplitAt(text, '\n');
    } else {
      text = PrintedBy({spirv_opt.program(), "--help"},
                       {options_.compiler_seconds, options_.memory_bytes});
      names = PassesInHelp(text, flag);
    }
    if (names.empty()) {
      return Error(Format("{} does not say what {} stands for", StageText(spirv_opt), flag));
    }
    for (const std::string_view name : names) flags.push_back(Format("--{}", name));
  }
  return flags;
}

}  // namespace sieve
