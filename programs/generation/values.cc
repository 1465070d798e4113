#include "programs/generation/values.h"

#include <cmath>

#include "cases/scalars.h"

namespace sieve::programs {
namespace {

using enum Feature;

// Of few bits, so that arithmetic on them stays exact.
double DrawFloat(Context& context, uint32_t width) {
  Random& random = context.random;
  if (random.OneIn(6)) return 0;
  double value = random.Between(1, 16);
  value /= random.Pick({1, 1, 2, 4});
  if (context.Uses(kExtremeValues, 15)) {
    // Doubles are promised only single precision, so a long literal of one need not be read
    // exactly.
    const int reach = width == 32 ? random.Pick({12, 31, 64, 120}) : 10;
    value = std::ldexp(value, static_cast<int>(random.Below(2 * reach)) - reach);
  }
  return random.OneIn(3) ? -value : value;
}

uint64_t DrawInteger(Context& context, Type scalar) {
  Random& random = context.random;
  if (!context.Uses(kExtremeValues, 40)) {
    const uint64_t small = random.Below(random.OneIn(4) ? 128 : 9);
    return scalar.base == INT && random.OneIn(3) ? -small : small;
  }
  if (random.OneIn(3)) return random.Bits();
  // Near the limits of every width.
  const uint32_t bit = random.Pick({7, 8, 15, 16, 31, 32, 63, 24});
  const uint64_t near = (1ULL << std::min(bit, scalar.width - 1U)) + random.Pick({-1, 0, 0, 1});
  return random.OneIn(4) ? -near : near;
}

double DrawInDomain(Random& random, Type scalar, Domain domain, uint32_t width) {
  const bool is_float = scalar.base == FLOAT;
  switch (domain) {
    case Domain::kShift:
      return random.OneIn(4) ? width - 1 : random.Below(width);
    case Domain::kBitField:
      return random.Pick({0, 0, 1, 3, 8, 15, 16, 16, 31, 32});
    case Domain::kLow:
      return is_float ? random.Below(5) / 4.0 : random.Below(2);
    default:
      return random.Between(2, 4);
  }
}

}  // namespace

Variable Context::NewVariable(Type type) {
  Variable variable;
  variable.set_id(next_id++);
  *variable.mutable_type() = Stored(type);
  variable.set_is_mediump(type.width == 32 && type.base != BOOL && Uses(kMediump, 35));
  return variable;
}

Type DrawBasicType(Context& context) {
  Type type = context.random.Pick(context.swarm.scalars);
  if (type.base == FLOAT && context.Uses(kMatrices, 35)) {
    type.rows = context.random.Pick({2, 2, 3, 4});
    type.columns = context.random.OneIn(2) ? type.rows : context.random.Between(2, 4);
  } else if (context.Uses(kVectors, 45)) {
    type.rows = context.random.Between(2, 4);
  }
  return type;
}

Type DrawType(Context& context) {
  constexpr uint64_t kUsualScalars = 24;
  Random& random = context.random;
  const Program& program = context.program;
  if (auto names = context.scope.names(); !names.empty() && random.OneIn(2)) {
    Type type = TypeOf(*random.Pick(names).variable);
    while (!type.IsScalar() && (random.OneIn(4) || CountScalars(program, type) > kUsualScalars)) {
      const std::vector<Type> parts = PartsOf(program, type);
      type = random.Pick(parts);
    }
    return type;
  }
  Type type = DrawBasicType(context);
  if (!program.structures().empty() && random.OneIn(4))
    type = {.base = STRUCT,
            .structure = static_cast<uint8_t>(random.Below(program.structures_size()))};
  while (type.lengths.back() == 0 && context.Uses(kArrays, 30)) {
    const Type array = type.ArrayOf(random.Pick({1, 2, 2, 3, 4}));
    if (CountScalars(program, array) <= kUsualScalars) type = array;
  }
  return type;
}

uint64_t DrawBits(Context& context, Type scalar, Domain domain, uint32_t width) {
  Random& random = context.random;
  if (scalar.base == BOOL) return random.Below(2);
  if (domain >= Domain::kShift)
    return Number(scalar, DrawInDomain(random, scalar, domain, width)).bits();
  const bool is_float = scalar.base == FLOAT;
  uint64_t bits = is_float ? FloatBits(DrawFloat(context, scalar.width), scalar.width)
                           : DrawInteger(context, scalar) & WidthMask(scalar.width);
  if (domain == Domain::kAny) return bits;
  if (scalar.base != UINT && (domain != Domain::kDivisor || bits == WidthMask(scalar.width)))
    bits &= WidthMask(scalar.width - 1);
  return bits == 0 && domain != Domain::kNotNegative ? Number(scalar, 2).bits() : bits;
}

Expression DrawConstant(Context& context, Type type, Domain domain, uint32_t width) {
  const auto next = [&](Type scalar) {
    return Literal(scalar, DrawBits(context, scalar, domain, width));
  };
  const bool may_splat = type.IsVector() || (type.IsMatrix() && domain == Domain::kAny);
  return may_splat && context.random.OneIn(4) ? Convert(next(type.Scalar()), type)
                                              : Constant(context.program, type, next);
}

}  // namespace sieve::programs
