// Holds a run in lockstep against one of one invocation at a time.

#ifndef REFERENCE_SAME_RUN_TEST_H_
#define REFERENCE_SAME_RUN_TEST_H_

#include "reference/reference.h"

namespace sieve {

// Expects the same outputs, bounds and problems from both, and from three threads the very same
// words as from one. Returns whether lockstep got to the end of a dispatch.
bool ExpectSameInLockstep(const Case& test_case, ReferenceOptions options = {});

}  // namespace sieve

#endif  // REFERENCE_SAME_RUN_TEST_H_
