#include "targets/drivers/vulkan_descriptors.h"

#include <array>
#include <map>

#include "cases/text.h"
#include "targets/entry_point.h"

namespace sieve::vulkan {
namespace {

// One binding number of one set.
struct Slot {
  // By element. An element that the case leaves out repeats the first that it gives.
  std::map<uint32_t, const Binding*> elements;
  uint64_t count = 0;
  // The block or image type that the shader declares there.
  Id type = 0;

  const Binding& First() const { return *elements.begin()->second; }
  const Binding& Element(uint32_t element) const {
    return elements.contains(element) ? *elements.at(element) : First();
  }
};
using Slots = std::map<std::pair<uint32_t, uint32_t>, Slot>;

VkDescriptorType TypeOf(const Binding& binding) {
  // In the order of Binding::Kind.
  constexpr std::array kTypes = {
      VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,         VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
      VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,          VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
      VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,   VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
      VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLER};
  if (binding.has_dynamic_offset() && binding.kind() == Binding::STORAGE_BUFFER) {
    return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
  }
  if (binding.has_dynamic_offset() && binding.kind() == Binding::UNIFORM_BUFFER) {
    return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
  }
  return kTypes[binding.kind()];
}

bool Serves(Binding::Kind bound, Binding::Kind declared) {
  return bound == declared ||
         (bound == Binding::COMBINED_IMAGE_SAMPLER &&
          (declared == Binding::SAMPLED_IMAGE || declared == Binding::SAMPLER));
}

Slots FindSlots(const Pipeline& pipeline, const std::vector<Descriptor>& descriptors) {
  Slots slots;
  for (const Binding& binding : pipeline.bindings()) {
    if (binding.kind() == Binding::PUSH_CONSTANTS) continue;
    Slot& slot = slots[{binding.set(), binding.binding()}];
    slot.elements[binding.element()] = &binding;
    slot.count = std::max<uint64_t>(slot.count, binding.element() + 1ULL);
  }
  for (const Descriptor& descriptor : descriptors) {
    if (!descriptor.is_used || descriptor.kind == Binding::PUSH_CONSTANTS) continue;
    const auto found = slots.find({descriptor.set, descriptor.binding});
    if (found == slots.end() || !Serves(found->second.First().kind(), descriptor.kind)) {
      ThrowUnsupported(Format("the shader uses {}:{}, and the case binds nothing of its kind there",
                              descriptor.set, descriptor.binding));
    }
    found->second.count = std::max<uint64_t>(found->second.count, descriptor.count);
    if (descriptor.kind != Binding::SAMPLER) found->second.type = descriptor.type;
  }
  // The driver never sees a binding that the shader does not use, which may be any nonsense.
  std::erase_if(slots, [&](const auto& entry) {
    return std::ranges::none_of(descriptors, [&](const Descriptor& descriptor) {
      return descriptor.is_used && descriptor.kind != Binding::PUSH_CONSTANTS &&
             entry.first == std::pair(descriptor.set, descriptor.binding);
    });
  });
  for (const auto& [place, slot] : slots) {
    for (const Binding* element : slot.elements | std::views::values) {
      if (TypeOf(*element) == TypeOf(slot.First())) continue;
      ThrowUnsupported(Format("the elements of {}:{} differ in kind", place.first, place.second));
    }
  }
  return slots;
}

// The descriptors of each type.
std::vector<VkDescriptorPoolSize> CountWithinLimits(const Slots& slots,
                                                    const VkPhysicalDeviceLimits& limits) {
  std::array<double, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT> counts = {};
  for (const auto& [place, slot] : slots) {
    CheckLimit(place.first + 1.0, limits.maxBoundDescriptorSets, "maxBoundDescriptorSets");
    // Drivers keep an array with a place for each number.
    CheckLimit(place.second, 65535, "the largest binding number");
    counts[TypeOf(slot.First())] += slot.count;
  }
  const auto [samplers, combined, sampled, images, uniform_texels, storage_texels, uniforms,
              buffers, dynamic_uniforms, dynamic_buffers] = counts;
  CheckLimit(samplers + combined, limits.maxPerStageDescriptorSamplers,
             "maxPerStageDescriptorSamplers");
  CheckLimit(combined + sampled + uniform_texels, limits.maxPerStageDescriptorSampledImages,
             "maxPerStageDescriptorSampledImages");
  CheckLimit(images + storage_texels, limits.maxPerStageDescriptorStorageImages,
             "maxPerStageDescriptorStorageImages");
  CheckLimit(uniforms + dynamic_uniforms, limits.maxPerStageDescriptorUniformBuffers,
             "maxPerStageDescriptorUniformBuffers");
  CheckLimit(buffers + dynamic_buffers, limits.maxPerStageDescriptorStorageBuffers,
             "maxPerStageDescriptorStorageBuffers");
  CheckLimit(dynamic_uniforms, limits.maxDescriptorSetUniformBuffersDynamic,
             "maxDescriptorSetUniformBuffersDynamic");
  CheckLimit(dynamic_buffers, limits.maxDescriptorSetStorageBuffersDynamic,
             "maxDescriptorSetStorageBuffersDynamic");
  std::vector<VkDescriptorPoolSize> sizes;
  for (size_t type = 0; type < counts.size(); ++type) {
    if (counts[type] == 0) continue;
    sizes.push_back({static_cast<VkDescriptorType>(type), static_cast<uint32_t>(counts[type])});
  }
  return sizes;
}

std::vector<VkDescriptorSetLayout> MakeSetLayouts(const Device& device, const Slots& slots,
                                                  Cleanups& owner) {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
  for (const auto& [place, slot] : slots) {
    sets.resize(place.first + 1);
    sets.back().push_back({place.second, TypeOf(slot.First()), static_cast<uint32_t>(slot.count),
                           VK_SHADER_STAGE_COMPUTE_BIT});
  }
  std::vector<VkDescriptorSetLayout> layouts;
  layouts.reserve(sets.size());
  for (const std::vector<VkDescriptorSetLayoutBinding>& bindings : sets) {
    layouts.push_back(device.Create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                    {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                     .bindingCount = static_cast<uint32_t>(bindings.size()),
                                     .pBindings = bindings.data()},
                                    owner));
  }
  return layouts;
}

void WriteDescriptor(const Device& device, VkWriteDescriptorSet write, const Binding& binding,
                     const Instruction& type, Resources& resources) {
  VkDescriptorBufferInfo buffer = {};
  VkDescriptorImageInfo image = {};
  VkBufferView texels = VK_NULL_HANDLE;
  const Binding::Kind kind = binding.kind();
  if (kind == Binding::STORAGE_BUFFER || kind == Binding::UNIFORM_BUFFER) {
    buffer = resources.BufferFor(binding);
    write.pBufferInfo = &buffer;
  } else if (kind == Binding::STORAGE_TEXEL_BUFFER || kind == Binding::UNIFORM_TEXEL_BUFFER) {
    texels = resources.TexelBufferFor(binding);
    write.pTexelBufferView = &texels;
  } else {
    image = resources.ImageFor(binding, type);
    write.pImageInfo = &image;
  }
  vkUpdateDescriptorSets(device.handle(), 1, &write, 0, nullptr);
}

}  // namespace

DescriptorSets MakeDescriptorSets(const Device& device, const Index& index, Id function,
                                  const Pipeline& pipeline, Resources& resources, Cleanups& owner) {
  const std::vector<Descriptor> descriptors = DescriptorsOf(index, function);
  const Slots slots = FindSlots(pipeline, descriptors);
  const std::vector<VkDescriptorPoolSize> sizes = CountWithinLimits(slots, device.limits());
  const std::vector<VkDescriptorSetLayout> layouts = MakeSetLayouts(device, slots, owner);
  const uint32_t set_count = layouts.size();

  DescriptorSets made;
  if (std::ranges::contains(descriptors, Binding::PUSH_CONSTANTS, &Descriptor::kind)) {
    made.push_constant_bytes = device.limits().maxPushConstantsSize;
  }
  const VkPushConstantRange push_range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, made.push_constant_bytes};
  made.layout = device.Create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                              {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                               .setLayoutCount = set_count,
                               .pSetLayouts = layouts.data(),
                               .pushConstantRangeCount = push_range.size != 0 ? 1U : 0U,
                               .pPushConstantRanges = &push_range},
                              owner);
  if (slots.empty()) return made;

  const VkDescriptorSetAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = device.Create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                      {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = set_count,
                                       .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                       .pPoolSizes = sizes.data()},
                                      owner),
      .descriptorSetCount = set_count,
      .pSetLayouts = layouts.data()};
  made.sets.resize(set_count);
  Verify(vkAllocateDescriptorSets(device.handle(), &allocation, made.sets.data()),
         "vkAllocateDescriptorSets");
  for (const auto& [place, slot] : slots) {
    const VkDescriptorType type = TypeOf(slot.First());
    made.layout_key += Format("{}:{}={}[{}] ", place.first, place.second, +type, slot.count);
    for (uint32_t element = 0; element < slot.count; ++element) {
      const Binding& binding = slot.Element(element);
      WriteDescriptor(device,
                      {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                       .dstSet = made.sets[place.first],
                       .dstBinding = place.second,
                       .dstArrayElement = element,
                       .descriptorCount = 1,
                       .descriptorType = type},
                      binding, index.Definition(slot.type), resources);
      if (type >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC) {
        made.dynamic_offsets.push_back(binding.dynamic_offset());
      }
    }
  }
  return made;
}

}  // namespace sieve::vulkan
