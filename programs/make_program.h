// Cases that hold a program. Everything here is thread-safe, and depends only on its arguments.

#ifndef PROGRAMS_MAKE_PROGRAM_H_
#define PROGRAMS_MAKE_PROGRAM_H_

#include <functional>
#include <optional>
#include <span>

#include "cases/random.h"
#include "reference/reference.h"

namespace sieve::programs {

struct ProgramOptions {
  // Each program is in a dialect of one of these. There must be one.
  std::span<const Api> apis;
  // Whether the targets have a SPIR-V capability.
  std::function<bool(uint32_t capability)> allows = [](uint32_t) { return true; };
  ReferenceOptions reference;
  // Of a fresh program, against the usual. At most 100.
  uint32_t percent_of_size = 100;
};

struct ProgramCase {
  Case made;
  // The reference's run, which has no problems.
  Expected expected;
};

inline bool HasProgram(const Case& test_case) {
  return test_case.modules_size() == 1 && !test_case.modules(0).source().program().empty();
}

ProgramCase GenerateProgramCase(Random& random, const ProgramOptions& options);

// Nothing if the seed holds no program for these options, or no defined mutant came of it.
std::optional<ProgramCase> MutateProgramCase(Random& random, const ProgramOptions& options,
                                             const Case& seed);

}  // namespace sieve::programs

#endif  // PROGRAMS_MAKE_PROGRAM_H_
