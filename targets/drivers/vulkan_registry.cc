#include "targets/drivers/vulkan_registry.h"

#include <algorithm>
#include <cstddef>

namespace sieve::vulkan {
namespace {

struct NamedFormat {
  std::string_view name;
  VkFormat format;
};

#include "targets/drivers/vulkan_tables.inc"

}  // namespace

std::span<const Switch> Switches() { return kSwitches; }

std::span<const Extension> Extensions() { return kExtensions; }

const Extension* FindExtension(std::string_view name) {
  const Extension* found = std::ranges::find(kExtensions, name, &Extension::name);
  return found != std::end(kExtensions) ? found : nullptr;
}

std::span<const Enabler> Enablers() { return kEnablers; }

VkFormat FindFormat(std::string_view name) {
  const NamedFormat* found = std::ranges::find(kFormats, name, &NamedFormat::name);
  return found != std::end(kFormats) ? found->format : VK_FORMAT_UNDEFINED;
}

}  // namespace sieve::vulkan
