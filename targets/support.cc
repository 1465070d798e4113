#include "targets/support.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <array>

#include "cases/case.h"
#include "cases/grammar.h"
#include "cases/text.h"
#include "targets/entry_point.h"
#include "targets/flags.h"
#include "targets/strings.h"
#include "targets/target.h"

namespace sieve {
namespace {

using Reason = std::optional<std::string>;

// What SPIRV-Cross of SDK 1.3.239 translates in compute shaders. It passes over instructions that
// it does not know, and fails later in ways that look like faults.
constexpr auto kCrossCapabilities =
    std::to_array<std::string_view>({"Matrix",
                                     "Shader",
                                     "Float16",
                                     "Float64",
                                     "Int8",
                                     "Int16",
                                     "Int64",
                                     "Int64Atomics",
                                     "Int64ImageEXT",
                                     "AtomicFloat32AddEXT",
                                     "AtomicFloat64AddEXT",

                                     "StorageBuffer16BitAccess",
                                     "UniformAndStorageBuffer16BitAccess",
                                     "StoragePushConstant16",
                                     "StorageBuffer8BitAccess",
                                     "UniformAndStorageBuffer8BitAccess",
                                     "StoragePushConstant8",
                                     "Image1D",
                                     "Sampled1D",
                                     "ImageBuffer",
                                     "SampledBuffer",
                                     "ImageCubeArray",
                                     "SampledCubeArray",
                                     "ImageMSArray",
                                     "StorageImageMultisample",
                                     "ImageQuery",
                                     "ImageGatherExtended",
                                     "StorageImageExtendedFormats",
                                     "StorageImageReadWithoutFormat",
                                     "StorageImageWriteWithoutFormat",
                                     "UniformBufferArrayDynamicIndexing",
                                     "SampledImageArrayDynamicIndexing",
                                     "StorageBufferArrayDynamicIndexing",
                                     "StorageImageArrayDynamicIndexing",
                                     "UniformTexelBufferArrayDynamicIndexing",
                                     "StorageTexelBufferArrayDynamicIndexing",
                                     "GroupNonUniform",
                                     "GroupNonUniformVote",
                                     "GroupNonUniformArithmetic",
                                     "GroupNonUniformBallot",
                                     "GroupNonUniformShuffle",
                                     "GroupNonUniformShuffleRelative",
                                     "GroupNonUniformClustered",
                                     "GroupNonUniformQuad",
                                     "SubgroupBallotKHR",
                                     "SubgroupVoteKHR",
                                     "DeviceGroup"});
// HLSL and MSL are checked only for crashes, so there these need not keep their meaning.
constexpr auto kCrossCapabilitiesBeyondGlsl = std::to_array<std::string_view>(
    {"VariablePointers", "VariablePointersStorageBuffer", "PhysicalStorageBufferAddresses",
     "VulkanMemoryModel", "VulkanMemoryModelDeviceScope", "DenormPreserve", "DenormFlushToZero",
     "SignedZeroInfNanPreserve", "RoundingModeRTE", "RoundingModeRTZ", "RuntimeDescriptorArray",
     "ShaderNonUniform"});

bool AnyInPreamble(const Module& module, uint32_t opcode, int operand, uint32_t value) {
  return std::ranges::any_of(module.preamble(), [&](const Instruction& instruction) {
    return instruction.opcode() == opcode && Word(instruction, operand) == value;
  });
}

bool HasDecoration(const Module& module, uint32_t decoration) {
  return AnyInPreamble(module, spv::OpDecorate, 1, decoration);
}

Reason WhyNotEnvironment(const Stage& stage, const Module& module) {
  const std::optional<std::string> name = FlagValue(stage, "--target-env");
  if (!name) return std::nullopt;
  const Result<Environment> environment = ParseEnvironment(*name);
  if (!environment || module.version() <= environment->spirv_version()) return std::nullopt;
  return Format("{} does not take SPIR-V 1.{}", *name, (module.version() >> 8) & 0xff);
}

Reason WhyNotOptimizer(const Stage& stage, const Case& input, const Module& module) {
  for (const std::string& flag : stage.flags()) {
    if (ContainsAny(flag, {"--set-spec-const-default-value", "--relax-float-ops", "--inst-",
                           "--modify-maximal-reconvergence=remove"})) {
      return Format("{} does not keep a module's meaning", flag);
    }
    if (ContainsAny(flag,
                    {"--switch-descriptorset", "--struct-packing", "--convert-to-sampled-image",
                     "--split-combined-image-sampler", "--resolve-binding-conflicts"}) ||
        (flag.starts_with("--descriptor-") &&
         std::ranges::any_of(FindDescriptors(Index(module)),
                             [](const Descriptor& descriptor) { return descriptor.count != 1; }))) {
      return Format("{} changes how resources are bound", flag);
    }
    if (flag == "--freeze-spec-const" &&
        std::ranges::any_of(input.pipelines(), &Pipeline::specializations_size)) {
      return "--freeze-spec-const discards the case's specializations";
    }
    if ((flag == "--strip-nonsemantic" || flag == "--strip-reflect") && Prints(module)) {
      return Format("{} removes DebugPrintf", flag);
    }
  }
  return WhyNotEnvironment(stage, module);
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
    if (opcode >= spv::OpAtomicSMin && opcode <= spv::OpAtomicUMax &&
        index.ShapeOf(instruction.type()).is_signed !=
            (opcode == spv::OpAtomicSMin || opcode == spv::OpAtomicSMax)) {
      reason = Format("GLSL has no {} on memory of the other signedness", OpcodeName(opcode));
    }
    if (opcode == spv::OpExtInst && Word(instruction, 1) == GLSLstd450Ldexp &&
        index.ExtendedSet(instruction) == "GLSL.std.450" &&
        index.ShapeOf(index.TypeOf(Word(instruction, 3))).width == 64) {
      reason = "GLSL's ldexp takes no 64-bit exponent";
    }
    if (opcode != spv::OpVariable) return;
    const uint32_t storage = Word(instruction, 0);
    if ((storage == spv::StorageClassInput || storage == spv::StorageClassOutput) &&
        !index.Decoration(instruction.result(), spv::DecorationBuiltIn)) {
      reason = "a GLSL compute shader has no inputs or outputs of its own";
    }
  });
  return reason;
}

Reason WhyNotGlsl(const Stage& stage, const Dialect& dialect, const Module& module) {
  if (dialect.version < (dialect.is_es ? 310U : 430U)) {
    return Format("GLSL {} has no compute shaders", dialect.version);
  }
  for (const std::string_view flag : {"--relax-nan-checks", "--glsl-emit-push-constant-as-ubo",
                                      "--glsl-emit-ubo-as-plain-uniforms", "--flatten-ubo"}) {
    if (HasFlag(stage, flag)) return Format("{} does not keep a module's meaning", flag);
  }
  if (dialect.is_es && dialect.version < 320 &&
      HasDecoration(module, spv::DecorationNoContraction)) {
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
    if (dialect.is_es && AnyInPreamble(module, spv::OpCapability, 0, capability)) {
      return "GLSL ES has no ARB extensions for ballots and votes";
    }
  }
  if (dialect.is_es && (AnyInPreamble(module, spv::OpCapability, 0, spv::CapabilityImage1D) ||
                        AnyInPreamble(module, spv::OpCapability, 0, spv::CapabilitySampled1D))) {
    return "GLSL ES has no 1D images";
  }
  if (!dialect.is_vulkan && Prints(module)) return "only GLSL for Vulkan has DebugPrintf";
  return WhyNotGlslInstructions(module);
}

Reason WhyNotSpirvCross(const Stage& stage, const Module& module) {
  const Dialect dialect = DialectOf(stage);
  const bool is_glsl = dialect.language == Artifact::GLSL;
  for (const Instruction& instruction : module.preamble()) {
    if (instruction.opcode() != spv::OpCapability) continue;
    const std::string name = grammar::OperandKind("Capability").NameOf(Word(instruction, 0));
    if (!std::ranges::contains(kCrossCapabilities, name) &&
        (is_glsl || !std::ranges::contains(kCrossCapabilitiesBeyondGlsl, name))) {
      return Format("SPIRV-Cross does not keep the capability {}", name);
    }
  }
  return is_glsl ? WhyNotGlsl(stage, dialect, module) : std::nullopt;
}

// SPIRV-Cross falls back on vendor extensions for these, whose arithmetic is not SPIR-V's:
// GL_NV_gpu_shader5 computes in 32 bits.
Reason WhyNotGl(const Module& module) {
  for (const uint32_t narrow :
       {spv::CapabilityInt8, spv::CapabilityInt16, spv::CapabilityFloat16}) {
    if (AnyInPreamble(module, spv::OpCapability, 0, narrow))
      return "GL has no portable 8- or 16-bit arithmetic";
  }
  return std::nullopt;
}

// A case cannot hold what these need, so a driver would read garbage.
Reason WhyNotDriver(const Module& module) {
  const Index index(module);
  if (index.HasCapability(spv::CapabilityPhysicalStorageBufferAddresses)) {
    return "a case cannot supply the addresses of PhysicalStorageBufferAddresses";
  }
  std::unordered_set<Id> reached;
  for (const Instruction& instruction : module.preamble()) {
    if (instruction.opcode() == spv::OpExtInstImport &&
        !ContainsAny(Text(instruction, 0), {"GLSL.std.450", "NonSemantic.", "SPV_"})) {
      return Format("drivers do not take the instruction set {}", Text(instruction, 0));
    }
    if (instruction.opcode() == spv::OpEntryPoint)
      reached.merge(ReachedIds(index, Word(instruction, 1)));
  }
  for (const Descriptor& descriptor : FindDescriptors(index)) reached.erase(descriptor.variable);
  for (const Instruction& global : module.globals()) {
    const bool is_variable =
        global.opcode() == spv::OpVariable || global.opcode() == spv::OpUntypedVariableKHR;
    if (!is_variable || !reached.contains(global.result())) continue;
    if (Word(global, 0) == spv::StorageClassAtomicCounter) return "a case has no atomic counters";
    if (Word(global, 0) != spv::StorageClassUniformConstant) continue;
    if (index.Decoration(global.result(), spv::DecorationBuiltIn)) {
      return "a case cannot fill a descriptor heap";
    }
    return Format("a case cannot bind a uniform of {}",
                  OpcodeName(index.OpcodeOf(index.Pointee(global.type()))));
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> WhyUnsupported(const Stage& stage, const Case& input) {
  for (const Module& module : input.modules()) {
    if (module.version() == 0) continue;
    Reason reason;
    if (stage.kind() == Stage::SPIRV_OPT) reason = WhyNotOptimizer(stage, input, module);
    if (stage.kind() == Stage::SPIRV_CROSS) reason = WhyNotSpirvCross(stage, module);
    if (IsDriver(stage)) reason = WhyNotDriver(module);
    if (!reason && (stage.kind() == Stage::GL || stage.kind() == Stage::GLES))
      reason = WhyNotGl(module);
    if (reason) return reason;
  }
  return std::nullopt;
}

}  // namespace sieve
