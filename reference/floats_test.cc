// Checks the evaluator's floats against MPFR, on seeded operands.

#include <gtest/gtest.h>
#include <mpfr.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>

#include "cases/random.h"
#include "cases/scalars.h"
#include "reference/evaluate.h"
#include "reference/real.h"

namespace sieve::reference {
namespace {

constexpr int kTrials = 2000;

using Binary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
using Unary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

int PrecisionOf(uint32_t width) { return width == 16 ? 11 : width == 32 ? 24 : 53; }

double Mpfr(Binary function, double first, double second, int precision, mpfr_rnd_t rounding) {
  MPFR_DECL_INIT(a, 53);
  MPFR_DECL_INIT(b, 53);
  mpfr_t result;
  mpfr_init2(result, precision);
  mpfr_set_d(a, first, MPFR_RNDN);
  mpfr_set_d(b, second, MPFR_RNDN);
  function(result, a, b, rounding);
  const double value = mpfr_get_d(result, rounding);
  mpfr_clear(result);
  return value;
}

template <Unary kFunction>
int OfFirst(mpfr_ptr result, mpfr_srcptr first, mpfr_srcptr /*second*/, mpfr_rnd_t rounding) {
  return kFunction(result, first, rounding);
}

double Draw(Random& random, uint32_t width, int largest_exponent) {
  const double significand = 1 + std::ldexp(static_cast<double>(random.Bits() >> 12), -52);
  const int exponent =
      static_cast<int>(random.Below((2 * largest_exponent) + 1)) - largest_exponent;
  return FloatValue(
      FloatBits(std::ldexp(random.OneIn(2) ? significand : -significand, exponent), width), width);
}

Real Evaluated(uint32_t code, uint32_t width, double first, double second) {
  const Type type = {.size = 1,
                     .shape = {Shape::Kind::kFloat, static_cast<uint8_t>(width), false, 1}};
  std::vector<Scalar> registers = {{FloatBits(first, width)}, {FloatBits(second, width)}, {}};
  const Step step = {.action = Action::kFloat,
                     .code = code,
                     .result = {2, &type},
                     .operands = {{0, &type}, {1, &type}},
                     .operation = FindOperation(code)};
  Ledger ledger;
  Evaluate({step, registers.data(), ledger, VULKAN});
  return Arithmetic(ledger, width).Read(registers[2]);
}

TEST(Floats, RoundedOperationsAllowExactlyTheTwoNeighbours) {
  Random random(1);
  for (const auto& [code, function] : std::vector<std::pair<uint32_t, Binary>>{
           {spv::OpFAdd, mpfr_add}, {spv::OpFSub, mpfr_sub}, {spv::OpFMul, mpfr_mul}}) {
    for (int trial = 0; trial < kTrials; ++trial) {
      const uint32_t width = random.Pick({16, 32, 64});
      const double a = Draw(random, width, width == 16 ? 4 : 40);
      const double b = Draw(random, width, width == 16 ? 4 : 40);
      const Real real = Evaluated(code, width, a, b);
      const int promised = std::min(PrecisionOf(width), 24);
      ASSERT_EQ(real.value, Mpfr(function, a, b, PrecisionOf(width), MPFR_RNDN)) << a << " " << b;
      ASSERT_EQ(real.lowest, Mpfr(function, a, b, promised, MPFR_RNDD)) << a << " " << b;
      ASSERT_EQ(real.highest, Mpfr(function, a, b, promised, MPFR_RNDU)) << a << " " << b;
    }
  }
}

TEST(Floats, ApproximateOperationsAllowTheirErrorAndLittleMore) {
  struct Row {
    uint32_t code;
    Binary function;
    double ulps;
  };
  constexpr uint32_t kGlsl = Operation::kGlsl;
  Random random(2);
  for (const auto& [code, function, ulps] :
       {Row{spv::OpFDiv, mpfr_div, 2.5},
        Row{kGlsl + GLSLstd450InverseSqrt, OfFirst<mpfr_rec_sqrt>, 2},
        Row{kGlsl + GLSLstd450Sqrt, OfFirst<mpfr_sqrt>, 6.5},
        Row{kGlsl + GLSLstd450Log, OfFirst<mpfr_log>, 3},
        Row{kGlsl + GLSLstd450Log2, OfFirst<mpfr_log2>, 3},
        Row{kGlsl + GLSLstd450Atan, OfFirst<mpfr_atan>, 4096},
        Row{kGlsl + GLSLstd450Exp, OfFirst<mpfr_exp>, 3},
        Row{kGlsl + GLSLstd450Exp2, OfFirst<mpfr_exp2>, 3}}) {
    const bool is_exponential = code == kGlsl + GLSLstd450Exp || code == kGlsl + GLSLstd450Exp2;
    for (int trial = 0; trial < kTrials; ++trial) {
      const double a = 16 * std::abs(Draw(random, 32, 1)) / (is_exponential ? 4 : 1);
      const double b = Draw(random, 32, 20);
      const Real real = Evaluated(code, 32, a, b);
      const double truth = Mpfr(function, a, b, 53, MPFR_RNDN);
      const double ulp = std::ldexp(1, std::ilogb(truth) - 23);
      const double allowed = (ulps + (is_exponential ? 2 * a : 0)) * ulp;
      ASSERT_EQ(real.certainty, Certainty::kBounded);
      ASSERT_EQ(real.value, static_cast<float>(truth));
      ASSERT_LE(real.lowest, truth - allowed);
      ASSERT_GE(real.highest, truth + allowed);
      ASSERT_LE(real.highest - real.lowest, (2 * allowed) + (4 * ulp));
    }
  }
}

TEST(Floats, AnExactChainRoundsInNoArrangement) {
  Random random(3);
  Ledger ledger;
  const Arithmetic math(ledger, 32);
  const auto add = [](double x, double y) { return Mpfr(mpfr_add, x, y, 24, MPFR_RNDN); };
  const auto multiply = [](double x, double y) { return Mpfr(mpfr_mul, x, y, 24, MPFR_RNDN); };
  int exact = 0;
  for (int trial = 0; trial < 5 * kTrials; ++trial) {
    std::array<double, 4> terms = {};
    for (double& term : terms) {
      const int units = static_cast<int>(random.Below(1 << random.Between(1, 13)));
      term = std::ldexp(random.OneIn(2) ? units : -units, -static_cast<int>(random.Below(7)));
    }
    const auto [a, b, c, d] = terms;
    const Real sum = math.Add(Arithmetic::Leaf(a), Arithmetic::Leaf(b));
    const Real real = math.Add(math.Multiply(sum, Arithmetic::Leaf(c)), Arithmetic::Leaf(d));
    if (real.certainty != Certainty::kExact) continue;
    ++exact;
    ASSERT_EQ(real.value, add(multiply(a, c), add(multiply(b, c), d)));
    ASSERT_EQ(real.value, add(add(d, multiply(a, c)), multiply(c, b)));
  }
  EXPECT_GT(exact, kTrials);
  EXPECT_LT(exact, 5 * kTrials);
}

}  // namespace
}  // namespace sieve::reference
