// Tint, the shader compiler of Dawn and Chrome: SPIR-V to SPIR-V, or to WGSL and back.

#include "cases/strings.h"
#include "cases/text.h"
#include "targets/artifacts.h"
#include "targets/gl_lowering.h"
#include "targets/target.h"
#include "targets/traits.h"

namespace sieve::tools {
namespace {

std::optional<std::string> ValueOf(const Stage& stage, std::string_view flag,
                                   std::string_view short_flag) {
  return FlagValue(stage, flag).or_else([&] { return FlagValue(stage, short_flag); });
}

std::optional<std::string> InputFormat(const Stage& stage) {
  return ValueOf(stage, "--input-format", "-if");
}

std::optional<std::string> OutputFormat(const Stage& stage) {
  return ValueOf(stage, "--format", "-f");
}

// The stage with this format, and with a program. Nothing if there is no Tint here.
std::optional<Stage> With(Stage stage, std::string_view flag, std::string_view format) {
  if (stage.program().empty()) stage.set_program(FindProgramNamed(stage.tool()));
  if (stage.program().empty()) return std::nullopt;
  AddUnlessPresent(stage, flag, format);
  return stage;
}

// As of September 2026. Tint states some of these limits by an internal error.
Intake MakeIntake() {
  Intake intake = {
      .max_minor = 3,
      .capabilities = NamesIn(
          {"Matrix Shader Float16 Sampled1D Image1D SampledCubeArray StorageImageExtendedFormats "
           "ImageQuery GroupNonUniform GroupNonUniformVote GroupNonUniformArithmetic "
           "GroupNonUniformBallot GroupNonUniformShuffle GroupNonUniformShuffleRelative "
           "GroupNonUniformQuad StorageBuffer16BitAccess UniformAndStorageBuffer16BitAccess "
           "StoragePushConstant16 VulkanMemoryModel VulkanMemoryModelDeviceScope"}),
      .extensions = NamesIn({"SPV_KHR_16bit_storage SPV_KHR_non_semantic_info "
                             "SPV_KHR_storage_buffer_storage_class SPV_KHR_vulkan_memory_model"}),
      .refused =
          NamesIn({"OpIAddCarry OpISubBorrow OpUMulExtended OpSMulExtended OpIsNan OpIsInf "
                   "OpMemoryBarrier OpGroupNonUniformBallotBitCount OpGroupNonUniformBallotFindMSB "
                   "OpGroupNonUniformBallotFindLSB OpGroupNonUniformBallotBitExtract "
                   "OpGroupNonUniformLogicalOr OpImageTexelPointer"})};
  intake.refused.insert({"Decoration Aliased", "Decoration Volatile", trait::kFallThrough,
                         trait::kSpecializedLength, trait::kCompositeSpecOperation,
                         trait::kDescriptorArray, trait::kPushConstantArray, trait::kEmptyStruct,
                         trait::kNotFinite, "BuiltIn NumSubgroups",
                         // It splits one in two, and moves other bindings to make room.
                         trait::kCombinedSampler});
  for (const std::string& mask : NamesIn({"Eq Ge Gt Le Lt"}))
    intake.refused.insert(Format("BuiltIn Subgroup{}Mask", mask));
  // WGSL scans only sums and products.
  for (const std::string& name :
       NamesIn({"SMin UMin FMin SMax UMax FMax BitwiseAnd BitwiseOr BitwiseXor"}))
    intake.refused.insert(trait::OfScan("OpGroupNonUniform" + name));
  return intake;
}

class TintTool : public Tool {
 public:
  TintTool() : Tool({.name = "tint", .version_flag = "--version"}) {}

  Artifact::Language Takes(const Stage& stage) const override {
    return InputFormat(stage) == "wgsl" ? Artifact::WGSL : Artifact::SPIRV;
  }

  std::optional<Stage> Taking(Stage stage, Artifact::Language language) const override {
    if (language != Artifact::WGSL || InputFormat(stage)) return Tool::Taking(stage, language);
    return With(std::move(stage), "--input-format", "wgsl");
  }

  // Its other outputs number their resources in their own ways, as MSL does.
  Dialect Gives(const Stage& stage) const override {
    const std::string format = OutputFormat(stage).value_or("spirv");
    if (format == "spirv") return {};
    return {format == "spvasm" ? Artifact::ASSEMBLY
                               : LanguageOfExtension(format).value_or(Artifact::WGSL)};
  }

  std::optional<Stage> Giving(Stage stage, const Dialect& dialect) const override {
    if (dialect.language != Artifact::WGSL) return std::nullopt;
    return With(std::move(stage), "--format", "wgsl");
  }

  std::optional<Stage> ReaderOf(const Stage& stage) const override {
    if (OutputFormat(stage) != "wgsl") return std::nullopt;
    return Taking(WithFlags(stage, {}), Artifact::WGSL);
  }

  // It compiles one entry point, with the defaults of its specialization constants.
  Result<Case> Lower(const Stage& /*stage*/, const Case& input) const override {
    return BakeSpecializations(input);
  }

  // Its writer has other paths without bounds checks, and for SPIR-V 1.4.
  void DrawFlags(Stage& stage, Random& random, const std::optional<Dialect>& /*wanted*/,
                 bool /*may_be_unrunnable*/) const override {
    if (!stage.flags().empty() || !random.OneIn(4)) return;
    AddUnlessPresent(stage, "--disable-robustness", "true");
    AddUnlessPresent(stage, "--spirv-version", "1.4");
  }

  void CompleteFlags(Stage& stage, const Artifact& /*input*/) const override {
    if (!OutputFormat(stage)) AddUnlessPresent(stage, "--format", "spirv");
  }

  const Intake* IntakeOf(const Stage& stage) const override {
    static const Intake kIntake = MakeIntake();
    return Takes(stage) == Artifact::SPIRV ? &kIntake : nullptr;
  }

  StageResult::Status ReadRefusal(const Stage& /*stage*/, std::string_view printed) const override {
    static const Phrases kLimits = {
        R"(Failed to parse SPIR-V: .*((not|only) supported|unsupported|unhandled))",
        R"(error: .* (is|are) not supported)",
        // WGSL's rules for constant expressions hold in dead code too, and forbid wrapping.
        R"(cannot be represented as|must be called with|shift (left|right) (operation|value))",
        R"(by zero is invalid|called with 'low'|must be less than or equal to the bit width)",
        R"(index \S+ out of bounds|zero length vector|e2 must be less than)",
        // So do its rules for endless loops, uniformity and layout.
        R"(loop does not exit)",
        R"(must only be called from (subgroup )?uniform|requires argument \d+ to be (subgroup )?uniform)",
        R"((cannot be used|used as .*) in .*address space|address space requires|must be a const-expression)",
    };
    if (IsUsageError(printed)) return StageResult::MISUSED;
    // A listing stands before or after the errors, and may hold any word.
    std::vector<std::string_view> lines = SplitAt(printed, '\n');
    std::erase_if(lines, [](auto line) { return !ContainsAny(line, {"error: ", "Failed to "}); });
    const std::string errors = Join(lines, "\n");
    return kLimits.AreIn(errors) ? StageResult::UNSUPPORTED : StageResult::REFUSED;
  }

  const Rewrites& rewrites() const override {
    static const Rewrites kRewrites = {
        {R"(^([\s$%}].*|.* = struct @.*))", ""},
        {R"(^Failed to [\w -]+: ?)", ""},
        {R"(^internal compiler error: *)", ""},
        {R"(^\S*:\d+:\d+ error: |^error: )", ""},
        {R"('[^']*')", "T"},
        {R"(\$B\d+)", "ID"},
        {R"(\bvalues\b)", "value"},
        {R"(^[\w.]+: (\S+ (is not in scope|cannot be used in continuing block)).*)", "$1"},
        {R"(^((un)?pack)\w+: )", "$1: "},
        {R"((no matching [\w ]+ T).*)", "$1"},
    };
    return kRewrites;
  }

  Reason ReadOutput(const Stage& /*stage*/, const Artifact& /*input*/,
                    Artifact& output) const override {
    if (output.language() == Artifact::SPIRV) FollowHeader(output);
    return std::nullopt;
  }
};

}  // namespace

const Tool& Tint() {
  static const TintTool kTool;
  return kTool;
}

}  // namespace sieve::tools
