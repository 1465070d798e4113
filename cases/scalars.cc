#include "cases/scalars.h"

#include <algorithm>
#include <array>

#include "cases/case.pb.h"
#include "cases/result.h"
#include "cases/text.h"

namespace sieve {
namespace {

enum class Number : uint8_t { kUnsigned, kSigned, kFloat };

struct Traits {
  Number number;
  uint32_t width;
  bool operator==(const Traits&) const = default;
};

// In the order of ScalarType.
constexpr std::array<Traits, ScalarType_ARRAYSIZE> kTraits = {{
    {Number::kUnsigned, 32},
    {Number::kSigned, 32},
    {Number::kFloat, 32},
    {Number::kUnsigned, 8},
    {Number::kSigned, 8},
    {Number::kUnsigned, 16},
    {Number::kSigned, 16},
    {Number::kFloat, 16},
    {Number::kUnsigned, 64},
    {Number::kSigned, 64},
    {Number::kFloat, 64},
}};

ScalarType Find(Traits traits) {
  const auto* found = std::ranges::find(kTraits, traits);
  Check(found != kTraits.end(), "the scalar type exists");
  return static_cast<ScalarType>(found - kTraits.begin());
}

}  // namespace

uint32_t ByteSize(ScalarType type) { return kTraits.at(type).width / 8; }
bool IsFloat(ScalarType type) { return kTraits.at(type).number == Number::kFloat; }
bool IsSignedInteger(ScalarType type) { return kTraits.at(type).number == Number::kSigned; }
ScalarType FloatScalarType(uint32_t width) { return Find({Number::kFloat, width}); }

ScalarType IntegerScalarType(uint32_t width, bool is_signed) {
  return Find({is_signed ? Number::kSigned : Number::kUnsigned, width});
}

long double NumericValue(ScalarType type, uint64_t bits) {
  const uint32_t width = kTraits.at(type).width;
  if (IsFloat(type)) return FloatValue(bits, width);
  if (IsSignedInteger(type)) return SignExtend(bits, width);
  return bits & WidthMask(width);
}

std::string ScalarText(ScalarType type, uint64_t bits) {
  const uint32_t width = kTraits.at(type).width;
  if (type == FLOAT64) return Format("{}", FloatValue(bits, width));
  if (IsFloat(type)) return Format("{}", static_cast<float>(FloatValue(bits, width)));
  if (IsSignedInteger(type)) return std::to_string(SignExtend(bits, width));
  return std::to_string(bits & WidthMask(width));
}

}  // namespace sieve
