#include "programs/generation/guards.h"

#include "cases/scalars.h"

namespace sieve::programs {
namespace {

Expression With(Expression value, std::string_view operation,
                std::initializer_list<double> numbers) {
  const Type type = TypeOf(value);
  Expression result = Operate(operation, type, {});
  *result.add_operands() = std::move(value);
  for (const double number : numbers) *result.add_operands() = Number(type.Scalar(), number);
  return result;
}

Expression GuardFloat(Random& random, Expression value, Domain domain) {
  if (domain == Domain::kLow) return With(std::move(value), "clamp", {0, 1});
  if (domain == Domain::kHigh) return With(std::move(value), "clamp", {2, 4});
  if (domain == Domain::kNotNegative) return With(std::move(value), "abs", {});
  return random.OneIn(2) ? With(std::move(value), "max", {0.5})
                         : With(With(std::move(value), "abs", {}), "+", {1});
}

Expression GuardInteger(Random& random, Expression value, Domain domain, uint32_t width) {
  const Type type = TypeOf(value);
  switch (domain) {
    case Domain::kShift:
      return With(std::move(value), "&", {width - 1.0});
    case Domain::kBitField:
      return With(std::move(value), "&", {15});
    case Domain::kLow:
      return With(std::move(value), "&", {1});
    case Domain::kHigh:
      return With(With(std::move(value), "&", {1}), "+", {2});
    case Domain::kNotNegative:
      if (type.base == UINT) return value;
      if (random.OneIn(2)) return With(std::move(value), "max", {0});
      return Operate("&", type, {value, Literal(type.Scalar(), WidthMask(type.width - 1))});
    default:
      if (random.OneIn(2)) return With(std::move(value), type.base == UINT ? "|" : "max", {1});
      const bool is_negative = domain == Domain::kDivisor && type.base == INT && random.OneIn(2);
      return With(With(std::move(value), "&", {15}), is_negative ? "-" : "+",
                  {is_negative ? 17.0 : 1.0});
  }
}

}  // namespace

Expression Guard(Random& random, Expression value, Domain domain, uint32_t width) {
  if (domain == Domain::kAny) return value;
  return value.type().base() == FLOAT ? GuardFloat(random, std::move(value), domain)
                                      : GuardInteger(random, std::move(value), domain, width);
}

}  // namespace sieve::programs
