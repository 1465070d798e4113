// What a storage's notes come to when a dispatch ends, and in a snapshot.

#include <algorithm>
#include <cmath>

#include "cases/text.h"
#include "reference/crew.h"
#include "reference/real.h"
#include "reference/sets.h"
#include "reference/storage.h"

namespace sieve::reference {
namespace {

// A number counts as compared if a fault that moves it by this share of its resource's largest
// would leave its bounds.
constexpr double kLargestShare = 0.02;
// Or if they are this small a share of the terms that cancelled in it.
constexpr double kShareOfTerms = 0x1p-14;

// How far the bounds reach from the reference's own value.
double RadiusOf(const Uncertainty& one, uint64_t bits) {
  if (one.encoding == Uncertainty::Encoding::kInteger) {
    const uint64_t below = (bits - one.least_bits) & WidthMask(one.size * 8);
    const uint64_t radius = std::max(below, one.span - below);
    return radius <= 1 ? 0 : static_cast<double>(radius);
  }
  const double value = one.ValueOf(bits);
  if (!(one.lowest < one.highest)) return 0;
  if (std::isfinite(value)) return std::max(value - one.lowest, one.highest - value);
  // An overflow is checked if the other end is the largest number, or nearly.
  const uint64_t largest = bits - 1;
  const double end = value > 0 ? one.lowest : one.highest;
  return end / one.ValueOf(largest) >= 1 - kLargestShare ? 0 : INFINITY;
}

// What the audit learns of one part of a storage.
struct Part {
  // Its place among the uncertainties, and how many it has.
  size_t first = 0;
  size_t count = 0;
  // Of the floats and of the integers that have bounds.
  std::array<double, 2> largest = {};
  bool has_rounding = false;
  // Where the runs of bytes without bounds start.
  std::vector<uint64_t> others;
};

size_t KindOf(const Uncertainty& one) {
  return one.encoding == Uncertainty::Encoding::kInteger ? 1 : 0;
}

}  // namespace

template <typename Number, typename Other>
void Storage::ForEachNoted(size_t part, Number number, Other other) const {
  const uint64_t first = part * kPagesInPart * kPageBytes;
  const uint64_t end = std::min<uint64_t>(first + (kPagesInPart * kPageBytes), bytes_.size());
  for (uint64_t offset = first, next = 0; offset < end; offset = next) {
    const NoteId note = NoteAt(offset);
    if (const uint32_t size = HasBounds(note) ? NumberAt(offset) : 0) {
      number(offset, size);
      next = offset + size;
    } else if (HasBounds(note)) {
      if (!HasExactBits(note)) other(offset, 1);
      next = offset + 1;
    } else if (note <= 0 || (offset != 0 && NoteAt(offset - 1) == note)) {
      next = EndOfNote(offset, end);
    } else {
      next = EndOfNote(offset, bytes_.size());
      other(offset, next - offset);
    }
  }
}

void Storage::EndDispatch() {
  std::vector<size_t> changed;
  for (size_t page = 0; page < pages_.size(); ++page) {
    if (pages_[page].is_changed) changed.push_back(page);
  }
  Crew::ForEach((changed.size() + kPagesInPart - 1) / kPagesInPart, [&](size_t part) {
    const auto rest = std::span(changed).subspan(part * kPagesInPart);
    for (const size_t number : rest.first(std::min<size_t>(rest.size(), kPagesInPart))) {
      Page& page = pages_[number];
      const uint64_t start = number * kPageBytes;
      const uint64_t count = std::min<uint64_t>(kPageBytes, bytes_.size() - start);
      if (Written* written = page.written.get()) {
        for (Written& one : std::span(written, kPageBytes)) one = std::min(one, Written::kEarlier);
      }
      NoteId* notes = page.notes.get();
      for (uint64_t at = 0; notes && at < count; ++at) {
        notes[at] = std::max(notes[at], 0);
        if (const uint32_t size = HasBounds(notes[at]) ? NumberAt(start + at) : 0) {
          Put(start + at, size, WithoutFormula(Whole(start + at, size)));
          at += size - 1;
        }
      }
      page.is_changed = false;
    }
  });
}

void Storage::TakeWritten(uint32_t resource, std::vector<WrittenRange>& found) {
  for (size_t number = 0; number < pages_.size(); ++number) {
    Written* const written = pages_[number].written.get();
    if (!written) continue;
    if (const NoteId* notes = pages_[number].notes.get()) {
      for (uint32_t at = 0; at < kPageBytes; ++at) {
        written[at] = notes[at] == Ledger::kPadding ? Written::kNot : written[at];
      }
    }
    const std::string_view flags(reinterpret_cast<const char*>(written), kPageBytes);
    constexpr auto kYes = static_cast<char>(Written::kEarlier);
    for (size_t start = flags.find(kYes), end = 0; start < kPageBytes;
         start = flags.find(kYes, end)) {
      end = std::min(flags.find('\0', start), flags.size());
      const uint64_t offset = (number * kPageBytes) + start;
      if (found.empty() || found.back().resource != resource ||
          found.back().offset + found.back().size != offset) {
        found.push_back({resource, offset, 0});
      }
      found.back().size += end - start;
    }
    std::fill_n(written, kPageBytes, Written::kNot);
  }
}

void Storage::Audit(uint32_t resource, std::string_view name, Ledger& ledger,
                    std::vector<Uncertainty>& found) const {
  const auto has_notes = [](const Page& page) { return page.notes.get() || page.only_note != 0; };
  if (std::ranges::none_of(pages_, has_notes)) return;
  std::vector<Part> parts(PartCount());
  Crew::ForEach(parts.size(), [&](size_t index) {
    Part part;
    ForEachNoted(
        index,
        [&](uint64_t offset, uint32_t size) {
          const Scalar scalar = Whole(offset, size);
          const Uncertainty one = UncertaintyOf(scalar);
          const double value = std::abs(one.ValueOf(scalar.bits));
          double& largest = part.largest[KindOf(one)];
          if (std::isfinite(value)) largest = std::max(largest, value);
          part.has_rounding |= one.span != 0 || one.lowest < one.highest;
          ++part.count;
        },
        [&](uint64_t offset, uint64_t) { part.others.push_back(offset); });
    parts[index] = std::move(part);
  });
  // Part of a number has no bounds.
  const auto certainty_of = [&](NoteId note) {
    return HasBounds(note) ? Certainty::kOpen : ledger[note].certainty;
  };
  std::array<double, 2> largest = {};
  size_t count = found.size();
  NoteId reported = 0;
  for (Part& part : parts) {
    part.first = std::exchange(count, count + part.count + part.others.size());
    std::ranges::transform(largest, part.largest, largest.begin(), std::ranges::max);
    if (part.has_rounding) ledger.Assume(assumption::kRounding);
    for (const uint64_t offset : part.others) {
      const NoteId note = NoteAt(offset);
      if (certainty_of(note) == Certainty::kPadding || note == reported) continue;
      ledger.ReachedOutput(reported = note, Format("byte {} of '{}'", offset, name));
    }
  }
  found.resize(count);
  Crew::ForEach(parts.size(), [&](size_t index) {
    Uncertainty* next = found.data() + parts[index].first;
    ForEachNoted(
        index,
        [&](uint64_t offset, uint32_t size) {
          const Scalar scalar = Whole(offset, size);
          Uncertainty& one = *next++ = UncertaintyOf(scalar);
          one.resource = resource;
          one.offset = offset;
          const double radius = RadiusOf(one, scalar.bits);
          one.is_too_wide = one.certainty == Certainty::kEstimated &&
                            radius > kLargestShare * largest[KindOf(one)] &&
                            radius > kShareOfTerms * SizeOfTerms(scalar);
        },
        [&](uint64_t offset, uint64_t size) {
          *next++ = {resource, offset, size, certainty_of(NoteAt(offset))};
        });
  });
}

}  // namespace sieve::reference
