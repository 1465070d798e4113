// Our own compiler from a program to SPIR-V, so that the expected result never comes from a
// compiler under test. Where GLSL promises less than SPIR-V, the module says so.

#ifndef PROGRAMS_LOWERING_LOWER_H_
#define PROGRAMS_LOWERING_LOWER_H_

#include <unordered_map>
#include <vector>

#include "cases/case.pb.h"
#include "programs/program.pb.h"

namespace sieve::programs {

// Ties a module's ids to the expressions of its program.
struct SourceMap {
  // By id, the innermost expression that an instruction was made for, or null.
  std::vector<const Expression*> origins;
  // The id of each expression's value. L-values and code after a jump have none.
  std::unordered_map<const Expression*, uint32_t> results;
};

// Fills in the SPIR-V of an empty module, from a valid program. Specialization constants have the
// values that the pipeline gives them.
SourceMap Lower(const Program& program, Module& module);

}  // namespace sieve::programs

#endif  // PROGRAMS_LOWERING_LOWER_H_
