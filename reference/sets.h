// Integers that rounding leaves a few values, and words that pack such integers or floats.

#ifndef REFERENCE_SETS_H_
#define REFERENCE_SETS_H_

#include <array>
#include <optional>
#include <span>

#include "reference/bounds.h"
#include "reference/ledger.h"

namespace sieve::reference {

// A short list of the bits that a scalar may have.
class Values {
 public:
  static constexpr size_t kMax = 64;

  // False if the scalar is open or undefined, or has too many values.
  bool List(const Scalar& scalar, uint32_t width);
  // There must be room.
  void Add(uint64_t bits) { values_[size_++] = bits; }

  size_t size() const { return size_; }
  const uint64_t* begin() const { return values_.data(); }
  const uint64_t* end() const { return begin() + size_; }

 private:
  std::array<uint64_t, kMax> values_;
  size_t size_ = 0;
};

// The integers from `least` to `least + span`, wrapping.
struct Range {
  uint64_t least = 0;
  uint64_t span = 0;
};

// Empty unless one short range holds all the bits that the scalar may have.
std::optional<Range> RangeOf(const Scalar& scalar, uint32_t width);

// Whether the bits under the mask, which is one run of them, may be those of the pattern. The
// scalar must have bounds.
bool MayMatch(const Scalar& scalar, uint64_t mask, uint64_t pattern);

// These make an integer of `bits`, which must be in its set. It is open if the set is too large to
// say anything, and exact if it has no other value.
Scalar InRange(uint64_t bits, Range range, uint32_t width, Certainty certainty, Ledger& ledger);
Scalar OneOf(uint64_t bits, const Values& values, uint32_t width, Certainty certainty,
             Ledger& ledger);

// Between a word and its parts of 8, 16 or 32 bits, the lowest first.
Scalar JoinParts(std::span<const Scalar> parts, uint32_t part_width, Ledger& ledger);
Scalar PartOf(const Scalar& whole, uint32_t index, uint32_t part_width, Ledger& ledger);
// One lane of a scalar whose note has several.
Scalar LaneOf(const Scalar& whole, uint32_t index);

// The first, where the open value `chooser` might as well have chosen the second. It keeps bounds
// if the two are the same, or are floats that their own errors do not tell apart.
Scalar Either(const Scalar& first, const Scalar& second, const Shape& shape, NoteId chooser,
              Ledger& ledger);

// Whether the two are copies of one value, as far as their bits and bounds tell.
bool AreCopies(const Scalar& first, const Scalar& second);

// The note of whether two integers are equal. A loop that adds floats with compare-and-swap rests
// on this: the bits of an inexact float are likely to equal their copy.
NoteId NoteOfEquality(const Scalar& first, const Scalar& second, uint32_t width, Ledger& ledger);

// The set of a scalar of one lane that has bounds.
Uncertainty UncertaintyOf(const Scalar& scalar);

}  // namespace sieve::reference

#endif  // REFERENCE_SETS_H_
