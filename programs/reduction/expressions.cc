// Replaces expressions by constants and by their own parts.

#include <ranges>

#include "programs/program_case.h"
#include "programs/reduction/edits.h"
#include "programs/symbols.h"

namespace sieve::programs {
namespace {

void Offer(Edits& edits, Expression& expression, Expression replacement) {
  edits.emplace_back(
      [&expression, replacement = std::move(replacement)] { expression = replacement; });
}

// Those whose value is used: no l-value, and no whole statement.
std::vector<Expression*> UsedValues(Program& program, const SourceMap& map) {
  std::vector<Expression*> values;
  const Expression* unused = nullptr;
  const auto note = [&](const Statement& statement) {
    if (statement.kind() == Statement::EXPRESSION) unused = &statement.value();
  };
  Walk(program, Visitor{.statement = note, .expression = [&](Expression& expression) {
                          if (&expression != unused && TypeOf(expression) != Type() &&
                              map.results.contains(&expression))
                            values.push_back(&expression);
                        }});
  return values;
}

Edits UseNumber(Program& program, double number) {
  Module module;
  const SourceMap map = Lower(program, module);
  Edits edits;
  for (Expression* value : UsedValues(program, map)) {
    Expression filled = Filled(program, TypeOf(*value), number);
    if (filled.ByteSizeLong() < value->ByteSizeLong() ||
        (value->kind() == Expression::LITERAL && value->bits() != 0 &&
         value->bits() != filled.bits()))
      Offer(edits, *value, std::move(filled));
  }
  return edits;
}

void AppendDescendants(const Expression& expression, int depth,
                       std::vector<const Expression*>& all) {
  for (const Expression& operand : expression.operands()) {
    all.push_back(&operand);
    if (depth > 1) AppendDescendants(operand, depth - 1, all);
  }
}

}  // namespace

// A constant keeps all that follows from the value, and lets the code that computed it go.
Edits UseOwnValues(Program& program) {
  constexpr uint64_t kMostSteps = 100'000;
  SourceMap map;
  const Case made = CaseOf(program, &map);
  const Expected run = RunReference(made, {.step_limit = kMostSteps, .observe = true});
  Edits edits;
  if (run.observations.empty()) return edits;
  for (Expression* value : UsedValues(program, map)) {
    const Type type = TypeOf(*value);
    const auto seen = run.observations[0].find(map.results.at(value));
    if (value->kind() == Expression::LITERAL || seen == run.observations[0].end() ||
        seen->second.first_value.size() != CountScalars(program, type))
      continue;
    Expression constant =
        Constant(program, type, [next = seen->second.first_value.begin()](Type scalar) mutable {
          return Literal(scalar, *next++);
        });
    if (value->kind() != Expression::CONSTRUCT || constant.ByteSizeLong() < value->ByteSizeLong())
      Offer(edits, *value, std::move(constant));
  }
  return edits;
}

Edits UseZeros(Program& program) { return UseNumber(program, 0); }

Edits UseOnes(Program& program) { return UseNumber(program, 1); }

Edits UseOperands(Program& program) {
  Edits edits;
  Walk(program, Visitor{.expression = [&](Expression& expression) {
         const Type type = TypeOf(expression);
         std::vector<const Expression*> parts;
         AppendDescendants(expression, 3, parts);
         for (const Expression* part : parts) {
           if (part->kind() == Expression::LITERAL && part != parts[0]) continue;
           if (TypeOf(*part) == type) {
             Offer(edits, expression, *part);
           } else if (type.IsBasic() && TypeOf(*part).IsBasic() &&
                      expression.operands(0).operands_size() + expression.operands_size() > 1) {
             Offer(edits, expression, Convert(*part, type));
           }
         }
         if (expression.kind() != Expression::ASSIGN || expression.operation().empty()) return;
         Expression plain = expression;
         plain.clear_operation();
         Offer(edits, expression, std::move(plain));
       }});
  return edits;
}

// Makes a part of a statement's expression an output in place of the whole.
Edits StoreOperands(Program& program) {
  Edits edits;
  if (program.buffers().empty()) return edits;
  Variable output;
  for (const auto& [id, entry] : SymbolsOf(program).variables)
    output.set_id(std::max(output.id(), id + 1));
  Walk(program, Visitor{.statement = [&](Statement& statement) {
         if (statement.kind() != Statement::EXPRESSION) return;
         std::vector<const Expression*> parts;
         AppendDescendants(statement.value(), 3, parts);
         for (const Expression* part : parts) {
           if (part->kind() == Expression::LITERAL || TypeOf(*part) == Type()) continue;
           edits.emplace_back([&program, &statement, part, output]() mutable {
             const Type type = TypeOf(*part);
             Expression value = type.IsBasic() && type.base == BOOL
                                    ? Convert(*part, type.WithScalar(kInt))
                                    : *part;
             *output.mutable_type() = value.type();
             *statement.mutable_value() = Assign(Use(output), std::move(value));
             *program.mutable_buffers(0)->add_members() = output;
             // What the statement wrote before must go now, or the program would only grow.
             for (const auto& remove : RemoveUnused(program) | std::views::reverse) remove();
           });
         }
       }});
  return edits;
}

}  // namespace sieve::programs
