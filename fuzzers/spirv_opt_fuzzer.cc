// Runs the input's passes, validates the output, and compares it with the input on the reference.
// BUILD.bazel makes one target with all passes, and one for each family of them.

#include "fuzzers/case_fuzzer.h"
#include "targets/compilers/libraries.h"

#ifndef FAMILY
#define FAMILY ""
#endif

namespace sieve {

FuzzerPlan PlanFuzzer() {
  const std::string family = FAMILY;
  return {.target = "spirv-opt " + (family.empty() ? "-O" : family),
          .keeps_to_passes = !family.empty(),
          .workers = {.compiler_seconds = 0.5, .compilers = AnswerWithLibraries}};
}

}  // namespace sieve
