// A pipeline's bindings, as descriptor sets.

#ifndef TARGETS_DRIVERS_VULKAN_DESCRIPTORS_H_
#define TARGETS_DRIVERS_VULKAN_DESCRIPTORS_H_

#include <string>
#include <vector>

#include "cases/index.h"
#include "targets/drivers/vulkan_resources.h"

namespace sieve::vulkan {

struct DescriptorSets {
  VkPipelineLayout layout = VK_NULL_HANDLE;
  // Equal for layouts that are compatible.
  std::string layout_key;
  std::vector<VkDescriptorSet> sets;
  std::vector<uint32_t> dynamic_offsets;
  // All that the device allows, or zero if the shader has none.
  uint32_t push_constant_bytes = 0;
};

// Throws if the bindings do not fit the entry function or the device.
DescriptorSets MakeDescriptorSets(const Device& device, const Index& index, Id function,
                                  const Pipeline& pipeline, Resources& resources, Cleanups& owner);

}  // namespace sieve::vulkan

#endif  // TARGETS_DRIVERS_VULKAN_DESCRIPTORS_H_
