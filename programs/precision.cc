#include "programs/precision.h"

#include <algorithm>

#include "programs/operators.h"

namespace sieve::programs {
namespace {

using enum Precision;

Precision Highest(const Expression& expression, const Symbols& symbols) {
  Precision highest = kNone;
  for (const Expression& operand : expression.operands())
    highest = std::max(highest, PrecisionOf(operand, symbols));
  return highest;
}

// For what may go by its first operand alone: a shift or a built-in function.
Precision Lowest(const Expression& expression, const Symbols& symbols) {
  Precision lowest = PrecisionOf(expression.operands(0), symbols);
  for (int at = 1; at < expression.operands_size(); ++at) {
    const Precision other = PrecisionOf(expression.operands(at), symbols);
    if (other != kNone && other < (lowest == kNone ? kHigh : lowest)) lowest = other;
  }
  return lowest;
}

}  // namespace

Precision PrecisionOf(const Variable& variable) { return variable.is_mediump() ? kMedium : kHigh; }

Precision PrecisionOf(const Expression& expression, const Symbols& symbols) {
  if (expression.type().base() == BOOL) return kNone;
  if (expression.type().base() == STRUCT) return kHigh;
  if (expression.kind() == Expression::OPERATION) {
    const Operator& row = *OverloadOf(symbols.program, expression)->row;
    if (row.Has(Operator::kGivesLowp)) return kLow;
    if (row.Has(Operator::kGivesMediump)) return kMedium;
  }
  return WorkingPrecision(expression, symbols);
}

Precision WorkingPrecision(const Expression& expression, const Symbols& symbols) {
  switch (expression.kind()) {
    case Expression::VARIABLE:
      return PrecisionOf(*symbols.Find(expression).variable);
    case Expression::LENGTH:
      return kNone;
    case Expression::CALL:
      return kHigh;
    case Expression::COMMA:
      return PrecisionOf(expression.operands(1), symbols);
    case Expression::ASSIGN:
      return PrecisionOf(expression.operands(0), symbols);
    case Expression::INDEX: {
      const Precision whole = PrecisionOf(expression.operands(0), symbols);
      if (whole != kNone) return whole;
      const Precision index = PrecisionOf(expression.operands(1), symbols);
      return index == kHigh ? kNone : index;
    }
    // Whether the operand that is not chosen counts as consumed is not settled.
    case Expression::SELECT: {
      const auto [lower, higher] = std::minmax({PrecisionOf(expression.operands(1), symbols),
                                                PrecisionOf(expression.operands(2), symbols)});
      return lower == kNone && higher != kHigh ? higher : lower;
    }
    case Expression::OPERATION: {
      const std::string& name = expression.operation();
      const bool is_shift = name == "<<" || name == ">>";
      return is_shift || OverloadOf(symbols.program, expression)->row->IsFunction()
                 ? Lowest(expression, symbols)
                 : Highest(expression, symbols);
    }
    default:
      return expression.type().base() == STRUCT ? kHigh : Highest(expression, symbols);
  }
}

}  // namespace sieve::programs
