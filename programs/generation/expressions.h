// Draws expressions of a given type.

#ifndef PROGRAMS_GENERATION_EXPRESSIONS_H_
#define PROGRAMS_GENERATION_EXPRESSIONS_H_

#include <optional>

#include "programs/generation/values.h"

namespace sieve::programs {

// Each of these is valid in the context's scope. Nothing comes of one that finds no way to be.

// It is known no later than `known`.
std::optional<Expression> DrawExpression(Context& context, Type type,
                                         Constness known = Constness::kVariable);
// One made of constants where `is_folded`, though GLSL need not call it a constant expression.
std::optional<Expression> DrawInitializer(Context& context, Type type, bool is_folded);
// An assignment, an increment, or a built-in function with outputs.
std::optional<Expression> DrawUpdate(Context& context);
std::optional<Expression> DrawCall(Context& context, const Function& callee);

}  // namespace sieve::programs

#endif  // PROGRAMS_GENERATION_EXPRESSIONS_H_
