// Checks the likely set against formulas that MPFR evaluates in random legal arrangements.

#include <gtest/gtest.h>
#include <mpfr.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "cases/random.h"
#include "reference/real.h"
#include "reference/sets.h"

namespace sieve::reference {
namespace {

// An implementation that rounds each result up, down or to nearest, always or at random.
class Device {
 public:
  Device(Random& random, uint32_t width)
      : random_(random), precision_(width == 16 ? 11 : 24), habit_(random.Below(5)) {}

  double Fma(double a, double b, double c) {
    MPFR_DECL_INIT(x, 53);
    MPFR_DECL_INIT(y, 53);
    MPFR_DECL_INIT(z, 53);
    mpfr_set_d(x, a, MPFR_RNDN);
    mpfr_set_d(y, b, MPFR_RNDN);
    mpfr_set_d(z, c, MPFR_RNDN);
    mpfr_t result;
    mpfr_init2(result, precision_);
    constexpr std::array kRoundings = {MPFR_RNDN, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};
    mpfr_fma(result, x, y, z, kRoundings[habit_ < 4 ? habit_ : random_.Below(4)]);
    const double value = mpfr_get_d(result, MPFR_RNDN);
    mpfr_clear(result);
    return value;
  }
  double Add(double a, double b) { return Fma(a, 1, b); }
  double Multiply(double a, double b) { return Fma(a, b, 0); }

  // The sum of the products, in a random tree or a chain that starts with the worst terms.
  double Sum(std::vector<std::pair<double, double>> terms) {
    const bool is_chain = random_.OneIn(2);
    std::ranges::sort(terms, {}, [](const auto& term) { return term.first * term.second; });
    if (random_.OneIn(2)) std::ranges::reverse(terms);
    while (terms.size() > 1) {
      if (!is_chain) std::swap(terms.back(), terms[random_.Below(terms.size())]);
      const auto [a, b] = terms.back();
      terms.pop_back();
      auto& other = is_chain ? terms.back() : terms[random_.Below(terms.size())];
      const double product = Multiply(other.first, other.second);
      other = {random_.OneIn(2) ? Fma(a, b, product) : Add(Multiply(a, b), product), 1};
    }
    return Multiply(terms[0].first, terms[0].second);
  }

 private:
  Random& random_;
  int precision_;
  uint64_t habit_;
};

double Draw(Random& random, uint32_t width, int exponents, bool is_positive = false) {
  const double significand = 1 + std::ldexp(static_cast<double>(random.Bits() >> 12), -52);
  const double size = std::ldexp(significand, -static_cast<int>(random.Below(exponents)));
  return FloatValue(FloatBits(is_positive || random.OneIn(2) ? size : -size, width), width);
}

// Every result passes through a Scalar, as it does between instructions.
Real Kept(const Arithmetic& math, const Real& real) { return math.Read(math.Write(real)); }

Real SumInOrder(const Arithmetic& math, const std::vector<std::pair<double, double>>& terms) {
  Real sum = Arithmetic::Leaf(0);
  for (const auto& [a, b] : terms) {
    sum = Kept(math,
               math.Add(sum, Kept(math, math.Multiply(Arithmetic::Leaf(a), Arithmetic::Leaf(b)))));
  }
  return sum;
}

TEST(Likely, HoldsASumOfProductsInAnyOrder) {
  Random random(1);
  Ledger ledger;
  for (int trial = 0; trial < 600; ++trial) {
    const uint32_t width = random.Pick({16, 32});
    const Arithmetic math(ledger, width);
    const bool is_positive = random.OneIn(2);
    const int exponents = width == 16 ? random.Pick({1, 4}) : random.Pick({1, 4, 30});
    std::vector<std::pair<double, double>> terms(random.Pick({2, 3, 5, 20, 100}));
    for (auto& [a, b] : terms) {
      a = Draw(random, width, exponents, is_positive);
      b = Draw(random, width, 2, true);
    }
    const Real sum = SumInOrder(math, terms);
    ASSERT_TRUE(sum.IsKnown());
    for (int arrangement = 0; arrangement < 8; ++arrangement) {
      const double value = Device(random, width).Sum(terms);
      ASSERT_GE(value, sum.lowest) << "trial " << trial;
      ASSERT_LE(value, sum.highest) << "trial " << trial;
    }
  }
}

TEST(Likely, HoldsDistributedAndRegroupedProducts) {
  Random random(2);
  Ledger ledger;
  for (int trial = 0; trial < 4000; ++trial) {
    const uint32_t width = random.Pick({16, 32});
    const Arithmetic math(ledger, width);
    std::array<double, 5> leaves = {};
    for (double& leaf : leaves) leaf = Draw(random, width, width == 16 ? 3 : 12);
    // Half of the sums cancel.
    if (random.OneIn(2)) leaves[1] = FloatValue(FloatBits(-leaves[0], width) + 1, width);
    const auto [a, b, c, d, e] = leaves;
    // (a + b) * c * d + e.
    Real real = Kept(math, math.Add(Arithmetic::Leaf(a), Arithmetic::Leaf(b)));
    for (const double factor : {c, d}) {
      real = Kept(math, math.Multiply(real, Arithmetic::Leaf(factor)));
    }
    real = math.Add(real, Arithmetic::Leaf(e));
    Device device(random, width);
    const double factor = device.Multiply(c, d);
    for (const double value : {device.Sum({{a, factor}, {b, factor}, {e, 1}}),
                               device.Fma(device.Sum({{a, d}, {b, d}}), c, e),
                               device.Fma(device.Add(a, b), factor, e)}) {
      ASSERT_GE(value, real.lowest) << "trial " << trial;
      ASSERT_LE(value, real.highest) << "trial " << trial;
    }
  }
}

TEST(Likely, StaysTightOverThousandsOfTerms) {
  Random random(3);
  Ledger ledger;
  std::vector<std::pair<double, double>> terms(8192);
  double magnitudes = 0;
  for (auto& [a, b] : terms) {
    a = Draw(random, 32, 4);
    b = Draw(random, 32, 4);
    magnitudes += std::abs(a * b);
  }
  const Real sum = SumInOrder(Arithmetic(ledger, 32), terms);
  // Each addition may lose a unit of the sum of the terms of one sign.
  EXPECT_LT(sum.highest - sum.lowest, 1.1 * 8192 * 0x1p-23 * magnitudes);
}

TEST(Likely, AllowsForAPartialProductThatLeavesTheRange) {
  Ledger ledger;
  const Arithmetic math(ledger, 32);
  const auto product = [&](float a, float b, float c) {
    return math.Multiply(Kept(math, math.Multiply(Arithmetic::Leaf(a), Arithmetic::Leaf(b))),
                         Arithmetic::Leaf(c));
  };
  EXPECT_EQ(product(1e30F, 1e-25F, 1e-25F).lowest, 0);
  EXPECT_FALSE(product(1e-30F, 1e25F, 1e25F).IsKnown());
  EXPECT_GT(product(1e10F, 1e-5F, 1e-5F).lowest, 0.999);
}

TEST(Likely, AllowsForASumThatOverflowsOnceItsFactorIsTakenOut) {
  Ledger ledger;
  const Arithmetic half(ledger, 16);
  const auto scaled_sum = [&](double first, double second) {
    const Real factor = Arithmetic::Leaf(0.75);
    return half.Add(half.Multiply(factor, Arithmetic::Leaf(first)),
                    half.Multiply(factor, Arithmetic::Leaf(second)));
  };
  EXPECT_FALSE(scaled_sum(65280, 1024).IsKnown());
  EXPECT_TRUE(scaled_sum(30000, 1024).IsKnown());
}

TEST(Sets, HoldTheirValuesThroughPackingAndUnpacking) {
  Random random(4);
  Ledger ledger;
  for (int trial = 0; trial < 2000; ++trial) {
    std::array<Scalar, 4> parts;
    std::array<Range, 4> ranges;
    uint64_t member = 0;
    for (size_t index = 0; index < parts.size(); ++index) {
      ranges[index].least = random.Pick({0, 127, 254, 255});
      ranges[index].span = random.Below(2);
      parts[index] = InRange(ranges[index].least, ranges[index], 8, Certainty::kBounded, ledger);
      member |= ((ranges[index].least + random.Below(ranges[index].span + 1)) & 0xff)
                << (8 * index);
    }
    const Scalar word = JoinParts(parts, 8, ledger);
    Values values;
    ASSERT_TRUE(values.List(word, 32));
    ASSERT_TRUE(std::ranges::contains(values, member));
    for (uint32_t index = 0; index < parts.size(); ++index) {
      const Scalar half = PartOf(word, index / 2, 16, ledger);
      const std::optional<Range> range = RangeOf(PartOf(half, index % 2, 8, ledger), 8);
      ASSERT_TRUE(range && range->least == ranges[index].least &&
                  range->span == ranges[index].span);
    }
  }
}

}  // namespace
}  // namespace sieve::reference
