#include "reference/sets.h"

#include <algorithm>
#include <cmath>

#include "cases/scalars.h"
#include "reference/real.h"
#include "reference/rules.h"

namespace sieve::reference {
namespace {

using Kind = BoundsNote::Kind;

// Enough for the bits of an inexact float.
constexpr uint64_t kMaxSpan = 1 << 18;
// Scattered values fill lanes fast, and a set that holds almost anything would hide a fault.
constexpr double kMaxScattered = 512;

uint64_t Lane(uint64_t word, uint32_t index, uint32_t width) {
  return (word >> (index * width)) & WidthMask(width);
}

Scalar Word(uint64_t bits, uint64_t low, uint64_t high, BoundsNote note) {
  return {bits, note.ToId(), 0, {low, high}};
}

// The lanes of this width that hold all the values, and how many values they hold.
struct Cover {
  uint32_t lane_width;
  uint64_t low = 0;
  uint64_t high = 0;
  double count = 1;

  Cover(uint64_t bits, const Values& values, uint32_t width, uint32_t lane) : lane_width(lane) {
    for (uint32_t index = 0; index < width / lane; ++index) {
      const uint64_t own = Lane(bits, index, lane);
      int64_t below = 0;
      int64_t above = 0;
      for (const uint64_t value : values) {
        const int64_t distance = SignExtend(Lane(value, index, lane) - own, lane);
        below = std::min(below, distance);
        above = std::max(above, distance);
      }
      low |= ((own + below) & WidthMask(lane)) << (index * lane);
      high |= ((own + above) & WidthMask(lane)) << (index * lane);
      count *= static_cast<double>(above) - static_cast<double>(below) + 1;
    }
  }
};

FloatFormat FormatOf(BoundsNote note) {
  return {note.lane_width(), note.kind() == Kind::kBrainFloat};
}

// The bits of the two ends of a scalar of one lane.
std::pair<uint64_t, uint64_t> EndsOf(const Scalar& scalar) {
  if (HasExactBits(scalar.note)) return {scalar.bits, scalar.bits};
  const BoundsNote note = BoundsNote::From(scalar.note);
  if (note.kind() == Kind::kZero) return {1ULL << (note.width() - 1), 0};
  if (!note.IsOneFloat()) return {scalar.bounds.low, scalar.bounds.high};
  const double lowest = std::bit_cast<double>(scalar.bounds.low);
  const double highest = std::bit_cast<double>(scalar.bounds.high);
  // A zero has either sign.
  return {FormatOf(note).Bits(lowest == 0 ? -0.0 : lowest),
          FormatOf(note).Bits(highest == 0 ? 0.0 : highest)};
}

// Calls visit(range) for the one or two ranges that hold the bits of a scalar of one lane. Returns
// false for a NaN, which may have any.
template <typename Visitor>
bool ForEachRange(const Scalar& scalar, uint32_t width, Visitor visit) {
  const auto [low, high] = EndsOf(scalar);
  const BoundsNote note = BoundsNote::From(scalar.note);
  const uint64_t sign = 1ULL << (width - 1);
  if (HasExactBits(scalar.note) || !note.IsOneFloat()) {
    visit(Range{low, (high - low) & WidthMask(width)});
  } else if (std::isnan(FormatOf(note).Value(scalar.bits))) {
    return false;
  } else if (((low ^ high) & sign) == 0) {
    visit(Range{std::min(low, high), std::max(low, high) - std::min(low, high)});
  } else {
    visit(Range{sign, low & ~sign});
    visit(Range{0, high & ~sign});
  }
  return true;
}

}  // namespace

Scalar LaneOf(const Scalar& whole, uint32_t index) {
  const BoundsNote note = BoundsNote::From(whole.note);
  const uint32_t width = note.lane_width();
  if (width == note.width()) return whole;
  const uint64_t bits = Lane(whole.bits, index, width);
  const uint64_t low = Lane(whole.bounds.low, index, width);
  const uint64_t high = Lane(whole.bounds.high, index, width);
  const bool is_float = note.kind() == Kind::kPackedFloats;
  if (low == high && !note.is_estimated && !(is_float && std::isnan(FloatValue(bits, width)))) {
    return {bits};
  }
  const BoundsNote lane =
      BoundsNote::Make(is_float ? Kind::kFloat : Kind::kIntegers, width, width, note.certainty());
  if (!is_float) return Word(bits, low, high, lane);
  return Word(bits, std::bit_cast<uint64_t>(FloatValue(low, width)),
              std::bit_cast<uint64_t>(FloatValue(high, width)), lane);
}

bool Values::List(const Scalar& scalar, uint32_t width) {
  size_ = 0;
  Add(scalar.bits);
  if (HasExactBits(scalar.note)) return true;
  const BoundsNote note = BoundsNote::From(scalar.note);
  if (!HasBounds(scalar.note) || note.width() != width) return false;
  const uint32_t lane_width = note.lane_width();
  values_[0] = 0;
  for (uint32_t index = 0; index < width / lane_width; ++index) {
    const Values earlier = *this;
    size_ = 0;
    bool fits = true;
    const bool has_ranges = ForEachRange(LaneOf(scalar, index), lane_width, [&](Range range) {
      fits &= range.span < kMax && size_ + ((range.span + 1) * earlier.size()) <= kMax;
      for (uint64_t step = 0; fits && step <= range.span; ++step) {
        const uint64_t lane = (range.least + step) & WidthMask(lane_width);
        for (const uint64_t bits : earlier) Add(bits | (lane << (index * lane_width)));
      }
    });
    if (!has_ranges || !fits) return false;
  }
  return true;
}

std::optional<Range> RangeOf(const Scalar& scalar, uint32_t width) {
  const BoundsNote note = BoundsNote::From(scalar.note);
  const bool is_one_lane =
      HasBounds(scalar.note) && note.width() == width && note.lane_width() == width;
  if (!is_one_lane && !HasExactBits(scalar.note)) return std::nullopt;
  Range found;
  int count = 0;
  ForEachRange(scalar, width, [&](Range range) {
    found = range;
    ++count;
  });
  return count == 1 && found.span <= kMaxSpan ? std::optional(found) : std::nullopt;
}

bool MayMatch(const Scalar& scalar, uint64_t mask, uint64_t pattern) {
  const BoundsNote note = BoundsNote::From(scalar.note);
  const uint32_t width = note.lane_width();
  for (uint32_t index = 0; index < note.width() / width; ++index) {
    const uint64_t field = Lane(mask, index, width);
    const uint64_t wanted = Lane(pattern, index, width);
    const uint64_t unit = field & -field;
    bool matches = false;
    const bool has_ranges = ForEachRange(LaneOf(scalar, index), width, [&](Range range) {
      const uint64_t steps = (wanted - (range.least & field)) & field;
      matches |= steps == 0 || steps - (range.least & (unit - 1)) <= range.span;
    });
    if (has_ranges && !matches) return false;
  }
  return true;
}

Scalar InRange(uint64_t bits, Range range, uint32_t width, Certainty certainty, Ledger& ledger) {
  if (range.span > std::min(kMaxSpan, WidthMask(width) / 2))
    return {bits, ledger.Open(kRoundingDecides)};
  if (range.span == 0) {
    if (certainty == Certainty::kEstimated) {
      ledger.Report(Problem::Kind::kUnpromised,
                    "a float whose error has no bound decides a result");
    }
    return {bits};
  }
  return Word(bits, range.least & WidthMask(width), (range.least + range.span) & WidthMask(width),
              BoundsNote::Make(Kind::kIntegers, width, width, certainty));
}

Scalar OneOf(uint64_t bits, const Values& values, uint32_t width, Certainty certainty,
             Ledger& ledger) {
  if (std::ranges::count(values, bits) == std::ssize(values)) {
    return InRange(bits, {bits}, width, certainty, ledger);
  }
  if (width < 8) return {bits, ledger.Open(kRoundingDecides)};
  Cover best(bits, values, width, width);
  for (uint32_t lane_width = width / 2; lane_width >= 8; lane_width /= 2) {
    const Cover cover(bits, values, width, lane_width);
    if (cover.count < best.count) best = cover;
  }
  if (best.count > std::min(kMaxScattered, std::ldexp(0.25, static_cast<int>(width)))) {
    return {bits, ledger.Open(kRoundingDecides)};
  }
  return Word(bits, best.low, best.high,
              BoundsNote::Make(Kind::kIntegers, width, best.lane_width, certainty));
}

Scalar JoinParts(std::span<const Scalar> parts, uint32_t part_width, Ledger& ledger) {
  uint64_t bits = 0;
  std::optional<BoundsNote> model;
  bool are_alike = true;
  Certainty certainty = Certainty::kBounded;
  const auto is_float = [](BoundsNote note) { return note.kind() != Kind::kIntegers; };
  for (size_t index = 0; index < parts.size(); ++index) {
    bits |= parts[index].bits << (index * part_width);
    if (HasExactBits(parts[index].note)) continue;
    const BoundsNote note = BoundsNote::From(parts[index].note);
    model = model.value_or(note);
    are_alike &= HasBounds(parts[index].note) && note.width() == part_width &&
                 note.kind() != Kind::kBrainFloat && is_float(note) == is_float(*model) &&
                 note.lane_width() == model->lane_width();
    certainty = std::max(certainty, note.certainty());
  }
  if (!model) return {bits};
  if (!are_alike) {
    NoteId note = 0;
    for (const Scalar& part : parts) note = ledger.Taint(note, part.note);
    return {bits, note};
  }
  Scalar whole = Word(bits, 0, 0,
                      BoundsNote::Make(is_float(*model) ? Kind::kPackedFloats : Kind::kIntegers,
                                       parts.size() * part_width, model->lane_width(), certainty));
  for (size_t index = 0; index < parts.size(); ++index) {
    const auto [low, high] = EndsOf(parts[index]);
    whole.bounds.low |= low << (index * part_width);
    whole.bounds.high |= high << (index * part_width);
  }
  return whole;
}

Scalar PartOf(const Scalar& whole, uint32_t index, uint32_t part_width, Ledger& ledger) {
  const uint64_t bits = Lane(whole.bits, index, part_width);
  if (HasExactBits(whole.note)) return {bits};
  const BoundsNote note = BoundsNote::From(whole.note);
  if (HasBounds(whole.note) && note.lane_width() <= part_width) {
    const uint32_t count = part_width / note.lane_width();
    std::array<Scalar, 8> lanes;
    for (uint32_t lane = 0; lane < count; ++lane)
      lanes[lane] = LaneOf(whole, (index * count) + lane);
    return count == 1 ? lanes[0]
                      : JoinParts(std::span(lanes).first(count), note.lane_width(), ledger);
  }
  Values values;
  if (!HasBounds(whole.note) || !values.List(whole, note.width())) {
    return {bits, ledger.Taint(whole.note)};
  }
  Values parts;
  for (const uint64_t value : values) parts.Add(Lane(value, index, part_width));
  return OneOf(bits, parts, part_width, note.certainty(), ledger);
}

bool AreCopies(const Scalar& first, const Scalar& second) {
  if (first.bits != second.bits) return false;
  if (HasExactBits(first.note) && HasExactBits(second.note)) return true;
  return first.note == second.note && HasBounds(first.note) &&
         first.bounds.low == second.bounds.low && first.bounds.high == second.bounds.high;
}

NoteId NoteOfEquality(const Scalar& first, const Scalar& second, uint32_t width, Ledger& ledger) {
  if (!HasBounds(first.note) && !HasBounds(second.note))
    return ledger.Taint(first.note, second.note);
  const std::optional<Range> a = RangeOf(first, width);
  const std::optional<Range> b = RangeOf(second, width);
  const auto starts_within = [&](const Range& one, const Range& other) {
    return ((one.least - other.least) & WidthMask(width)) <= other.span;
  };
  const bool are_apart = a && b && !starts_within(*a, *b) && !starts_within(*b, *a);
  if (!are_apart && !(AreCopies(first, second) && BoundsNote::From(first.note).IsOneFloat())) {
    return ledger.Taint(first.note, second.note);
  }
  ledger.Report(Problem::Kind::kUnpromised, "the bits of inexact floats are compared");
  return 0;
}

Scalar Either(const Scalar& first, const Scalar& second, const Shape& shape, NoteId chooser,
              Ledger& ledger) {
  const bool is_chooser_open = ledger.CertaintyOf(chooser) <= Certainty::kOpen;
  if (is_chooser_open && AreCopies(first, second)) return second.note < 0 ? second : first;
  if (is_chooser_open && shape.kind == Shape::Kind::kFloat) {
    const Arithmetic math(ledger, shape);
    const Real a = math.Read(first);
    const Real b = math.Read(second);
    const double gap = std::max(a.lowest - b.highest, b.lowest - a.highest);
    if (a.IsKnown() && b.IsKnown() && a.IsFinite() && b.IsFinite() &&
        gap <= (a.highest - a.lowest) + (b.highest - b.lowest)) {
      return math.Write(Arithmetic::Estimate(Arithmetic::Either(a, b)));
    }
  }
  return {first.bits, ledger.Taint(chooser, first.note)};
}

Uncertainty UncertaintyOf(const Scalar& scalar) {
  const BoundsNote note = BoundsNote::From(scalar.note);
  Uncertainty one = {.size = note.width() / 8, .certainty = note.certainty()};
  if (note.kind() == Kind::kIntegers) {
    one.encoding = Uncertainty::Encoding::kInteger;
    one.least_bits = scalar.bounds.low;
    one.span = (scalar.bounds.high - scalar.bounds.low) & WidthMask(note.width());
  } else if (note.kind() != Kind::kZero) {
    if (note.kind() == Kind::kBrainFloat) one.encoding = Uncertainty::Encoding::kBrainFloat;
    one.lowest = std::bit_cast<double>(scalar.bounds.low);
    one.highest = std::bit_cast<double>(scalar.bounds.high);
  }
  return one;
}

}  // namespace sieve::reference
