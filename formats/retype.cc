#include "formats/retype.h"

#include <cmath>
#include <map>

#include "cases/scalars.h"

namespace sieve::formats {
namespace {

class Retyper {
 public:
  Retyper(const Expect& expect, ScalarType type) : expect_(expect), type_(type) {}

  Retyped Run() {
    const ScalarType from = expect_.type();
    const uint32_t size = ByteSize(from);
    const bool is_equal = expect_.comparison() == Expect::EQUAL;
    const bool takes_ranges = IsFloat(from) && type_ == IntegerScalarType(size * 8, false);
    for (const Probe& probe : expect_.probes()) {
      const bool is_aligned = probe.offset() % ByteSize(type_) == 0;
      // Zero has two sets of bits.
      const bool is_exact = is_equal && probe.tolerance() == 0 &&
                            !(IsFloat(from) && NumericValue(from, probe.bits()) == 0);
      if (from == type_ && is_aligned && ExactText(from, probe.bits())) {
        Add(expect_.comparison(), probe.offset(), probe.bits()) = probe;
      } else if (is_exact) {
        for (uint32_t byte = 0; byte < size; ++byte) {
          exact_bytes_[probe.offset() + byte] = probe.bits() >> (8 * byte);
        }
      } else if (is_equal && takes_ranges && is_aligned) {
        AddRange(probe, size * 8);
      } else {
        ++result_.weakened;
      }
    }
    JoinExactBytes();
    for (auto& [comparison, expect] : by_comparison_) {
      result_.expectations.push_back(std::move(expect));
    }
    return std::move(result_);
  }

 private:
  Probe& Add(Expect::Comparison comparison, uint64_t offset, uint64_t bits) {
    Expect& expect = by_comparison_[comparison];
    expect.set_resource(expect_.resource());
    expect.set_comparison(comparison);
    expect.set_type(type_);
    Probe& probe = *expect.add_probes();
    probe.set_offset(offset);
    probe.set_bits(bits);
    return probe;
  }

  // Floats of one sign are ordered as their bits are.
  void AddRange(const Probe& probe, uint32_t width) {
    const double value = FloatValue(probe.bits(), width);
    const double reach =
        probe.tolerance() * (probe.tolerance_is_percent() ? std::abs(value) / 100 : 1);
    if (!(std::abs(value) > reach)) {
      ++result_.weakened;
      return;
    }
    const uint64_t first = FloatBits(value - reach, width);
    const uint64_t second = FloatBits(value + reach, width);
    Add(Expect::GREATER_OR_EQUAL, probe.offset(), std::min(first, second));
    Add(Expect::LESS_OR_EQUAL, probe.offset(), std::max(first, second));
  }

  void JoinExactBytes() {
    const uint32_t size = ByteSize(type_);
    for (auto at = exact_bytes_.begin(); at != exact_bytes_.end();) {
      const uint64_t offset = at->first / size * size;
      uint64_t bits = 0;
      uint32_t count = 0;
      for (; at != exact_bytes_.end() && at->first < offset + size; ++at, ++count) {
        bits |= uint64_t{at->second} << (8 * (at->first - offset));
      }
      if (count == size && ExactText(type_, bits)) {
        Add(Expect::EQUAL, offset, bits);
        // A float zero matches either sign, and Amber's NaN matches anything.
        if (IsFloat(type_) && !(std::abs(NumericValue(type_, bits)) > 0)) ++result_.weakened;
      } else {
        ++result_.weakened;
      }
    }
  }

  const Expect& expect_;
  ScalarType type_;
  std::map<uint64_t, uint8_t> exact_bytes_;
  std::map<Expect::Comparison, Expect> by_comparison_;
  Retyped result_;
};

}  // namespace

std::optional<std::string> ExactText(ScalarType type, uint64_t bits) {
  if (!IsFloat(type)) return ScalarText(type, bits);
  const uint32_t width = ByteSize(type) * 8;
  const double value = FloatValue(bits, width);
  if (std::isinf(value)) return value > 0 ? "1.0e999" : "-1.0e999";
  if (std::isnan(value)) {
    return bits == FloatBits(NAN, width) ? std::optional<std::string>("NaN") : std::nullopt;
  }
  std::string text = ScalarText(type, bits);
  // Amber rounds twice, by way of a double.
  if (FloatBits(std::strtod(text.c_str(), nullptr), width) != bits) {
    text = ScalarText(FLOAT64, FloatBits(value, 64));
  }
  // It tells a float by its point.
  if (!text.contains('.')) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

Retyped Retype(const Expect& expect, ScalarType type) { return Retyper(expect, type).Run(); }

}  // namespace sieve::formats
