#ifndef CASES_NEGATION_H_
#define CASES_NEGATION_H_

#include "cases/index.h"

namespace sieve {

// The x of 0 - x or of x * -1, or zero. Compilers make a negation of both, and so share its faults.
Id NegatedBy(const Index& index, const Instruction& operation);

}  // namespace sieve

#endif  // CASES_NEGATION_H_
