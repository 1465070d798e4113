#include "targets/diagnosis.h"

#include <cxxabi.h>

#include <cstdlib>

#include "cases/text.h"
#include "targets/flags.h"
#include "targets/strings.h"

namespace sieve {
namespace {

constexpr size_t kMaxMessageBytes = 4000;
constexpr int kMaxFrames = 8;

bool IsUsageError(std::string_view printed) {
  const std::string text = "\n" + Lowercase(printed);
  return ContainsAny(text, {"\nusage:", "for usage)", "unknown flag", "unknown option",
                            "unknown argument", "unrecognized option", "unrecognized argument",
                            "invalid option", "is not a valid flag", "invalid argument for --",
                            "must have a positive integer argument", "more than one input file",
                            "missing argument to", "does not take any arguments", "--target-env",
                            "unrecognized target env"});
}

// What SPIRV-Tools says of things that came after its release.
bool IsNewerThanTool(std::string_view printed) {
  return (printed.contains("Invalid ") && printed.contains(" operand: ")) ||
         ContainsAny(printed, {"Invalid opcode", "Invalid extended instruction",
                               "unrecognized extension", "is not allowed by Vulkan",
                               "Invalid SPIR-V binary version", "Invalid SPIR-V header"});
}

bool IsOptimizerLimit(std::string_view printed) {
  return ContainsAny(
      printed, {"ID overflow", "Run dead branch elimination before", "graphics-robust-access: "});
}

// The shader is beyond the GLSL version, profile or environment that it is compiled as.
bool IsGlslangLimit(std::string_view printed) {
  return ContainsAny(
      printed,
      {"extension not supported", "not supported with this profile",
       "not supported for this version", "not supported for current targeted SPIR-V",
       "requires SPIR-V", "when using GLSL for Vulkan", "when generating SPIR-V",
       "format requires readonly or writeonly", "too large; see gl_Max", "No extension available",
       "No extensions available", "binding is too large", "set is too large"});
}

// Its other errors, such as "Bad cast", are failures to translate what it claims to.
bool IsSpirvCrossLimit(std::string_view printed) {
  return ContainsAny(Lowercase(printed), {"not support", "unsupported", "only support", "require",
                                          "cannot be expressed", "not implemented", "unimplemented",
                                          "not available", "only available", "at least", "legacy",
                                          "must be a literal", "64-bit switch"});
}

bool IsDocumentedLimit(const Stage& stage, std::string_view printed) {
  const bool may_be_old = !stage.program().empty();
  switch (stage.kind()) {
    case Stage::SPIRV_OPT:
      return IsOptimizerLimit(printed) || (may_be_old && IsNewerThanTool(printed));
    case Stage::GLSLANG:
      // Only scalars and vectors can be built from specialization constants.
      return IsGlslangLimit(printed) ||
             (GlslangEnvironment(stage).api() == VULKAN &&
              printed.contains("global const initializers must be constant"));
    case Stage::SPIRV_CROSS:
      // HLSL and MSL are checked only for crashes.
      return DialectOf(stage).language != Artifact::GLSL || IsSpirvCrossLimit(printed);
    default:
      return may_be_old && IsNewerThanTool(printed);
  }
}

std::string_view Between(std::string_view text, std::string_view before, std::string_view after) {
  const size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find(after));
}

std::string Demangled(const std::string& symbol) {
  char* demangled = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
  std::string name = demangled != nullptr ? demangled : symbol;
  std::free(demangled);
  return name;
}

// A line of glibc's backtrace, "library(symbol+0x1f)[0x7f00]", or of a sanitizer's,
// "#0 0x7f00 in function(int) file:12". Empty if it names no function of the code under test.
std::string FunctionOfFrame(std::string_view line) {
  if (ContainsAny(line, {"/libc.so", "/libstdc++.so", "/libgcc_s.so", "/sieve-", "compiler-rt"})) {
    return {};
  }
  std::string name = line.starts_with('#') ? std::string(Between(line, " in ", " /"))
                                           : Demangled(std::string(Between(line, "(", "+")));
  name = ReplaceAll(name, "(anonymous namespace)::", "");
  name.resize(std::min(name.find('('), name.size()));
  return name.starts_with("std::") || name.starts_with("__") ? "" : name;
}

bool IsFrame(std::string_view line) {
  return (line.starts_with('#') && line.contains(" 0x")) ||
         (line.ends_with(']') && line.contains("[0x"));
}

}  // namespace

StageResult MakeResult(StageResult::Status status, std::string_view message) {
  StageResult result;
  result.set_status(status);
  result.set_message(std::string(Trimmed(Trimmed(message).substr(0, kMaxMessageBytes))));
  return result;
}

StageResult DiagnoseRefusal(const Stage& stage, std::string_view printed) {
  if (!stage.program().empty() && IsUsageError(printed)) {
    const std::vector<std::string_view> lines = SplitAt(printed, '\n');
    return MakeResult(StageResult::MISUSED,
                      Format("{} did not take its arguments ({}): {}", stage.program(),
                             Join(stage.flags(), " "), lines.front()));
  }
  const std::string message = ReplaceAll(printed, "SPIRV-Cross threw an exception: ", "");
  return MakeResult(
      IsDocumentedLimit(stage, message) ? StageResult::UNSUPPORTED : StageResult::REFUSED, message);
}

StageResult DiagnoseOutput(const Stage& stage, const Artifact& input, std::string output) {
  if (stage.kind() == Stage::SPIRV_CROSS) {
    const std::string_view missing = Between(output, "// unimplemented ", "\n");
    if (!missing.empty()) {
      return MakeResult(StageResult::UNSUPPORTED, Format("SPIRV-Cross lacks {}", missing));
    }
  }
  StageResult result;
  *result.mutable_output() = MakeOutput(stage, input, std::move(output));
  return result;
}

StageResult DiagnoseCrash(std::string_view cause, std::string_view printed) {
  StageResult result = MakeResult(StageResult::CRASHED, cause);
  std::vector<std::string_view> reasons;
  std::string_view last_words;
  for (std::string_view line : SplitAt(printed, '\n')) {
    line = Trimmed(line);
    if (IsFrame(line)) {
      const std::string function = FunctionOfFrame(line);
      if (!function.empty() && result.frames_size() < kMaxFrames) result.add_frames(function);
    } else if (ContainsAny(line, {"Assertion", "ASSERT", "terminate called",
                                  "what():", "SUMMARY: ", "LLVM ERROR", "panic"})) {
      if (reasons.size() < 2) reasons.push_back(line);
    } else if (!line.empty()) {
      last_words = line;
    }
  }
  if (reasons.empty() && !last_words.empty()) reasons.push_back(last_words);
  if (!reasons.empty()) {
    result.set_message(Format("{}: {}", cause, Join(reasons, " ").substr(0, kMaxMessageBytes)));
  }
  return result;
}

}  // namespace sieve
