#include "mutators/generation/numbers.h"

#include <cmath>
#include <limits>

#include "cases/scalars.h"

namespace sieve {
namespace {

uint64_t SmallInteger(Random& random) {
  if (random.OneIn(2)) return random.Pick({0, 1, 1, 2, 2, 3, 4, -1});
  return random.OneIn(4) ? -uint64_t{random.Below(10)} : random.Below(18);
}

uint64_t EdgeInteger(Random& random, uint32_t width) {
  const uint64_t minimum = 1ULL << (width - 1);
  const uint64_t power = 1ULL << random.Below(width);
  const uint64_t near = random.Pick({-1, 1, 1, 2});
  const uint64_t any = random.Bits();
  return random.Pick<uint64_t>({0,
                                ~0ULL,
                                ~0ULL,
                                minimum,
                                minimum,
                                minimum - 1,
                                minimum + near,
                                minimum / 2 + (any & (minimum / 2 - 1)),
                                power,
                                power,
                                power - 1,
                                power + near,
                                -power,
                                ~power,
                                width + near - 1,
                                0xffULL << (8 * (any % (width / 8))),
                                1ULL << (width / 2),
                                any,
                                any,
                                any >> (64 - width / 2)});
}

double TameFloat(Random& random) {
  if (random.OneIn(2)) return random.Pick({0.0, 1.0, 1.0, -1.0, 2.0, -2.0, 0.5, 4.0});
  const double whole = static_cast<int>(random.Below(19)) - 7;
  return whole / random.Pick({1, 1, 2, 4});
}

uint64_t WildFloat(Random& random, uint32_t width) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double sign = random.Pick({1, 1, -1});
  const double power = std::ldexp(1, random.Pick({-14, -10, 7, 8, 11, 15, 16, 23, 24, 31, 32, 63}));
  const double any = random.Below(100'000) / 997.0;
  if (random.OneIn(12)) return random.Pick<uint64_t>({1, FloatBits(kInfinity, width) - 1});
  return FloatBits(sign * random.Pick({0.0, 0.1, 1.0 / 3, power, power, power - 1, power + 1, any,
                                       any, kInfinity, std::numeric_limits<double>::quiet_NaN()}),
                   width);
}

uint64_t DrawFloat(Random& random, uint32_t width, Domain domain) {
  switch (domain.kind) {
    case Domain::Kind::kBelow:
      return FloatBits(random.Below(domain.number), width);
    case Domain::Kind::kPositive:
      return FloatBits(random.Between(1, 16) / 2.0, width);
    case Domain::Kind::kFraction:
      return FloatBits(random.Between(1, 7) / 8.0, width);
    case Domain::Kind::kAboveOne:
      return FloatBits(random.Between(3, 12) / 2.0, width);
    default:
      if (domain.kind == Domain::Kind::kWild && random.OneIn(4)) return WildFloat(random, width);
      return FloatBits(TameFloat(random), width);
  }
}

}  // namespace

uint64_t DrawBits(Random& random, Shape shape, Domain domain) {
  if (domain.kind == Domain::Kind::kFixed) return domain.number;
  if (IsBool(shape)) return random.Below(2);
  if (IsFloat(shape)) return DrawFloat(random, shape.width, domain);
  if (domain.kind == Domain::Kind::kBelow) {
    return random.OneIn(8) ? domain.number - 1 : random.Below(domain.number);
  }
  if (domain.favourite != Domain::Favourite::kNone && random.OneIn(3)) {
    const uint64_t minimum = 1ULL << (shape.width - 1);
    if (domain.favourite == Domain::Favourite::kMinusOne) return WidthMask(shape.width);
    return domain.favourite == Domain::Favourite::kMinimum ? minimum : minimum - 1;
  }
  const uint64_t bits =
      random.Percent(domain.number) ? SmallInteger(random) : EdgeInteger(random, shape.width);
  if (domain.kind != Domain::Kind::kPositive) return bits & WidthMask(shape.width);
  const uint64_t magnitude = bits & WidthMask(shape.width - 1);
  return magnitude != 0 ? magnitude : random.Between(1, 9);
}

uint64_t RelatedBits(Random& random, Shape shape, uint64_t bits) {
  if (IsBool(shape)) return bits ^ 1;
  if (IsFloat(shape)) {
    const double value = FloatValue(bits, shape.width);
    return FloatBits(random.Pick({value, value, -value, value * 2, value + 1}), shape.width);
  }
  return random.Pick<uint64_t>({bits, bits, bits, -bits, ~bits, bits + 1, bits - 1, bits * 2}) &
         WidthMask(shape.width);
}

}  // namespace sieve
