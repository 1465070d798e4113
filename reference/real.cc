#include "reference/real.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "reference/bounds.h"
#include "reference/real_rules.h"
#include "reference/rules.h"

namespace sieve::reference {
namespace {

using enum Certainty;

constexpr double kDivisionUlps = 2.5;

bool HasSign(const Real& real) { return real.value != 0 || real.has_sign; }
}  // namespace

template Real Arithmetic::Add(const Real&, const Real&) const;
template Real Arithmetic::Multiply(const Real&, const Real&) const;
template Real Arithmetic::Convert(const Real&) const;
template Real Arithmetic::Loosened(Real) const;
template Real Arithmetic::WithValue(Real, double) const;

Real Arithmetic::Special(double value, bool is_sound) const {
  if (is_relaxed_) return Open(value, kNotFinite);
  const bool is_promised = is_sound && modes_.keeps_specials;
  if (!is_promised) ledger_.Assume(assumption::kInfinities);
  // Which NaN it is stays open.
  return {value, value, value, !is_promised ? kEstimated : std::isnan(value) ? kBounded : kExact};
}

Real Arithmetic::Arisen(double value, bool is_sound) const {
  Real real = Special(value, is_sound);
  real.formula.terms = 1;
  return real;
}

Real Arithmetic::Rounded(long double value) const {
  const auto close = static_cast<double>(value);
  const auto error = static_cast<double>(value - close);
  return RoundedLeaf(width() == 32 ? static_cast<float>(value) : close, Below(close, error),
                     -Below(-close, -error));
}

std::optional<Real> Arithmetic::Unordered(double value, bool may_be_nan, const Real& first,
                                          const Real& second) const {
  if (!first.IsKnown() || !second.IsKnown()) return Unknown(value, {first, second});
  if (!may_be_nan && !std::isnan(first.value) && !std::isnan(second.value)) return std::nullopt;
  const auto is_one_value = [](const Real& one) { return !(one.lowest < one.highest); };
  const bool is_alone = IsAlone(first) && IsAlone(second);
  const bool is_promised =
      is_alone && modes_.keeps_specials && is_one_value(first) && is_one_value(second);
  // Compilers fold x - x, x / x and x * 0, but pass a NaN through all else.
  const Real& other = std::isnan(first.value) ? second : first;
  const bool passes_through = !may_be_nan && other.IsFinite();
  return std::isnan(value) && (is_promised || passes_through) ? Arisen(value, is_alone)
                                                              : Open(value, kNotFinite);
}

Real Arithmetic::Divide(const Real& dividend, const Real& divisor) const {
  const double quotient = dividend.value / divisor.value;
  const bool may_be_nan = (!dividend.IsFinite() && !divisor.IsFinite()) ||
                          (HoldsZero(dividend) && !(divisor.lowest > 0 || divisor.highest < 0));
  if (auto unordered = Unordered(quotient, may_be_nan, dividend, divisor)) return *unordered;
  const bool is_alone = IsAlone(dividend) && IsAlone(divisor);
  const bool is_by_zero = divisor.certainty == kExact && divisor.value == 0 && HasSign(divisor);
  if (is_by_zero) return Arisen(quotient, is_alone);
  if (HoldsZero(divisor)) return Open(quotient, "a float divisor may be zero, of either sign");
  if (IsInfinity(dividend)) return Special(quotient, false);
  const bool has_precision = divisor.IsFinite() && SizeOf(divisor) <= 1 / smallest_normal_ &&
                             std::abs(divisor.value) >= smallest_normal_;
  if (is_alone && has_precision && dividend.IsFinite()) {
    const auto [lowest, highest] =
        std::minmax({dividend.lowest / divisor.lowest, dividend.lowest / divisor.highest,
                     dividend.highest / divisor.lowest, dividend.highest / divisor.highest});
    Real real =
        Approximate(quotient, lowest, highest, {.ulps = kDivisionUlps}, {dividend, divisor});
    const Real reciprocal = Leaf(1 / divisor.value);
    real.formula = ProductOf(dividend, reciprocal);
    return real;
  }
  // As a product with the reciprocal, which has the error of a division and may be flushed.
  const Real y = Loosened(divisor);
  if (HoldsZero(y)) return Open(quotient, "a float divisor may be zero, of either sign");
  const double margin = kDivisionUlps * epsilon_;
  Real reciprocal = Finish(1 / y.value, (1 - std::copysign(margin, y.value)) / y.highest,
                           (1 + std::copysign(margin, y.value)) / y.lowest, false);
  if (!reciprocal.IsKnown() || !reciprocal.IsFinite()) return Open(quotient, kOverflow);
  if (y.IsComputed()) {
    // One factor of the divisor may be far smaller than all of it, and then comes up.
    const int excess = y.formula.gain - (ExponentOf(SizeOf(y)) + 1);
    // Its larger factors come up too, if this quotient divides another number.
    const int kept = excess > 0 && y.formula.terms == 1 ? std::max(y.formula.gain, excess + 1) : 0;
    reciprocal.formula.gain = std::max({reciprocal.formula.gain, excess, kept});
  }
  if (!dividend.IsFinite() && HoldsZero(reciprocal)) return Open(quotient, kNotFinite);
  return EstimateProduct(quotient, dividend, reciprocal);
}

Real Arithmetic::Scale(const Real& real, int exponent) const {
  const double value = std::ldexp(real.value, exponent);
  if (auto unknown = Unknown(value, {real})) return *unknown;
  if (!real.IsFinite()) return Open(value, kNotFinite);
  const Real x = Loosened(real);
  return RoundOutwards(value, std::ldexp(x.lowest, exponent), std::ldexp(x.highest, exponent),
                       IsAlone(real));
}

Real Arithmetic::Absolute(const Real& real) {
  Real size = std::signbit(real.value) ? Negate(real) : real;
  if (std::isnan(real.value)) return size;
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
  least.has_sign = false;
  if (!IsSound(first) || !IsSound(second)) {
    least.certainty = kEstimated;
    least.formula = OneTerm(least);
  } else if (least.lowest != least.highest) {
    least.certainty = kBounded;
  }
  return least;
}

Real Arithmetic::Either(const Real& first, const Real& second) {
  Real real = {first.value, std::min(first.lowest, second.lowest),
               std::max(first.highest, second.highest),
               std::max({first.certainty, second.certainty, kBounded})};
  real.formula = {std::max(first.formula.terms, second.formula.terms),
                  std::max(first.formula.gain, second.formula.gain),
                  std::max(first.formula.reach, second.formula.reach)};
  return real;
}

Real Arithmetic::Stepped(const Real& real, double (*function)(double)) const {
  const double value = function(real.value);
  if (auto unknown = Unknown(value, {real})) return *unknown;
  if (!real.IsFinite()) return Open(value, kNotFinite);
  // A compiler that knows the operand to be whole may drop the function, and so lengthen a chain.
  if (real.certainty == kExact && value == real.value) return real;
  Real stepped = {value, function(real.lowest), function(real.highest), real.certainty};
  if (stepped.lowest == stepped.highest && IsSound(real)) return Leaf(value);
  stepped.formula = OneTerm(stepped);
  return stepped;
}

Real Arithmetic::Monotonic(const Real& real, double (*function)(double),
                           Tolerance tolerance) const {
  Real x = Loosened(real);
  // No arrangement makes a root's or a logarithm's argument negative, if this one cannot.
  if (real.lowest >= 0) x.lowest = std::max(x.lowest, real.lowest / 2);
  return Approximate(function(x.value), function(x.lowest), function(x.highest), tolerance, {x});
}

Real Arithmetic::Exponential(const Real& real, double (*function)(double)) const {
  const double value = function(real.value);
  if (auto unknown = Unknown(value, {real})) return *unknown;
  const Real x = Loosened(real);
  // Past this, the result is zero or infinite.
  const double most = 2 * std::log2(largest_);
  const auto ulps = [&](double end) { return 3 + (2 * std::min(std::abs(end), most)); };
  const double lowest = function(std::min(x.lowest, most));
  const double highest = function(std::min(x.highest, most));
  if (IsAlone(x) && x.IsFinite() && highest >= smallest_normal_) {
    return Approximate(value, lowest, highest, {.ulps = ulps(SizeOf(x))}, {x});
  }
  return Finish(value, lowest * std::max(1 - (ulps(x.lowest) * epsilon_), 0.0),
                std::max(highest * (1 + (ulps(x.highest) * epsilon_)), smallest_normal_), false);
}

Real Arithmetic::Approximate(double value, double one_end, double other_end, Tolerance tolerance,
                             std::initializer_list<Real> operands) const {
  if (auto unknown = Unknown(value, operands)) return *unknown;
  if (!std::isfinite(one_end) || !std::isfinite(other_end) ||
      !std::ranges::all_of(operands, &Real::IsFinite)) {
    return Open(value, kNotFinite);
  }
  const auto [lowest, highest] = std::minmax(one_end, other_end);
  const bool is_sound =
      std::ranges::all_of(operands, [&](const Real& one) { return IsAlone(one); });
  // The margin covers the error of the host's own doubles.
  const auto error = [&](double end) {
    const double ulp = is_sound ? Ulp(end) : std::abs(end) * epsilon_;
    return ((tolerance.ulps + 0x1p-20) * ulp) + tolerance.absolute;
  };
  return RoundOutwards(value, lowest - error(lowest), highest + error(highest), is_sound);
}

Real Arithmetic::Open(double value, std::string_view rule) const {
  return {.value = Nearest(value), .certainty = kOpen, .note = ledger_.Open(rule)};
}

Real Arithmetic::Undefined(double value, std::string_view rule) const {
  return {.value = Nearest(value), .certainty = kUndefined, .note = ledger_.Undefined(rule)};
}

std::optional<Real> Arithmetic::Unknown(double value, std::initializer_list<Real> operands) const {
  if (!std::ranges::all_of(operands, &Real::IsKnown)) {
    const Real& worst = *std::ranges::max_element(operands, {}, &Real::certainty);
    return Real{.value = Nearest(value), .certainty = worst.certainty, .note = worst.note};
  }
  if (std::ranges::any_of(operands, [](const Real& one) { return std::isnan(one.value); })) {
    return Open(value, kNotFinite);
  }
  return std::nullopt;
}

NoteId Arithmetic::Decision(bool is_settled, std::initializer_list<Real> operands) const {
  if (!std::ranges::all_of(operands, &Real::IsKnown)) return Unknown(0, operands)->note;
  if (!is_settled) {
    const bool is_denormal = std::ranges::all_of(operands, [&](const Real& one) {
      return one.lowest > -smallest_normal_ && one.highest < smallest_normal_;
    });
    return is_denormal ? ledger_.Open("a denormal, which may be flushed, decides the result")
                       : ledger_.Open(kRoundingDecides);
  }
  if (!std::ranges::all_of(operands, IsSound)) {
    ledger_.Report(Problem::Kind::kUnpromised,
                   std::ranges::all_of(operands, &Real::IsFinite)
                       ? "a float whose error has no bound decides a result"
                       : "an infinity or a NaN, which a compiler may ignore, decides a result");
  }
  return 0;
}

}  // namespace sieve::reference
