#include "targets/drivers/vulkan_needs.h"

#include <array>

#include "cases/grammar.h"
#include "cases/images.h"
#include "cases/index.h"
#include "cases/opcode_classes.h"
#include "cases/strings.h"
#include "cases/text.h"
#include "targets/drivers/driver.h"

namespace sieve::vulkan {
namespace {

constexpr std::string_view kCommonFeatures =
    "shaderInt8 shaderInt16 shaderInt64 shaderFloat16 shaderFloat64 storageBuffer8BitAccess "
    "uniformAndStorageBuffer8BitAccess storagePushConstant8 storageBuffer16BitAccess "
    "uniformAndStorageBuffer16BitAccess storagePushConstant16 variablePointers "
    "variablePointersStorageBuffer scalarBlockLayout uniformBufferStandardLayout "
    "workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout "
    "workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess "
    "shaderZeroInitializeWorkgroupMemory shaderIntegerDotProduct shaderBufferInt64Atomics "
    "shaderSharedInt64Atomics shaderSubgroupExtendedTypes subgroupBroadcastDynamicId "
    "subgroupSizeControl computeFullSubgroups shaderSubgroupUniformControlFlow "
    "shaderMaximalReconvergence shaderSubgroupRotate shaderSubgroupRotateClustered "
    "shaderExpectAssume maintenance4 imageCubeArray shaderStorageImageExtendedFormats "
    "shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat "
    "shaderUniformBufferArrayDynamicIndexing shaderStorageBufferArrayDynamicIndexing "
    "shaderStorageImageArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing "
    "VK_EXT_shader_subgroup_ballot VK_EXT_shader_subgroup_vote VK_KHR_spirv_1_4 "
    "VK_KHR_shader_non_semantic_info bufferDeviceAddress vulkanMemoryModel "
    "vulkanMemoryModelDeviceScope cooperativeMatrix samplerMirrorClampToEdge "
    "shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat32AtomicMinMax "
    "shaderBufferFloat64Atomics shaderBufferFloat64AtomicAdd shaderBufferFloat64AtomicMinMax "
    "shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd shaderSharedFloat32AtomicMinMax "
    "shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd shaderSharedFloat64AtomicMinMax "
    "shaderImageFloat32Atomics shaderImageFloat32AtomicAdd shaderImageFloat32AtomicMinMax "
    "shaderImageInt64Atomics shaderStorageBufferArrayNonUniformIndexing "
    "shaderUniformBufferArrayNonUniformIndexing runtimeDescriptorArray";

// By SPIR-V minor version.
constexpr auto kVersionNeeds = std::to_array<std::string_view>(
    {"VK_VERSION_1_0", "VK_VERSION_1_1", "VK_VERSION_1_1", "VK_VERSION_1_1", "VK_KHR_spirv_1_4",
     "VK_VERSION_1_2", "VK_VERSION_1_3"});

// Instance extensions that Vulkan 1.1 took over, and Amber's name for what every device has.
constexpr auto kAlwaysMet = std::to_array<std::string_view>(
    {"VK_KHR_get_physical_device_properties2", "VK_KHR_device_group_creation",
     "SubgroupSupportedStages.compute"});

// Amber writes "Float16Int8Features.shaderInt8" and "SubgroupSupportedOperations.shuffleRelative".
std::string RegistryName(std::string_view requirement) {
  const std::string_view member = requirement.substr(requirement.rfind('.') + 1);
  if (!requirement.starts_with("SubgroupSupportedOperations.")) return std::string(member);
  std::string name = "VK_SUBGROUP_FEATURE_";
  for (const char letter : member) {
    if (std::isupper(static_cast<unsigned char>(letter)) != 0) name += '_';
    name += static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  return name + "_BIT";
}

class Needs {
 public:
  explicit Needs(const PhysicalDevice& device) : device_(device) {}

  void Require(std::string_view name) {
    if (!device_.Has(name)) ThrowUnsupported(Format("the device lacks {}", name));
    names_.emplace(name);
  }

  void AddModule(const Module& module) {
    Require(
        kVersionNeeds[std::min<size_t>((module.version() >> 8) & 0xff, kVersionNeeds.size() - 1)]);
    const Index index(module);
    float_modes_.clear();
    ForEachInstruction(module, [&](const Instruction& instruction) { Add(index, instruction); });
  }

  Names Take() {
    // Features that may be enabled only together with another.
    for (const auto& [feature, base] : {std::pair<std::string_view, std::string_view>(
                                            "robustBufferAccess2", "robustBufferAccess"),
                                        {"vulkanMemoryModelDeviceScope", "vulkanMemoryModel"},
                                        {"vulkanMemoryModel", "vulkanMemoryModelDeviceScope"}}) {
      if (names_.contains(feature) && device_.Has(base)) names_.emplace(base);
    }
    return std::move(names_);
  }

 private:
  void Add(const Index& index, const Instruction& instruction) {
    switch (instruction.opcode()) {
      case spv::OpCapability:
        return AddCapability(Word(instruction, 0));
      case spv::OpExtension:
        return AddSpirvName({Text(instruction, 0)});
      case spv::OpExecutionMode:
      case spv::OpExecutionModeId:
        return AddExecutionMode(instruction);
      case spv::OpVariable:
        if (Word(instruction, 0) == spv::StorageClassWorkgroup && instruction.operands_size() > 1) {
          Require("shaderZeroInitializeWorkgroupMemory");
        }
        return;
      case spv::OpTypeCooperativeMatrixKHR:
        return Require("computeFullSubgroups");
      case spv::OpExtInstWithForwardRefsKHR:
        return Require("shaderRelaxedExtendedInstruction");
      case spv::OpFmaKHR:
        return Require(Format("shaderFmaFloat{}", index.ShapeOf(instruction.type()).width));
      case spv::OpImageSampleExplicitLod:
      case spv::OpImageSampleProjExplicitLod:
      case spv::OpImageGather:
        if (device_.properties.limits.subTexelPrecisionBits < kSubTexelBits) {
          ThrowUnsupported(
              Format("the device's samplers have fewer than {} sub-texel bits", kSubTexelBits));
        }
        return;
      case spv::OpReadClockKHR:
        return Require(index.ConstantBits(Word(instruction, 0)) == spv::ScopeDevice
                           ? "shaderDeviceClock"
                           : "shaderSubgroupClock");
      default:
        break;
    }
    const OpcodeClass opcode_class = ClassOf(instruction.opcode());
    if (opcode_class == OpcodeClass::kAtomic) AddAtomic(index, instruction);
    if (opcode_class == OpcodeClass::kNonUniform) {
      const Shape shape = index.ShapeOf(instruction.type());
      if (shape.width == 8 || shape.width == 16 ||
          (shape.width == 64 && shape.kind == Shape::Kind::kInt)) {
        Require("shaderSubgroupExtendedTypes");
      }
    }
  }

  void AddCapability(uint32_t capability) {
    const grammar::Entry* entry = grammar::OperandKind("Capability").Find(capability);
    if (entry == nullptr) ThrowUnsupported(Format("capability {} is unknown", capability));
    std::vector<std::string_view> spellings = {entry->name};
    spellings.insert(spellings.end(), entry->aliases.begin(), entry->aliases.end());
    AddSpirvName(spellings);
  }

  // Enables every feature that bears on a capability or extension, of which it needs one.
  void AddSpirvName(const std::vector<std::string_view>& spellings) {
    Names enablers;
    for (const std::string_view name : spellings) enablers.merge(device_.EnablersOf(name));
    if (enablers.empty()) ThrowUnsupported(Format("the device lacks {}", spellings.front()));
    // A vendor's extension is only another way to what a feature gives.
    const auto is_extension = [](const std::string& name) {
      return FindExtension(name) != nullptr;
    };
    if (!spellings.front().starts_with("SPV_") && !std::ranges::all_of(enablers, is_extension)) {
      std::erase_if(enablers, is_extension);
    }
    names_.merge(enablers);
  }

  void AddExecutionMode(const Instruction& instruction) {
    const uint32_t mode = Word(instruction, 1);
    if (mode == spv::ExecutionModeLocalSizeId) Require("maintenance4");
    if (mode == spv::ExecutionModeMaximallyReconvergesKHR) Require("shaderMaximalReconvergence");
    if (mode == spv::ExecutionModeSubgroupUniformControlFlowKHR) {
      Require("shaderSubgroupUniformControlFlow");
    }
    if (mode < spv::ExecutionModeDenormPreserve || mode > spv::ExecutionModeRoundingModeRTZ) return;
    const std::string name = grammar::OperandKind("ExecutionMode").NameOf(mode);
    Require(Format("shader{}Float{}", name, Word(instruction, 2)));
    float_modes_.insert(mode);
    const auto check_mixing = [&](uint32_t one, uint32_t other,
                                  VkShaderFloatControlsIndependence allowed) {
      if (float_modes_.contains(one) && float_modes_.contains(other) &&
          allowed != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL) {
        ThrowUnsupported("the device cannot set float controls for each width apart");
      }
    };
    check_mixing(spv::ExecutionModeDenormPreserve, spv::ExecutionModeDenormFlushToZero,
                 device_.float_controls.denormBehaviorIndependence);
    check_mixing(spv::ExecutionModeRoundingModeRTE, spv::ExecutionModeRoundingModeRTZ,
                 device_.float_controls.roundingModeIndependence);
  }

  // Each kind of memory, type and operation has a feature of its own.
  void AddAtomic(const Index& index, const Instruction& instruction) {
    const uint32_t opcode = instruction.opcode();
    const Shape shape = index.ShapeOf(
        opcode == spv::OpAtomicStore ? index.TypeOf(Word(instruction, 3)) : instruction.type());
    if (shape.count != 1 || (shape.kind == Shape::Kind::kInt && shape.width != 64)) return;
    const uint32_t storage = Word(index.Definition(index.TypeOf(Word(instruction, 0))), 0);
    const char* memory = storage == spv::StorageClassWorkgroup ? "Shared"
                         : storage == spv::StorageClassImage   ? "Image"
                                                               : "Buffer";
    const bool is_extreme = opcode == spv::OpAtomicFMinEXT || opcode == spv::OpAtomicFMaxEXT;
    const char* operation = opcode == spv::OpAtomicFAddEXT ? "AtomicAdd"
                            : is_extreme                   ? "AtomicMinMax"
                                                           : "Atomics";
    Require(Format("shader{}{}{}{}", memory, shape.kind == Shape::Kind::kInt ? "Int" : "Float",
                   shape.width, operation));
  }

  const PhysicalDevice& device_;
  Names names_;
  std::set<uint32_t> float_modes_;
};

}  // namespace

Names CommonFeatures(const PhysicalDevice& device) {
  Names names;
  for (const std::string_view name : SplitAt(kCommonFeatures, ' ')) {
    if (device.Has(name)) names.emplace(name);
  }
  // A module that names a feature's extension as well needs no other logical device.
  names.insert_range(device.Enable(names).extensions);
  return names;
}

Names NeedsOf(const Case& test_case, const PhysicalDevice& device) {
  Needs needs(device);
  for (const std::string& requirement : test_case.requirements()) {
    if (!std::ranges::contains(kAlwaysMet, requirement)) needs.Require(RegistryName(requirement));
  }
  if (std::ranges::any_of(test_case.resources(), &Resource::address)) {
    needs.Require("VK_VERSION_1_2");
    needs.Require("bufferDeviceAddress");
  }
  std::set<uint32_t> modules;
  for (const Pipeline& pipeline : test_case.pipelines()) {
    if (modules.insert(pipeline.module()).second)
      needs.AddModule(test_case.modules(pipeline.module()));
    for (const Binding& binding : pipeline.bindings()) {
      if (std::ranges::contains(AddressModes(binding.sampler()), Sampler::MIRROR_CLAMP_TO_EDGE)) {
        needs.Require(device.Has("VK_VERSION_1_2") ? "samplerMirrorClampToEdge"
                                                   : "VK_KHR_sampler_mirror_clamp_to_edge");
      }
    }
    if (pipeline.full_subgroups()) needs.Require("computeFullSubgroups");
    if (pipeline.subgroup_sizing() != Pipeline::DEVICE_DEFAULT)
      needs.Require("subgroupSizeControl");
  }
  return needs.Take();
}

}  // namespace sieve::vulkan
