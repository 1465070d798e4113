// Float arithmetic that tracks every result that the specifications allow.
//
// Without NoContraction a compiler may fuse, reassociate and distribute, so bounds hold only for
// one operation on values that no arithmetic made. Longer formulas are exact if their Chain shows
// that no arrangement rounds, and else only estimated.

#ifndef REFERENCE_REAL_H_
#define REFERENCE_REAL_H_

#include <initializer_list>
#include <optional>

#include "reference/ledger.h"

namespace sieve::reference {

// Every term that any arrangement of a formula has is a multiple of 2^-fraction_bits, and at most
// `units` such multiples. Leaves count as at least 1, so that this also covers partial products.
struct Chain {
  double units = 1;
  int fraction_bits = 0;
};

struct Real {
  // With every operation rounded to nearest.
  double value = 0;
  double lowest = 0;
  double highest = 0;
  Certainty certainty = Certainty::kExact;
  // Whether arithmetic made it, so that a compiler may merge that with what uses it.
  bool is_computed = false;
  // Of an exact value.
  Chain chain;
  // Of an open or undefined value.
  NoteId note = 0;

  bool IsKnown() const { return certainty < Certainty::kOpen; }
};

// The error that an approximate function may have: both parts add.
struct Tolerance {
  double ulps = 0;
  double absolute = 0;
};

// The arithmetic of one instruction, on floats of one width.
class Arithmetic {
 public:
  Arithmetic(Ledger& ledger, uint32_t width, bool no_contraction = false, bool is_relaxed = false);

  Real Read(const Scalar& scalar) const;
  Scalar Write(const Real& real) const;

  // A value that no arithmetic made. It must be representable.
  static Real Leaf(double value);
  // Either neighbour of the true value.
  Real Rounded(long double value) const;
  // A value of another width.
  Real Convert(const Real& real) const;

  Real Add(const Real& first, const Real& second) const;
  Real Subtract(const Real& first, const Real& second) const { return Add(first, Negate(second)); }
  Real Multiply(const Real& first, const Real& second) const;
  Real Divide(const Real& dividend, const Real& divisor) const;
  Real Scale(const Real& real, int exponent) const;
  static Real Negate(Real real);
  static Real Absolute(const Real& real);
  Real Least(const Real& first, const Real& second) const;
  Real Greatest(const Real& first, const Real& second) const {
    return Negate(Least(Negate(first), Negate(second)));
  }

  // For a function that never falls and has whole results, such as floor.
  Real Stepped(const Real& real, double (*function)(double)) const;
  // For a function that only rises, or only falls, between the bounds.
  Real Monotonic(const Real& real, double (*function)(double), Tolerance tolerance) const;
  // A result whose true value lies between two numbers.
  Real Approximate(double value, double one_end, double other_end, Tolerance tolerance,
                   std::initializer_list<Real> operands) const;
  // For a result whose error the specifications do not bound.
  static Real Estimate(Real real);

  Real Open(double value, std::string_view rule) const;
  Real Undefined(double value, std::string_view rule) const;
  // The result, if an operand is open or undefined.
  std::optional<Real> Unknown(double value, std::initializer_list<Real> operands) const;

  // The note of an integer or boolean that the operands decide. `is_settled` says whether it is the
  // same for all values within their bounds.
  NoteId Decision(bool is_settled, std::initializer_list<Real> operands) const;

  uint32_t width() const { return width_; }
  double smallest_normal() const { return smallest_normal_; }

 private:
  double Nearest(double value) const;
  double Ulp(double value) const;
  double RoundDown(double value) const;
  bool Fits(const Chain& chain) const;
  bool IsAlone(std::initializer_list<Real> operands) const;
  // Rounds the bounds outwards, and allows for overflow and for flushing to zero.
  Real Finish(double value, double lowest, double highest, bool is_sound) const;

  Ledger& ledger_;
  uint32_t width_;
  bool no_contraction_;
  bool is_relaxed_;
  int precision_;
  double smallest_normal_;
  double largest_;
};

}  // namespace sieve::reference

#endif  // REFERENCE_REAL_H_
