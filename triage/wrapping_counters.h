#ifndef TRIAGE_WRAPPING_COUNTERS_H_
#define TRIAGE_WRAPPING_COUNTERS_H_

#include <set>

#include "cases/index.h"

namespace sieve {

// The additions and subtractions of a constant that move a loop's counter away from its limit, or
// far past it, so that the counter wraps before the loop's test ends it. A compiler that gets this
// wrong makes the loop run for ever.
std::set<Id> WrappingSteps(const Index& index, const Function& function);

}  // namespace sieve

#endif  // TRIAGE_WRAPPING_COUNTERS_H_
