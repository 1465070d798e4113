// Tables made from the pinned Vulkan registry.

#ifndef TARGETS_DRIVERS_VULKAN_REGISTRY_H_
#define TARGETS_DRIVERS_VULKAN_REGISTRY_H_

#include <vulkan/vulkan_core.h>

#include <span>
#include <string_view>

namespace sieve::vulkan {

// A feature, or a float controls property: one VkBool32 of a structure.
struct Switch {
  std::string_view name;
  // The version or extension that brings the structure: "VK_VERSION_1_2", "VK_KHR_8bit_storage".
  std::string_view provider;
  VkStructureType type;
  size_t structure_size;
  size_t offset;
};
// Those of the core versions come first.
std::span<const Switch> Switches();

struct Extension {
  std::string_view name;
  std::string_view promoted_to;
  // Every version and extension that its dependencies mention, with spaces between.
  std::string_view needs;
};
// Device extensions only.
std::span<const Extension> Extensions();
// Null if there is none.
const Extension* FindExtension(std::string_view name);

// One way to allow a SPIR-V capability or extension: a version, an extension, a switch or a
// VK_SUBGROUP_FEATURE bit, by name.
struct Enabler {
  std::string_view spirv;
  std::string_view name;
};
std::span<const Enabler> Enablers();

// Takes "R32_UINT". VK_FORMAT_UNDEFINED if there is none.
VkFormat FindFormat(std::string_view name);

}  // namespace sieve::vulkan

#endif  // TARGETS_DRIVERS_VULKAN_REGISTRY_H_
