#include "cases/case.h"
#include "cases/instruction.h"
#include "cases/strings.h"
#include "cases/text.h"
#include "targets/artifacts.h"
#include "targets/tool.h"

namespace sieve::tools {

const Tool& GlslangHlsl();

namespace {

// The API that glslang's flags name, if they name one.
std::optional<Api> ClientOf(const Stage& stage) {
  std::optional<Api> api;
  for (const std::string& flag : stage.flags()) {
    if (flag.starts_with("-V") || flag.starts_with("vulkan1")) api = VULKAN;
    if (flag.starts_with("-G") || flag.starts_with("opengl")) api = OPENGL;
  }
  return api;
}

// What a stage with complete flags compiles for.
Environment TargetOf(const Stage& stage) {
  Environment environment;
  environment.set_spirv_version(SpirvVersion(0));
  std::optional<Environment> language;
  for (const std::string& flag : stage.flags()) {
    if (flag.starts_with("vulkan1.")) environment = ParseEnvironment(flag).value_or(environment);
    if (flag.starts_with("spirv1.")) {
      language = ParseEnvironment("spv" + flag.substr(5)).value_or(environment);
    }
  }
  if (language) {
    environment.set_spirv_version(language->spirv_version());
    environment.set_vulkan_minor(std::max(environment.vulkan_minor(), language->vulkan_minor()));
  }
  environment.set_api(ClientOf(stage).value_or(VULKAN));
  return environment;
}

class GlslangTool : public Tool {
 public:
  GlslangTool()
      : Tool({.name = "glslang",
              .takes = Artifact::GLSL,
              .program = "glslangValidator",
              .version_flag = "--version",
              .worker = "sieve-compiler-worker",
              .is_slow_to_start = true,
              .lines_flag = "-g"}) {}

  std::optional<Stage> Taking(Stage stage, Artifact::Language language) const override {
    if (language != Artifact::HLSL) return Tool::Taking(std::move(stage), language);
    stage.set_tool(std::string(GlslangHlsl().facts().name));
    return stage;
  }

  // "Glslang Version: 11:12.0.0", or "glslang 16.6.0".
  uint32_t ReleaseYear(std::string_view said) const override {
    const uint32_t major = NumberBeforeDot(said);
    if (major == 0) return 0;
    return major <= 11 ? 2022 : major <= 13 ? 2023 : major == 14 ? 2024 : 2025;
  }

  void CompleteFlags(Stage& stage, const Artifact& input) const override {
    const Environment& environment = input.environment();
    if (!ClientOf(stage)) stage.add_flags(environment.api() == VULKAN ? "-V" : "-G");
    if (!HasFlag(stage, "--target-env")) {
      const bool is_vulkan = ClientOf(stage) == VULKAN;
      if (is_vulkan)
        AddUnlessPresent(stage, "--target-env", Format("vulkan1.{}", environment.vulkan_minor()));
      if ((is_vulkan || environment.api() != VULKAN) &&
          TargetOf(stage).spirv_version() != environment.spirv_version()) {
        stage.add_flags("--target-env");
        stage.add_flags(Format("spirv1.{}", SpirvMinor(environment)));
      }
    }
    AddUnlessPresent(stage, "-S", "comp");
  }

  Flags InputFlags(const Stage& stage) const override {
    Flags flags;
    for (int at = 0; at < stage.flags_size(); ++at) {
      const std::string& flag = stage.flags(at);
      const bool has_next = at + 1 < stage.flags_size();
      if (flag.size() > 2 && (flag.starts_with("-D") || flag.starts_with("-U"))) {
        flags.push_back(flag);
      } else if (has_next && (flag == "--define-macro" || flag == "--D")) {
        flags.push_back("-D" + stage.flags(++at));
      } else if (has_next && (flag == "--undef-macro" || flag == "--U")) {
        flags.push_back("-U" + stage.flags(++at));
      }
    }
    return flags;
  }

  StageResult::Status ReadRefusal(const Stage& stage, std::string_view printed) const override {
    static const Phrases kUsage = {R"(\(use -h for usage\))"};
    // The shader is beyond the GLSL version, profile or environment that it is compiled as.
    static const Phrases kLimits = {
        "extension not supported",
        "not supported (with this profile|for this version|for current targeted SPIR-V)",
        "requires SPIR-V",
        "when (using GLSL for Vulkan|generating SPIR-V)",
        "format requires readonly or writeonly",
        "too large; see gl_Max",
        "No extensions? available",
        "(binding|set) is too large",
        "Missing functionality",
    };
    // Only scalars and vectors can be built from specialization constants.
    static const Phrases kVulkanLimits = {"global const initializers must be constant"};
    if (!stage.program().empty() && (IsUsageError(printed) || kUsage.AreIn(printed)))
      return StageResult::MISUSED;
    const bool is_limit =
        kLimits.AreIn(printed) || (TargetOf(stage).api() == VULKAN && kVulkanLimits.AreIn(printed));
    return is_limit ? StageResult::UNSUPPORTED : StageResult::REFUSED;
  }

  Reason ReadOutput(const Stage& stage, const Artifact& input, Artifact& output) const override {
    Environment& environment = *output.mutable_environment() = TargetOf(stage);
    if (environment.api() == OPENGL && input.environment().api() == OPENGL_ES) {
      environment.set_api(OPENGL_ES);
    }
    return std::nullopt;
  }

  bool IsTooOld(const Stage& given, std::string_view printed) const override {
    return !HasFlag(given, "--target-env") && printed.contains("--target-env expected");
  }

  bool IsNoise(std::string_view line) const override {
    return line == InputFileName(Artifact::GLSL) ||
           ContainsAny(line,
                       {"compilation terminated", "No code generated", "SPIR-V is not generated"});
  }

  SourceComplaint ReadComplaint(std::string_view message) const override {
    // A broadcast's index need not be constant from SPIR-V 1.5 on, which the message does not say.
    static const Phrases kVersion = {"SPIR-V", "'id' : argument must be compile-time constant"};
    static const Phrases kSupport = {"extension not supported", "Missing functionality"};
    return {kVersion.AreIn(message), kSupport.AreIn(message)};
  }

  const Rewrites& rewrites() const override {
    static const Rewrites kRewrites = {
        {R"(^.*(wrong operand type|cannot convert|non-convertible|[Tt]ype.* (does not|must) match).*)",
         "types do not match"},
        {R"(^.*(redefinition|redeclar|[Bb]lock name|function cannot take|already contains).*)",
         "names clash"},
        {R"(^.*(Reserved word|unexpected (?!IDENTIFIER|LEFT|RIGHT|SEMI|EQUAL|COMMA|DOT)\w).*)",
         "a keyword is out of place"},
        {R"(, expecting .*)", ""},
        {R"((must be constant) .*)", "$1"},
        {R"(: no operation .*| \(or there.*)", ""},
        {R"(^'[^']*' ?: *(?=\w))", ""},
        {R"(\b_\d\w*)", "ID"},
    };
    return kRewrites;
  }
};

}  // namespace

const Tool& Glslang() {
  static const GlslangTool kTool;
  return kTool;
}

}  // namespace sieve::tools
