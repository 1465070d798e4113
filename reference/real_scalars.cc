#include "reference/real_scalars.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "reference/bounds.h"
#include "reference/sets.h"

namespace sieve::reference {

template Real Arithmetic::Read(const Scalar&) const;
template Scalar Arithmetic::Write(const Real&) const;

Real Arithmetic::ReadForeign(const Scalar& scalar, double value) const {
  if (HasExactBits(scalar.note)) return Leaf(value);
  // The bits are those of an integer, or of another format.
  Values values;
  const auto is_finite = [&](uint64_t bits) { return std::isfinite(format_.Value(bits)); };
  if (values.List(scalar, width()) && std::ranges::all_of(values, is_finite)) {
    Real real = Leaf(value);
    for (const uint64_t bits : values) real = Either(real, Leaf(format_.Value(bits)));
    real.certainty = BoundsNote::From(scalar.note).certainty();
    return real;
  }
  const NoteId tainted = ledger_.Taint(scalar.note);
  return {.value = value, .certainty = ledger_.CertaintyOf(tainted), .note = tainted};
}

Scalar Arithmetic::Moved(const Scalar& scalar) const {
  if (HasBounds(scalar.note) && !BoundsNote::From(scalar.note).IsOneFloat()) {
    // These bits were made as an integer or by packing, and any of them may spell a special value.
    const uint64_t exponent = format_.Bits(INFINITY);
    const uint64_t all = WidthMask(width());
    const bool may_change =
        MayMatch(scalar, exponent, exponent) ||
        (MayMatch(scalar, all, format_.Bits(-0.0)) && !MayMatch(scalar, all, 0));
    return may_change ? Scalar{scalar.bits, ledger_.Taint(scalar.note)} : scalar;
  }
  const double value = format_.Value(scalar.bits);
  if (!scalar.IsExact() || (value != 0 && std::isfinite(value))) return scalar;
  if (value != 0) return Write(Special(value, true));
  Real zero = Leaf(value);
  // Either sign passes. Only a negative zero is likely to lose its own.
  zero.is_pinned = !std::signbit(value);
  return Write(zero);
}

double SizeOfTerms(const Scalar& scalar) {
  // The reach alone grows with the error, in a recurrence.
  const Formula formula = FormulaOf(BoundsNote::From(scalar.note), scalar);
  return std::min(formula.reach, std::ldexp(1.0, formula.gain));
}

Scalar WithoutFormula(Scalar scalar) {
  if (scalar.note < 0) return {scalar.bits};
  BoundsNote note = BoundsNote::From(scalar.note);
  if (!HasBounds(scalar.note) || !note.IsOneFloat()) return scalar;
  if (note.kind() == BoundsNote::Kind::kZero) {
    scalar.bounds = {static_cast<uint32_t>(Pack(Arithmetic::Leaf(0).chain))};
    scalar.reach = 0;
  } else if (note.is_pinned) {
    return {scalar.bits};
  }
  note.terms = note.gain = 0;
  scalar.note = note.ToId();
  return scalar;
}

}  // namespace sieve::reference
