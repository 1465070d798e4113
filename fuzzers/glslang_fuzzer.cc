// Compiles generated GLSL programs, and compares glslang's output with our own lowering on the
// reference.

#include "fuzzers/case_fuzzer.h"
#include "targets/compilers/libraries.h"

namespace sieve {

FuzzerPlan PlanFuzzer() {
  return {.target = "glslang",
          .workers = {.compiler_seconds = 3, .compilers = AnswerWithLibraries},
          .profile = {.program_percent = 100, .program_apis = {VULKAN, VULKAN, OPENGL, OPENGL_ES}}};
}

}  // namespace sieve
