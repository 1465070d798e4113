#include "reference/races.h"

#include <spirv/unified1/spirv.hpp>

namespace sieve::reference {

void Clock::Fence(uint32_t scope, uint32_t semantics) {
  // In the order of MemoryClass.
  constexpr std::array<uint32_t, 3> kMasks = {spv::MemorySemanticsUniformMemoryMask,
                                              spv::MemorySemanticsWorkgroupMemoryMask,
                                              spv::MemorySemanticsImageMemoryMask};
  ++now_;
  for (size_t memory = 0; memory < kMasks.size(); ++memory) {
    if ((semantics & kMasks[memory]) == 0 || scope == spv::ScopeInvocation) continue;
    fenced_[kSubgroup][memory] = now_;
    if (scope != spv::ScopeSubgroup) fenced_[kWorkgroup][memory] = now_;
  }
}

History::Cell& History::CellAt(uint64_t granule) {
  const size_t page = granule / kCellsInPage;
  if (page >= pages_.size()) pages_.resize(page + 1);
  if (!pages_[page]) pages_[page] = std::make_unique<Page>();
  return (*pages_[page])[granule % kCellsInPage];
}

}  // namespace sieve::reference
