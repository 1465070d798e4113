// Keeps an operand in its domain, in the ways that people write.

#ifndef PROGRAMS_GENERATION_GUARDS_H_
#define PROGRAMS_GENERATION_GUARDS_H_

#include "programs/generation/values.h"

namespace sieve::programs {

// For a scalar or a vector of numbers. `width` is that of the number which a shift moves.
Expression Guard(Random& random, Expression value, Domain domain, uint32_t width = 32);

}  // namespace sieve::programs

#endif  // PROGRAMS_GENERATION_GUARDS_H_
