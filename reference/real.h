// Float arithmetic that tracks the allowed and the likely results. docs/floats.md has the argument.
//
// Without NoContraction a compiler may fuse, reassociate and distribute, so bounds are proven only
// for one operation on values that no arithmetic made. A longer formula is exact if its Chain shows
// that no arrangement rounds. Else it is estimated: its bounds hold in any order, fused or not.

#ifndef REFERENCE_REAL_H_
#define REFERENCE_REAL_H_

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <initializer_list>
#include <optional>

#include "reference/float_format.h"
#include "reference/ledger.h"

namespace sieve::reference {

// As std::min and std::max, whose references keep a loop from being vectorised.
template <typename Number>
[[gnu::always_inline]] constexpr Number Min(Number first, Number second) {
  return second < first ? second : first;
}
template <typename Number>
[[gnu::always_inline]] constexpr Number Max(Number first, Number second) {
  return first < second ? second : first;
}

inline constexpr int kUnitBits = 24;
inline constexpr int32_t kMaxUnits = 1 << kUnitBits;

// Every term that any arrangement of a formula has is a multiple of 2^-fraction_bits, and at most
// `units` such multiples. Leaves count as at least 1, so that this also covers partial products.
struct Chain {
  double units = INFINITY;
  int fraction_bits = 0;
};

// What a compiler may merge with the arithmetic that uses a value, seen as a sum of products.
struct Formula {
  // Zero for a value that no arithmetic made.
  uint32_t terms = 0;
  // No factor or partial product reaches 2^gain.
  int gain = 0;
  // The largest size that a sum of some of the terms has.
  double reach = 0;
};

struct Real {
  // With every operation rounded to nearest, or as the module's modes say.
  double value = 0;
  // Either may be infinite. Both are NaN if the value is.
  double lowest = 0;
  double highest = 0;
  Certainty certainty = Certainty::kExact;
  // Of an exact zero: whether its sign is certain.
  bool has_sign = false;
  // Whether a rounding mode fixes the value, unless it is merged with what uses it.
  bool is_pinned = false;
  // Of an open or undefined value.
  NoteId note = 0;
  // Of an exact value.
  Chain chain;
  Formula formula;

  bool IsKnown() const { return certainty < Certainty::kOpen; }
  bool IsComputed() const { return formula.terms != 0; }
  bool IsFinite() const { return lowest > -INFINITY && highest < INFINITY; }
};

// The error that an approximate function may have: both parts add.
struct Tolerance {
  double ulps = 0;
  double absolute = 0;
};

// The arithmetic of one instruction, on floats of one format.
//
// The forms with kInLanes give the same results without a call, so that a loop of them can be
// vectorised. They take known, finite floats of 16 or 32 bits, under no mode that directs
// rounding or flushes. They never touch the ledger: where they would, the result is open, and must
// be worked out again in the other form.
class Arithmetic {
 public:
  Arithmetic(Ledger& ledger, FloatFormat format, bool no_contraction = false,
             bool is_relaxed = false, FloatModes modes = {});

  // The second flag promises a note that IsOwnBounds.
  template <bool kInLanes = false, bool kHasOwnBounds = false>
  Real Read(const Scalar& scalar) const;
  // Whether the note is that of a float of this format with bounds.
  bool IsOwnBounds(NoteId note) const;
  template <bool kInLanes = false>
  Scalar Write(const Real& real) const;
  // What an output may hold of a float that is only moved there.
  Scalar Moved(const Scalar& scalar) const;

  // A value that no arithmetic made. It must be representable.
  static Real Leaf(double value);
  // The correctly rounded value.
  Real Rounded(long double value) const;
  // The same, given the doubles on either side of the value.
  template <bool kInLanes = false>
  Real RoundedLeaf(double value, double lowest, double highest) const;
  // A value of another format.
  template <bool kInLanes = false>
  Real Convert(const Real& real) const;

  template <bool kInLanes = false>
  Real Add(const Real& first, const Real& second) const;
  Real Subtract(const Real& first, const Real& second) const { return Add(first, Negate(second)); }
  template <bool kInLanes = false>
  Real Multiply(const Real& first, const Real& second) const;
  // What those two give if an operand is inexact, and estimated or computed.
  template <bool kInLanes = false>
  Real EstimateSum(const Real& first, const Real& second) const;
  template <bool kInLanes = false>
  Real EstimateProduct(double value, const Real& first, const Real& second) const;
  Real Divide(const Real& dividend, const Real& divisor) const;
  Real Scale(const Real& real, int exponent) const;
  static Real Negate(Real real);
  static Real Absolute(const Real& real);
  Real Least(const Real& first, const Real& second) const;
  Real Greatest(const Real& first, const Real& second) const {
    return Negate(Least(Negate(first), Negate(second)));
  }
  // A value that is the first or the second. Both must be known, and no NaN.
  static Real Either(const Real& first, const Real& second);

  // For a function that never falls and has whole results, such as floor.
  Real Stepped(const Real& real, double (*function)(double)) const;
  // For a function that only rises, or only falls, between the bounds, which must be finite.
  Real Monotonic(const Real& real, double (*function)(double), Tolerance tolerance) const;
  // For exp and exp2.
  Real Exponential(const Real& real, double (*function)(double)) const;
  // A result whose true value lies between two numbers. The operands must be finite.
  Real Approximate(double value, double one_end, double other_end, Tolerance tolerance,
                   std::initializer_list<Real> operands) const;
  // For a result whose error the specifications do not bound.
  static Real Estimate(Real real);
  // The bounds that an operand has once a compiler may merge it with what uses it.
  template <bool kInLanes = false>
  Real Loosened(Real real) const;
  // Puts the true value of a function in the place of what its formula gave.
  template <bool kInLanes = false>
  Real WithValue(Real real, double value) const;

  Real Open(double value, std::string_view rule) const;
  Real Undefined(double value, std::string_view rule) const;
  // The result, if an operand is open, undefined or NaN.
  std::optional<Real> Unknown(double value, std::initializer_list<Real> operands) const;

  // The note of an integer or boolean that the operands decide. `is_settled` says whether it is the
  // same for all values within their bounds.
  NoteId Decision(bool is_settled, std::initializer_list<Real> operands) const;

  uint32_t width() const { return format_.width; }
  double smallest_normal() const { return smallest_normal_; }
  double largest() const { return largest_; }
  // The largest relative error of one rounding.
  double epsilon() const { return epsilon_; }

 private:
  using enum Certainty;
  using Denormals = FloatModes::Denormals;
  using Rounding = FloatModes::Rounding;

  template <bool kInLanes = false>
  double Nearest(double value) const;
  double Ulp(double value) const;
  double RoundDown(double value) const;
  double RoundUp(double value) const { return -RoundDown(-value); }
  // Under a directed rounding mode.
  bool GoesDown(double value) const;
  bool Fits(const Chain& chain) const { return chain.units * epsilon_ < 2; }
  bool IsAlone(const Real& operand) const;
  // What the order of its terms may cost a sum.
  double OrderError(const Formula& formula, double value) const;

  // For a scalar whose note is not that of a float of this format.
  Real ReadForeign(const Scalar& scalar, double value) const;
  // An infinity or a NaN.
  Real Special(double value, bool is_sound) const;
  // One that arithmetic made, and that a compiler may merge with what uses it.
  Real Arisen(double value, bool is_sound) const;
  // The result of +, * or /, if an operand is unknown or NaN, or the result may be NaN.
  std::optional<Real> Unordered(double value, bool may_be_nan, const Real& first,
                                const Real& second) const;

  // Each takes the ends of the true result. The first obeys the rounding and denormal modes, and
  // the second rounds outwards. The third takes ends that allow for rounding already, and adds
  // overflow and flushing to zero.
  template <bool kInLanes = false>
  Real RoundCorrectly(double value, double lowest, double highest, bool is_sound) const;
  template <bool kInLanes = false>
  Real RoundOutwards(double value, double lowest, double highest, bool is_sound) const;
  template <bool kInLanes = false>
  Real Finish(double value, double lowest, double highest, bool is_sound) const;

  Ledger& ledger_;
  FloatFormat format_;
  bool no_contraction_;
  bool is_relaxed_;
  FloatModes modes_;
  double epsilon_;
  double smallest_normal_;
  double largest_;
};

// How large the terms were that made a float with bounds.
double SizeOfTerms(const Scalar& scalar);

// What a float's note and bounds become where no compiler sees what made it, as after a dispatch.
Scalar WithoutFormula(Scalar scalar);

[[gnu::always_inline]] inline int ExponentOf(double size) {
  return static_cast<int>(std::bit_cast<uint64_t>(size) >> 52) - 1023;
}

[[gnu::always_inline]] inline int GainOf(double size) { return Max(ExponentOf(size) + 1, 0); }

[[gnu::always_inline]] inline Real Arithmetic::Leaf(double value) {
  const double size = std::abs(value);
  Real leaf = {.value = value, .lowest = value, .highest = value, .has_sign = true};
  if (std::isfinite(value)) leaf.formula = {0, GainOf(size), size};
  // The lowest bit that is set, or one if that is more.
  const auto bits = std::bit_cast<uint64_t>(size);
  const double lowest_bit =
      bits << 12 == 0 ? size : size - std::bit_cast<double>(bits & (bits - 1));
  const double unit = size == 0 ? 1 : Min(lowest_bit, 1.0);
  if (size < kMaxUnits && unit >= 1.0 / kMaxUnits) {
    leaf.chain = {Max(size, 1.0) / unit, -ExponentOf(unit)};
  }
  return leaf;
}

[[gnu::always_inline]] inline Arithmetic::Arithmetic(Ledger& ledger, FloatFormat format,
                                                     bool no_contraction, bool is_relaxed,
                                                     FloatModes modes)
    : ledger_(ledger),
      format_(format),
      no_contraction_(no_contraction),
      is_relaxed_(is_relaxed),
      modes_(is_relaxed ? FloatModes() : modes),
      epsilon_(FLT_EPSILON),
      smallest_normal_(FLT_MIN),
      largest_(FLT_MAX) {
  if (format.is_brain) {
    epsilon_ = 0x1p-7;
    largest_ = 0x1.fep127;
  } else if (is_relaxed || format.width == 16) {
    epsilon_ = is_relaxed ? 0x1p-9 : 0x1p-10;
    smallest_normal_ = 0x1p-14;
    largest_ = is_relaxed ? 0x1p14 : 65504;
  } else if (format.width == 64) {
    // Doubles need only be as precise as singles, however they round.
    modes_.rounding = Rounding::kAny;
    smallest_normal_ = DBL_MIN;
    largest_ = DBL_MAX;
  }
}

[[gnu::always_inline]] inline Real Arithmetic::Negate(Real real) {
  real.value = -real.value;
  real.lowest = -std::exchange(real.highest, -real.lowest);
  // -(a - b) may become b - a.
  real.has_sign &= !real.IsComputed();
  return real;
}

[[gnu::always_inline]] inline Real Arithmetic::Estimate(Real real) {
  real.certainty = Max(real.certainty, kEstimated);
  real.is_pinned = false;
  real.formula.terms = Max(real.formula.terms, 1U);
  return real;
}

}  // namespace sieve::reference

#endif  // REFERENCE_REAL_H_
