#include "programs/tree.h"

#include <set>

#include "cases/scalars.h"
#include "cases/text.h"

namespace sieve::programs {
namespace {

template <typename Node>
void Restyle(Node& node, const Visitor& visitor) {
  if (visitor.style && node.has_style()) visitor.style(*node.mutable_style());
}

void Walk(Expression& expression, const Visitor& visitor) {
  if (visitor.expression) visitor.expression(expression);
  Restyle(expression, visitor);
  for (Expression& operand : *expression.mutable_operands()) Walk(operand, visitor);
}

void Walk(Variable& variable, const Visitor& visitor) {
  if (visitor.variable) visitor.variable(variable);
  Restyle(variable, visitor);
  if (variable.has_initializer()) Walk(*variable.mutable_initializer(), visitor);
}

void Walk(Statements& statements, const Visitor& visitor) {
  if (visitor.statements) visitor.statements(statements);
  for (Statement& statement : statements) {
    if (visitor.statement) visitor.statement(statement);
    Restyle(statement, visitor);
    if (statement.has_variable()) Walk(*statement.mutable_variable(), visitor);
    if (statement.has_value()) Walk(*statement.mutable_value(), visitor);
    if (statement.has_step()) Walk(*statement.mutable_step(), visitor);
    Walk(*statement.mutable_body(), visitor);
    Walk(*statement.mutable_other(), visitor);
  }
}

}  // namespace

Expression Node(Expression::Kind kind, Type type, std::vector<Expression> operands) {
  Expression node;
  node.set_kind(kind);
  *node.mutable_type() = Stored(type);
  for (Expression& operand : operands) *node.add_operands() = std::move(operand);
  return node;
}

Expression Literal(Type scalar, uint64_t bits) {
  Expression literal = Node(Expression::LITERAL, scalar);
  literal.set_bits(bits & WidthMask(scalar.base == BOOL ? 1 : scalar.width));
  return literal;
}

Expression Number(Type scalar, double value) {
  return Literal(
      scalar, scalar.base == FLOAT ? FloatBits(value, scalar.width) : static_cast<int64_t>(value));
}

Expression Constant(const Program& program, Type type,
                    const std::function<Expression(Type scalar)>& next) {
  if (type.IsScalar()) return next(type);
  Expression constant = Node(Expression::CONSTRUCT, type);
  for (const Type part : type.IsBasic() ? std::vector(type.rows * type.columns, type.Scalar())
                                        : PartsOf(program, type))
    *constant.add_operands() = Constant(program, part, next);
  return constant;
}

Expression Filled(const Program& program, Type type, double value) {
  if (type.IsScalar()) return Number(type, value);
  if (type.IsBasic()) return Convert(Number(type.Scalar(), value), type);
  Expression constant = Node(Expression::CONSTRUCT, type);
  for (const Type part : PartsOf(program, type))
    *constant.add_operands() = Filled(program, part, value);
  return constant;
}

Expression Use(const Variable& variable) {
  Expression use = Node(Expression::VARIABLE, TypeOf(variable));
  use.set_target(variable.id());
  return use;
}

Expression Operate(std::string_view operation, Type type, std::vector<Expression> operands) {
  Expression node = Node(Expression::OPERATION, type, std::move(operands));
  node.set_operation(std::string(operation));
  return node;
}

Expression Convert(Expression operand, Type type) {
  Expression node = Node(Expression::CONSTRUCT, type);
  *node.add_operands() = std::move(operand);
  return node;
}

Expression Assign(Expression place, Expression value) {
  Expression node = Node(Expression::ASSIGN, TypeOf(place));
  *node.add_operands() = std::move(place);
  *node.add_operands() = std::move(value);
  return node;
}

Expression PartOf(const Program& program, Expression whole, uint32_t part) {
  const Type type = TypeOf(whole);
  Expression node = type.IsStruct() ? Node(Expression::MEMBER, PartsOf(program, type)[part])
                                    : Node(Expression::INDEX, type.Element());
  *node.add_operands() = std::move(whole);
  if (type.IsStruct()) {
    node.set_target(part);
  } else {
    *node.add_operands() = Literal(kInt, part);
  }
  return node;
}

Statement MakeStatement(Statement::Kind kind) {
  Statement statement;
  statement.set_kind(kind);
  return statement;
}

Statement MakeStatement(Statement::Kind kind, Expression value) {
  Statement statement = MakeStatement(kind);
  *statement.mutable_value() = std::move(value);
  return statement;
}

std::string NameOf(const Variable& variable) {
  return variable.hides().empty() ? Format("v{}", variable.id()) : variable.hides();
}

std::string NameOf(const Function& function) { return Format("f{}", function.name()); }

std::string StructureName(uint32_t structure) { return Format("S{}", structure); }

bool IsOutput(const Variable& parameter) {
  return parameter.kind() == Variable::OUT || parameter.kind() == Variable::INOUT;
}

bool IsConversion(const Expression& expression) {
  if (expression.kind() != Expression::CONSTRUCT || expression.operands_size() != 1) return false;
  const Type from = TypeOf(expression.operands(0));
  return from.IsBasic() && from.WithScalar(TypeOf(expression)) == TypeOf(expression);
}

bool IsSelection(const Expression& expression) {
  return expression.kind() >= Expression::MEMBER && expression.kind() <= Expression::SWIZZLE;
}

const Expression& RootOf(const Expression& expression) {
  const Expression* root = &expression;
  while (IsSelection(*root)) root = &root->operands(0);
  return *root;
}

void Walk(Program& program, const Visitor& visitor) {
  for (Buffer& buffer : *program.mutable_buffers()) {
    Restyle(buffer, visitor);
    for (Variable& member : *buffer.mutable_members()) Walk(member, visitor);
  }
  for (Variable& global : *program.mutable_globals()) Walk(global, visitor);
  for (Function& function : *program.mutable_functions()) {
    Restyle(function, visitor);
    for (Variable& parameter : *function.mutable_parameters()) Walk(parameter, visitor);
    Walk(*function.mutable_body(), visitor);
  }
}

void Walk(const Program& program, const Reader& reader) {
  // The walk itself writes nothing.
  Walk(const_cast<Program&>(program), Visitor{.statement = reader.statement,
                                              .variable = reader.variable,
                                              .expression = reader.expression,
                                              .style = reader.style});
}

bool UsesType(const Program& program, const std::function<bool(Type)>& matches) {
  std::set<Type> types;
  for (const Function& function : program.functions()) types.insert(Read(function.result()));
  const auto add = [&](const auto& node) { types.insert(TypeOf(node)); };
  Walk(program, Reader{.variable = add, .expression = add});
  return std::ranges::any_of(types, [&](Type type) { return Holds(program, type, matches); });
}

}  // namespace sieve::programs
