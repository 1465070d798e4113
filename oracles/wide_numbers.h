// Bounds for the worst order of a long sum can be too wide to vouch for a value. It has still been
// checked if it lies near the reference's own, since no fault has then moved it far.

#ifndef ORACLES_WIDE_NUMBERS_H_
#define ORACLES_WIDE_NUMBERS_H_

#include "reference/reference.h"

namespace sieve {

// Whether there are numbers whose bounds are too wide, and every one differs from the reference's
// own value by at most 1% of the largest inexact number of its resource.
bool AreWideNumbersNear(const Expected& expected, const Outputs& actual);

}  // namespace sieve

#endif  // ORACLES_WIDE_NUMBERS_H_
