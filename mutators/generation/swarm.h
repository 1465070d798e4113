// Swarm testing: each case draws its own mix, so that no frequent bug hides the others.

#ifndef MUTATORS_GENERATION_SWARM_H_
#define MUTATORS_GENERATION_SWARM_H_

#include <array>
#include <vector>

#include "cases/operations.h"
#include "cases/random.h"
#include "mutators/generation/numbers.h"
#include "mutators/profile.h"

namespace sieve {

enum class Feature : uint8_t {
  // Kinds of statement.
  kArithmetic,
  kComposites,
  kSelects,
  kLocals,
  kAssignments,
  kPrivates,
  kBuffers,
  kBranches,
  kSwitches,
  kLoops,
  kSweeps,
  kJumps,
  kCalls,
  kSpecOperations,
  kBuiltIns,
  kSharedMemory,
  kAtomics,
  kSubgroups,
  kImages,
  kSamplers,
  kAddresses,
  kDescriptorArrays,
  kWideAtomics,
  kCooperativeMatrices,
  // Types and values.
  kAggregates,
  kMatrices,
  kMixedSigns,
  kSpecConstants,
  kSpecializations,
  kNulls,
  kUndefs,
  kEdgeFloats,
  // Decorations.
  kNoContraction,
  kRelaxedPrecision,
  kWrapFlags,
  kHints,
  kDebugInfo,
  // Shapes that front ends seldom emit.
  kOddBranches,
  kOddLoops,
  kDeadBlocks,
  kBlockOrder,
  kPointerCopies,
  kVariablePointers,
  kDeadValues,
  // What holds of a whole case.
  kDeepFlow,
  kCommunication,
  kMaximalReconvergence,
  kCount,
};

struct Swarm {
  const Profile* profile = nullptr;
  uint32_t spirv_minor = 3;
  uint32_t instructions = 0;

  // Zero for a feature that is off.
  std::array<uint32_t, static_cast<size_t>(Feature::kCount)> weights = {};
  // Drawn from evenly, so they may repeat. Without floats, there are no float widths.
  std::vector<const Operation*> operations;
  std::vector<uint8_t> int_widths;
  std::vector<uint8_t> float_widths;
  std::vector<uint8_t> component_counts;

  uint32_t signed_percent = 0;
  // Of operands other than the one that continues a chain.
  uint32_t constant_percent = 0;
  // Of the values that start a chain: high values exercise constant folding.
  uint32_t folded_percent = 0;
  // Of integers; the others lie at the edges of their range.
  uint32_t small_percent = 0;
  Domain::Favourite favourite = Domain::Favourite::kNone;
  uint32_t max_depth = 0;
  uint32_t statements_per_block = 0;

  std::array<uint32_t, 3> local_size = {1, 1, 1};
  uint32_t workgroups = 1;
  uint32_t input_sets = 1;

  uint32_t& Weight(Feature feature) { return weights[static_cast<size_t>(feature)]; }
  uint32_t Weight(Feature feature) const { return weights[static_cast<size_t>(feature)]; }
  bool Has(Feature feature) const { return Weight(feature) != 0; }
  bool Allows(uint32_t capability) const { return profile->Allows(capability); }
  // How many times rarer the features are that matter mostly to drivers.
  uint32_t DriverRarity() const { return profile->ends_in_driver ? 1 : 5; }
  uint32_t WorkgroupSize() const { return local_size[0] * local_size[1] * local_size[2]; }
  uint32_t Invocations() const { return WorkgroupSize() * workgroups; }
};

// The profile must outlive the swarm.
Swarm DrawSwarm(Random& random, const Profile& profile);

}  // namespace sieve

#endif  // MUTATORS_GENERATION_SWARM_H_
