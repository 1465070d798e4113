// For -minimize_crash, which runs the target itself and wants only smaller inputs from the mutator.

#ifndef FUZZERS_SHRINK_STEP_H_
#define FUZZERS_SHRINK_STEP_H_

#include <functional>

#include "cases/case.pb.h"
#include "cases/random.h"

namespace sieve {

// Takes a valid case, and gives it with fewer passes, or with a few of the reducer's edits drawn at
// random. It stays valid and no less defined. It may come back no smaller.
Case ShrinkStep(Case start, Random& random, uint64_t step_limit,
                const std::function<bool(const Case&)>& is_valid);

}  // namespace sieve

#endif  // FUZZERS_SHRINK_STEP_H_
