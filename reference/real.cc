#include "reference/real.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "cases/scalars.h"

namespace sieve::reference {
namespace {

using enum Certainty;

constexpr int kUnitBits = 24;
constexpr uint32_t kMaxUnits = 1 << kUnitBits;
constexpr Chain kBroken = {.units = INFINITY};
constexpr std::string_view kNotFinite = "arithmetic on an infinity or a NaN";

NoteId Pack(const Chain& chain) {
  // Zero units stand for a broken chain.
  const uint32_t packed = chain.units < kMaxUnits ? static_cast<uint32_t>(chain.units) |
                                                        (chain.fraction_bits << kUnitBits)
                                                  : 0;
  return static_cast<NoteId>(packed | (1U << 31));
}

Chain Unpack(NoteId note) {
  const uint32_t units = note & (kMaxUnits - 1);
  return units == 0 ? kBroken : Chain{1.0 * units, (note >> kUnitBits) & 0x7f};
}

// The double next to a rounded result, if the true one lies on that side.
double Below(double rounded, double error) {
  return error < 0 ? std::nextafter(rounded, -INFINITY) : rounded;
}

double SumBelow(double first, double second) {
  const double sum = first + second;
  const double part = sum - first;
  return Below(sum, (first - (sum - part)) + (second - part));
}

double ProductBelow(double first, double second) {
  const double product = first * second;
  return Below(product, std::fma(first, second, -product));
}

double LeastProduct(const Real& first, const Real& second) {
  return std::min(
      {ProductBelow(first.lowest, second.lowest), ProductBelow(first.lowest, second.highest),
       ProductBelow(first.highest, second.lowest), ProductBelow(first.highest, second.highest)});
}

bool AreSound(std::initializer_list<Real> operands) {
  return std::ranges::all_of(operands, [](const Real& one) { return one.certainty <= kBounded; });
}

Real Exact(double value, const Chain& chain) { return {value, value, value, kExact, true, chain}; }

}  // namespace

Arithmetic::Arithmetic(Ledger& ledger, uint32_t width, bool no_contraction, bool is_relaxed)
    : ledger_(ledger),
      width_(width),
      no_contraction_(no_contraction),
      is_relaxed_(is_relaxed),
      // Doubles need only be as precise as singles.
      precision_(is_relaxed    ? 10
                 : width == 16 ? 11
                               : 24),
      smallest_normal_(is_relaxed || width == 16 ? 0x1p-14
                       : width == 32             ? FLT_MIN
                                                 : DBL_MIN),
      largest_(is_relaxed    ? 0x1p14
               : width == 16 ? 65504
               : width == 32 ? FLT_MAX
                             : DBL_MAX) {}

Real Arithmetic::Leaf(double value) {
  Real leaf = {value, value, value, kExact, false, kBroken};
  const double scaled = std::abs(value) * kMaxUnits;
  if (!(std::abs(value) < kMaxUnits) || scaled != std::floor(scaled)) return leaf;
  const int spare = std::countr_zero(static_cast<uint64_t>(scaled) | kMaxUnits);
  const int fraction_bits = kUnitBits - spare;
  leaf.chain = {std::max(std::abs(value), 1.0) * (1 << fraction_bits), fraction_bits};
  return leaf;
}

Real Arithmetic::Read(const Scalar& scalar) const {
  const double value = FloatValue(scalar.bits, width_);
  Real real = Leaf(value);
  if (scalar.note < 0) {
    real = Exact(value, Unpack(scalar.note));
  } else if (scalar.note > 0) {
    const Note& note = ledger_[scalar.note];
    if (note.certainty >= kOpen || note.width != width_) {
      real.note = ledger_.Taint(scalar.note);
      real.certainty = ledger_.CertaintyOf(real.note);
      return real;
    }
    real = note.chain != 0 ? Exact(value, Unpack(note.chain))
                           : Real{value, note.lowest, note.highest, note.certainty, true};
  }
  if (!std::isfinite(value)) return Open(value, kNotFinite);
  const bool is_denormal = value != 0 && std::abs(value) < smallest_normal_;
  if (!is_denormal && !is_relaxed_) return real;
  // Relaxed operands may be rounded before they are used.
  Real rounded = is_relaxed_ ? Finish(value, real.lowest, real.highest, real.certainty <= kBounded)
                             : Real{value, std::min(real.lowest, 0.0), std::max(real.highest, 0.0),
                                    std::max(real.certainty, kBounded)};
  rounded.is_computed = real.is_computed;
  return rounded.certainty == kExact ? real : rounded;
}

Scalar Arithmetic::Write(const Real& real) const {
  const uint64_t bits = FloatBits(real.value, width_);
  if (!real.IsKnown()) return {bits, real.note};
  Note note = {real.certainty, static_cast<uint8_t>(width_), 0, real.lowest, real.highest};
  if (real.certainty == kExact) {
    if (real.value != 0) return {bits, real.is_computed ? Pack(real.chain) : 0};
    note.certainty = kBounded;
    note.chain = Pack(real.chain);
  }
  return {bits, ledger_.Bounded(note)};
}

double Arithmetic::Nearest(double value) const {
  return FloatValue(FloatBits(value, width_), width_);
}

double Arithmetic::Ulp(double value) const {
  return std::ldexp(1.0, std::ilogb(std::max(std::abs(value), smallest_normal_)) - precision_ + 1);
}

double Arithmetic::RoundDown(double value) const {
  if (!std::isfinite(value)) return value;
  const double ulp = Ulp(value);
  return std::floor(value / ulp) * ulp;
}

bool Arithmetic::Fits(const Chain& chain) const { return chain.units < (1 << precision_); }

bool Arithmetic::IsAlone(std::initializer_list<Real> operands) const {
  return AreSound(operands) &&
         (no_contraction_ || std::ranges::none_of(operands, &Real::is_computed));
}

Real Arithmetic::Finish(double value, double lowest, double highest, bool is_sound) const {
  value = Nearest(value);
  lowest = std::min(RoundDown(lowest), value);
  highest = std::max(-RoundDown(-highest), value);
  if (!(lowest >= -largest_ && highest <= largest_)) return Open(value, "a float may overflow");
  if (lowest > 0 && lowest < smallest_normal_) lowest = 0;
  if (highest < 0 && highest > -smallest_normal_) highest = 0;
  const Certainty certainty = !is_sound ? kEstimated : lowest == highest ? kExact : kBounded;
  return {value, lowest, highest, certainty, true, kBroken};
}

Real Arithmetic::Rounded(long double value) const {
  const auto close = static_cast<double>(value);
  const auto error = static_cast<double>(value - close);
  const Real real = Finish(width_ == 32 ? static_cast<float>(value) : close, Below(close, error),
                           -Below(-close, -error), true);
  return real.certainty == kExact ? Leaf(real.value) : real;
}

Real Arithmetic::Convert(const Real& real) const {
  if (auto unknown = Unknown(real.value, {real})) return *unknown;
  if (real.certainty == kExact && Fits(real.chain)) return real;
  // A compiler may do the arithmetic before a conversion in the narrower type.
  const Real converted = Finish(real.value, real.lowest, real.highest, IsAlone({real}));
  return converted.certainty == kExact && !real.is_computed ? real : converted;
}

Real Arithmetic::Add(const Real& first, const Real& second) const {
  const double sum = first.value + second.value;
  if (first.certainty == kExact && second.certainty == kExact) {
    const int bits = std::max(first.chain.fraction_bits, second.chain.fraction_bits);
    const Chain chain = {(first.chain.units * (1 << (bits - first.chain.fraction_bits))) +
                             (second.chain.units * (1 << (bits - second.chain.fraction_bits))),
                         bits};
    if (Fits(chain)) return Exact(sum, chain);
  }
  if (auto unknown = Unknown(sum, {first, second})) return *unknown;
  return Finish(sum, SumBelow(first.lowest, second.lowest),
                -SumBelow(-first.highest, -second.highest), IsAlone({first, second}));
}

Real Arithmetic::Multiply(const Real& first, const Real& second) const {
  const double product = first.value * second.value;
  if (first.certainty == kExact && second.certainty == kExact) {
    const Chain chain = {first.chain.units * second.chain.units,
                         first.chain.fraction_bits + second.chain.fraction_bits};
    if (Fits(chain)) return Exact(product, chain);
  }
  if (auto unknown = Unknown(product, {first, second})) return *unknown;
  return Finish(product, LeastProduct(first, second), -LeastProduct(Negate(first), second),
                IsAlone({first, second}));
}

Real Arithmetic::Divide(const Real& dividend, const Real& divisor) const {
  const double quotient = dividend.value / divisor.value;
  if (auto unknown = Unknown(quotient, {dividend, divisor})) return *unknown;
  const Real size = Absolute(divisor);
  if (size.lowest < smallest_normal_ || size.highest > 1 / smallest_normal_) {
    return Open(quotient, "a float divisor is zero, or outside the range that has a precision");
  }
  const auto [lowest, highest] =
      std::minmax({dividend.lowest / divisor.lowest, dividend.lowest / divisor.highest,
                   dividend.highest / divisor.lowest, dividend.highest / divisor.highest});
  return Approximate(quotient, lowest, highest, {.ulps = 2.5}, {dividend, divisor});
}

Real Arithmetic::Scale(const Real& real, int exponent) const {
  const double value = std::ldexp(real.value, exponent);
  if (auto unknown = Unknown(value, {real})) return *unknown;
  return Finish(value, std::ldexp(real.lowest, exponent), std::ldexp(real.highest, exponent),
                IsAlone({real}));
}

Real Arithmetic::Negate(Real real) {
  real.value = -real.value;
  real.lowest = -std::exchange(real.highest, -real.lowest);
  return real;
}

Real Arithmetic::Absolute(const Real& real) {
  Real size = std::signbit(real.value) ? Negate(real) : real;
  size.highest = std::max(size.highest, -size.lowest);
  size.lowest = std::max(size.lowest, 0.0);
  return size;
}

Real Arithmetic::Least(const Real& first, const Real& second) const {
  const double value = std::fmin(first.value, second.value);
  if (auto unknown = Unknown(value, {first, second})) return *unknown;
  Real least = second.value < first.value ? second : first;
  least.lowest = std::min(first.lowest, second.lowest);
  least.highest = std::min(first.highest, second.highest);
  if (!AreSound({first, second})) return Estimate(least);
  if (least.lowest != least.highest) least.certainty = kBounded;
  return least;
}

Real Arithmetic::Stepped(const Real& real, double (*function)(double)) const {
  const double value = function(real.value);
  if (auto unknown = Unknown(value, {real})) return *unknown;
  // A compiler that knows the operand to be whole may drop the function, and so lengthen a chain.
  if (real.certainty == kExact && value == real.value) return real;
  const double lowest = function(real.lowest);
  const double highest = function(real.highest);
  if (lowest == highest && real.certainty <= kBounded) return Leaf(value);
  return {value, lowest, highest, real.certainty, true, kBroken};
}

Real Arithmetic::Monotonic(const Real& real, double (*function)(double),
                           Tolerance tolerance) const {
  return Approximate(function(real.value), function(real.lowest), function(real.highest), tolerance,
                     {real});
}

Real Arithmetic::Approximate(double value, double one_end, double other_end, Tolerance tolerance,
                             std::initializer_list<Real> operands) const {
  if (auto unknown = Unknown(value, operands)) return *unknown;
  if (!std::isfinite(one_end) || !std::isfinite(other_end)) return Open(value, kNotFinite);
  const auto [lowest, highest] = std::minmax(one_end, other_end);
  // The margin covers the error of the host's own doubles.
  const auto error = [&](double end) {
    return ((tolerance.ulps + 0x1p-20) * Ulp(end)) + tolerance.absolute;
  };
  return Finish(value, lowest - error(lowest), highest + error(highest), IsAlone(operands));
}

Real Arithmetic::Estimate(Real real) {
  real.certainty = std::max(real.certainty, kEstimated);
  real.is_computed = true;
  return real;
}

Real Arithmetic::Open(double value, std::string_view rule) const {
  return {.value = Nearest(value), .certainty = kOpen, .note = ledger_.Open(rule)};
}

Real Arithmetic::Undefined(double value, std::string_view rule) const {
  return {.value = Nearest(value), .certainty = kUndefined, .note = ledger_.Undefined(rule)};
}

std::optional<Real> Arithmetic::Unknown(double value, std::initializer_list<Real> operands) const {
  if (std::ranges::all_of(operands, &Real::IsKnown)) return std::nullopt;
  Real worst = std::ranges::max(operands, {}, &Real::certainty);
  worst.value = Nearest(value);
  return worst;
}

NoteId Arithmetic::Decision(bool is_settled, std::initializer_list<Real> operands) const {
  if (auto unknown = Unknown(0, operands)) return unknown->note;
  const bool is_denormal = std::ranges::all_of(operands, [&](const Real& one) {
    return one.lowest > -smallest_normal_ && one.highest < smallest_normal_;
  });
  if (!is_settled && !is_denormal) return ledger_.Open("float rounding decides the result");
  if (!is_settled) {
    ledger_.Report(Problem::Kind::kUnpromised,
                   "a denormal, which may be flushed, decides a result");
  } else if (!AreSound(operands)) {
    ledger_.Report(Problem::Kind::kUnpromised, "a float whose error has no bound decides a result");
  }
  return 0;
}

}  // namespace sieve::reference
