// Float operations that work on each component alone.

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "cases/result.h"
#include "cases/scalars.h"
#include "reference/evaluate.h"
#include "reference/real.h"
#include "reference/sets.h"

namespace sieve::reference {
namespace {

constexpr uint32_t kGlsl = Operation::kGlsl;
constexpr double kPi = std::numbers::pi;

// One component of one instruction.
class Component {
 public:
  Component(const Evaluation& evaluation, uint32_t component)
      : evaluation_(evaluation),
        component_(component),
        math_(evaluation.ledger, FormatOf(evaluation), evaluation.step.no_contraction,
              evaluation.step.is_relaxed, evaluation.step.modes) {}

  void Evaluate() const {
    const TypeRule result = evaluation_.step.operation->prototype.result();
    if (result == type_rules::kBool) {
      evaluation_.Out(component_) = Compare();
    } else if (result.kind == Shape::Kind::kInt) {
      evaluation_.Out(component_) = ToInteger();
    } else if (result.IsStruct()) {
      Split();
    } else {
      evaluation_.Out(component_) = WriteResult(evaluation_, math_, Basic(), component_);
    }
  }

 private:
  static FloatFormat FormatOf(const Evaluation& evaluation) {
    const Shape& result = evaluation.TypeOut().shape;
    return result.kind == Shape::Kind::kFloat ? result : evaluation.TypeIn(0).shape;
  }

  // Whatever is decorated, the parts of a formula may be rearranged.
  Arithmetic Parts() const {
    return {evaluation_.ledger, FormatOf(evaluation_), false, evaluation_.step.is_relaxed};
  }

  Real In(size_t operand) const { return math_.Read(evaluation_.In(operand, component_)); }
  bool IsHalf() const { return math_.width() == 16 || evaluation_.step.is_relaxed; }

  // Replaces a result whose operands break the operation's rule, or may.
  Real Unless(bool breaks, bool may_break, const Real& result,
              std::initializer_list<Real> operands) const {
    if (auto unknown = math_.Unknown(result.value, operands)) return *unknown;
    if (breaks) return math_.Undefined(result.value, evaluation_.step.operation->undefined_when);
    return may_break ? math_.Open(result.value, "rounding may put an argument out of range")
                     : result;
  }

  Real Within(double least, double most, const Real& result) const {
    const Real x = In(0);
    return Unless(x.highest < least || x.lowest > most, x.lowest < least || x.highest > most,
                  result, {x});
  }

  Real FromInteger(bool is_signed) const {
    Scalar integer = evaluation_.In(0, component_);
    const uint32_t width = evaluation_.WidthIn(0);
    if (evaluation_.step.is_relaxed) {
      integer = Relax(integer, {Shape::Kind::kInt, static_cast<uint8_t>(width), is_signed, 1},
                      evaluation_.ledger);
    }
    const auto convert = [&](uint64_t bits) {
      return math_.Rounded(is_signed ? 1.0L * SignExtend(bits, width) : 1.0L * bits);
    };
    Real result = convert(integer.bits);
    Values values;
    if (HasExactBits(integer.note) || !values.List(integer, width)) {
      return Depending(result, integer.note);
    }
    for (const uint64_t bits : values) {
      const Real other = convert(bits);
      if (auto unknown = math_.Unknown(result.value, {result, other})) return *unknown;
      result = Arithmetic::Either(result, other);
    }
    result.certainty = std::max(result.certainty, evaluation_.ledger.CertaintyOf(integer.note));
    return result;
  }

  Real FromFloat() const {
    const Arithmetic source(evaluation_.ledger, evaluation_.TypeIn(0).shape, false, false,
                            evaluation_.step.operand_modes);
    return math_.Convert(source.Read(evaluation_.In(0, component_)));
  }

  // For a result that an integer went into.
  Real Depending(Real result, NoteId note) const {
    if (HasExactBits(note)) return result;
    result.note = evaluation_.ledger.Taint(note, result.note);
    result.certainty = evaluation_.ledger.CertaintyOf(result.note);
    return result;
  }

  Real Quantize() const {
    const Arithmetic halves(evaluation_.ledger, 16, false, false,
                            {.denormals = FloatModes::Denormals::kPreserve});
    Real half = halves.Convert(In(0));
    if (!half.IsKnown()) return half;
    // What is too small for a normal half is a zero, even if it would round up to one.
    const auto flush = [&](double y) { return std::abs(y) < halves.smallest_normal() ? 0 : y; };
    const Real x = In(0);
    half.value = flush(half.value);
    half.lowest = flush(x.lowest > 0 ? std::min(half.lowest, x.lowest) : half.lowest);
    half.highest = flush(x.highest < 0 ? std::max(half.highest, x.highest) : half.highest);
    if (half.lowest == 0 && half.highest == 0 && half.certainty <= Certainty::kBounded) {
      return Arithmetic::Leaf(half.value);
    }
    return half;
  }

  Real Round() const {
    const Real x = In(0);
    const Real down = math_.Stepped(x, [](double y) { return std::ceil(y - 0.5); });
    const Real up = math_.Stepped(x, [](double y) { return std::floor(y + 0.5); });
    const bool is_settled = !down.IsKnown() || down.lowest == up.highest;
    return math_.WithValue(is_settled ? down : Arithmetic::Either(down, up),
                           std::nearbyint(x.value));
  }

  Real Remainder(double (*whole)(double)) const {
    const Real x = In(0);
    const Real y = In(1);
    const Arithmetic parts = Parts();
    const Real quotient = parts.Stepped(parts.Divide(x, y), whole);
    const Real result = parts.Subtract(x, parts.Multiply(y, quotient));
    return Unless(y.lowest == 0 && y.highest == 0, false, result, {x, y});
  }

  // NMin and NMax pass over a NaN.
  Real OfNumbers(Real (Arithmetic::*choose)(const Real&, const Real&) const) const {
    const Real a = In(0);
    const Real b = In(1);
    if (!a.IsKnown() || !b.IsKnown() || std::isnan(a.value) == std::isnan(b.value)) {
      return (math_.*choose)(a, b);
    }
    return Arithmetic::Estimate(std::isnan(a.value) ? b : a);
  }

  Real Fma() const {
    // It may be fused or not, in whatever way it rounds.
    const Arithmetic parts(evaluation_.ledger, FormatOf(evaluation_),
                           evaluation_.step.no_contraction, evaluation_.step.is_relaxed);
    return parts.Add(parts.Multiply(In(0), In(1)), In(2));
  }

  Real Clamp() const {
    const Real least = In(1);
    const Real most = In(2);
    return Unless(least.lowest > most.highest, least.highest > most.lowest,
                  math_.Least(math_.Greatest(In(0), least), most), {In(0), least, most});
  }

  Real StepAt() const {
    const Real edge = In(0);
    const Real x = In(1);
    const bool is_settled = x.highest < edge.lowest || x.lowest >= edge.highest;
    // Mesa computes 1 - (x < edge), and may add that 1 to other terms first.
    const Real is_below = Arithmetic::Leaf(x.value < edge.value ? 1 : 0);
    return Depending(Parts().Subtract(Arithmetic::Leaf(1), is_below),
                     math_.Decision(is_settled, {edge, x}));
  }

  Real Mix() const {
    const Arithmetic parts = Parts();
    const Real first = parts.Multiply(In(0), parts.Subtract(Arithmetic::Leaf(1), In(2)));
    const Real result = parts.Add(first, parts.Multiply(In(1), In(2)));
    if (result.certainty != Certainty::kEstimated) return result;
    const Real other = parts.Add(In(0), parts.Multiply(parts.Subtract(In(1), In(0)), In(2)));
    if (auto unknown = parts.Unknown(result.value, {result, other})) return *unknown;
    return Arithmetic::Either(result, other);
  }

  Real SmoothStep() const {
    const Real from = In(0);
    const Real to = In(1);
    const Arithmetic parts = Parts();
    const Real ratio = parts.Divide(parts.Subtract(In(2), from), parts.Subtract(to, from));
    const Real t = parts.Least(parts.Greatest(ratio, Arithmetic::Leaf(0)), Arithmetic::Leaf(1));
    const Real slope = parts.Subtract(Arithmetic::Leaf(3), parts.Add(t, t));
    return Unless(from.lowest >= to.highest, from.highest >= to.lowest,
                  Arithmetic::Estimate(parts.Multiply(parts.Multiply(t, t), slope)),
                  {from, to, In(2)});
  }

  Real Ldexp() const {
    const Scalar& power = evaluation_.In(1, component_);
    const int64_t most = math_.width() == 64 ? 1024 : math_.width() == 32 ? 128 : 16;
    const int64_t exponent =
        std::clamp<int64_t>(SignExtend(power.bits, evaluation_.WidthIn(1)), -4000, 4000);
    const Real x = In(0);
    Real result = math_.Scale(x, static_cast<int>(exponent));
    if (exponent < 2 - most && result.IsKnown()) {
      // The result may be flushed, however large the operand.
      result = Arithmetic::Either(result, Arithmetic::Leaf(0));
    }
    // GL and RelaxedPrecision have narrower exponents, and compute a power of two first.
    const bool is_narrow = evaluation_.api != VULKAN || evaluation_.step.is_relaxed;
    if (is_narrow && result.IsKnown() && std::abs(exponent) >= (IsHalf() ? 14 : most - 2)) {
      result = math_.Open(result.value, "a power of two may be out of range");
    }
    return Depending(Unless(exponent > most || std::isinf(result.value), false, result, {x}),
                     power.note);
  }

  // clang-format off
  Real Basic() const {
    switch (evaluation_.step.code) {
      case spv::OpFAdd: return math_.Add(In(0), In(1));
      case spv::OpFSub: return math_.Subtract(In(0), In(1));
      case spv::OpFMul: case spv::OpVectorTimesScalar: case spv::OpMatrixTimesScalar:
        return math_.Multiply(In(0), In(1));
      case spv::OpFDiv: return math_.Divide(In(0), In(1));
      case spv::OpFRem: return Remainder(std::trunc);
      case spv::OpFMod: return Remainder(std::floor);
      case spv::OpFNegate: return Arithmetic::Negate(In(0));
      case spv::OpConvertSToF: return FromInteger(true);
      case spv::OpConvertUToF: return FromInteger(false);
      case spv::OpQuantizeToF16: return Quantize();
      case spv::OpFConvert: return FromFloat();
      case kGlsl + GLSLstd450FAbs: return Arithmetic::Absolute(In(0));
      case kGlsl + GLSLstd450FSign:
        return math_.Stepped(In(0), [](double x) { return 1.0 * ((x > 0) - (x < 0)); });
      case kGlsl + GLSLstd450Floor: return math_.Stepped(In(0), std::floor);
      case kGlsl + GLSLstd450Ceil: return math_.Stepped(In(0), std::ceil);
      case kGlsl + GLSLstd450Trunc: return math_.Stepped(In(0), std::trunc);
      case kGlsl + GLSLstd450RoundEven: return math_.Stepped(In(0), std::nearbyint);
      case kGlsl + GLSLstd450Round: return Round();
      case kGlsl + GLSLstd450Fract: return math_.Subtract(In(0), math_.Stepped(In(0), std::floor));
      case kGlsl + GLSLstd450FMin: return math_.Least(In(0), In(1));
      case kGlsl + GLSLstd450FMax: return math_.Greatest(In(0), In(1));
      case kGlsl + GLSLstd450NMin: return OfNumbers(&Arithmetic::Least);
      case kGlsl + GLSLstd450NMax: return OfNumbers(&Arithmetic::Greatest);
      case kGlsl + GLSLstd450FClamp: case kGlsl + GLSLstd450NClamp: return Clamp();
      case kGlsl + GLSLstd450Step: return StepAt();
      case kGlsl + GLSLstd450Fma: return Fma();
      case kGlsl + GLSLstd450FMix: return Mix();
      case kGlsl + GLSLstd450SmoothStep: return SmoothStep();
      case kGlsl + GLSLstd450Ldexp: return Ldexp();
    }
    // Only Vulkan bounds the error of the rest, and only at full precision.
    const Real result = Transcendental();
    return evaluation_.api == VULKAN && !evaluation_.step.is_relaxed ? result : Arithmetic::Estimate(result);
  }
  // clang-format on

  Real Wave(double (*function)(double)) const {
    const Real x = math_.Loosened(In(0));
    const double value = function(x.value);
    const bool is_promised = x.lowest >= -kPi && x.highest <= kPi;
    // Elsewhere the argument is first divided by a turn, which rounds.
    const double spread = std::max(x.highest - x.value, x.value - x.lowest) +
                          (is_promised ? 0 : 4 * math_.epsilon() * std::abs(x.value));
    const Real result =
        math_.Approximate(value, std::max(value - spread, -1.0), std::min(value + spread, 1.0),
                          {.absolute = IsHalf() ? 0x1p-7 : 0x1p-11}, {x});
    if (result.IsKnown() && spread > 0.25) {
      return math_.Open(value, "an angle is too large or too inexact to have a sine");
    }
    return is_promised ? result : Arithmetic::Estimate(result);
  }

  Real Tangent() const {
    const Real quotient = Parts().Divide(Wave(std::sin), Wave(std::cos));
    return math_.WithValue(Arithmetic::Estimate(quotient), std::tan(In(0).value));
  }

  Real Logarithm(const Real& x, double (*function)(double)) const {
    const bool is_near_one = x.highest >= 0.5 && x.lowest <= 2;
    return math_.Monotonic(x, function, {3, !is_near_one ? 0 : IsHalf() ? 0x1p-7 : 0x1p-21});
  }

  // For the functions that inherit their precision from a formula, in any arrangement. That moves
  // the argument by a few roundings within the domain, and may cancel near a zero of the function.
  Real Inherited(const Real& x, double (*function)(double), double least, double most,
                 double absolute = 0) const {
    const double margin = 4 * math_.epsilon() * std::abs(x.value);
    return math_.Approximate(function(x.value), function(std::max(x.lowest - margin, least)),
                             function(std::min(x.highest + margin, most)),
                             {ArcUlps() + 8, absolute + (8 * math_.epsilon())},
                             {Arithmetic::Estimate(x)});
  }

  // The formulas hold exp(x), and give NaN or anything if that overflows.
  Real Hyperbolic(double (*function)(double), bool is_even = false) const {
    const Real size = Arithmetic::Absolute(In(0));
    const Real result = Inherited(is_even ? size : In(0), function, -INFINITY, INFINITY);
    const bool may_overflow = result.IsKnown() && size.highest > std::log(math_.largest() / 2);
    return may_overflow ? math_.Open(result.value, "a float may overflow") : result;
  }

  // The formulas hold x * x + 1, and the root of that cancels a negative x.
  Real OfRoot(double (*function)(double), double least) const {
    const Real x = In(0);
    const double square = std::max(x.lowest * x.lowest, x.highest * x.highest);
    const double cancelled = x.lowest < 0 ? 16 * math_.epsilon() * square : 0;
    const Real result = Inherited(x, function, least, INFINITY, 2 * cancelled);
    const bool is_lost = result.IsKnown() && (square > math_.largest() / 2 || cancelled > 0.5);
    return is_lost ? math_.Open(result.value, "a formula may overflow or cancel") : result;
  }

  double ArcUlps() const { return IsHalf() ? 5 : 4096; }

  Real Power() const {
    const Real x = In(0);
    const Real y = In(1);
    // The logarithm of zero may be that of the smallest number.
    Real base = Arithmetic::Estimate(math_.Loosened(x));
    const bool holds_zero = x.lowest < math_.smallest_normal();
    for (double* end : {&base.lowest, &base.value, &base.highest}) {
      *end = std::max(*end, math_.smallest_normal());
    }
    const Arithmetic parts = Parts();
    Real result = parts.Exponential(parts.Multiply(y, Logarithm(base, std::log2)), std::exp2);
    if (holds_zero) result.lowest = 0;
    return Unless(x.highest < 0 || (x.highest == 0 && y.highest <= 0),
                  x.lowest < 0 || (holds_zero && y.lowest <= 0),
                  math_.WithValue(result, std::pow(x.value, y.value)), {x, y});
  }

  Real Atan2() const {
    const Real y = math_.Loosened(In(0));
    const Real x = math_.Loosened(In(1));
    const double value = std::atan2(y.value, x.value);
    const auto [lowest, highest] =
        std::minmax({std::atan2(y.lowest, x.lowest), std::atan2(y.lowest, x.highest),
                     std::atan2(y.highest, x.lowest), std::atan2(y.highest, x.highest)});
    // On an axis, the sign of a zero or a division by it may decide.
    const bool is_plain = x.certainty == Certainty::kExact && y.certainty == Certainty::kExact &&
                          x.value != 0 && y.value != 0 && std::abs(value) > 0x1p-10;
    Real result =
        math_.Approximate(value, lowest, highest, {ArcUlps(), is_plain ? 0 : 8 * math_.epsilon()},
                          {is_plain ? y : Arithmetic::Estimate(y), x});
    if (result.IsKnown() && x.lowest <= 0 && y.lowest <= 0 && y.highest >= 0) {
      result = math_.Open(value, "the sign of a zero, or rounding, decides an angle");
    }
    const auto is_zero = [](const Real& one) { return one.lowest == 0 && one.highest == 0; };
    return Unless(is_zero(x) && is_zero(y), false, result, {y, x});
  }

  // clang-format off
  Real Transcendental() const {
    constexpr double kAboveZero = std::numeric_limits<double>::denorm_min();
    const Real x = In(0);
    switch (evaluation_.step.code - kGlsl) {
      // As 1 / inversesqrt, whose 2 ULP may be 4 of the result's.
      case GLSLstd450Sqrt: return Within(0, INFINITY, math_.Monotonic(x, std::sqrt, {6.5}));
      case GLSLstd450InverseSqrt:
        return Within(kAboveZero, INFINITY,
                      math_.Monotonic(x, [](double y) { return 1 / std::sqrt(y); }, {2}));
      case GLSLstd450Radians: return math_.Monotonic(x, [](double y) { return y * kPi / 180; }, {3});
      case GLSLstd450Degrees: return math_.Monotonic(x, [](double y) { return y * 180 / kPi; }, {3});
      case GLSLstd450Sin: return Wave(std::sin);
      case GLSLstd450Cos: return Wave(std::cos);
      case GLSLstd450Atan: return math_.Monotonic(x, std::atan, {ArcUlps()});
      case GLSLstd450Atan2: return Atan2();
      case GLSLstd450Exp: return math_.Exponential(x, std::exp);
      case GLSLstd450Exp2: return math_.Exponential(x, std::exp2);
      case GLSLstd450Log: return Within(kAboveZero, INFINITY, Logarithm(x, std::log));
      case GLSLstd450Log2: return Within(kAboveZero, INFINITY, Logarithm(x, std::log2));
      case GLSLstd450Pow: return Power();
      case GLSLstd450Tan: return Tangent();
      case GLSLstd450Sinh: return Hyperbolic(std::sinh);
      case GLSLstd450Cosh: return Hyperbolic(std::cosh, true);
      case GLSLstd450Tanh: return Hyperbolic(std::tanh);
      case GLSLstd450Asinh: return OfRoot(std::asinh, -INFINITY);
      case GLSLstd450Acosh: return Within(1, INFINITY, OfRoot(std::acosh, 1));
      // Drivers use short polynomials for these two.
      case GLSLstd450Asin: return Within(-1, 1, Inherited(x, std::asin, -1, 1, 0x1p-12));
      case GLSLstd450Acos: return Within(-1, 1, Inherited(x, std::acos, -1, 1, 0x1p-12));
      case GLSLstd450Atanh: return Within(-1 + 0x1p-53, 1 - 0x1p-53, Inherited(x, std::atanh, -1, 1));
    }
    Check(false, "every float operation of the table has a case");
    return x;
  }

  Scalar Compare() const {
    const Real a = In(0);
    const uint32_t code = evaluation_.step.code;
    if (code == spv::OpIsNan || code == spv::OpIsInf) {
      return {code == spv::OpIsNan ? std::isnan(a.value) : std::isinf(a.value),
              math_.Decision(a.IsFinite() || !(a.lowest < a.highest), {a})};
    }
    const Real b = In(1);
    // Each ordered comparison is followed by its unordered twin.
    const bool is_unordered = (code - spv::OpFOrdEqual) % 2 == 1;
    const auto holds = [&](double x, double y) {
      switch (code - is_unordered) {
        case spv::OpFOrdEqual: return x == y;
        case spv::OpFOrdNotEqual: return x != y;
        case spv::OpFOrdLessThan: return x < y;
        case spv::OpFOrdGreaterThan: return x > y;
        case spv::OpFOrdLessThanEqual: return x <= y;
        default: return x >= y;
      }
    };
    const bool has_nan = std::isunordered(a.value, b.value);
    const bool result = has_nan ? is_unordered : holds(a.value, b.value);
    const bool may_be_equal = a.lowest <= b.highest && b.lowest <= a.highest;
    const bool is_settled = has_nan || (holds(a.lowest, b.highest) == result &&
        holds(a.highest, b.lowest) == result && (!may_be_equal || holds(0, 0) == result));
    evaluation_.ledger.has_mixed_zeros |= a.value == 0 && b.value == 0 &&
        (std::signbit(a.value) || std::signbit(b.value));
    return {result, math_.Decision(is_settled, {a, b})};
  }
  // clang-format on

  Scalar ToInteger() const {
    const Real x = In(0);
    const bool is_signed = evaluation_.step.code == spv::OpConvertFToS;
    const int width = evaluation_.TypeOut().shape.width;
    const double limit = std::ldexp(1, is_signed ? width - 1 : width);
    // GLSL leaves every negative number undefined as unsigned.
    const auto fits = [&](double value) {
      return value < limit &&
             (is_signed || evaluation_.api == VULKAN ? std::trunc(value) : value) >=
                 (is_signed ? -limit : 0);
    };
    const std::string_view rule = evaluation_.step.operation->undefined_when;
    Ledger& ledger = evaluation_.ledger;
    // An operand that is open only here, such as a relaxed one out of range, has a known value.
    const bool is_known = ledger.CertaintyOf(evaluation_.In(0, component_).note) < Certainty::kOpen;
    const bool may_fit = x.IsKnown() && x.lowest < limit && (x.highest > 0 || fits(x.highest));
    if (!fits(x.value) && is_known && !may_fit) {
      ledger.Void(rule);
      return {0, ledger.Undefined(rule)};
    }
    const auto convert = [&](double value) {
      return value < 0 ? static_cast<int64_t>(value) : static_cast<uint64_t>(value);
    };
    const uint64_t bits = fits(x.value) ? convert(x.value) & WidthMask(width) : 0;
    if (!x.IsKnown() || !fits(x.lowest) || !fits(x.highest)) {
      const NoteId note = math_.Decision(false, {x});
      ledger.Decide(note, "whether a conversion fits");
      return {bits, note};
    }
    return InRange(bits, {convert(x.lowest), convert(x.highest) - convert(x.lowest)}, width,
                   x.certainty, ledger);
  }

  // ModfStruct and FrexpStruct.
  void Split() const {
    const Real x = In(0);
    Scalar& first = evaluation_.Out(component_);
    Scalar& second = evaluation_.Out((evaluation_.CountOut() / 2) + component_);
    if (evaluation_.step.operation->prototype.result() == type_rules::kFloatPair) {
      const Real whole = math_.Stepped(x, std::trunc);
      Real fraction = math_.Subtract(x, whole);
      if (std::isinf(x.value)) fraction.value = std::copysign(0, x.value);
      first = math_.Write(fraction);
      second = math_.Write(whole);
      return;
    }
    int exponent = 0;
    const double significand = std::frexp(x.value, &exponent);
    NoteId note = x.note;
    const Real size = Arithmetic::Absolute(x);
    if (!std::isfinite(x.value) && evaluation_.In(0, component_).IsExact()) {
      note = evaluation_.ledger.Undefined(evaluation_.step.operation->undefined_when);
    } else if (x.IsKnown() && x.certainty != Certainty::kExact) {
      note = math_.Decision(
          x.IsFinite() && size.lowest > 0 && std::ilogb(size.lowest) == std::ilogb(size.highest),
          {x});
    }
    const bool is_plain = note != 0 || x.certainty == Certainty::kExact;
    first = math_.Write(is_plain ? Depending(Arithmetic::Leaf(significand), note)
                                 : math_.Scale(x, -exponent));
    second = {exponent & WidthMask(evaluation_.TypeOut().members[1]->shape.width), note};
  }

  const Evaluation& evaluation_;
  uint32_t component_;
  Arithmetic math_;
};

bool HasSpecialConstant(const Evaluation& evaluation, std::optional<uint32_t> source) {
  const Step& step = evaluation.step;
  if (step.constant_operands == 0) return false;
  // An infinity is the usual start of a search for a minimum.
  const bool is_inexact =
      step.operation->precision != Operation::Precision::kExact && step.code != spv::OpFConvert;
  for (size_t operand = 0; operand < step.operands.size(); ++operand) {
    const Type& type = evaluation.TypeIn(operand);
    if ((step.constant_operands >> operand & 1) == 0 || type.shape.kind != Shape::Kind::kFloat)
      continue;
    const uint64_t end = source ? *source + 1 : type.size;
    for (uint32_t component = source.value_or(0); component < end; ++component) {
      const double value = FloatFormat(type.shape).Value(evaluation.In(operand, component).bits);
      if (std::isnan(value) || (is_inexact && std::isinf(value))) return true;
    }
  }
  return false;
}

}  // namespace

Scalar WriteResult(const Evaluation& evaluation, const Arithmetic& math, const Real& result,
                   std::optional<uint32_t> source) {
  const Step& step = evaluation.step;
  // Drivers honour an infinity or a NaN that arises, but NVIDIA's takes arithmetic on one that it
  // sees while compiling for dead code.
  const bool is_seen = HasSpecialConstant(evaluation, source) ||
                       (step.has_only_constants && std::isinf(result.value));
  const bool is_open = is_seen && !step.modes.keeps_specials && result.certainty < Certainty::kOpen;
  return math.Write(is_open ? math.Open(result.value, "arithmetic on a constant infinity or NaN")
                            : result);
}

void EvaluateFloat(const Evaluation& evaluation) {
  if (EvaluateGeometry(evaluation) || EvaluatePacking(evaluation)) return;
  for (uint32_t component = 0; component < evaluation.TypeIn(0).size; ++component) {
    Component(evaluation, component).Evaluate();
  }
}

}  // namespace sieve::reference
