// Typed values in scripts: how they are spelled, and where they lie in a buffer.

#ifndef FORMATS_SCRIPT_VALUES_H_
#define FORMATS_SCRIPT_VALUES_H_

#include <span>
#include <string_view>
#include <vector>

#include "cases/case.pb.h"
#include "formats/statements.h"

namespace sieve::formats {

// Where each scalar of one element lies. Elements follow each other at the stride.
struct Layout {
  struct Field {
    uint64_t offset;
    ScalarType type;
    // Its place in its vector or column, which picks its tolerance.
    uint32_t row;
  };

  std::vector<Field> fields;
  uint64_t stride = 0;

  // The field of the script's nth value, with its offset from the first element.
  Field FieldOf(uint64_t nth) const;
};

// A scalar, a vector or a matrix.
struct ValueShape {
  ScalarType scalar = UINT32;
  uint32_t rows = 1;
  uint32_t columns = 1;

  // Under std430: three components take the room of four.
  uint32_t ColumnBytes() const;
  Layout Lay(uint64_t column_stride) const;
};

enum class Dialect : uint8_t { kAmber, kVkRunner };

// Amber makes a half by cutting a float's low bits off, and scripts expect what follows from that.
uint64_t AmberFloatBits(double value, ScalarType type);

// Its bits. An integer may be in the signed or the unsigned range of its width. Hexadecimal digits
// give a float's value in Amber, and its bits in VkRunner.
uint64_t TakeValue(Statements& script, ScalarType type, Dialect dialect);

struct Tolerance {
  double amount = 0;
  bool is_percent = false;
};

// What Amber allows between floats where a script states no tolerance.
inline constexpr Tolerance kAmberTolerance = {1e-6, true};

// One to four, up to the end of the statement or an "EQ".
std::vector<Tolerance> TakeTolerances(Statements& script);

// What a script's probe says before its values.
struct ProbeHead {
  uint32_t resource = 0;
  uint64_t offset = 0;
  Expect::Comparison comparison = Expect::EQUAL;
  // By row; rows past the last take the first.
  std::span<const Tolerance> tolerances;
  Dialect dialect = Dialect::kAmber;
};

// Takes the rest of the statement. Gives one expectation for each run of values of one type.
std::vector<Expect> TakeProbes(Statements& script, const ProbeHead& head, const Layout& layout);

}  // namespace sieve::formats

#endif  // FORMATS_SCRIPT_VALUES_H_
