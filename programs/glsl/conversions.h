// Where GLSL does a conversion that is not written out.

#ifndef PROGRAMS_GLSL_CONVERSIONS_H_
#define PROGRAMS_GLSL_CONVERSIONS_H_

#include <vector>

#include "programs/symbols.h"

namespace sieve::programs::glsl {

// Whether it asks to be implicit and can be, in a place whose type is fixed, such as an
// initializer.
bool IsImplicit(const Program& program, const Expression& expression);

// For each operand, whether it is a conversion that asks to be implicit, and that GLSL would put
// back just so. `has_explicit_types` says that GL_EXT_shader_explicit_arithmetic_types is on.
std::vector<bool> ImplicitOperands(const Expression& expression, const Symbols& symbols,
                                   bool has_explicit_types);

}  // namespace sieve::programs::glsl

#endif  // PROGRAMS_GLSL_CONVERSIONS_H_
