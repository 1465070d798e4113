#include "programs/glsl/conversions.h"

#include <algorithm>

#include "programs/operators.h"

namespace sieve::programs::glsl {
namespace {

// The rules of overload resolution, for one argument.
bool IsBetter(Type given, Type first, Type second) {
  if (first == second || given == second) return false;
  return given == first ||
         (given.IsInteger() && first.Scalar() == kFloat && second.Scalar() == kDouble);
}

bool IsViable(const Program& program, const Function& function, const std::vector<Type>& given) {
  return std::ranges::equal(given, function.parameters(), [&](Type type, const Variable& formal) {
    return type == TypeOf(formal) || ConvertsImplicitly(program, type, TypeOf(formal)) ||
           (IsOutput(formal) && ConvertsImplicitly(program, TypeOf(formal), type));
  });
}

// Whether arguments of these types call this function, and none of its overloads.
bool Resolves(const Program& program, const Function& callee, const std::vector<Type>& given,
              bool knows_ranks) {
  return std::ranges::all_of(program.functions(), [&](const Function& other) {
    if (&other == &callee || other.name() != callee.name() || !IsViable(program, other, given))
      return true;
    bool wins = false;
    for (int at = 0; at < other.parameters_size(); ++at) {
      const Type own = TypeOf(callee.parameters(at));
      const Type theirs = TypeOf(other.parameters(at));
      if (own != theirs && (IsOutput(other.parameters(at)) || !IsBetter(given[at], own, theirs)))
        return false;
      wins |= own != theirs;
    }
    return wins && knows_ranks;
  });
}

}  // namespace

bool IsImplicit(const Program& program, const Expression& expression) {
  return expression.style().spelling() == Style::IMPLICIT && IsConversion(expression) &&
         ConvertsImplicitly(program, TypeOf(expression.operands(0)), TypeOf(expression));
}

std::vector<bool> ImplicitOperands(const Expression& expression, const Symbols& symbols,
                                   bool has_explicit_types) {
  const Program& program = symbols.program;
  std::vector<bool> implicit;
  std::vector<Type> given;
  for (const Expression& operand : expression.operands()) {
    implicit.push_back(IsImplicit(program, operand));
    given.push_back(TypeOf(implicit.back() ? operand.operands(0) : operand));
  }
  if (!std::ranges::contains(implicit, true)) return implicit;
  const size_t count = implicit.size();
  const auto only_if = [&](bool holds) { return holds ? implicit : std::vector(count, false); };
  // One of the last two operands must have the type to which the other is converted.
  const auto balanced = [&] {
    if (implicit[count - 2]) implicit[count - 1] = false;
    return implicit;
  };
  const bool is_shift = expression.operation() == "<<" || expression.operation() == ">>";
  switch (expression.kind()) {
    case Expression::ASSIGN:
      return only_if(!is_shift);
    case Expression::CONSTRUCT:
      return only_if(!TypeOf(expression).IsBasic());
    case Expression::INDEX:
      // The integral promotions.
      return only_if(!implicit[0] && given[1].width < 32 && TypeOf(expression.operands(1)) == kInt);
    case Expression::CALL:
      return only_if(Resolves(program, symbols.Callee(expression), given, !has_explicit_types));
    case Expression::EQUAL:
    case Expression::NOT_EQUAL:
    case Expression::SELECT:
      return balanced();
    case Expression::OPERATION:
      if (!OverloadOf(program, expression)->row->IsFunction())
        return count == 2 && !is_shift ? balanced() : only_if(false);
      // As in max(x, 0): a float among the arguments leaves only the overloads for floats.
      for (size_t at = 0; at < count; ++at)
        implicit[at] =
            implicit[at] && TypeOf(expression.operands(static_cast<int>(at))).base == FLOAT;
      return only_if(!has_explicit_types && !implicit[0] && given[0].Scalar() == kFloat);
    default:
      return only_if(false);
  }
}

}  // namespace sieve::programs::glsl
