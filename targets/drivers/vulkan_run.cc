#include "targets/drivers/vulkan_run.h"

#include <bit>

#include "cases/binary.h"
#include "cases/text.h"
#include "targets/drivers/vulkan_descriptors.h"
#include "targets/drivers/vulkan_matrices.h"
#include "targets/entry_point.h"

namespace sieve::vulkan {
namespace {

void CheckFootprint(const Footprint& footprint, const VkPhysicalDeviceLimits& limits) {
  for (int axis = 0; axis < 3; ++axis) {
    CheckLimit(footprint.workgroup_size[axis], limits.maxComputeWorkGroupSize[axis],
               "maxComputeWorkGroupSize");
  }
  if (footprint.Invocations() == 0) ThrowUnsupported("a workgroup has no invocations");
  CheckLimit(footprint.Invocations(), limits.maxComputeWorkGroupInvocations,
             "maxComputeWorkGroupInvocations");
  CheckLimit(footprint.shared_bytes, limits.maxComputeSharedMemorySize,
             "maxComputeSharedMemorySize");
  CheckLimit(footprint.push_constant_bytes, limits.maxPushConstantsSize, "maxPushConstantsSize");
}

// The subgroup size to ask for, or zero.
uint32_t RequiredSubgroupSize(const PhysicalDevice& device, const Pipeline& pipeline,
                              const Footprint& footprint) {
  const VkPhysicalDeviceSubgroupSizeControlProperties& control = device.size_control;
  const bool is_fixed = control.minSubgroupSize == control.maxSubgroupSize;
  const auto can_require = [&](uint32_t size) {
    return device.Has("subgroupSizeControl") &&
           (control.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
           std::has_single_bit(size) && size >= control.minSubgroupSize &&
           size <= control.maxSubgroupSize &&
           footprint.Invocations() <= 1.0 * size * control.maxComputeWorkgroupSubgroups;
  };
  uint32_t size = pipeline.required_subgroup_size();
  switch (pipeline.subgroup_sizing()) {
    case Pipeline::VARYING:
      return 0;
    case Pipeline::REQUIRED:
      break;
    case Pipeline::SMALLEST:
      size = control.minSubgroupSize;
      break;
    case Pipeline::LARGEST:
      size = control.maxSubgroupSize;
      break;
    default:
      // Left alone, such a device could choose a size that the reference does not expect.
      size = device.subgroups.subgroupSize;
      return !is_fixed && can_require(size) ? size : 0;
  }
  if (can_require(size)) return size;
  if (is_fixed && size == control.minSubgroupSize) return 0;
  ThrowUnsupported(Format("the device cannot give this workgroup subgroups of {}", size));
}

VkPipelineShaderStageCreateFlags SubgroupFlags(const PhysicalDevice& device,
                                               const Pipeline& pipeline, const Footprint& footprint,
                                               uint32_t required_size, bool has_matrices) {
  const bool varies = pipeline.subgroup_sizing() == Pipeline::VARYING;
  VkPipelineShaderStageCreateFlags flags =
      varies ? VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT : 0;
  if (!pipeline.full_subgroups() && !has_matrices) return flags;
  const uint32_t size = varies               ? device.size_control.maxSubgroupSize
                        : required_size != 0 ? required_size
                                             : device.subgroups.subgroupSize;
  if (has_matrices && footprint.workgroup_size[0] % size != 0) {
    ThrowUnsupported(Format(
        "cooperative matrices need a workgroup width that the device's subgroup size of {} divides",
        size));
  }
  // Scripts ask for this where Vulkan forbids it, since such a row cannot fill its subgroups.
  if (footprint.workgroup_size[0] % size != 0) return flags;
  return flags | VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
}

struct Specializations {
  Specializations(const Index& index, const Pipeline& pipeline) {
    std::map<uint32_t, size_t> sizes;
    for (const Instruction& constant : index.module().globals()) {
      if (const auto id = index.Decoration(constant.result(), spv::DecorationSpecId)) {
        const uint32_t width = index.ShapeOf(constant.type()).width;
        sizes[*id] = width == 1 ? sizeof(VkBool32) : width / 8;
      }
    }
    // The last value for an id counts.
    for (const Specialization& given : pipeline.specializations() | std::views::reverse) {
      const auto size = sizes.extract(given.id());
      if (!size) continue;
      entries.push_back(
          {given.id(), static_cast<uint32_t>(values.size() * sizeof(uint64_t)), size.mapped()});
      values.push_back(given.bits());
    }
  }

  VkSpecializationInfo Info() const {
    return {static_cast<uint32_t>(entries.size()), entries.data(), values.size() * sizeof(uint64_t),
            values.data()};
  }

  std::vector<VkSpecializationMapEntry> entries;
  std::vector<uint64_t> values;
};

class VulkanExecutor : public Executor {
 public:
  VulkanExecutor(Device& device, const Case& test_case)
      : device_(device), test_case_(test_case), resources_(device, test_case) {}
  ~VulkanExecutor() override { device_.Abandon(); }

  // Compiles those that no dispatch uses too, as Amber does.
  void Prepare() {
    std::map<uint32_t, Index> indices;
    for (const Pipeline& pipeline : test_case_.pipelines()) {
      const Index& index =
          indices.try_emplace(pipeline.module(), test_case_.modules(pipeline.module()))
              .first->second;
      const Instruction* entry = index.FindEntryPoint(pipeline.entry_point());
      if (entry == nullptr) {
        ThrowUnsupported(Format("there is no compute entry point '{}'", pipeline.entry_point()));
      }
      Prepared prepared = {
          MakeDescriptorSets(device_, index, Word(*entry, 1), pipeline, resources_, cleanups_)};
      Pipeline compiled_parts = pipeline;
      compiled_parts.clear_name();
      compiled_parts.clear_bindings();
      VkPipeline& compiled =
          compiled_[{compiled_parts.SerializeAsString(), prepared.sets.layout_key}];
      if (compiled == VK_NULL_HANDLE)
        compiled = Compile(index, *entry, pipeline, prepared.sets.layout);
      prepared.pipeline = compiled;
      prepared_.push_back(std::move(prepared));
    }
  }

  void Upload(Storage storage, std::string_view contents) override {
    resources_.Upload(storage, contents);
  }
  void Download(Storage storage, std::string& contents) override {
    resources_.Download(storage, contents);
  }
  uint64_t AddressOf(uint32_t resource) override { return resources_.AddressOf(resource); }
  void Finish() override { device_.Flush(); }

  void Launch(const Dispatch& dispatch, std::string_view push_constants) override {
    const std::array<uint32_t, 3> counts = {dispatch.x(), dispatch.y(), dispatch.z()};
    for (int axis = 0; axis < 3; ++axis) {
      CheckLimit(counts[axis], device_.limits().maxComputeWorkGroupCount[axis],
                 "maxComputeWorkGroupCount");
    }
    const auto& [sets, pipeline] = prepared_[dispatch.pipeline()];
    VkCommandBuffer commands = device_.Record();
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    if (!sets.sets.empty()) {
      vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, sets.layout, 0,
                              sets.sets.size(), sets.sets.data(), sets.dynamic_offsets.size(),
                              sets.dynamic_offsets.data());
    }
    if (sets.push_constant_bytes != 0) {
      std::string padded(push_constants);
      padded.resize(sets.push_constant_bytes);
      vkCmdPushConstants(commands, sets.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, padded.size(),
                         padded.data());
    }
    vkCmdDispatch(commands, counts[0], counts[1], counts[2]);
  }

 private:
  struct Prepared {
    DescriptorSets sets;
    VkPipeline pipeline = VK_NULL_HANDLE;
  };

  VkPipeline Compile(const Index& index, const Instruction& entry, const Pipeline& pipeline,
                     VkPipelineLayout layout) {
    const Footprint footprint = FootprintOf(index, Word(entry, 1), pipeline);
    CheckFootprint(footprint, device_.limits());
    const bool has_matrices = CheckMatrices(index, pipeline, device_.physical().matrix_products);
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = RequiredSubgroupSize(device_.physical(), pipeline, footprint)};
    const std::string code = EncodeSpirv(index.module());
    const std::string name(Text(entry, 2));
    const Specializations specializations(index, pipeline);
    const VkSpecializationInfo specialization = specializations.Info();
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .pNext = size.requiredSubgroupSize != 0 ? &size : nullptr,
                  .flags = SubgroupFlags(device_.physical(), pipeline, footprint,
                                         size.requiredSubgroupSize, has_matrices),
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module =
                      device_.Create(vkCreateShaderModule, vkDestroyShaderModule,
                                     {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = code.size(),
                                      .pCode = reinterpret_cast<const uint32_t*>(code.data())},
                                     cleanups_),
                  .pName = name.c_str(),
                  .pSpecializationInfo = &specialization},
        .layout = layout};
    VkPipeline made = VK_NULL_HANDLE;
    Verify(vkCreateComputePipelines(device_.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &made),
           "vkCreateComputePipelines");
    cleanups_.Add([device = device_.handle(), made] { vkDestroyPipeline(device, made, nullptr); });
    return made;
  }

  Device& device_;
  const Case& test_case_;
  Resources resources_;
  Cleanups cleanups_;
  // By all that goes into compiling.
  std::map<std::pair<std::string, std::string>, VkPipeline> compiled_;
  // In the order of the case's pipelines.
  std::vector<Prepared> prepared_;
};

}  // namespace

Outputs RunOn(Device& device, const Case& test_case, bool only_compiles) {
  VulkanExecutor executor(device, test_case);
  executor.Prepare();
  return only_compiles ? Outputs() : RunCommands(test_case, executor);
}

}  // namespace sieve::vulkan
