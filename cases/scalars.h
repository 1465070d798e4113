// Numbers of any width, held as their bits in the low end of a uint64_t.

#ifndef CASES_SCALARS_H_
#define CASES_SCALARS_H_

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace sieve {

enum ScalarType : int;

constexpr uint64_t WidthMask(uint32_t width) { return width >= 64 ? ~0ULL : (1ULL << width) - 1; }

constexpr int64_t SignExtend(uint64_t bits, uint32_t width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

// The width is 16, 32 or 64.
inline double FloatValue(uint64_t bits, uint32_t width) {
  if (width == 32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (width == 64) return std::bit_cast<double>(bits);
  return static_cast<double>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
}

// Rounds to nearest.
inline uint64_t FloatBits(double value, uint32_t width) {
  if (width == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (width == 64) return std::bit_cast<uint64_t>(value);
  return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
}

// The bytes must hold the number.
inline uint64_t ReadBits(std::string_view bytes, uint64_t offset, uint32_t size) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data() + offset, size);
  return bits;
}

inline void WriteBits(std::string& bytes, uint64_t offset, uint32_t size, uint64_t bits) {
  std::memcpy(bytes.data() + offset, &bits, size);
}

uint32_t ByteSize(ScalarType type);
bool IsFloat(ScalarType type);
bool IsSignedInteger(ScalarType type);
// The width must exist for that kind of number.
ScalarType FloatScalarType(uint32_t width);
ScalarType IntegerScalarType(uint32_t width, bool is_signed);

// Exact for floats and for integers of every width.
long double NumericValue(ScalarType type, uint64_t bits);
// The shortest decimal text that reads back as the same value.
std::string ScalarText(ScalarType type, uint64_t bits);

}  // namespace sieve

#endif  // CASES_SCALARS_H_
