// A program as a case, and what the reference says of it.

#ifndef PROGRAMS_PROGRAM_CASE_H_
#define PROGRAMS_PROGRAM_CASE_H_

#include <optional>

#include "programs/lowering/lower.h"
#include "programs/make_program.h"

namespace sieve::programs {

// One dispatch of one invocation. Its module holds the tree, the GLSL and our own SPIR-V. The
// program must be valid.
Case CaseOf(const Program& program, SourceMap* map = nullptr);

// Nothing unless the case holds a valid one.
std::optional<Program> ProgramOf(const Case& test_case);

Api ApiOf(const Program& program);

// Whether GLSL fixes all that this run of the program's case leaves in its buffers.
bool IsDefined(const Program& program, const Expected& run);

// Replaces the expressions that the reference finds undefined or open. Returns the case, and the
// run that shows it to be defined.
std::optional<ProgramCase> Repair(Program& program, ReferenceOptions options);

}  // namespace sieve::programs

#endif  // PROGRAMS_PROGRAM_CASE_H_
