// Making the nodes of a program, and walking them.

#ifndef PROGRAMS_TREE_H_
#define PROGRAMS_TREE_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "programs/types.h"

namespace sieve::programs {

using Statements = google::protobuf::RepeatedPtrField<Statement>;

// ---- Making ----

Expression Node(Expression::Kind kind, Type type, std::vector<Expression> operands = {});
Expression Literal(Type scalar, uint64_t bits);
// A literal of that value, which the scalar type must be able to hold.
Expression Number(Type scalar, double value);
// A constant of any type, whose scalars come from `next` in order.
Expression Constant(const Program& program, Type type,
                    const std::function<Expression(Type scalar)>& next);
Expression Filled(const Program& program, Type type, double value);
Expression Use(const Variable& variable);
Expression Operate(std::string_view operation, Type type, std::vector<Expression> operands);
Expression Convert(Expression operand, Type type);
Expression Assign(Expression place, Expression value);
// That member or element.
Expression PartOf(const Program& program, Expression whole, uint32_t part);
Statement MakeStatement(Statement::Kind kind);
Statement MakeStatement(Statement::Kind kind, Expression value);

// ---- Reading ----

std::string NameOf(const Variable& variable);
std::string NameOf(const Function& function);
std::string StructureName(uint32_t structure);

bool IsOutput(const Variable& parameter);
// A constructor of one operand that changes only the type of its scalars.
bool IsConversion(const Expression& expression);
// A member, an index or a swizzle.
bool IsSelection(const Expression& expression);
// What a chain of selections starts from.
const Expression& RootOf(const Expression& expression);

// ---- Walking. A visitor may replace the node that it gets, whose children come after it. ----

struct Visitor {
  std::function<void(Statements&)> statements;
  std::function<void(Statement&)> statement;
  std::function<void(Variable&)> variable;
  std::function<void(Expression&)> expression;
  std::function<void(Style&)> style;
};
void Walk(Program& program, const Visitor& visitor);

// The same for visitors that change nothing.
struct Reader {
  std::function<void(const Statement&)> statement;
  std::function<void(const Variable&)> variable;
  std::function<void(const Expression&)> expression;
  std::function<void(const Style&)> style;
};
void Walk(const Program& program, const Reader& reader);

// Whether a variable, a result or an expression has a type that holds such a part.
bool UsesType(const Program& program, const std::function<bool(Type)>& matches);

}  // namespace sieve::programs

#endif  // PROGRAMS_TREE_H_
