#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cmath>

#include "cases/case.h"
#include "cases/grammar.h"
#include "cases/scalars.h"
#include "cases/strings.h"
#include "cases/text.h"
#include "targets/entry_point.h"
#include "targets/tool.h"
#include "targets/traits.h"

namespace sieve::tools {
namespace {

// From this year on, a release has kRecentCapabilities.
constexpr uint32_t kRecentYear = 2026;

// What SPIRV-Cross of SDK 1.3.239 translates in compute shaders. It passes over instructions that
// it does not know, and fails later in ways that look like faults.
constexpr std::string_view kCapabilities =
    "Matrix Shader Float16 Float64 Int8 Int16 Int64 Int64Atomics Int64ImageEXT AtomicFloat32AddEXT "
    "AtomicFloat64AddEXT StorageBuffer16BitAccess UniformAndStorageBuffer16BitAccess "
    "StoragePushConstant16 StorageBuffer8BitAccess UniformAndStorageBuffer8BitAccess "
    "StoragePushConstant8 Image1D Sampled1D ImageBuffer SampledBuffer ImageCubeArray "
    "SampledCubeArray ImageMSArray StorageImageMultisample ImageQuery ImageGatherExtended "
    "StorageImageExtendedFormats StorageImageReadWithoutFormat StorageImageWriteWithoutFormat "
    "UniformBufferArrayDynamicIndexing SampledImageArrayDynamicIndexing "
    "StorageBufferArrayDynamicIndexing StorageImageArrayDynamicIndexing "
    "UniformTexelBufferArrayDynamicIndexing StorageTexelBufferArrayDynamicIndexing GroupNonUniform "
    "GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot GroupNonUniformShuffle "
    "GroupNonUniformShuffleRelative GroupNonUniformClustered GroupNonUniformQuad SubgroupBallotKHR "
    "SubgroupVoteKHR DeviceGroup";

// What SDK 1.4.357 adds in GLSL for Vulkan.
constexpr std::string_view kRecentCapabilities =
    "PhysicalStorageBufferAddresses RuntimeDescriptorArray ShaderNonUniform "
    "UniformBufferArrayNonUniformIndexing SampledImageArrayNonUniformIndexing "
    "StorageBufferArrayNonUniformIndexing StorageImageArrayNonUniformIndexing "
    "GroupNonUniformRotateKHR DotProduct DotProductInputAll DotProductInput4x8Bit "
    "DotProductInput4x8BitPacked CooperativeMatrixKHR VulkanMemoryModel";

// MSL is checked only for crashes, so there these need not keep their meaning.
constexpr std::string_view kCapabilitiesInMsl =
    "VariablePointers VariablePointersStorageBuffer PhysicalStorageBufferAddresses "
    "VulkanMemoryModel VulkanMemoryModelDeviceScope DenormPreserve DenormFlushToZero "
    "SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ RuntimeDescriptorArray "
    "ShaderNonUniform";

std::optional<uint32_t> StatedVersion(const Stage& stage) {
  return FlagValue(stage, "--version").and_then(ParseUnsigned);
}

bool IsEs(const Stage& stage) {
  const std::optional<uint32_t> version = StatedVersion(stage);
  return HasFlag(stage, "--es") ||
         (version >= 300U && version <= 320U && !HasFlag(stage, "--no-es"));
}

bool AnyInPreamble(const Module& module, uint32_t opcode, int operand, uint32_t value) {
  return std::ranges::any_of(module.preamble(), [&](const Instruction& instruction) {
    return instruction.opcode() == opcode && Word(instruction, operand) == value;
  });
}

bool HasDecoration(const Module& module, uint32_t decoration) {
  return AnyInPreamble(module, spv::OpDecorate, 1, decoration);
}

// Of an atomic minimum or maximum, against its memory.
bool IsOfOtherSignedness(const Index& index, const Instruction& instruction) {
  const uint32_t opcode = instruction.opcode();
  return opcode >= spv::OpAtomicSMin && opcode <= spv::OpAtomicUMax &&
         index.ShapeOf(instruction.type()).is_signed !=
             (opcode == spv::OpAtomicSMin || opcode == spv::OpAtomicSMax);
}

// glslang keeps one under libstdc++, and not under libc++.
bool IsDenormalDouble(const Index& index, const Instruction& constant) {
  const Shape shape = index.ShapeOf(constant.type());
  if (shape.kind != Shape::Kind::kFloat || shape.width != 64) return false;
  const uint64_t bits = index.ConstantBits(constant.result()).value_or(0);
  return std::fpclassify(FloatValue(bits, shape.width)) == FP_SUBNORMAL;
}

Reason WhyNotGlslInstructions(const Module& module) {
  const Index index(module);
  Reason reason;
  ForEachInstruction(module, [&](const Instruction& instruction) {
    const uint32_t opcode = instruction.opcode();
    if (opcode >= spv::OpIAddCarry && opcode <= spv::OpSMulExtended &&
        index.ShapeOf(index.TypeOf(Word(instruction, 0))).width != 32) {
      reason = Format("GLSL has {} only for 32 bits", OpcodeName(opcode));
    }
    if (IsOfOtherSignedness(index, instruction)) {
      reason = Format("GLSL has no {} on memory of the other signedness", OpcodeName(opcode));
    }
    if (opcode == spv::OpExtInst && Word(instruction, 1) == GLSLstd450Ldexp &&
        index.ExtendedSet(instruction) == "GLSL.std.450" &&
        index.ShapeOf(index.TypeOf(Word(instruction, 3))).width == 64) {
      reason = "GLSL's ldexp takes no 64-bit exponent";
    }
    if (IsDenormalDouble(index, instruction)) reason = "GLSL may read a denormal double as zero";
    if (opcode != spv::OpVariable) return;
    const uint32_t storage = Word(instruction, 0);
    if ((storage == spv::StorageClassInput || storage == spv::StorageClassOutput) &&
        !index.Decoration(instruction.result(), spv::DecorationBuiltIn)) {
      reason = "a GLSL compute shader has no inputs or outputs of its own";
    }
  });
  return reason;
}

Reason WhyNotHlsl(const Stage& stage, const Module& module) {
  const Index index(module);
  Reason reason;
  ForEachInstruction(module, [&](const Instruction& instruction) {
    const bool is_number =
        instruction.opcode() == spv::OpTypeInt || instruction.opcode() == spv::OpTypeFloat;
    if (is_number && Word(instruction, 0) == 16 && !HasFlag(stage, "--hlsl-enable-16bit-types"))
      reason = "without --hlsl-enable-16bit-types, a 16-bit type may be wider in HLSL";
    if (IsOfOtherSignedness(index, instruction))
      reason = Format("HLSL has no {} on memory of the other signedness",
                      OpcodeName(instruction.opcode()));
  });
  if (HasFlag(stage, "--relax-nan-checks"))
    return "--relax-nan-checks does not keep a module's meaning";
  return reason;
}

Reason WhyNotGlsl(const Stage& stage, const Dialect& dialect, const Module& module) {
  const bool is_es = IsEs(stage);
  if (dialect.version < (is_es ? 310U : 430U)) {
    return Format("GLSL {} has no compute shaders", dialect.version);
  }
  for (const std::string_view flag : {"--relax-nan-checks", "--glsl-emit-push-constant-as-ubo",
                                      "--glsl-emit-ubo-as-plain-uniforms", "--flatten-ubo"}) {
    if (HasFlag(stage, flag)) return Format("{} does not keep a module's meaning", flag);
  }
  if (is_es && dialect.version < 320 && HasDecoration(module, spv::DecorationNoContraction)) {
    return "GLSL ES 3.1 has no 'precise' for NoContraction";
  }
  if (HasDecoration(module, spv::DecorationFPRoundingMode)) return "GLSL has no FPRoundingMode";
  for (const uint32_t mode : {spv::ExecutionModeSubgroupUniformControlFlowKHR,
                              spv::ExecutionModeMaximallyReconvergesKHR}) {
    if (AnyInPreamble(module, spv::OpExecutionMode, 1, mode)) {
      return Format("SPIRV-Cross drops {}", grammar::OperandKind("ExecutionMode").NameOf(mode));
    }
  }
  for (const uint32_t capability :
       {spv::CapabilitySubgroupBallotKHR, spv::CapabilitySubgroupVoteKHR}) {
    if (is_es && AnyInPreamble(module, spv::OpCapability, 0, capability)) {
      return "GLSL ES has no ARB extensions for ballots and votes";
    }
  }
  if (is_es && (AnyInPreamble(module, spv::OpCapability, 0, spv::CapabilityImage1D) ||
                AnyInPreamble(module, spv::OpCapability, 0, spv::CapabilitySampled1D))) {
    return "GLSL ES has no 1D images";
  }
  if (dialect.api != VULKAN && Prints(module)) return "only GLSL for Vulkan has DebugPrintf";
  return WhyNotGlslInstructions(module);
}

class SpirvCrossTool : public Tool {
 public:
  SpirvCrossTool()
      : Tool({.name = "spirv-cross",
              .version_flag = "--revision",
              .dating_flag = "--help-all",
              .worker = "sieve-compiler-worker"}) {}

  Dialect Gives(const Stage& stage) const override {
    if (HasFlag(stage, "--msl")) return {Artifact::MSL};
    if (HasFlag(stage, "--hlsl")) return {Artifact::HLSL};
    const bool is_vulkan = HasFlag(stage, "-V") || HasFlag(stage, "--vulkan-semantics");
    return {Artifact::GLSL,
            is_vulkan     ? VULKAN
            : IsEs(stage) ? OPENGL_ES
                          : OPENGL,
            StatedVersion(stage).value_or(IsEs(stage) ? 320 : 450)};
  }

  std::optional<Stage> Giving(Stage stage, const Dialect& dialect) const override {
    if (dialect.language == Artifact::HLSL || dialect.language == Artifact::MSL) {
      AddUnlessPresent(stage, dialect.language == Artifact::HLSL ? "--hlsl" : "--msl");
      return stage;
    }
    if (dialect.language != Artifact::GLSL) return std::nullopt;
    if (dialect.api == VULKAN && !HasFlag(stage, "-V"))
      AddUnlessPresent(stage, "--vulkan-semantics");
    const uint32_t version = dialect.version != 0 ? dialect.version : Gives(stage).version;
    AddUnlessPresent(stage, "--version", std::to_string(version));
    if (dialect.api == OPENGL_ES) AddUnlessPresent(stage, "--es");
    return stage;
  }

  void CompleteFlags(Stage& stage, const Artifact& input) const override {
    const Dialect dialect = Gives(stage);
    if (dialect.language == Artifact::HLSL) {
      // From 6.2 on, loads and stores are templates, which glslang lacks.
      AddUnlessPresent(stage, "--shader-model",
                       HasFlag(stage, "--hlsl-enable-16bit-types") ? "62" : "60");
    } else if (dialect.language == Artifact::MSL) {
      AddUnlessPresent(stage, "--msl-version", "20300");
    } else {
      // Left alone, it would follow the module's OpSource.
      AddUnlessPresent(stage, "--version", std::to_string(dialect.version));
      AddUnlessPresent(stage, IsEs(stage) ? "--es" : "--no-es");
    }
    if (!input.entry_point().empty()) AddUnlessPresent(stage, "--entry", input.entry_point());
  }

  void DrawFlags(Stage& stage, Random& random, const std::optional<Dialect>& wanted,
                 bool may_be_unrunnable) const override {
    if (!stage.flags().empty()) return;
    // Cases are made to fit GLSL for Vulkan, in which a recent program takes the most.
    const uint32_t odds = stage.program().empty() ? 8 : 64;
    if (may_be_unrunnable && random.OneIn(odds))
      return stage.add_flags(random.Pick({"--hlsl", "--msl"}));
    const Api api = may_be_unrunnable && random.OneIn(odds) ? OPENGL : VULKAN;
    stage = *Giving(stage, wanted.value_or(Dialect{Artifact::GLSL, api}));
  }

  Flags Arguments(const Stage& stage, const std::string& input_path,
                  const std::string& output_path) const override {
    Flags arguments = {input_path, "--output", output_path};
    arguments.append_range(stage.flags());
    return arguments;
  }

  const Intake* IntakeOf(const Stage& stage) const override {
    static const Intake kOld = {.capabilities = NamesIn({kCapabilities})};
    static const Intake kRecent = {.capabilities = NamesIn({kCapabilities, kRecentCapabilities})};
    static const Intake kMsl = {.capabilities = NamesIn({kCapabilities, kCapabilitiesInMsl})};
    const Dialect dialect = Gives(stage);
    // HLSL cannot say how floats round, or that lanes reconverge, and has no 8-bit types.
    static const Intake kHlsl = {.capabilities = kOld.capabilities,
                                 .refused = {"Capability Int8", "Decoration FPRoundingMode",
                                             "ExecutionMode MaximallyReconvergesKHR",
                                             "ExecutionMode SubgroupUniformControlFlowKHR"}};
    if (dialect.language == Artifact::MSL) return &kMsl;
    if (dialect.language == Artifact::HLSL) return &kHlsl;
    const bool may_be_vulkan = dialect.api == VULKAN || stage.flags().empty();
    return may_be_vulkan && stage.release_year() >= kRecentYear ? &kRecent : &kOld;
  }

  // No release states its date: Debian's says "(Debian package)". The library has the version of
  // its C interface, and the program's help has the flags that came in each year.
  uint32_t ReleaseYear(std::string_view said) const override {
    struct Mark {
      uint32_t year;
      uint32_t minor;
      std::string_view flag;
    };
    constexpr std::string_view kInterface = "C interface 0.";
    const size_t at = said.find(kInterface);
    const uint32_t minor = at != std::string_view::npos
                               ? ParseUnsigned(said.substr(at + kInterface.size(), 2)).value_or(0)
                               : 0;
    for (const Mark& mark : {Mark{2026, 69, "--msl-emulate-reversed-depth-viewport"},
                             {2025, 65, "--msl-disable-rasterization"},
                             {2024, 59, "--msl-force-frag-with-side-effects-execution"},
                             {2023, 1, "--vulkan-semantics"}}) {
      if (minor >= mark.minor || said.contains(mark.flag)) return mark.year;
    }
    return 0;
  }

  Reason WhyUnsupported(const Stage& stage, const Case& /*input*/,
                        const Module& module) const override {
    const Dialect dialect = Gives(stage);
    if (dialect.language == Artifact::HLSL) return WhyNotHlsl(stage, module);
    return dialect.language == Artifact::GLSL ? WhyNotGlsl(stage, dialect, module) : std::nullopt;
  }

  // Its other errors, such as "Bad cast", are failures to translate what it claims to.
  StageResult::Status ReadRefusal(const Stage& stage, std::string_view printed) const override {
    static const Phrases kUsage = {"Missing argument", "Argument was too large", "Tried to parse"};
    static const Phrases kLimits = {
        R"((not|only) supported (in|on|before|by) )",
        R"(capability (is )?not supported)",
        R"(does not support (native pointers|OpPtrAccessChain))",
        R"((requires|only available from) (Vulkan|desktop GLSL|E?SSL|GLSL))",
        R"(At least ESSL [\d.]+ required)",
        R"([Cc]annot be expressed (as|in) )",
        R"(Unimplemented (spec constant op|for this OpSpecConstantOp))",
        R"(Unsupported spec constant opcode)",
        R"(Array size .* must be a literal)",
        R"(Cannot use 64-bit switch selectors)",
    };
    if (!stage.program().empty() && (IsUsageError(printed) || kUsage.AreIn(printed)))
      return StageResult::MISUSED;
    // It promises no HLSL or MSL for every valid module.
    const bool is_limit = Gives(stage).language != Artifact::GLSL || kLimits.AreIn(printed);
    return is_limit ? StageResult::UNSUPPORTED : StageResult::REFUSED;
  }

  Reason ReadOutput(const Stage& stage, const Artifact& /*input*/,
                    Artifact& output) const override {
    constexpr std::string_view kMissing = "// unimplemented ";
    const std::string_view text = output.bytes();
    if (const size_t at = text.find(kMissing); at != std::string_view::npos) {
      const std::string_view rest = text.substr(at + kMissing.size());
      return Format("SPIRV-Cross lacks {}", rest.substr(0, rest.find('\n')));
    }
    const Api api = Gives(stage).api;
    Environment& environment = *output.mutable_environment();
    // Subgroup functions need SPIR-V 1.3, whatever they were made from. Below 1.4, glslang stores a
    // struct through an address member by member, and promises each too great an alignment.
    const bool has_subgroups = ContainsAny(text, {"GL_KHR_shader_subgroup", "Wave", "Quad"});
    const uint32_t needed = SpirvVersion(text.contains("GL_EXT_buffer_reference") ? 4
                                         : has_subgroups                          ? 3
                                                                                  : 0);
    if (api != VULKAN || environment.spirv_version() < needed) {
      environment.set_spirv_version(needed);
      environment.set_vulkan_minor(1);
    }
    environment.set_api(api);
    output.clear_entry_point();
    return std::nullopt;
  }

  const Rewrites& rewrites() const override {
    static const Rewrites kRewrites = {{"^SPIRV-Cross threw an exception: ", ""}};
    return kRewrites;
  }
};

}  // namespace

const Tool& SpirvCross() {
  static const SpirvCrossTool kTool;
  return kTool;
}

}  // namespace sieve::tools
