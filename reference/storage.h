// The bytes of a resource or of Workgroup memory, with their notes.

#ifndef REFERENCE_STORAGE_H_
#define REFERENCE_STORAGE_H_

#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "cases/scalars.h"
#include "reference/lazy.h"
#include "reference/ledger.h"

namespace sieve::reference {

// Callers check offsets. Several threads may read, write and mark at once, each its own bytes.
class Storage {
 public:
  explicit Storage(std::string bytes = {})
      : bytes_(std::move(bytes)), pages_((bytes_.size() + kPageBytes - 1) / kPageBytes) {}
  Storage(const Storage&) = default;
  Storage(Storage&&) = default;
  Storage& operator=(Storage&&) = default;

  const std::string& bytes() const { return bytes_; }
  // Leaves it without any.
  std::string TakeBytes() { return std::move(bytes_); }

  Scalar Read(uint64_t offset, uint32_t size, Ledger& ledger) const;
  class Reader;
  void Write(uint64_t offset, uint32_t size, const Scalar& scalar);
  // The note must be zero, or a place in the Ledger.
  void Mark(uint64_t offset, uint64_t size, NoteId note);

  // Whether all bytes are exact, and none was computed. It may look at every note.
  bool HasNoNotes() const;

  // What the host does between dispatches.
  void Overwrite(uint64_t offset, std::string_view data);
  void CopyFrom(const Storage& other);
  // Marks those of the bytes that this dispatch did not write, and counts them as written.
  void MarkUnwritten(uint64_t offset, uint64_t size, NoteId note);
  // No compiler sees across dispatches, so floats lose their formulas.
  void EndDispatch();

  // Starts to record which bytes Write changes.
  void TrackWrites() { tracks_writes_ = true; }
  // Lists those bytes, less padding, and forgets them.
  void TakeWritten(uint32_t resource, std::vector<WrittenRange>& found);

  // Lists the bytes that are not exact, and reports those that are open or undefined.
  void Audit(uint32_t resource, std::string_view name, Ledger& ledger,
             std::vector<Uncertainty>& found) const;

 private:
  static constexpr uint32_t kPageBytes = 512;
  // What one thread takes at a time, between dispatches.
  static constexpr uint32_t kPagesInPart = 8;

  // Bounds that were stored where they cannot be kept. It is no scalar's note, as it has two lanes.
  static const NoteId kLostBounds;

  enum class Written : uint8_t { kNot, kEarlier, kInThisDispatch };

  // What a scalar has besides its bits and its note.
  struct Rest {
    Bounds bounds;
    uint32_t reach = 0;
  };

  struct Page {
    Page() = default;
    Page(const Page& other);

    // For each byte. Until there are any, all bytes have `only_note`.
    Lazy<NoteId> notes;
    NoteId only_note = 0;
    // In this dispatch.
    std::atomic<bool> is_changed = false;
    // For scalars of 1, 2, 4 and 8 bytes, by offset over size.
    std::array<Lazy<Rest>, 4> rests;
    Lazy<Written> written;
  };

  NoteId NoteAt(uint64_t offset) const {
    const Page& page = pages_[offset / kPageBytes];
    const NoteId* notes = page.notes.get();
    return notes ? notes[offset % kPageBytes] : page.only_note;
  }
  // Where the bytes that share this one's note end, if that is before the limit.
  uint64_t EndOfNote(uint64_t offset, uint64_t limit) const;
  bool IsWhole(uint64_t offset, uint32_t size) const;
  // The bytes must hold one scalar.
  Scalar Whole(uint64_t offset, uint32_t size) const;
  void Put(uint64_t offset, uint32_t size, const Scalar& scalar);
  // The size of the number with bounds that starts at the offset; else zero.
  uint32_t NumberAt(uint64_t offset) const;

  // Calls visit(page, first, count) for the bytes in each page.
  template <typename Visitor>
  void ForEachPage(uint64_t offset, uint64_t size, Visitor visit) {
    for (uint64_t count = 0; size != 0; offset += count, size -= count) {
      count = std::min(size, kPageBytes - (offset % kPageBytes));
      visit(pages_[offset / kPageBytes], offset % kPageBytes, count);
    }
  }
  size_t PartCount() const { return (pages_.size() + kPagesInPart - 1) / kPagesInPart; }
  // For the bytes with positive notes that start in the part: calls number(offset, size) for each
  // number with bounds, and other(offset, size) for each run of other bytes with one note.
  template <typename Number, typename Other>
  void ForEachNoted(size_t part, Number number, Other other) const;

  std::string bytes_;
  std::vector<Page> pages_;
  bool tracks_writes_ = false;
};

// The common case of Read. A loop can keep one in its registers.
class Storage::Reader {
 public:
  explicit Reader(const Storage& storage) : bytes_(storage.bytes_), pages_(storage.pages_.data()) {}

  // Returns false unless the bytes hold one scalar that is exact or has bounds.
  template <uint32_t kSize>
  [[gnu::always_inline]] bool Read(uint64_t offset, Scalar& scalar) const {
    if (offset % kSize != 0) return false;
    scalar = {ReadBits(bytes_, offset, kSize)};
    const Page& page = pages_[offset / kPageBytes];
    const NoteId* notes = page.notes.get();
    if (!notes) return page.only_note == 0;
    notes += offset % kPageBytes;
    if (std::memcmp(notes, notes + 1, (kSize - 1) * sizeof(NoteId)) != 0) return false;
    scalar.note = notes[0];
    if (scalar.note == 0) return true;
    AddRest(offset, kSize, scalar);
    return scalar.note < 0 || (HasBounds(scalar.note) && scalar.note != kLostBounds &&
                               BoundsNote::From(scalar.note).width() == kSize * 8);
  }

  void AddRest(uint64_t offset, uint32_t size, Scalar& scalar) const {
    const Rest* rests = pages_[offset / kPageBytes].rests[std::countr_zero(size)].get();
    // An exact float may be read in another width than it was written in.
    if (!rests) return;
    const Rest& rest = rests[offset % kPageBytes >> std::countr_zero(size)];
    scalar.bounds = rest.bounds;
    scalar.reach = rest.reach;
  }

 private:
  std::string_view bytes_;
  const Page* pages_;
};

// Calls visit.template operator()<size>() if a number can have that size. Else returns false.
template <typename Visitor>
[[gnu::always_inline]] bool WithConstantSize(uint32_t size, Visitor visit) {
  // clang-format off
  switch (size) {
    case 1: return visit.template operator()<1>();
    case 2: return visit.template operator()<2>();
    case 4: return visit.template operator()<4>();
    case 8: return visit.template operator()<8>();
    default: return false;
  }
  // clang-format on
}

}  // namespace sieve::reference

#endif  // REFERENCE_STORAGE_H_
