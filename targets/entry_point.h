// What one entry point of a valid module reaches.

#ifndef TARGETS_ENTRY_POINT_H_
#define TARGETS_ENTRY_POINT_H_

#include <array>
#include <unordered_set>
#include <vector>

#include "cases/interface.h"

namespace sieve {

// The function, those that it calls, and every id that they mention.
std::unordered_set<Id> ReachedIds(const Index& index, Id function);

// The module's descriptors; is_used speaks of this function and its callees alone.
std::vector<Descriptor> DescriptorsOf(const Index& index, Id function);

// Whether the module imports DebugPrintf.
bool Prints(const Module& module);

// What a pipeline asks of a device. A size that OpSpecConstantOp computes counts as 1.
struct Footprint {
  std::array<uint64_t, 3> workgroup_size = {1, 1, 1};
  // Doubles, since they may be far too large for any device.
  double shared_bytes = 0;
  double push_constant_bytes = 0;

  double Invocations() const {
    return 1.0 * workgroup_size[0] * workgroup_size[1] * workgroup_size[2];
  }
};
Footprint FootprintOf(const Index& index, Id function, const Pipeline& pipeline);

}  // namespace sieve

#endif  // TARGETS_ENTRY_POINT_H_
