// Changes a type wherever it stands, and mends the expressions that this upsets.

#include <algorithm>
#include <ranges>
#include <set>

#include "cases/scalars.h"
#include "programs/reduction/edits.h"
#include "programs/tree.h"

namespace sieve::programs {
namespace {

using TypeChange = std::function<Type(Type)>;

uint64_t ChangeBits(uint64_t bits, Type from, Type to) {
  if (from.Scalar() == to.Scalar() || to.base == STRUCT || from.base == STRUCT) return bits;
  if (from.base != FLOAT && to.base != FLOAT)
    return Literal(to.Scalar(), from.base == INT ? SignExtend(bits, from.width) : bits).bits();
  const double value = from.base == FLOAT ? FloatValue(bits, from.width)
                                          : static_cast<double>(SignExtend(bits, from.width));
  return Number(to.Scalar(), std::abs(value) < 1e9 ? value : 1).bits();
}

void Truncate(Expression& constructor, int count) {
  if (count < constructor.operands_size())
    constructor.mutable_operands()->DeleteSubrange(count, constructor.operands_size() - count);
}

// Its operands have been mended.
void Mend(Expression& expression) {
  if (expression.operands().empty()) return;
  const Type type = TypeOf(expression);
  const Type first = TypeOf(expression.operands(0));
  const bool is_constructor = expression.kind() == Expression::CONSTRUCT;
  if (first == type && (is_constructor || (IsSelection(expression) && !type.IsVector()))) {
    expression = Expression(expression.operands(0));
  } else if (expression.kind() == Expression::SWIZZLE) {
    expression.mutable_components()->Truncate(
        std::min<int>(type.rows, expression.components_size()));
    for (uint32_t& component : *expression.mutable_components()) component %= first.rows;
  } else if (expression.kind() == Expression::INDEX) {
    Expression& index = *expression.mutable_operands(1);
    if (index.kind() == Expression::LITERAL) index.set_bits(index.bits() % first.Length());
  } else if (is_constructor && type.IsArray()) {
    Truncate(expression, static_cast<int>(type.Length()));
  } else if (is_constructor && type.IsBasic()) {
    int count = 0;
    for (int scalars = 0; count < expression.operands_size() && scalars < type.rows * type.columns;
         ++count)
      scalars +=
          TypeOf(expression.operands(count)).rows * TypeOf(expression.operands(count)).columns;
    Truncate(expression, count);
  }
}

void Retype(Program& program, const TypeChange& change) {
  const auto retype = [&](StoredType& stored) { stored = Stored(change(Read(stored))); };
  for (Structure& structure : *program.mutable_structures())
    std::ranges::for_each(*structure.mutable_members(), retype);
  for (Function& function : *program.mutable_functions()) {
    if (function.has_result()) retype(*function.mutable_result());
  }
  std::vector<Expression*> expressions;
  const auto of_variable = [&](Variable& variable) {
    const Type old = TypeOf(variable);
    retype(*variable.mutable_type());
    for (uint64_t& bits : *variable.mutable_values())
      bits = ChangeBits(bits, old, TypeOf(variable));
  };
  const auto of_expression = [&](Expression& expression) {
    const Type old = TypeOf(expression);
    retype(*expression.mutable_type());
    if (expression.kind() == Expression::LITERAL)
      expression.set_bits(ChangeBits(expression.bits(), old, TypeOf(expression)));
    expressions.push_back(&expression);
  };
  Walk(program, Visitor{.variable = of_variable, .expression = of_expression});
  for (Expression* expression : expressions | std::views::reverse) Mend(*expression);
}

// The new type in place of the old, also as the element of an array.
TypeChange Replacing(Type old, Type simpler) {
  return [=](Type type) {
    std::vector<uint32_t> outer;
    Type part = type;
    for (; part != old && part.IsArray(); part = part.Element()) outer.push_back(part.Length());
    if (part != old) return type;
    part = simpler;
    for (const uint32_t length : outer | std::views::reverse) part = part.ArrayOf(length);
    return part;
  };
}

std::vector<TypeChange> ChangesOf(const Program& program, Type old) {
  std::vector<TypeChange> changes;
  if (old.IsArray()) {
    changes.push_back(Replacing(old, old.Element()));
    if (old.Length() > 2) changes.push_back(Replacing(old, old.Element().ArrayOf(2)));
    if (old.Length() > 1) changes.push_back(Replacing(old, old.Element().ArrayOf(1)));
  } else if (old.IsStruct() && PartsOf(program, old).size() == 1) {
    changes.push_back(Replacing(old, PartsOf(program, old)[0]));
  } else if (old.IsVector() || old.IsMatrix()) {
    // Vectors of one size go together, whatever their scalars.
    for (const uint8_t size : {1, 2}) {
      changes.emplace_back([=](Type type) {
        if (type.rows == old.rows && type.columns == old.columns) {
          type.rows = size;
          type.columns = std::min(type.columns, size);
        }
        return type;
      });
    }
    changes.push_back(Replacing(old, old.Element()));
  }
  for (const Type simpler : {kInt, Type{old.base, 32}}) {
    if (!old.IsScalar() || old == simpler) continue;
    changes.emplace_back([=](Type type) {
      if (type.Scalar() != old) return type;
      type.base = simpler.base;
      type.width = simpler.width;
      return type;
    });
  }
  return changes;
}

}  // namespace

Edits SimplifyTypes(Program& program) {
  std::set<Type> types;
  UsesType(program, [&](Type type) {
    if (type.IsBasic()) types.insert(type.Scalar());
    types.insert(type);
    return false;
  });
  Edits edits;
  for (const Type type : types | std::views::reverse) {
    for (TypeChange& change : ChangesOf(program, type))
      edits.emplace_back([&program, change = std::move(change)] { Retype(program, change); });
  }
  return edits;
}

Edits RemoveMembers(Program& program) {
  Edits edits;
  for (int number = 0; number < program.structures_size(); ++number) {
    const Type type = {.base = STRUCT, .structure = static_cast<uint8_t>(number)};
    if (!UsesType(program, [&](Type used) { return used == type; })) continue;
    const uint32_t count = PartsOf(program, type).size();
    for (uint32_t member = 0; count > 1 && member < count; ++member) {
      edits.emplace_back([&program, type, member] {
        const int at = static_cast<int>(member);
        program.mutable_structures(type.structure)->mutable_members()->DeleteSubrange(at, 1);
        Walk(program, Visitor{.expression = [&](Expression& node) {
               if (node.kind() == Expression::CONSTRUCT && TypeOf(node) == type)
                 node.mutable_operands()->DeleteSubrange(at, 1);
               if (node.kind() == Expression::MEMBER && TypeOf(node.operands(0)) == type &&
                   node.target() > member)
                 node.set_target(node.target() - 1);
             }});
      });
    }
  }
  return edits;
}

}  // namespace sieve::programs
