// The rules of Arithmetic that loops over lanes use too. All is inlined, so that those loops can
// be vectorised.

#ifndef REFERENCE_REAL_RULES_H_
#define REFERENCE_REAL_RULES_H_

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "reference/bounds.h"
#include "reference/real.h"

namespace sieve::reference {

inline constexpr std::string_view kNotFinite = "arithmetic on an infinity or a NaN";
inline constexpr std::string_view kOverflow = "a float may overflow";

// What the forms for lanes give where they leave the work to the others. A loop computes both sides
// of each branch and picks every field that differs, so only one does.
[[gnu::always_inline]] inline Real NotForLanes(Real real) {
  real.certainty = Certainty::kOpen;
  return real;
}

// As std::nextafter towards minus infinity, which no compiler vectorises.
[[gnu::always_inline]] inline double NextBelow(double value) {
  if (!(value > -INFINITY)) return value;
  const auto bits = std::bit_cast<uint64_t>(value == 0 ? -0.0 : value);
  return std::bit_cast<double>(value > 0 ? bits - 1 : bits + 1);
}

// The double next to a rounded result, if the true one lies on that side.
[[gnu::always_inline]] inline double Below(double rounded, double error) {
  return error < 0 ? NextBelow(rounded) : rounded;
}

[[gnu::always_inline]] inline double SumBelow(double first, double second) {
  const double sum = first + second;
  const double part = sum - first;
  return Below(sum, (first - (sum - part)) + (second - part));
}

[[gnu::always_inline]] inline double ProductBelow(double first, double second) {
  const double product = first * second;
  // The error of a product that underflows is lost.
  const bool underflows = std::abs(product) < DBL_MIN && first != 0 && second != 0;
  return Below(product, underflows ? -1 : std::fma(first, second, -product));
}

[[gnu::always_inline]] inline double LeastProduct(double first_end, double other_end,
                                                  const Real& second) {
  if (first_end == other_end && second.lowest == second.highest) {
    return ProductBelow(first_end, second.lowest);
  }
  return std::min({ProductBelow(first_end, second.lowest), ProductBelow(first_end, second.highest),
                   ProductBelow(other_end, second.lowest),
                   ProductBelow(other_end, second.highest)});
}

template <bool kInLanes>
[[gnu::always_inline]] bool IsFinite(const Real& real) {
  return kInLanes || real.IsFinite();
}

// The largest finite size within the bounds.
template <bool kInLanes = false>
[[gnu::always_inline]] double SizeOf(const Real& real) {
  if constexpr (kInLanes) return Max(std::abs(real.lowest), std::abs(real.highest));
  const double low = std::isfinite(real.lowest) ? std::abs(real.lowest) : 0;
  return Max(low, std::isfinite(real.highest) ? std::abs(real.highest) : 0);
}

[[gnu::always_inline]] inline bool HoldsZero(const Real& real) {
  return real.lowest <= 0 && real.highest >= 0;
}

[[gnu::always_inline]] inline bool IsInfinity(const Real& real) {
  return std::isinf(real.value) && real.lowest == real.highest;
}

[[gnu::always_inline]] inline bool IsSound(const Real& real) {
  return real.certainty <= Certainty::kBounded;
}

[[gnu::always_inline]] inline double PowerOfTwo(int exponent) {
  return exponent >= static_cast<int>(BoundsNote::kMaxGain)
             ? INFINITY
             : std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

// The formula of a result that is one term, which nothing is moved into or out of.
template <bool kInLanes = false>
[[gnu::always_inline]] Formula OneTerm(const Real& real) {
  return {1, GainOf(SizeOf<kInLanes>(real)), SizeOf<kInLanes>(real)};
}

// The terms of each sign add up apart.
[[gnu::always_inline]] inline Formula SumOf(const Real& first, const Real& second) {
  const auto positive = [](const Real& one) {
    return Max(one.formula.reach + Min(one.value, 0.0), 0.0);
  };
  const auto negative = [](const Real& one) {
    return Max(one.formula.reach - Max(one.value, 0.0), 0.0);
  };
  const double reach = Max(positive(first) + positive(second), negative(first) + negative(second));
  return {Max(first.formula.terms, 1U) + Max(second.formula.terms, 1U),
          Max(first.formula.gain, second.formula.gain), Min(reach, DBL_MAX)};
}

// Either factor may be distributed over the other, but not over a long sum.
template <bool kInLanes = false>
[[gnu::always_inline]] Formula ProductOf(const Real& first, const Real& second) {
  const double size = Min(SizeOf<kInLanes>(first) * SizeOf<kInLanes>(second), DBL_MAX);
  const double over_first = first.formula.reach * SizeOf<kInLanes>(second);
  const double over_second = second.formula.reach * SizeOf<kInLanes>(first);
  const uint32_t terms = Max(first.formula.terms, second.formula.terms);
  // A sum is a factor too, and may be larger than any of its terms.
  const int gain = GainOf(Max(size, Max(SizeOf<kInLanes>(first), SizeOf<kInLanes>(second))));
  return {Min(Max(terms, 1U), 2U), Max(Max(first.formula.gain, second.formula.gain), gain),
          Min(Max(over_first, over_second), DBL_MAX)};
}

[[gnu::always_inline]] inline Real Exact(double value, const Chain& chain) {
  return {.value = value, .lowest = value, .highest = value, .chain = chain};
}

[[gnu::always_inline]] inline double Arithmetic::Ulp(double value) const {
  constexpr uint64_t kExponent = 0x7ffULL << 52;
  const double size = Max(std::abs(value), smallest_normal_);
  return std::bit_cast<double>(std::bit_cast<uint64_t>(size) & kExponent) * epsilon_;
}

[[gnu::always_inline]] inline double Arithmetic::RoundDown(double value) const {
  const double ulp = Ulp(value);
  return std::abs(value) == INFINITY ? value : std::floor(value / ulp) * ulp;
}

[[gnu::always_inline]] inline bool Arithmetic::GoesDown(double value) const {
  return modes_.rounding == Rounding::kDown ||
         (modes_.rounding == Rounding::kToZero && !std::signbit(value));
}

[[gnu::always_inline]] inline bool Arithmetic::IsAlone(const Real& operand) const {
  return IsSound(operand) && (no_contraction_ || !operand.IsComputed());
}

[[gnu::always_inline]] inline double Arithmetic::OrderError(const Formula& formula,
                                                            double value) const {
  const uint32_t additions = Min(Max(formula.terms, 1U), BoundsNote::kMaxTerms) - 1;
  return additions * epsilon_ * Max(formula.reach, Min(std::abs(value), largest_));
}

template <bool kInLanes>
[[gnu::always_inline]] Real Arithmetic::Loosened(Real real) const {
  // An estimate allows for rearranging from the start.
  if (no_contraction_ || !real.IsComputed() || !IsSound(real)) return real;
  const double error =
      (2 * epsilon_ * SizeOf<kInLanes>(real)) + OrderError(real.formula, real.value);
  real.lowest -= error;
  real.highest += error;
  real.certainty = kEstimated;
  return real;
}

template <bool kInLanes>
[[gnu::always_inline]] double Arithmetic::Nearest(double value) const {
  const bool is_finite_half =
      width() == 16 && !format_.is_brain && !is_relaxed_ && std::abs(value) <= largest_;
  if (!kInLanes && !is_finite_half) return format_.Value(format_.Bits(value));
  // Beside this number, a double has no bits left below the format's last.
  const double large = Ulp(value) * 0x1.8p52;
  return std::copysign((value + large) - large, value);
}

template <bool kInLanes>
[[gnu::always_inline]] Real Arithmetic::WithValue(Real real, double value) const {
  real.value = Nearest<kInLanes>(value);
  if (!kInLanes && !real.IsKnown()) return real;
  real.lowest = Min(real.lowest, real.value);
  real.highest = Max(real.highest, real.value);
  return real;
}

template <bool kInLanes>
[[gnu::always_inline]] Real Arithmetic::Finish(double value, double lowest, double highest,
                                               bool is_sound) const {
  if (!kInLanes && modes_.rounding > Rounding::kToNearest && std::isfinite(value)) {
    value = GoesDown(value) ? Min(RoundDown(value), largest_) : Max(RoundUp(value), -largest_);
  }
  value = Nearest<kInLanes>(value);
  const bool is_number = !std::isnan(value) && lowest <= highest;
  if (!kInLanes && !is_number) return Open(value, kNotFinite);
  lowest = Min(lowest, value);
  highest = Max(highest, value);
  const bool may_overflow = lowest < -largest_ || highest > largest_;
  if (!kInLanes && may_overflow) {
    if (is_relaxed_ || (lowest < -largest_ && highest > largest_)) return Open(value, kOverflow);
    // Rounding may stop at the largest number, and a wider type may go on past it.
    lowest = lowest < -largest_ ? -INFINITY : Min(lowest, largest_);
    highest = highest > largest_ ? INFINITY : Max(highest, -largest_);
    is_sound &= modes_.keeps_specials;
    if (!is_sound) ledger_.Assume(assumption::kInfinities);
  }
  if (modes_.denormals != Denormals::kPreserve || !is_sound) {
    if (lowest > 0 && lowest < smallest_normal_) lowest = 0;
    if (highest < 0 && highest > -smallest_normal_) highest = 0;
  }
  if (!is_sound) {
    // Denormals have no relative precision.
    if (lowest < 0 && lowest > -smallest_normal_) lowest = -smallest_normal_;
    if (highest > 0 && highest < smallest_normal_) highest = smallest_normal_;
  }
  if (!kInLanes && modes_.denormals == Denormals::kFlush && std::abs(value) < smallest_normal_) {
    value = std::copysign(0, value);
  }
  Real real = {value, lowest, highest,
               !is_sound           ? kEstimated
               : lowest == highest ? kExact
                                   : kBounded};
  real.formula = OneTerm<kInLanes>(real);
  return kInLanes && (!is_number || may_overflow) ? NotForLanes(real) : real;
}

template <bool kInLanes>
[[gnu::always_inline]] Real Arithmetic::RoundOutwards(double value, double lowest, double highest,
                                                      bool is_sound) const {
  return Finish<kInLanes>(value, RoundDown(lowest), RoundUp(highest), is_sound);
}

template <bool kInLanes>
[[gnu::always_inline]] Real Arithmetic::RoundCorrectly(double value, double lowest, double highest,
                                                       bool is_sound) const {
  const Rounding rounding = modes_.rounding;
  // The ends of one true value are doubles next to each other.
  const bool is_one_value =
      rounding != Rounding::kAny && std::isfinite(value) && highest <= -NextBelow(-lowest);
  if (!kInLanes && is_one_value && rounding != Rounding::kToNearest)
    value = std::copysign(GoesDown(value) ? lowest : highest, value);
  Real real = RoundOutwards<kInLanes>(value, lowest, highest, is_sound);
  if (real.certainty != kBounded) return real;
  const double size = Max(-lowest, highest);
  if (modes_.denormals == Denormals::kFlush && no_contraction_ &&
      RoundUp(size) < smallest_normal_) {
    return Finish<kInLanes>(real.value, 0, 0, true);
  }
  const bool may_flush = size < smallest_normal_ && modes_.denormals != Denormals::kPreserve;
  if (!is_one_value || may_flush || !IsFinite<kInLanes>(real) || real.value == 0) return real;
  if (no_contraction_) return Finish<kInLanes>(real.value, real.value, real.value, true);
  real.is_pinned = true;
  return real;
}

template <bool kInLanes>
[[gnu::always_inline]] Real Arithmetic::Convert(const Real& real) const {
  if constexpr (!kInLanes) {
    if (real.IsKnown() && (std::isnan(real.value) || IsInfinity(real))) {
      return Special(real.value, IsAlone(real));
    }
    if (auto unknown = Unknown(real.value, {real})) return *unknown;
  }
  if (real.certainty == kExact && Fits(real.chain)) return real;
  // A compiler may do the arithmetic before a conversion in the narrower type.
  const Real converted =
      RoundCorrectly<kInLanes>(real.value, real.lowest, real.highest, IsAlone(real));
  const bool is_same = converted.certainty == kExact && converted.value == real.value;
  return is_same && real.certainty == kExact && !real.IsComputed() ? real : converted;
}

template <bool kInLanes>
[[gnu::always_inline]] Real Arithmetic::EstimateSum(const Real& first, const Real& second) const {
  const Real x = Loosened<kInLanes>(first);
  const Real y = Loosened<kInLanes>(second);
  const double sum = x.value + y.value;
  // Adding a plain zero costs nothing, in any order.
  const auto is_zero = [](const Real& one) {
    return one.formula.reach == 0 && SizeOf<kInLanes>(one) == 0 && IsFinite<kInLanes>(one);
  };
  if (is_zero(x) || is_zero(y))
    return WithValue<kInLanes>(Estimate(is_zero(x) ? Real(y) : Real(x)), sum);
  const Formula formula = SumOf(x, y);
  double lowest = x.lowest + y.lowest;
  double highest = x.highest + y.highest;
  const double size = Min(Max(-lowest, highest), largest_);
  // The two have paid for the order of their own terms. The last part is this addition's rounding
  // of their errors, or its flushing.
  const double order = no_contraction_ ? 0
                                       : OrderError(formula, sum) - OrderError(x.formula, x.value) -
                                             OrderError(y.formula, y.value);
  const double error =
      Max(order, epsilon_ * size) + Max(epsilon_ * (size - Min(std::abs(sum), size)),
                                        size * epsilon_ < smallest_normal_ ? smallest_normal_ : 0);
  lowest = x.lowest >= 0 && y.lowest >= 0 ? Max(lowest - error, 0.0) : lowest - error;
  highest = x.highest <= 0 && y.highest <= 0 ? Min(highest + error, 0.0) : highest + error;
  Real real = Finish<kInLanes>(sum, lowest, highest, false);
  if (no_contraction_ || (!kInLanes && !real.IsKnown())) return real;
  real.formula = formula;
  // With a small factor taken out of both, what is left of them may overflow.
  const double factored = x.IsComputed() && y.IsComputed()
                              ? PowerOfTwo(x.formula.gain) + PowerOfTwo(y.formula.gain)
                              : 0;
  if (IsFinite<kInLanes>(real) && Max(formula.reach + error, factored) > largest_) {
    return kInLanes ? NotForLanes(real) : Open(sum, kOverflow);
  }
  return real;
}

template <bool kInLanes>
[[gnu::always_inline]] Real Arithmetic::Add(const Real& first, const Real& second) const {
  const double sum = first.value + second.value;
  const bool is_alone = IsAlone(first) && IsAlone(second);
  Chain chain;
  if (first.certainty == kExact && second.certainty == kExact) {
    const int bits = Max(first.chain.fraction_bits, second.chain.fraction_bits);
    chain = {(first.chain.units * PowerOfTwo(bits - first.chain.fraction_bits)) +
                 (second.chain.units * PowerOfTwo(bits - second.chain.fraction_bits)),
             bits};
  }
  if (!Fits(chain)) {
    if constexpr (!kInLanes) {
      const bool may_cancel = (first.lowest == -INFINITY && second.highest == INFINITY) ||
                              (first.highest == INFINITY && second.lowest == -INFINITY);
      if (auto unordered = Unordered(sum, may_cancel, first, second)) return *unordered;
      if (IsInfinity(first) || IsInfinity(second)) {
        // The finite terms may be added first, and overflow the other way.
        const auto may_oppose = [&](const Real& one, const Real& other) {
          return one.formula.terms > 1 && IsInfinity(one) && !IsInfinity(other) &&
                 4 * other.formula.reach >= largest_ * epsilon_;
        };
        if (!no_contraction_ && (may_oppose(first, second) || may_oppose(second, first)))
          return Open(sum, kOverflow);
        Real infinite = Arisen(sum, is_alone);
        infinite.formula.terms = 2;
        return infinite;
      }
    }
    if (!is_alone) return EstimateSum<kInLanes>(first, second);
  }
  Real real = Fits(chain)
                  ? Exact(sum, chain)
                  : RoundCorrectly<kInLanes>(sum, SumBelow(first.lowest, second.lowest),
                                             -SumBelow(-first.highest, -second.highest), true);
  real.formula = SumOf(first, second);
  // The sign of x - x follows the rounding.
  real.has_sign = is_alone && first.has_sign && second.has_sign &&
                  (modes_.rounding != Rounding::kAny ||
                   std::signbit(first.value) == std::signbit(second.value));
  return real;
}

template <bool kInLanes>
[[gnu::always_inline]] Real Arithmetic::EstimateProduct(double value, const Real& first,
                                                        const Real& second) const {
  const Real x = Loosened<kInLanes>(first);
  const Real y = Loosened<kInLanes>(second);
  const double corners[] = {x.lowest * y.lowest, x.lowest * y.highest, x.highest * y.lowest,
                            x.highest * y.highest};
  double lowest = Min(Min(corners[0], corners[1]), Min(corners[2], corners[3]));
  double highest = Max(Max(corners[3], corners[2]), Max(corners[1], corners[0]));
  const bool is_square = x.value == y.value && x.lowest == y.lowest && x.highest == y.highest;
  lowest *= lowest > 0 ? 1 - epsilon_ : 1 + epsilon_;
  highest *= highest > 0 ? 1 + epsilon_ : 1 - epsilon_;
  const Formula formula = ProductOf<kInLanes>(x, y);
  // Once distributed, the terms that cancel round each on their own.
  const double cancelled =
      no_contraction_ ? 0 : formula.reach - (SizeOf<kInLanes>(x) * SizeOf<kInLanes>(y));
  if (cancelled > formula.reach * 0x1p-16) {
    lowest -= 2 * epsilon_ * cancelled;
    highest += 2 * epsilon_ * cancelled;
  }
  if (is_square) lowest = Max(lowest, 0.0);
  const bool is_zero = (SizeOf<kInLanes>(x) == 0 && IsFinite<kInLanes>(x)) ||
                       (SizeOf<kInLanes>(y) == 0 && IsFinite<kInLanes>(y));
  // In another order, a partial product may be flushed.
  const double flushed =
      is_zero ? 0 : smallest_normal_ * (no_contraction_ ? 1 : PowerOfTwo(formula.gain));
  if (Min(std::abs(lowest), std::abs(highest)) < flushed) {
    const double error = flushed * epsilon_;
    const bool is_positive = is_square || (x.lowest >= 0 && y.lowest >= 0 && lowest >= 0);
    lowest = is_positive ? 0 : Min(lowest - error, 0.0);
    highest = Max(highest + error, 0.0);
  }
  Real real = Finish<kInLanes>(value, lowest, highest, false);
  if (no_contraction_ || (!kInLanes && !real.IsKnown())) return real;
  real.formula = formula;
  // Or it may overflow.
  const auto most = [](const Real& one) {
    return one.IsComputed() ? PowerOfTwo(one.formula.gain) : SizeOf<kInLanes>(one);
  };
  if (IsFinite<kInLanes>(real) && Min(most(x), most(y)) > 1 && most(x) * most(y) > largest_) {
    return kInLanes ? NotForLanes(real) : Open(value, kOverflow);
  }
  return real;
}

template <bool kInLanes>
[[gnu::always_inline]] Real Arithmetic::Multiply(const Real& first, const Real& second) const {
  const double product = first.value * second.value;
  const bool is_alone = IsAlone(first) && IsAlone(second);
  Chain chain;
  if (first.certainty == kExact && second.certainty == kExact) {
    chain = {first.chain.units * second.chain.units,
             first.chain.fraction_bits + second.chain.fraction_bits};
  }
  if (!Fits(chain)) {
    if constexpr (!kInLanes) {
      // Distributed over a sum, an infinity may meet its opposite.
      const auto spoils = [&](const Real& one, const Real& other) {
        return !one.IsFinite() && (HoldsZero(other) || (IsInfinity(one) && !no_contraction_ &&
                                                        other.formula.terms > 1));
      };
      const bool may_be_nan = spoils(first, second) || spoils(second, first);
      if (auto unordered = Unordered(product, may_be_nan, first, second)) return *unordered;
      if (IsInfinity(first) || IsInfinity(second)) return Arisen(product, is_alone);
    }
    if (!is_alone) return EstimateProduct<kInLanes>(product, first, second);
  }
  // A double holds the product of any two values that lanes take.
  Real real =
      Fits(chain)
          ? Exact(product, chain)
          : RoundCorrectly<kInLanes>(
                product, kInLanes ? product : LeastProduct(first.lowest, first.highest, second),
                kInLanes ? product : -LeastProduct(-first.lowest, -first.highest, second), true);
  real.formula = ProductOf<kInLanes>(first, second);
  real.has_sign = is_alone && ((first.value == 0 && first.has_sign && !HoldsZero(second)) ||
                               (second.value == 0 && second.has_sign && !HoldsZero(first)));
  const bool are_points = first.lowest == first.highest && second.lowest == second.highest;
  return kInLanes && !are_points ? NotForLanes(real) : real;
}

template <bool kInLanes>
[[gnu::always_inline]] Real Arithmetic::RoundedLeaf(double value, double lowest,
                                                    double highest) const {
  const Real real = RoundCorrectly<kInLanes>(value, lowest, highest, true);
  return real.certainty == kExact ? Leaf(real.value) : real;
}

}  // namespace sieve::reference

#endif  // REFERENCE_REAL_RULES_H_
