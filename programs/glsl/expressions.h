// Prints expressions as GLSL, with only the parentheses that precedence needs.

#ifndef PROGRAMS_GLSL_EXPRESSIONS_H_
#define PROGRAMS_GLSL_EXPRESSIONS_H_

#include <string>

#include "programs/glsl/preprocessor.h"
#include "programs/symbols.h"

namespace sieve::programs::glsl {

class ExpressionPrinter {
 public:
  ExpressionPrinter(const Program& program, Preprocessor& preprocessor, bool has_explicit_types)
      : symbols_(SymbolsOf(program)),
        preprocessor_(preprocessor),
        has_explicit_types_(has_explicit_types) {}

  // As a statement or a condition holds it.
  std::string Print(const Expression& expression);
  // These two are for places that convert it to their own type.
  std::string PrintResult(const Expression& expression);
  std::string PrintInitializer(const Expression& expression);

  // Empty if its members stand by themselves.
  std::string InstanceName(const Buffer& buffer) const;

 private:
  // In parentheses unless it binds at least so tightly.
  std::string Print(const Expression& expression, int least_precedence);
  // The token that stands for the node: its operator, its name or its number.
  std::string WordOf(const Expression& expression, Random& random) const;
  std::string Compose(const Expression& expression, const std::string& word,
                      const std::vector<std::string>& operands, Random& random) const;

  const Symbols symbols_;
  Preprocessor& preprocessor_;
  const bool has_explicit_types_;
};

}  // namespace sieve::programs::glsl

#endif  // PROGRAMS_GLSL_EXPRESSIONS_H_
