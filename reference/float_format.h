// The encodings of floats, and the modes that a module can set for them.

#ifndef REFERENCE_FLOAT_FORMAT_H_
#define REFERENCE_FLOAT_FORMAT_H_

#include <bit>
#include <cmath>
#include <cstdint>

#include "cases/index.h"
#include "cases/scalars.h"

namespace sieve::reference {

// The reference's shape of a bfloat16. No other float is marked as signed.
inline constexpr Shape kBrainFloatShape = {Shape::Kind::kFloat, 16, true, 1};

struct FloatFormat {
  // NOLINTBEGIN(google-explicit-constructor): a width or a shape names a format.
  FloatFormat(uint32_t bits, bool brain = false) : width(bits), is_brain(brain) {}
  FloatFormat(const Shape& shape) : width(shape.width), is_brain(shape.is_signed && width == 16) {}
  // NOLINTEND(google-explicit-constructor)

  uint32_t width;
  // bfloat16, the upper half of a 32-bit float.
  bool is_brain;

  double Value(uint64_t bits) const {
    // Without F16C, the compiler's own conversions of halves are slow calls.
    if (width == 16 && !is_brain && (bits & 0x7c00) != 0x7c00) return FiniteValue(bits & 0xffff);
    return is_brain ? FloatValue(bits << 16, 32) : FloatValue(bits, width);
  }

  // Rounds to nearest.
  uint64_t Bits(double value) const {
    if (!is_brain) return FloatBits(value, width);
    if (std::isfinite(value) && value != 0) {
      const int exponent = std::max(std::ilogb(value), -126) - 7;
      value = std::ldexp(std::nearbyint(std::ldexp(value, -exponent)), exponent);
    }
    return FloatBits(value, 32) >> 16;
  }

  // The same two without a call, for IEEE floats of 16 or 32 bits that are finite and
  // representable. A half is a float with a shorter exponent and significand.
  [[gnu::always_inline]] double FiniteValue(uint32_t bits) const {
    const uint32_t sign = 1U << (width - 1);
    const uint32_t single =
        ((bits & sign) << (32 - width)) | ((bits & ~sign) << (width == 16 ? 13 : 0));
    return std::bit_cast<float>(single) * (width == 16 ? 0x1p112 : 1);
  }
  [[gnu::always_inline]] uint32_t FiniteBits(double value) const {
    const auto single =
        std::bit_cast<uint32_t>(static_cast<float>(value * (width == 16 ? 0x1p-112 : 1)));
    return (single >> 31 << (width - 1)) | ((single & INT32_MAX) >> (width == 16 ? 13 : 0));
  }
};

// What one instruction must respect. The defaults promise least.
struct FloatModes {
  enum class Rounding : uint8_t { kAny, kToNearest, kToZero, kUp, kDown };
  enum class Denormals : uint8_t { kAny, kPreserve, kFlush };

  Rounding rounding = Rounding::kAny;
  Denormals denormals = Denormals::kAny;
  // Infinities, NaN and the sign of zero.
  bool keeps_specials = false;
};

}  // namespace sieve::reference

#endif  // REFERENCE_FLOAT_FORMAT_H_
