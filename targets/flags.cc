#include "targets/flags.h"

#include <algorithm>
#include <array>

#include "cases/case.h"
#include "cases/instruction.h"
#include "cases/text.h"
#include "targets/strings.h"
#include "targets/target.h"

namespace sieve {
namespace {

bool IsFlag(std::string_view word, std::string_view flag) {
  return word.starts_with(flag) && (word.size() == flag.size() || word[flag.size()] == '=');
}

uint32_t SpirvMinor(const Environment& environment) {
  return (environment.spirv_version() >> 8) & 0xff;
}

// OpenGL's environment ends at SPIR-V 1.0, so Vulkan's rules stand in for later versions.
std::string ValidatorEnvironment(const Environment& environment) {
  if (environment.api() == VULKAN || SpirvMinor(environment) == 0) {
    return EnvironmentName(environment);
  }
  return EnvironmentName(ParseEnvironment(Format("spv1.{}", std::min(SpirvMinor(environment), 6U)))
                             .value_or(environment));
}

void AddUnlessPresent(Stage& stage, std::string_view flag, std::string_view value = {}) {
  if (HasFlag(stage, flag)) return;
  stage.add_flags(std::string(flag));
  if (!value.empty()) stage.add_flags(std::string(value));
}

void AddLayoutFlags(Stage& stage, const Artifact& input) {
  if (input.strict_layout() || input.environment().api() != VULKAN) return;
  AddUnlessPresent(stage, "--scalar-block-layout");
  AddUnlessPresent(stage, "--workgroup-scalar-block-layout");
}

// The API that glslang's flags name, if they name one.
std::optional<Api> GlslangClient(const Stage& stage) {
  std::optional<Api> api;
  for (const std::string& flag : stage.flags()) {
    if (flag.starts_with("-V") || flag.starts_with("vulkan1")) api = VULKAN;
    if (flag.starts_with("-G") || flag.starts_with("opengl")) api = OPENGL;
  }
  return api;
}

void CompleteGlslang(Stage& stage, const Environment& environment) {
  if (!GlslangClient(stage)) stage.add_flags(environment.api() == VULKAN ? "-V" : "-G");
  if (!HasFlag(stage, "--target-env")) {
    const bool is_vulkan = GlslangClient(stage) == VULKAN;
    if (is_vulkan)
      AddUnlessPresent(stage, "--target-env", Format("vulkan1.{}", environment.vulkan_minor()));
    if ((is_vulkan || environment.api() != VULKAN) &&
        GlslangEnvironment(stage).spirv_version() != environment.spirv_version()) {
      stage.add_flags("--target-env");
      stage.add_flags(Format("spirv1.{}", SpirvMinor(environment)));
    }
  }
  AddUnlessPresent(stage, "-S", "comp");
}

void CompleteSpirvCross(Stage& stage, const Artifact& input) {
  const Dialect dialect = DialectOf(stage);
  if (dialect.language == Artifact::HLSL) {
    AddUnlessPresent(stage, "--shader-model", "62");
  } else if (dialect.language == Artifact::MSL) {
    AddUnlessPresent(stage, "--msl-version", "20300");
  } else {
    // Left alone, it would follow the module's OpSource.
    AddUnlessPresent(stage, "--version", std::to_string(dialect.version));
    AddUnlessPresent(stage, dialect.is_es ? "--es" : "--no-es");
  }
  if (!input.entry_point().empty()) AddUnlessPresent(stage, "--entry", input.entry_point());
}

void CompleteZig(Stage& stage) {
  AddUnlessPresent(stage, "-target", "spirv32-opengl");
  AddUnlessPresent(stage, "-mcpu", "vulkan_v1_2");
  AddUnlessPresent(stage, "-fno-llvm");
  AddUnlessPresent(stage, "-O", "ReleaseFast");
}

}  // namespace

bool HasFlag(const Stage& stage, std::string_view flag) {
  return std::ranges::any_of(stage.flags(),
                             [&](const std::string& word) { return IsFlag(word, flag); });
}

std::optional<std::string> FlagValue(const Stage& stage, std::string_view flag) {
  for (int at = stage.flags_size() - 1; at >= 0; --at) {
    const std::string& word = stage.flags(at);
    if (!IsFlag(word, flag)) continue;
    if (word != flag) return word.substr(flag.size() + 1);
    if (at + 1 < stage.flags_size()) return stage.flags(at + 1);
  }
  return std::nullopt;
}

std::vector<std::string> OptimizerFlags(const Stage& spirv_opt) {
  constexpr std::array<std::string_view, 5> kTakeNextWord = {
      "--loop-fission", "--loop-fusion", "--loop-peeling-threshold", "--loop-unroll-partial",
      "--set-spec-const-default-value"};
  std::vector<std::string> flags;
  for (const std::string& word : spirv_opt.flags()) {
    if (!flags.empty() && std::ranges::contains(kTakeNextWord, flags.back())) {
      flags.back() += "=" + word;
    } else {
      flags.push_back(word);
    }
  }
  return flags;
}

bool IsPass(std::string_view flag) {
  constexpr std::array<std::string_view, 17> kOptions = {"--before-hlsl-legalization",
                                                         "--loop-peeling-threshold",
                                                         "--max-id-bound",
                                                         "--preserve-bindings",
                                                         "--preserve-interface",
                                                         "--preserve-spec-constants",
                                                         "--print-all",
                                                         "--relax-block-layout",
                                                         "--relax-logical-pointer",
                                                         "--relax-struct-store",
                                                         "--scalar-block-layout",
                                                         "--skip-block-layout",
                                                         "--skip-validation",
                                                         "--target-env",
                                                         "--time-report",
                                                         "--validate-after-all",
                                                         "--workgroup-scalar-block-layout"};
  return !std::ranges::contains(kOptions, flag.substr(0, flag.find('=')));
}

Dialect DialectOf(const Stage& spirv_cross) {
  Dialect dialect;
  if (HasFlag(spirv_cross, "--hlsl")) dialect.language = Artifact::HLSL;
  if (HasFlag(spirv_cross, "--msl")) dialect.language = Artifact::MSL;
  dialect.is_vulkan = HasFlag(spirv_cross, "-V") || HasFlag(spirv_cross, "--vulkan-semantics");
  const std::optional<uint32_t> version =
      FlagValue(spirv_cross, "--version").and_then(ParseUnsigned);
  dialect.is_es = HasFlag(spirv_cross, "--es") ||
                  (version >= 300U && version <= 320U && !HasFlag(spirv_cross, "--no-es"));
  dialect.version = version.value_or(dialect.is_es ? 320 : 450);
  return dialect;
}

Stage SpirvCrossFor(const DeviceInfo& device) {
  Stage stage = MakeStage(Stage::SPIRV_CROSS, {"--version", std::to_string(device.glsl_version())});
  if (device.stage().kind() == Stage::GLES) stage.add_flags("--es");
  return stage;
}

Stage CompleteFlags(const Stage& stage, const Artifact& input) {
  Stage complete = stage;
  switch (stage.kind()) {
    case Stage::SPIRV_OPT:
      if (!HasFlag(stage, "--target-env")) {
        complete.add_flags("--target-env=" + ValidatorEnvironment(input.environment()));
      }
      AddLayoutFlags(complete, input);
      break;
    case Stage::SPIRV_VAL:
      AddUnlessPresent(complete, "--target-env", ValidatorEnvironment(input.environment()));
      AddLayoutFlags(complete, input);
      break;
    case Stage::ASSEMBLER:
      AddUnlessPresent(complete, "--preserve-numeric-ids");
      AddUnlessPresent(complete, "--target-env",
                       Format("spv1.{}", SpirvMinor(input.environment())));
      break;
    case Stage::GLSLANG:
      CompleteGlslang(complete, input.environment());
      break;
    case Stage::SPIRV_CROSS:
      CompleteSpirvCross(complete, input);
      break;
    case Stage::ZIG:
      CompleteZig(complete);
      break;
    default:
      break;
  }
  return complete;
}

Environment GlslangEnvironment(const Stage& glslang) {
  Environment environment;
  environment.set_spirv_version(SpirvVersion(0));
  std::optional<Environment> language;
  for (const std::string& flag : glslang.flags()) {
    if (flag.starts_with("vulkan1.")) environment = ParseEnvironment(flag).value_or(environment);
    if (flag.starts_with("spirv1.")) {
      language = ParseEnvironment("spv" + flag.substr(5)).value_or(environment);
    }
  }
  if (language) {
    environment.set_spirv_version(language->spirv_version());
    environment.set_vulkan_minor(std::max(environment.vulkan_minor(), language->vulkan_minor()));
  }
  environment.set_api(GlslangClient(glslang).value_or(VULKAN));
  return environment;
}

Artifact MakeOutput(const Stage& stage, const Artifact& input, std::string bytes) {
  Artifact output;
  Environment& environment = *output.mutable_environment() = input.environment();
  if (stage.kind() == Stage::GLSLANG) {
    environment = GlslangEnvironment(stage);
    if (environment.api() == OPENGL && input.environment().api() == OPENGL_ES) {
      environment.set_api(OPENGL_ES);
    }
  } else if (stage.kind() == Stage::SPIRV_CROSS) {
    const Dialect dialect = DialectOf(stage);
    output.set_language(dialect.language);
    // GLSL's subgroup functions need SPIR-V 1.3, whatever they were made from.
    const uint32_t needed = SpirvVersion(bytes.contains("GL_KHR_shader_subgroup") ? 3 : 0);
    if (!dialect.is_vulkan || environment.spirv_version() < needed) {
      environment.set_spirv_version(needed);
      environment.set_vulkan_minor(1);
    }
    environment.set_api(dialect.api());
  } else {
    output.set_entry_point(input.entry_point());
  }
  output.set_bytes(std::move(bytes));
  return output;
}

std::string InputFileName(Artifact::Language language) {
  constexpr std::array<std::string_view, Artifact::Language_ARRAYSIZE> kExtensions = {
      "spv", "comp", "spvasm", "zig", "hlsl", "metal"};
  return Format("input.{}", kExtensions[language]);
}

std::vector<std::string> StockCommand(const Stage& stage, const std::string& input_path,
                                      const std::string& output_path) {
  std::vector<std::string> command = {stage.program().empty() ? ToolName(stage) : stage.program()};
  if (stage.kind() == Stage::ZIG) command.emplace_back("build-obj");
  if (stage.kind() == Stage::PROGRAM) {
    for (const std::string& flag : stage.flags()) {
      command.push_back(ReplaceAll(ReplaceAll(flag, "{in}", input_path), "{out}", output_path));
    }
    return command;
  }
  // The input comes first, so that a flag that lacks its value cannot swallow it.
  command.push_back(input_path);
  if (stage.kind() == Stage::ZIG) {
    command.push_back("-femit-bin=" + output_path);
  } else if (stage.kind() != Stage::SPIRV_VAL) {
    command.emplace_back(stage.kind() == Stage::SPIRV_CROSS ? "--output" : "-o");
    command.push_back(output_path);
  }
  command.insert(command.end(), stage.flags().begin(), stage.flags().end());
  return command;
}

}  // namespace sieve
