#include "programs/reduction/edits.h"

namespace sieve::programs {

std::span<const Reduction> Reductions() {
  static constexpr Reduction kReductions[] = {
      {RemoveStatements},
      {RemoveUnused},
      {RemoveStyles},
      {UnwrapStatements, true},
      {StoreOperands, true},
      {UseOwnValues},
      {UseOperands, true},
      {RemoveQualifiers},
      {InlineVariables, true},
      {NarrowSignatures, true},
      {InlineCalls, true},
      {RemoveMembers, true},
      {SimplifyTypes, true},
      {UseZeros},
      {UseOnes},
      {MergeBuffers, true},
      {Renumber, true},
  };
  return kReductions;
}

}  // namespace sieve::programs
