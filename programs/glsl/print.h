// Prints a program as GLSL. This folder is all that knows GLSL's syntax.

#ifndef PROGRAMS_GLSL_PRINT_H_
#define PROGRAMS_GLSL_PRINT_H_

#include <string>

#include "programs/program.pb.h"

namespace sieve::programs::glsl {

// The program must be valid. A specialization constant's id is that of its variable.
std::string Print(const Program& program);

}  // namespace sieve::programs::glsl

#endif  // PROGRAMS_GLSL_PRINT_H_
