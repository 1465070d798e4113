// Makes programs and changes them. The results are valid, but their values may be undefined.

#ifndef PROGRAMS_GENERATION_GENERATE_H_
#define PROGRAMS_GENERATION_GENERATE_H_

#include <string_view>

#include "cases/case.pb.h"
#include "cases/result.h"
#include "programs/generation/swarm.h"

namespace sieve::programs {

// In a dialect of that API. Now and then the parts do not fit together, and the error says why.
Result<Program> GenerateProgram(Random& random, Api api, const CapabilityCheck& allows,
                                uint32_t percent_of_size);

// Applies one mutator to a valid program, and returns its name. On an error the program is spoiled.
Result<std::string_view> MutateProgram(Program& program, Random& random,
                                       const CapabilityCheck& allows);

}  // namespace sieve::programs

#endif  // PROGRAMS_GENERATION_GENERATE_H_
