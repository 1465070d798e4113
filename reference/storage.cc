#include "reference/storage.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "reference/sets.h"

namespace sieve::reference {

const NoteId Storage::kLostBounds =
    BoundsNote::Make(BoundsNote::Kind::kIntegers, 64, 32, Certainty::kBounded).ToId();

Storage::Page::Page(const Page& other)
    : only_note(other.only_note), is_changed(other.is_changed.load()) {
  notes.CopyFrom(other.notes, kPageBytes);
  written.CopyFrom(other.written, kPageBytes);
  for (size_t shift = 0; shift < rests.size(); ++shift) {
    rests[shift].CopyFrom(other.rests[shift], kPageBytes >> shift);
  }
}

uint64_t Storage::EndOfNote(uint64_t offset, uint64_t limit) const {
  const NoteId note = NoteAt(offset);
  while (offset < limit) {
    const Page& page = pages_[offset / kPageBytes];
    const uint64_t end = std::min((offset / kPageBytes + 1) * kPageBytes, limit);
    const NoteId* notes = page.notes.get();
    if (!notes && page.only_note == note) offset = end;
    while (notes && offset < end && notes[offset % kPageBytes] == note) ++offset;
    if (offset < end) break;
  }
  return offset;
}

bool Storage::HasNoNotes() const {
  return std::ranges::all_of(pages_, [&](const Page& page) {
    const NoteId* notes = page.notes.get();
    const size_t count =
        std::min<size_t>(kPageBytes, bytes_.size() - ((&page - pages_.data()) * kPageBytes));
    return (notes ? std::reduce(notes, notes + count, 0, std::bit_or()) : page.only_note) == 0;
  });
}

bool Storage::IsWhole(uint64_t offset, uint32_t size) const {
  if (EndOfNote(offset, offset + size) != offset + size) return false;
  const NoteId note = NoteAt(offset);
  return !HasBounds(note) ||
         (BoundsNote::From(note).width() == size * 8 && offset % size == 0 && note != kLostBounds);
}

Scalar Storage::Whole(uint64_t offset, uint32_t size) const {
  Scalar scalar = {ReadBits(bytes_, offset, size), NoteAt(offset)};
  if (scalar.note < 0 || HasBounds(scalar.note)) Reader(*this).AddRest(offset, size, scalar);
  return scalar;
}

uint32_t Storage::NumberAt(uint64_t offset) const {
  const NoteId note = NoteAt(offset);
  if (!HasBounds(note)) return 0;
  const uint32_t size = BoundsNote::From(note).width() / 8;
  return offset + size <= bytes_.size() && IsWhole(offset, size) ? size : 0;
}

Scalar Storage::Read(uint64_t offset, uint32_t size, Ledger& ledger) const {
  Scalar scalar;
  if (WithConstantSize(size,
                       [&]<uint32_t kSize> { return Reader(*this).Read<kSize>(offset, scalar); })) {
    return scalar;
  }
  const NoteId first = NoteAt(offset);
  if (IsWhole(offset, size) && (first <= 0 || ledger[first].width == size * 8)) {
    return Whole(offset, size);
  }
  std::array<NoteId, 8> room = {};
  const auto notes = std::span(room).first(size);
  for (uint32_t byte = 0; byte < size; ++byte) notes[byte] = NoteAt(offset + byte);
  const auto bounded = std::ranges::find_if(notes, HasBounds);
  const uint32_t lane = bounded == notes.end() ? size : BoundsNote::From(*bounded).width() / 8;
  if (lane < size) {
    std::array<Scalar, 8> lanes;
    for (uint32_t index = 0; index < size / lane; ++index) {
      lanes[index] = Read(offset + (uint64_t{index} * lane), lane, ledger);
    }
    return JoinParts(std::span(lanes).first(size / lane), lane * 8, ledger);
  }
  const uint64_t start = offset - (offset % lane);
  if (lane > size && offset % size == 0 && NumberAt(start) == lane) {
    return PartOf(Whole(start, lane), (offset - start) / size, size * 8, ledger);
  }
  scalar = {ReadBits(bytes_, offset, size), ledger.addresses().OfBytes(notes, offset)};
  if (scalar.note != 0) return scalar;
  for (const NoteId note : notes) scalar.note = ledger.Taint(scalar.note, note);
  return scalar;
}

void Storage::Put(uint64_t offset, uint32_t size, const Scalar& scalar) {
  if (scalar.note >= 0 && !HasBounds(scalar.note)) return Mark(offset, size, scalar.note);
  const BoundsNote note = BoundsNote::From(scalar.note);
  const bool fits = std::has_single_bit(size) && (offset & (size - 1)) == 0 &&
                    (scalar.note < 0 || note.width() == size * 8);
  if (!fits) return Mark(offset, size, HasExactBits(scalar.note) ? 0 : kLostBounds);
  if (const uint32_t lane = note.lane_width() / 8; scalar.note > 0 && lane < size) {
    for (uint32_t index = 0; index < size / lane; ++index) {
      Put(offset + (uint64_t{index} * lane), lane, LaneOf(scalar, index));
    }
    return;
  }
  Mark(offset, size, scalar.note);
  const int shift = std::countr_zero(size);
  Rest* rests = pages_[offset / kPageBytes].rests[shift].Make(kPageBytes >> shift);
  rests[offset % kPageBytes >> shift] = {scalar.bounds, scalar.reach};
}

void Storage::Write(uint64_t offset, uint32_t size, const Scalar& scalar) {
  const auto track = [](Page& page, uint64_t first, uint64_t count) {
    std::fill_n(page.written.Make(kPageBytes) + first, count, Written::kInThisDispatch);
    // Threads that only read the flag keep the page in their caches.
    if (!page.is_changed.load(std::memory_order_relaxed)) page.is_changed = true;
  };
  // An aligned number lies in one page.
  const bool is_done = WithConstantSize(size, [&]<uint32_t kSize> {
    if (offset % kSize != 0) return false;
    Page& page = pages_[offset / kPageBytes];
    WriteBits(bytes_, offset, kSize, scalar.bits);
    if (NoteId* notes = page.notes.get(); notes && scalar.note == 0) {
      std::fill_n(notes + (offset % kPageBytes), kSize, 0);
    } else if ((scalar.note | page.only_note) != 0) {
      Put(offset, kSize, scalar);
    }
    if (tracks_writes_) track(page, offset % kPageBytes, kSize);
    return true;
  });
  if (is_done) return;
  WriteBits(bytes_, offset, size, scalar.bits);
  Put(offset, size, scalar);
  if (tracks_writes_) ForEachPage(offset, size, track);
}

void Storage::Mark(uint64_t offset, uint64_t size, NoteId note) {
  ForEachPage(offset, size, [&](Page& page, uint64_t first, uint64_t count) {
    if (page.notes.get() || (count != kPageBytes && note != page.only_note)) {
      std::fill_n(page.notes.Make(kPageBytes, page.only_note) + first, count, note);
    } else if (count == kPageBytes) {
      page.only_note = note;
    }
  });
}

void Storage::MarkUnwritten(uint64_t offset, uint64_t size, NoteId note) {
  ForEachPage(offset, size, [&](Page& page, uint64_t first, uint64_t count) {
    Written* const written = page.written.Make(kPageBytes) + first;
    for (uint64_t at = 0, end = 0; at < count; at = end + 1) {
      end = std::find(written + at, written + count, Written::kInThisDispatch) - written;
      Mark(offset + at, end - at, note);
      std::fill(written + at, written + end, Written::kEarlier);
    }
    offset += count;
  });
}

void Storage::Overwrite(uint64_t offset, std::string_view data) {
  bytes_.replace(offset, data.size(), data);
  Mark(offset, data.size(), 0);
}

void Storage::CopyFrom(const Storage& other) {
  if (&other == this) return;
  Overwrite(0, other.bytes_);
  for (uint64_t offset = 0, size = 1; offset < other.bytes_.size(); offset += size) {
    const NoteId note = std::max(other.NoteAt(offset), 0);
    if (size = other.NumberAt(offset); size != 0) {
      Put(offset, size, other.Whole(offset, size));
    } else {
      size = HasBounds(note) ? 1 : other.EndOfNote(offset, other.bytes_.size()) - offset;
      Mark(offset, size, HasBounds(note) ? kLostBounds : note);
    }
  }
}

}  // namespace sieve::reference
