#include "programs/generation/places.h"

#include <algorithm>
#include <bit>

#include "cases/scalars.h"

namespace sieve::programs {
namespace {

// Its form keeps it below the length.
Expression DrawIndex(Context& context, uint32_t length, const Route& route) {
  Random& random = context.random;
  // In a long array, what counts is an index near the limit of a narrow type.
  const bool is_long = length > kMostScalarsInValue;
  Type type = kInt;
  for (int draws = is_long ? 4 : 1; draws > 0; --draws) {
    const Type drawn = random.Pick(context.swarm.scalars);
    if (drawn.IsInteger() && (!is_long || drawn.width <= type.width)) type = drawn;
  }
  const uint64_t last =
      std::min<uint64_t>(length - 1, WidthMask(type.width - (type.base == INT ? 1 : 0)));
  Expression index = Literal(type, random.Below(last + 1));
  if (route.draw_integer && !random.OneIn(3)) {
    Expression any = route.draw_integer(type);
    const uint32_t form = random.Below(3);
    if (is_long && random.OneIn(2)) {
      index =
          Operate("-", type, {Literal(type, last), Operate("&", type, {any, Literal(type, 7)})});
    } else if (form == 0) {
      index = Operate("&", type, {any, Literal(type, std::bit_floor(last + 1) - 1)});
    } else if (type.base == INT) {
      index = Operate("clamp", type, {any, Literal(type, 0), Literal(type, last)});
    } else if (form == 1 && last != WidthMask(type.width)) {
      index = Operate("%", type, {any, Literal(type, last + 1)});
    } else {
      index = Operate("min", type, {any, Literal(type, last)});
    }
  }
  if (type.width == 32) return index;
  index = Convert(std::move(index), kInt);
  index.mutable_style()->set_spelling(Style::IMPLICIT);
  return index;
}

Expression Swizzle(Random& random, Expression value, uint32_t count, bool is_written) {
  const Type type = TypeOf(value);
  std::vector<uint32_t> order(type.rows);
  for (uint32_t at = 0; at < type.rows; ++at) order[at] = at;
  random.Shuffle(order);
  Expression swizzle = Node(Expression::SWIZZLE, type.WithRows(count));
  for (uint32_t at = 0; at < count; ++at)
    swizzle.add_components(is_written ? order[at] : random.Below(type.rows));
  *swizzle.add_operands() = std::move(value);
  return swizzle;
}

}  // namespace

bool Reaches(const Program& program, Type from, const Route& route) {
  const Type wanted = route.wanted;
  return Holds(program, from, [&](Type part) {
    if (part == wanted) return true;
    return part.IsBasic() && !part.IsScalar() && wanted == part.WithRows(wanted.rows) &&
           (!route.is_written || wanted.rows <= part.rows);
  });
}

Expression Descend(Context& context, Expression value, const Route& route) {
  Random& random = context.random;
  const Program& program = context.program;
  const Type type = TypeOf(value);
  const uint32_t rows = route.wanted.rows;
  const bool takes_swizzle = type.IsVector() || (type.IsScalar() && !IsEs(program));
  if (takes_swizzle && context.Uses(Feature::kPartsOfValues, type.IsScalar() ? 4 : 25)) {
    const uint32_t count =
        route.is_written ? random.Between(rows, type.rows) : random.Between(2, 4);
    return Descend(context, Swizzle(random, std::move(value), count, route.is_written), route);
  }
  if (type == route.wanted) return value;
  if (type.IsVector() && (rows > 1 || random.Percent(60)))
    return Swizzle(random, std::move(value), rows, route.is_written);
  if (!type.IsStruct()) {
    Expression element = Node(Expression::INDEX, type.Element());
    *element.add_operands() = std::move(value);
    *element.add_operands() = DrawIndex(context, type.Length(), route);
    return Descend(context, std::move(element), route);
  }
  std::vector<uint32_t> members;
  for (uint32_t at = 0; const Type member : PartsOf(program, type)) {
    if (Reaches(program, member, route)) members.push_back(at);
    ++at;
  }
  return Descend(context, PartOf(program, std::move(value), random.Pick(members)), route);
}

}  // namespace sieve::programs
