// Which trees are programs. The printer and the lowering take only those.
//
// A valid program is one that a compiler must accept, and in which GLSL fixes the order of all
// effects. Whether its values are defined is for the reference to say.

#ifndef PROGRAMS_CHECK_H_
#define PROGRAMS_CHECK_H_

#include <functional>

#include "programs/check_expression.h"

namespace sieve::programs {

// What a statement stands in.
struct Surroundings {
  // The function's result.
  Type result;
  bool can_break = false;
  bool can_continue = false;
};

// Is told of each statement of a function, a branch or a loop before it is checked.
using StatementObserver = std::function<void(const Statement&, const Scope&, Surroundings)>;

// Takes any tree. The error names the rule that it breaks.
Result<> CheckProgram(const Program& program, const StatementObserver& observe = {});

// These two check one part, and add it to the scope.
Result<> CheckDeclaration(const Variable& variable, Scope& scope);
Result<> CheckFunction(const Function& function, Scope& scope);

// Whether the dialect has such a buffer, and its layout is settled.
Result<> CheckBuffer(const Program& program, const Buffer& buffer);

}  // namespace sieve::programs

#endif  // PROGRAMS_CHECK_H_
