// Draws statements, which go at the end of a list.

#ifndef PROGRAMS_GENERATION_STATEMENTS_H_
#define PROGRAMS_GENERATION_STATEMENTS_H_

#include "programs/check.h"
#include "programs/generation/values.h"

namespace sieve::programs {

// Adds about so many, those nested in them included. Their declarations join the innermost scope.
void AddStatements(Context& context, Statements& list, Surroundings around, int count);

// Makes the value, or some parts of it, outputs: new members of the program's first buffer.
void Observe(Context& context, Statements& list, const Expression& value);

}  // namespace sieve::programs

#endif  // PROGRAMS_GENERATION_STATEMENTS_H_
