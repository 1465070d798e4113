// Between a Real and the Scalar that holds it.

#ifndef REFERENCE_REAL_SCALARS_H_
#define REFERENCE_REAL_SCALARS_H_

#include "reference/real_rules.h"

namespace sieve::reference {

[[gnu::always_inline]] inline NoteId Pack(const Chain& chain) {
  // Zero units stand for a broken chain.
  const uint32_t packed = chain.units < kMaxUnits ? static_cast<int32_t>(chain.units) |
                                                        (chain.fraction_bits << kUnitBits)
                                                  : 0;
  return static_cast<NoteId>(packed | (1U << 31));
}

[[gnu::always_inline]] inline Chain Unpack(NoteId note) {
  const int32_t units = note & (kMaxUnits - 1);
  return units == 0 ? Chain() : Chain{1.0 * units, (note >> kUnitBits) & 0x7f};
}

// The upper half of a double, rounded up.
[[gnu::always_inline]] inline uint32_t PackReach(double reach) {
  return static_cast<uint32_t>((std::bit_cast<uint64_t>(reach) + UINT32_MAX) >> 32);
}

[[gnu::always_inline]] inline Formula FormulaOf(BoundsNote note, const Scalar& scalar) {
  return {note.terms, static_cast<int>(note.gain),
          std::bit_cast<double>(uint64_t{scalar.reach} << 32)};
}

[[gnu::always_inline]] inline bool IsNoteOf(NoteId id, BoundsNote::Kind kind, uint32_t width) {
  return HasBounds(id) && BoundsNote::From(id).width() == width &&
         BoundsNote::From(id).kind() == kind;
}

[[gnu::always_inline]] inline bool Arithmetic::IsOwnBounds(NoteId note) const {
  return IsNoteOf(note, format_.is_brain ? BoundsNote::Kind::kBrainFloat : BoundsNote::Kind::kFloat,
                  width());
}

template <bool kInLanes, bool kHasOwnBounds>
[[gnu::always_inline]] Real Arithmetic::Read(const Scalar& scalar) const {
  const double value = kInLanes ? format_.FiniteValue(scalar.bits) : format_.Value(scalar.bits);
  const BoundsNote note = BoundsNote::From(scalar.note);
  const auto low_word = static_cast<NoteId>(scalar.bounds.low);
  Real real = {value, value, value};
  if (kHasOwnBounds || IsOwnBounds(scalar.note)) {
    real = {value, std::bit_cast<double>(scalar.bounds.low),
            std::bit_cast<double>(scalar.bounds.high), note.certainty()};
    real.formula = FormulaOf(note, scalar);
    if (!real.IsComputed() && IsFinite<kInLanes>(real)) {
      const double size = std::abs(Max(-real.lowest, real.highest));
      real.formula = {0, GainOf(size), size};
    }
  } else if (scalar.note < 0 || IsNoteOf(scalar.note, BoundsNote::Kind::kZero, width())) {
    // These two keep the note and the chain in each other's places.
    const bool is_zero = scalar.note > 0;
    real.has_sign = !is_zero || note.is_pinned != 0;
    real.chain = Unpack(is_zero ? low_word : scalar.note);
    real.formula = FormulaOf(BoundsNote::From(is_zero ? scalar.note : low_word), scalar);
    real.formula.terms = Max(real.formula.terms, is_zero ? 0U : 1U);
  } else if (kInLanes || scalar.note == 0) {
    real = scalar.note == 0 ? Leaf(value) : NotForLanes(Leaf(value));
  } else {
    real = ReadForeign(scalar, value);
  }
  if constexpr (kInLanes) {
    if (!(std::abs(value) <= largest_) || !real.IsFinite()) real = NotForLanes(real);
  } else if (!real.IsKnown()) {
    return real;
  } else if (!std::isfinite(value) && !(real.lowest < real.highest)) {
    Real special = Special(value, IsAlone(real));
    // Multiply must know a sum.
    if (real.formula.terms > 1) special.formula.terms = real.formula.terms;
    return special;
  }
  if (is_relaxed_) {
    // Relaxed operands may be rounded before they are used.
    Real rounded =
        RoundOutwards<kInLanes>(value, real.lowest, real.highest, real.certainty <= kBounded);
    rounded.formula = real.formula;
    return rounded.certainty == kExact ? real : rounded;
  }
  if (modes_.denormals == FloatModes::Denormals::kPreserve) return real;
  const bool may_flush = (real.lowest > 0 && real.lowest < smallest_normal_) ||
                         (real.highest < 0 && real.highest > -smallest_normal_);
  if (!may_flush) return real;
  real.lowest = Min(real.lowest, 0.0);
  real.highest = Max(real.highest, 0.0);
  real.certainty = Max(real.certainty, kBounded);
  if (!kInLanes && modes_.denormals == FloatModes::Denormals::kFlush &&
      std::abs(value) < smallest_normal_) {
    real.value = std::copysign(0, value);
  }
  return real;
}

template <bool kInLanes>
[[gnu::always_inline]] Scalar Arithmetic::Write(const Real& real) const {
  Scalar scalar = {kInLanes ? format_.FiniteBits(real.value) : format_.Bits(real.value), real.note};
  if (!kInLanes && !real.IsKnown()) return scalar;
  const bool is_exact = real.certainty == kExact;
  const bool is_open_zero =
      is_exact && real.value == 0 && !(real.has_sign && modes_.keeps_specials);
  const bool is_leaf = is_exact && !is_open_zero && !real.IsComputed();
  if (!kInLanes && is_leaf) return {scalar.bits};
  const auto kind = is_open_zero       ? BoundsNote::Kind::kZero
                    : format_.is_brain ? BoundsNote::Kind::kBrainFloat
                                       : BoundsNote::Kind::kFloat;
  BoundsNote note = BoundsNote::Make(kind, width(), width(), real.certainty);
  note.terms = Min(real.formula.terms, BoundsNote::kMaxTerms);
  note.gain = Min<uint32_t>(real.formula.gain, BoundsNote::kMaxGain);
  note.is_pinned = real.is_pinned;
  scalar.bounds = {std::bit_cast<uint64_t>(real.lowest), std::bit_cast<uint64_t>(real.highest)};
  scalar.reach = PackReach(real.formula.reach);
  scalar.note = note.ToId();
  if (is_open_zero) {
    scalar.bounds.low = static_cast<uint32_t>(Pack(real.chain));
  } else if (is_exact) {
    scalar.bounds.low = std::exchange(scalar.note, Pack(real.chain));
  }
  if (is_leaf) scalar.note = 0;
  return scalar;
}

}  // namespace sieve::reference

#endif  // REFERENCE_REAL_SCALARS_H_
