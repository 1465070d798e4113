// Finds accesses to the same memory that nothing orders.

#ifndef REFERENCE_RACES_H_
#define REFERENCE_RACES_H_

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace sieve::reference {

// Barriers order each of these apart.
enum class MemoryClass : uint8_t { kBuffer, kShared, kImage };

// An invocation's time, which fences advance.
class Clock {
 public:
  enum Reach : uint8_t { kSubgroup, kWorkgroup };

  uint32_t now() const { return now_; }
  // Takes an instruction's scope and memory semantics.
  void Fence(uint32_t scope, uint32_t semantics);
  // At a control barrier, the others learn of what was fenced.
  void Publish(Reach reach) {
    published_[reach] = fenced_[reach];
    if (reach == kWorkgroup) published_[kSubgroup] = fenced_[kSubgroup];
  }
  bool HasPublished(uint32_t time, MemoryClass memory, Reach reach) const {
    return time < published_[reach][static_cast<size_t>(memory)];
  }

 private:
  using Times = std::array<std::array<uint32_t, 3>, 2>;

  uint32_t now_ = 0;
  Times fenced_ = {};
  Times published_ = {};
};

struct Access {
  // Counted over the dispatch, from 1. Zero is no access.
  uint32_t invocation = 0;
  uint32_t time = 0;
  uint32_t step : 28 = 0;
  uint32_t writes : 1 = 0;
  // Zero unless it is atomic: 1 towards the subgroup, 2 the workgroup, 3 all invocations.
  uint32_t atomic_reach : 2 = 0;
};

// The accesses to one piece of memory that a later one may still race with. Two of each kind are
// enough but for rare patterns of subgroup barriers: a conflict needs only one other invocation.
class History {
 public:
  void Reset(uint32_t granule_bytes) {
    granule_bytes_ = granule_bytes;
    pages_.clear();
  }

  // Calls conflict(earlier) for each access that is_ordered(earlier) denies, unless both only read.
  template <typename Ordered, typename Conflict>
  void Record(uint64_t offset, uint64_t bytes, const Access& access, Ordered is_ordered,
              Conflict conflict) {
    for (uint64_t at = offset / granule_bytes_; at * granule_bytes_ < offset + bytes; ++at) {
      Cell& cell = CellAt(at);
      std::array<bool, 4> is_live = {};
      for (size_t slot = 0; slot < cell.size(); ++slot) {
        is_live[slot] = cell[slot].invocation != 0 && !is_ordered(cell[slot]);
        if (is_live[slot] && (access.writes || cell[slot].writes)) conflict(cell[slot]);
      }
      const size_t first = access.writes ? 0 : 2;
      cell[is_live[first] ? first + 1 : first] = access;
    }
  }

 private:
  static constexpr size_t kCellsInPage = 64;
  // Two writes, then two reads.
  using Cell = std::array<Access, 4>;
  using Page = std::array<Cell, kCellsInPage>;

  Cell& CellAt(uint64_t granule);

  uint32_t granule_bytes_ = 4;
  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace sieve::reference

#endif  // REFERENCE_RACES_H_
