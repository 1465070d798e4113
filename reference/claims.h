// Shows cheaply that plain accesses do not race, where only whole-workgroup barriers order them.
// A conflict found here is only a suspicion: races.h decides, and says why.

#ifndef REFERENCE_CLAIMS_H_
#define REFERENCE_CLAIMS_H_

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "reference/lazy.h"

namespace sieve::reference {

// When in its workgroup's run an access was, and by which lane. Zero is no access.
using Stamp = uint32_t;
inline constexpr uint32_t kLaneBits = 11;
// In the place of a lane, for reads by more than one.
inline constexpr uint32_t kSeveralLanes = (1 << kLaneBits) - 1;
inline constexpr uint32_t kLastTime = UINT32_MAX >> kLaneBits;

// The latest accesses of one workgroup to one granule.
struct Stamps {
  Stamp write = 0;
  Stamp read = 0;

  // Returns false for a conflict. Stamps below `unordered`, which is not zero, happened before.
  [[gnu::always_inline]] bool Add(Stamp own, bool writes, Stamp unordered) {
    const auto is_rival = [&](Stamp other) {
      return other >= unordered && ((other ^ own) & kSeveralLanes) != 0;
    };
    const bool conflicts = is_rival(write) || (writes && is_rival(read));
    if (writes) {
      write = own;
    } else {
      read = own | (is_rival(read) ? kSeveralLanes : 0);
    }
    return !conflicts;
  }
};

// Which workgroup uses each granule of a resource. All threads share it, and claim before they
// access, so that none ever sees what another wrote.
class Claims {
 public:
  Claims(uint64_t bytes, uint32_t granule_bytes)
      : shift_(std::countr_zero(granule_bytes)), pages_((bytes >> shift_) / kCellsInPage + 1) {}

  // For a conflict, returns the other workgroup, which may be this one.
  std::optional<uint32_t> Add(uint64_t offset, uint64_t bytes, uint32_t workgroup, Stamp own,
                              bool writes, Stamp unordered) {
    const uint32_t mine = (workgroup + 1) << 2;
    for (uint64_t at = offset >> shift_; at <= (offset + bytes - 1) >> shift_; ++at) {
      Cell& cell = pages_[at / kCellsInPage].Make(kCellsInPage)[at % kCellsInPage];
      const std::atomic_ref claim(cell.claim);
      uint32_t seen = claim.load(std::memory_order_relaxed);
      uint32_t wanted = 0;
      do {
        wanted = (seen == 0           ? mine
                  : (seen ^ mine) < 4 ? seen
                                      : seen | kIsShared) |
                 (writes ? kIsWritten : 0);
        if ((wanted & 3) == (kIsShared | kIsWritten)) return (seen >> 2) - 1;
      } while (wanted != seen &&
               !claim.compare_exchange_weak(seen, wanted, std::memory_order_relaxed));
      if ((wanted ^ mine) < 4 && !cell.stamps.Add(own, writes, unordered)) return workgroup;
    }
    return std::nullopt;
  }

 private:
  static constexpr size_t kCellsInPage = 128;
  static constexpr uint32_t kIsWritten = 1;
  static constexpr uint32_t kIsShared = 2;

  struct Cell {
    // The first workgroup plus one, above those two bits. Only that one uses the stamps.
    uint32_t claim = 0;
    Stamps stamps;
  };

  uint32_t shift_;
  std::vector<Lazy<Cell>> pages_;
};

}  // namespace sieve::reference

#endif  // REFERENCE_CLAIMS_H_
