// Whether an expression is valid in a scope: its types fit, and GLSL fixes the order of its
// effects.

#ifndef PROGRAMS_CHECK_EXPRESSION_H_
#define PROGRAMS_CHECK_EXPRESSION_H_

#include "cases/result.h"
#include "programs/scope.h"

namespace sieve::programs {

struct Facts {
  // By the specification. A compiler may fold more.
  Constness constness = Constness::kConstant;
  Effects effects;
};

// The error names the rule that it breaks.
Result<Facts> CheckExpression(const Expression& expression, const Scope& scope);

// Whether a declaration or a constructor can name the type here.
bool CanName(Type type, const Scope& scope);

}  // namespace sieve::programs

#endif  // PROGRAMS_CHECK_EXPRESSION_H_
