// Images as instructions see them, and the conversion of their texels.

#ifndef REFERENCE_TEXELS_H_
#define REFERENCE_TEXELS_H_

#include <array>
#include <optional>
#include <vector>

#include "cases/images.h"
#include "cases/texel_format.h"
#include "reference/storage.h"

namespace sieve::reference {

// Red, green, blue and alpha.
using Texel = std::array<Scalar, 4>;

// A bound image or texel buffer, through one OpTypeImage.
struct ImageView {
  struct Level {
    // For each integer coordinate. A layer, or a cube's face, is the last.
    std::array<uint64_t, 3> extents;
    uint64_t first_texel;
  };

  // `bytes` are those that the binding covers.
  ImageView(const Instruction& type, const Binding& binding, const Resource& resource,
            uint64_t bytes, Ledger& ledger);

  // In bytes, if the texel exists. Coordinates that the image lacks must be zero.
  std::optional<uint64_t> Locate(uint32_t level, const std::array<uint64_t, 3>& coordinates,
                                 uint64_t sample = 0) const;

  TexelFormat format;
  spv::Dim dimension;
  bool is_arrayed;
  // The coordinates that are no layer.
  uint32_t axes;
  uint32_t coordinate_count;
  uint64_t samples;
  // From the view's base level on.
  std::vector<Level> levels;
  // Robust reads may return what such a write left.
  bool was_written_outside = false;
  bool was_read_outside = false;
};

// For channels that a format lacks: zero, but one for alpha.
Texel DefaultTexel(const TexelFormat& format);
Scalar TexelOne(const TexelFormat& format);

// Floats have 32 bits, and integers the given width.
Texel ReadTexel(const Storage& storage, uint64_t offset, const TexelFormat& format, uint32_t width,
                Ledger& ledger);
// What one unit of the texel's channels is worth, if they share an exponent, and else zero.
double SharedStep(const Storage& storage, uint64_t offset, const TexelFormat& format,
                  Ledger& ledger);
// Gives the format's Words().
Texel EncodeTexel(const Texel& texel, const TexelFormat& format, uint32_t width, Ledger& ledger);

}  // namespace sieve::reference

#endif  // REFERENCE_TEXELS_H_
