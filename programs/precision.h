// The precision that GLSL promises an expression. Where the specifications or the compilers leave
// room, these take the lower one, which only makes the reference expect less.

#ifndef PROGRAMS_PRECISION_H_
#define PROGRAMS_PRECISION_H_

#include "programs/symbols.h"

namespace sieve::programs {

// An expression with none, such as a literal, takes that of what consumes it.
enum class Precision : uint8_t { kNone, kLow, kMedium, kHigh };

Precision PrecisionOf(const Variable& variable);
// Of its value.
Precision PrecisionOf(const Expression& expression, const Symbols& symbols);
// At which it works on its operands.
Precision WorkingPrecision(const Expression& expression, const Symbols& symbols);

}  // namespace sieve::programs

#endif  // PROGRAMS_PRECISION_H_
