#include "formats/script_values.h"

#include <cmath>
#include <cstdlib>

#include "cases/scalars.h"
#include "cases/text.h"

namespace sieve::formats {
namespace {

std::optional<double> ParseReal(std::string_view word) {
  // from_chars would refuse a value that overflows, which is how scripts spell infinity.
  const std::string terminated(word);
  char* end = nullptr;
  const double value = std::strtod(terminated.c_str(), &end);
  if (word.empty() || end != terminated.c_str() + terminated.size()) return std::nullopt;
  return value;
}

std::optional<uint64_t> ParseInteger(std::string_view word, uint32_t width) {
  const bool negative = word.starts_with('-');
  if (negative || word.starts_with('+')) word.remove_prefix(1);
  const bool hexadecimal = word.starts_with("0x") || word.starts_with("0X");
  const size_t point = word.find('.');
  if (point != std::string_view::npos &&
      word.find_first_not_of('0', point + 1) == std::string_view::npos) {
    word = word.substr(0, point);
  }
  const auto magnitude = hexadecimal ? ParseDigits(word.substr(2), 16) : ParseDigits(word);
  if (!magnitude || *magnitude > (negative ? 1ULL << (width - 1) : WidthMask(width))) {
    return std::nullopt;
  }
  return (negative ? -*magnitude : *magnitude) & WidthMask(width);
}

}  // namespace

Layout::Field Layout::FieldOf(uint64_t nth) const {
  Field field = fields[nth % fields.size()];
  field.offset += nth / fields.size() * stride;
  return field;
}

uint32_t ValueShape::ColumnBytes() const { return (rows == 3 ? 4 : rows) * ByteSize(scalar); }

Layout ValueShape::Lay(uint64_t column_stride) const {
  Layout layout = {.stride = columns * column_stride};
  for (uint32_t column = 0; column < columns; ++column) {
    for (uint32_t row = 0; row < rows; ++row) {
      layout.fields.push_back({(column * column_stride) + (row * ByteSize(scalar)), scalar, row});
    }
  }
  return layout;
}

uint64_t AmberFloatBits(double value, ScalarType type) {
  if (type != FLOAT16) return FloatBits(value, ByteSize(type) * 8);
  const double single = static_cast<float>(value);
  const uint64_t nearest = FloatBits(single, 16);
  return std::abs(FloatValue(nearest, 16)) > std::abs(single) ? nearest - 1 : nearest;
}

uint64_t TakeValue(Statements& script, ScalarType type, Dialect dialect) {
  const std::string_view word = script.Take("a value");
  const uint32_t width = ByteSize(type) * 8;
  const bool is_bits = dialect == Dialect::kVkRunner && word.starts_with("0x");
  if (!IsFloat(type) || is_bits) {
    const std::optional<uint64_t> bits = ParseInteger(word, width);
    if (!bits) script.Fail(Format("expected an integer of {} bits, not {}", width, Quote(word)));
    return *bits;
  }
  const std::optional<double> value = ParseReal(word);
  if (!value) script.Fail("expected a number, not " + Quote(word));
  return dialect == Dialect::kAmber ? AmberFloatBits(*value, type) : FloatBits(*value, width);
}

std::vector<Tolerance> TakeTolerances(Statements& script) {
  std::vector<Tolerance> tolerances;
  do {
    std::string_view word = script.Take("a tolerance");
    if (word.ends_with(',')) word.remove_suffix(1);
    const bool has_sign = word.ends_with('%');
    const std::optional<double> amount = ParseReal(word.substr(0, word.size() - has_sign));
    if (!amount || !(*amount >= 0)) script.Fail("expected a tolerance, not " + Quote(word));
    tolerances.push_back({*amount, has_sign || script.Accept("%")});
    script.Accept(",");
  } while (script.HasWord() && script.Peek() != "EQ");
  if (tolerances.size() > 4) script.Fail("more than four tolerances");
  return tolerances;
}

std::vector<Expect> TakeProbes(Statements& script, const ProbeHead& head, const Layout& layout) {
  std::vector<Expect> expectations;
  for (uint64_t nth = 0; nth == 0 || script.HasWord(); ++nth) {
    const Layout::Field field = layout.FieldOf(nth);
    if (expectations.empty() || expectations.back().type() != field.type) {
      Expect& expect = expectations.emplace_back();
      expect.set_resource(head.resource);
      expect.set_comparison(head.comparison);
      expect.set_type(field.type);
    }
    Tolerance tolerance;
    if (!head.tolerances.empty()) {
      tolerance = head.tolerances[field.row < head.tolerances.size() ? field.row : 0];
    } else if (field.type == FLOAT64 && head.dialect == Dialect::kAmber) {
      tolerance = kAmberTolerance;
    }
    const std::string_view word = script.Peek();
    uint64_t bits = TakeValue(script, field.type, head.dialect);
    if (field.type == FLOAT16 && head.dialect == Dialect::kAmber) {
      // Amber compares with the number as written, and a probe holds only a half.
      const double written = *ParseReal(word);
      bits = FloatBits(written, 16);
      const double shift = std::abs(written - FloatValue(bits, 16));
      if (tolerance.amount > 0 && shift > 0 && std::isfinite(shift)) {
        const double unit = tolerance.is_percent ? std::abs(written) / 100 : 1;
        tolerance = {(tolerance.amount * unit) + shift, false};
      }
    }
    Probe& probe = *expectations.back().add_probes();
    probe.set_offset(head.offset + field.offset);
    probe.set_bits(bits);
    probe.set_tolerance(tolerance.amount);
    probe.set_tolerance_is_percent(tolerance.is_percent);
  }
  return expectations;
}

}  // namespace sieve::formats
