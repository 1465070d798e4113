// Repair guided by values: only what goes wrong on this run is changed, so the patterns that
// optimisers match stay bare.

#ifndef MUTATORS_REPAIR_H_
#define MUTATORS_REPAIR_H_

#include "cases/random.h"
#include "reference/reference.h"

namespace sieve {

// Runs the case and fixes the instructions that the reference names, for a few rounds. Returns the
// run of the case as it is left, which stays valid but may still have problems.
Expected Repair(Case& repaired, Random& random, const ReferenceOptions& options);

}  // namespace sieve

#endif  // MUTATORS_REPAIR_H_
