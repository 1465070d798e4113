// The formats of images and texel buffers: those whose channels all have one width.

#ifndef CASES_TEXEL_FORMAT_H_
#define CASES_TEXEL_FORMAT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cases/scalars.h"

namespace sieve {

struct TexelFormat {
  enum class Encoding : uint8_t { kUnorm, kSnorm, kUint, kSint, kFloat };

  // Red, green, blue and alpha, in that order.
  uint32_t channels;
  uint32_t channel_bytes;
  Encoding encoding;

  uint32_t TexelBytes() const { return channels * channel_bytes; }
  // How a channel is stored: UINT8 for R8_UNORM.
  ScalarType StoredType() const;
  // As Vulkan's, without the prefix: "R32G32_SFLOAT".
  std::string Name() const;
  bool operator==(const TexelFormat&) const = default;
};

std::optional<TexelFormat> FindTexelFormat(std::string_view vulkan_name);
// Takes a spv::ImageFormat. Unknown and the packed formats give nothing.
std::optional<TexelFormat> FindSpirvTexelFormat(uint32_t image_format);

}  // namespace sieve

#endif  // CASES_TEXEL_FORMAT_H_
