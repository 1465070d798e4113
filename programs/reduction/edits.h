// The ways to make a program simpler. reducers/program_reducer.cc tries them.

#ifndef PROGRAMS_REDUCTION_EDITS_H_
#define PROGRAMS_REDUCTION_EDITS_H_

#include <functional>
#include <span>
#include <vector>

#include "programs/program.pb.h"

namespace sieve::programs {

// Each changes the program that it was found in, and may leave it invalid. Any of one list can be
// applied together, the last first.
using Edits = std::vector<std::function<void()>>;

struct Reduction {
  // Takes a valid program.
  Edits (*find)(Program& program);
  // Its edits are alternatives, or cannot be applied together.
  bool is_alone = false;
};

// The coarsest first.
std::span<const Reduction> Reductions();

// ---- In statements.cc ----

Edits RemoveStatements(Program& program);
Edits UnwrapStatements(Program& program);
Edits InlineCalls(Program& program);

// ---- In expressions.cc ----

Edits UseOwnValues(Program& program);
Edits UseZeros(Program& program);
Edits UseOnes(Program& program);
Edits UseOperands(Program& program);
Edits StoreOperands(Program& program);

// ---- In declarations.cc ----

Edits RemoveUnused(Program& program);
Edits InlineVariables(Program& program);
Edits NarrowSignatures(Program& program);
Edits RemoveQualifiers(Program& program);
Edits RemoveStyles(Program& program);
Edits MergeBuffers(Program& program);
Edits Renumber(Program& program);

// ---- In types.cc ----

Edits SimplifyTypes(Program& program);
Edits RemoveMembers(Program& program);

}  // namespace sieve::programs

#endif  // PROGRAMS_REDUCTION_EDITS_H_
