#include "targets/tools/spirv_tools.h"

#include <algorithm>
#include <array>

#include "cases/case.h"
#include "cases/text.h"
#include "targets/artifacts.h"

namespace sieve::tools {

Flags SpirvToolsProgram::InputFlags(const Stage& stage) const {
  constexpr auto kRelaxations = std::to_array<std::string_view>(
      {"--allow-localsizeid", "--before-hlsl-legalization", "--relax-block-layout",
       "--relax-logical-pointer", "--relax-struct-store", "--scalar-block-layout",
       "--skip-block-layout", "--uniform-buffer-standard-layout",
       "--workgroup-scalar-block-layout"});
  Flags flags;
  for (const std::string_view flag : kRelaxations) {
    if (HasFlag(stage, flag)) flags.emplace_back(flag);
  }
  if (const auto environment = FlagValue(stage, "--target-env"))
    flags.insert(flags.end(), {"--target-env", *environment});
  return flags;
}

// "SPIRV-Tools v2023.1".
uint32_t SpirvToolsProgram::ReleaseYear(std::string_view said) const {
  return said.starts_with("SPIRV-Tools v") ? NumberBeforeDot(said) : 0;
}

StageResult::Status SpirvToolsProgram::ReadRefusal(const Stage& stage,
                                                   std::string_view printed) const {
  static const Phrases kUsage = {
      "is not a valid flag",
      "[Ii]nvalid argument for --",
      "must have a positive integer argument",
      "[Mm]ore than one input file",
      "[Mm]issing argument to",
      "does not take any arguments",
      "Invalid value passed to --target-env",
      "Unrecognized target env",
  };
  // The built-in library has its flags checked before it runs, and is as new as the validator.
  if (stage.program().empty()) return StageResult::REFUSED;
  if (IsUsageError(printed) || kUsage.AreIn(printed)) return StageResult::MISUSED;
  return IsNewerThanSpirvTools(printed) ? StageResult::UNSUPPORTED : StageResult::REFUSED;
}

bool SpirvToolsProgram::IsTooOld(const Stage& given, std::string_view printed) const {
  static const Phrases kEnvironment = {"passed to --target-env", "Unrecognized target env"};
  return !HasFlag(given, "--target-env") && kEnvironment.AreIn(printed);
}

const Rewrites& SpirvToolsProgram::rewrites() const {
  static const Rewrites kRewrites = {
      {R"(\[?VUID-[\w-]+\]?)", ""},
      {R"(^.*[Tt]ype.* (does not|must) match.*)", "types do not match"},
      {R"(^Expected .*(to be of|to be equal to|same type as) .*Result Type.*)",
       "types do not match"},
      {R"(, the \w+ storage class has .*)", ""},
      {R"(<id> )", ""},
      {R"('?\d+\[%[^\]]*\]'?)", "ID"},
      {R"(\b(Op)?(I(Add|Sub|Mul)|[SU](Div|Mod|Rem)|Bitwise(And|Or|Xor)|Shift\w+|SNegate|Not)\b)",
       "OP"},
  };
  return kRewrites;
}

std::string SpirvToolsProgram::TargetEnvironment(const Artifact& input) {
  const Environment& environment = input.environment();
  if (environment.api() == VULKAN || SpirvMinor(environment) == 0) {
    return EnvironmentName(environment);
  }
  // OpenGL's environment ends at SPIR-V 1.0, so Vulkan's rules stand in for later versions.
  return EnvironmentName(ParseEnvironment(Format("spv1.{}", std::min(SpirvMinor(environment), 6U)))
                             .value_or(environment));
}

void SpirvToolsProgram::AddLayoutFlags(Stage& stage, const Artifact& input) {
  if (input.strict_layout() || input.environment().api() != VULKAN) return;
  AddUnlessPresent(stage, "--scalar-block-layout");
  AddUnlessPresent(stage, "--workgroup-scalar-block-layout");
}

bool IsNewerThanSpirvTools(std::string_view printed) {
  static const Phrases kNewer = {
      R"(Invalid [\w -]+ operand: \d+)",
      R"(Invalid (opcode|extended instruction (number|import)))",
      "Found unrecognized extension",
      R"(Capability \w+ is not allowed by Vulkan)",
      "Invalid SPIR-V (binary version|header)",
  };
  return kNewer.AreIn(printed);
}

}  // namespace sieve::tools
