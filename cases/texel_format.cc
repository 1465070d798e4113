#include "cases/texel_format.h"

#include <array>
#include <functional>
#include <map>

#include "cases/grammar.h"

namespace sieve {
namespace {

using enum TexelFormat::Encoding;

// In the order of Encoding.
constexpr std::array<std::string_view, 5> kVulkanSuffixes = {"_UNORM", "_SNORM", "_UINT", "_SINT",
                                                             "_SFLOAT"};
constexpr std::array<std::string_view, 5> kSpirvSuffixes = {"", "Snorm", "ui", "i", "f"};

std::string SpirvName(const TexelFormat& format) {
  return std::string("Rgba", format.channels) + std::to_string(format.channel_bytes * 8) +
         std::string(kSpirvSuffixes[static_cast<size_t>(format.encoding)]);
}

// Takes either kind of name.
std::optional<TexelFormat> FindByName(std::string_view name) {
  static const auto kFormats = [] {
    std::map<std::string, TexelFormat, std::less<>> formats;
    for (const uint32_t channels : {1, 2, 3, 4}) {
      for (const uint32_t bytes : {1, 2, 4, 8}) {
        for (const auto encoding : {kUnorm, kSnorm, kUint, kSint, kFloat}) {
          if ((encoding == kFloat && bytes == 1) || (encoding <= kSnorm && bytes > 2)) continue;
          const TexelFormat format = {channels, bytes, encoding};
          formats[format.Name()] = formats[SpirvName(format)] = format;
        }
      }
    }
    return formats;
  }();
  const auto found = kFormats.find(name);
  return found != kFormats.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

ScalarType TexelFormat::StoredType() const {
  if (encoding == kFloat) return FloatScalarType(channel_bytes * 8);
  return IntegerScalarType(channel_bytes * 8, encoding == kSnorm || encoding == kSint);
}

std::string TexelFormat::Name() const {
  std::string name;
  for (const char channel : std::string_view("RGBA", channels)) {
    name += channel + std::to_string(channel_bytes * 8);
  }
  return name.append(kVulkanSuffixes[static_cast<size_t>(encoding)]);
}

std::optional<TexelFormat> FindTexelFormat(std::string_view vulkan_name) {
  return vulkan_name.contains('_') ? FindByName(vulkan_name) : std::nullopt;
}

std::optional<TexelFormat> FindSpirvTexelFormat(uint32_t image_format) {
  return FindByName(grammar::OperandKind("ImageFormat").NameOf(image_format));
}

}  // namespace sieve
