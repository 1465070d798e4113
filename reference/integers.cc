// Integer and boolean operations.

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <array>
#include <bit>

#include "cases/opcode_classes.h"
#include "cases/scalars.h"
#include "reference/evaluate.h"
#include "reference/integer_rules.h"
#include "reference/sets.h"

namespace sieve::reference {
namespace {

constexpr uint32_t kGlsl = Operation::kGlsl;

using Wide = __int128;

Wide Widen(uint64_t bits, uint32_t width, bool is_signed) {
  return is_signed ? Wide{SignExtend(bits, width)} : Wide{bits};
}

bool Wraps(uint32_t code, const Operands& in, uint64_t result, uint32_t width, bool is_signed) {
  const Wide a = Widen(in[0], width, is_signed);
  const Wide b = Widen(in[1], width, is_signed);
  Wide exact = code == spv::OpIAdd ? a + b : code == spv::OpISub ? a - b : -a;
  if (code == spv::OpIMul || code == spv::OpShiftLeftLogical) {
    const Wide factor = code == spv::OpIMul ? b : Wide{1} << in[1];
    if (__builtin_mul_overflow(a, factor, &exact)) return true;
  } else if (code == kGlsl + GLSLstd450SAbs) {
    exact = std::max(a, -a);
  } else if (code != spv::OpIAdd && code != spv::OpISub && code != spv::OpSNegate) {
    return false;
  }
  return exact != Widen(result, width, is_signed);
}

bool ReadsUnsigned(uint32_t code) {
  switch (code) {
    case spv::OpUDiv:
    case spv::OpUMod:
    case spv::OpUConvert:
    case spv::OpULessThan:
    case spv::OpULessThanEqual:
    case spv::OpUGreaterThan:
    case spv::OpUGreaterThanEqual:
    case spv::OpShiftRightLogical:
    case spv::OpBitCount:
    case kGlsl + GLSLstd450UMin:
    case kGlsl + GLSLstd450UMax:
    case kGlsl + GLSLstd450UClamp:
    case kGlsl + GLSLstd450FindUMsb:
      return true;
    default:
      return false;
  }
}

// Whether 16 bits, extended either way, are sure to give what 32 give.
bool SurvivesRelaxing(const Evaluation& evaluation, const Operands& in, uint64_t result) {
  const uint32_t code = evaluation.step.code;
  const OpcodeFamily family = FamilyOf(code);
  if (family == OpcodeFamily::kBitFieldExtraction || code == spv::OpBitFieldInsert ||
      code == spv::OpBitReverse) {
    return false;
  }
  if (family == OpcodeFamily::kShift && in[1] >= 16) return false;
  const bool is_unsigned = ReadsUnsigned(code);
  const auto fits = [&](uint64_t bits, const Shape& shape) {
    const int64_t value = SignExtend(bits, shape.width);
    return shape.width != 32 ||
           (value < 0x8000 && value >= (is_unsigned || !shape.is_signed ? 0 : -0x7fff));
  };
  for (size_t operand = 0; operand < evaluation.step.operands.size(); ++operand) {
    if (!fits(in[operand], evaluation.TypeIn(operand).shape)) return false;
  }
  return fits(result, evaluation.TypeOut().shape);
}

// Applies the rules that only some instructions have.
NoteId CheckRules(const Evaluation& evaluation, uint32_t component, const Operands& in,
                  Scalar result) {
  const Step& step = evaluation.step;
  const uint32_t width = evaluation.WidthIn(0);
  if (step.operation->voids_run) {
    evaluation.ledger.Decide(evaluation.In(1, component).note, "a divisor");
    const bool is_signed = step.code != spv::OpUDiv && step.code != spv::OpUMod;
    if (is_signed && in[1] == WidthMask(width))
      evaluation.ledger.Decide(result.note, "a division by -1");
    if (is_signed && step.code != spv::OpSDiv && !step.allows_negative &&
        SignExtend(in[0] | in[1], width) < 0) {
      return evaluation.ledger.Undefined("remainder with a negative operand");
    }
  }
  if ((step.no_signed_wrap && Wraps(step.code, in, result.bits, width, true)) ||
      (step.no_unsigned_wrap && Wraps(step.code, in, result.bits, width, false))) {
    if (result.IsExact()) evaluation.ledger.Void("wrapping under NoSignedWrap or NoUnsignedWrap");
    evaluation.ledger.Decide(result.note, "whether an operation wraps");
  }
  if (step.is_relaxed && !SurvivesRelaxing(evaluation, in, result.bits)) {
    return evaluation.ledger.Taint(
        result.note,
        evaluation.ledger.Open("a RelaxedPrecision operation needs more than 16 bits"));
  }
  return result.note;
}

// Tries every combination of the operands' values. Empty if there are too many, or one breaks a
// rule.
std::optional<Scalar> OverValues(const Evaluation& evaluation, uint32_t component, uint64_t bits,
                                 Certainty certainty) {
  const Step& step = evaluation.step;
  std::array<Values, 4> operands;
  size_t count = 1;
  for (size_t operand = 0; operand < step.operands.size(); ++operand) {
    if (!operands[operand].List(evaluation.In(operand, component), evaluation.WidthIn(operand))) {
      return std::nullopt;
    }
    count *= operands[operand].size();
  }
  if (count > Values::kMax) return std::nullopt;
  const uint32_t width = evaluation.TypeOut().shape.width;
  const bool needs_positive =
      (step.code == spv::OpSRem || step.code == spv::OpSMod) && !step.allows_negative;
  Values results;
  for (size_t combination = 0; combination < count; ++combination) {
    Operands in = {};
    for (size_t operand = 0, rest = combination; operand < step.operands.size(); ++operand) {
      in[operand] = operands[operand].begin()[rest % operands[operand].size()];
      rest /= operands[operand].size();
    }
    const Bits result = Compute(step.code, in, evaluation.WidthIn(0));
    if (!result || (needs_positive && SignExtend(in[0] | in[1], width) < 0)) return std::nullopt;
    results.Add(*result & WidthMask(width));
  }
  return OneOf(bits, results, width, certainty, evaluation.ledger);
}

// For the operations that keep a range in one piece, such as those that round a float's bits.
std::optional<Scalar> OverRanges(const Evaluation& evaluation, uint32_t component, uint64_t bits,
                                 Certainty certainty) {
  if (evaluation.step.operands.size() != 2) return std::nullopt;
  const uint32_t width = evaluation.WidthIn(0);
  const std::optional<Range> a = RangeOf(evaluation.In(0, component), width);
  const std::optional<Range> b = RangeOf(evaluation.In(1, component), evaluation.WidthIn(1));
  if (!a || !b) return std::nullopt;
  Range range = {a->least + b->least, a->span + b->span};
  if (evaluation.step.code == spv::OpISub) {
    range.least = a->least - b->least - b->span;
  } else if (evaluation.step.code == spv::OpShiftRightLogical && b->span == 0 &&
             a->span <= WidthMask(width) - a->least) {
    range.least = a->least >> b->least;
    range.span = ((a->least + a->span) >> b->least) - range.least;
  } else if (evaluation.step.code != spv::OpIAdd) {
    return std::nullopt;
  }
  return InRange(bits, range, width, certainty, evaluation.ledger);
}

// The result, if rounding leaves an operand several values, and the result only a few.
std::optional<Scalar> OverSets(const Evaluation& evaluation, uint32_t component, uint64_t bits) {
  const Step& step = evaluation.step;
  Certainty certainty = Certainty::kExact;
  for (size_t operand = 0; operand < step.operands.size(); ++operand) {
    certainty =
        std::max(certainty, evaluation.ledger.CertaintyOf(evaluation.In(operand, component).note));
  }
  if (certainty == Certainty::kExact || certainty >= Certainty::kOpen || step.no_signed_wrap ||
      step.no_unsigned_wrap || step.is_relaxed) {
    return std::nullopt;
  }
  if (auto result = OverRanges(evaluation, component, bits, certainty)) return result;
  const bool compares_floats =
      (step.code == spv::OpIEqual || step.code == spv::OpINotEqual) &&
      std::ranges::any_of(std::array{0, 1}, [&](int operand) {
        const NoteId note = evaluation.In(operand, component).note;
        return HasBounds(note) && BoundsNote::From(note).kind() == BoundsNote::Kind::kFloat;
      });
  if (!compares_floats) return OverValues(evaluation, component, bits, certainty);
  return Scalar{bits, NoteOfEquality(evaluation.In(0, component), evaluation.In(1, component),
                                     evaluation.WidthIn(0), evaluation.ledger)};
}

void Componentwise(const Evaluation& evaluation) {
  const Step& step = evaluation.step;
  const uint64_t mask = WidthMask(evaluation.TypeOut().shape.width);
  const bool has_rules =
      step.operation->voids_run || step.no_signed_wrap || step.no_unsigned_wrap || step.is_relaxed;
  for (uint32_t component = 0; component < evaluation.CountOut(); ++component) {
    Operands in = {};
    bool is_exact = true;
    for (size_t operand = 0; operand < step.operands.size(); ++operand) {
      const Scalar& scalar = evaluation.In(operand, component);
      in[operand] = scalar.bits;
      is_exact &= scalar.IsExact();
    }
    const Bits bits = Compute(step.code, in, evaluation.WidthIn(0));
    if (const auto set =
            is_exact || !bits ? std::nullopt : OverSets(evaluation, component, *bits & mask)) {
      evaluation.Out(component) = *set;
      continue;
    }
    Scalar result;
    for (size_t operand = 0; !is_exact && operand < step.operands.size(); ++operand) {
      result.note = evaluation.ledger.Taint(result.note, evaluation.In(operand, component).note);
    }
    if (bits) {
      result.bits = *bits & mask;
      if (has_rules) result.note = CheckRules(evaluation, component, in, result);
    } else {
      const std::string_view rule = step.operation->undefined_when;
      if (step.operation->voids_run && evaluation.In(1, component).IsExact())
        evaluation.ledger.Void(rule);
      if (step.operation->voids_run)
        evaluation.ledger.Decide(evaluation.In(1, component).note, "a divisor");
      if (result.IsExact()) result.note = evaluation.ledger.Undefined(rule);
    }
    evaluation.Out(component) = result;
  }
}

// The operations that give a low and a high part.
void Extended(const Evaluation& evaluation) {
  const uint32_t code = evaluation.step.code;
  const uint32_t width = evaluation.WidthIn(0);
  const uint32_t count = evaluation.CountOut() / 2;
  for (uint32_t component = 0; component < count; ++component) {
    const Scalar first = evaluation.In(0, component);
    const Scalar second = evaluation.In(1, component);
    const unsigned __int128 a = Widen(first.bits, width, code == spv::OpSMulExtended);
    const unsigned __int128 b = Widen(second.bits, width, code == spv::OpSMulExtended);
    const auto exact = code == spv::OpIAddCarry ? a + b : code == spv::OpISubBorrow ? a - b : a * b;
    const auto high = code == spv::OpISubBorrow ? a < b : static_cast<uint64_t>(exact >> width);
    NoteId note = evaluation.ledger.Taint(first.note, second.note);
    if (evaluation.step.is_relaxed)
      note = evaluation.ledger.Open("extended arithmetic with RelaxedPrecision");
    evaluation.Out(component) = {static_cast<uint64_t>(exact) & WidthMask(width), note};
    evaluation.Out(count + component) = {high & WidthMask(width), note};
  }
}

void DotProduct(const Evaluation& evaluation) {
  const uint32_t code = evaluation.step.code;
  const bool first_is_signed = code != spv::OpUDot && code != spv::OpUDotAccSat;
  const bool second_is_signed = code == spv::OpSDot || code == spv::OpSDotAccSat;
  const bool is_packed = evaluation.TypeIn(0).size == 1;
  const uint32_t width = evaluation.TypeOut().shape.width;
  const auto factor = [&](size_t operand, uint32_t component, bool is_signed) {
    const uint64_t bits = evaluation.In(operand, component).bits;
    return is_packed ? Widen((bits >> (8 * component)) & 0xff, 8, is_signed)
                     : Widen(bits, evaluation.WidthIn(operand), is_signed);
  };
  // The products may be summed in any order, so the two signs are kept apart.
  std::array<long double, 2> sums = {};
  Scalar result;
  for (uint32_t component = 0; component < (is_packed ? 4 : evaluation.TypeIn(0).count);
       ++component) {
    const Wide a = factor(0, component, first_is_signed);
    const Wide b = factor(1, component, second_is_signed);
    result.bits += static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
    sums[(a < 0) == (b < 0) ? 1 : 0] += static_cast<long double>(a) * static_cast<long double>(b);
    result.note = evaluation.ledger.Taint(
        result.note, evaluation.ledger.Taint(evaluation.In(0, component).note,
                                             evaluation.In(1, component).note));
  }
  if (evaluation.step.operands.size() == 3) {
    const Wide most = WidthMask(first_is_signed ? width - 1 : width);
    const Wide least = first_is_signed ? -most - 1 : 0;
    const Wide total = Widen(result.bits & WidthMask(width), width, first_is_signed) +
                       Widen(evaluation.In(2).bits, width, first_is_signed);
    result = {static_cast<uint64_t>(std::clamp(total, least, most)),
              evaluation.ledger.Taint(result.note, evaluation.In(2).note)};
    if (sums[0] < static_cast<long double>(least) || sums[1] > static_cast<long double>(most)) {
      result.note = evaluation.ledger.Undefined(evaluation.step.operation->undefined_when);
    }
  }
  if (evaluation.step.is_relaxed)
    result.note = evaluation.ledger.Open("a dot product with RelaxedPrecision");
  evaluation.Out() = {result.bits & WidthMask(width), result.note};
}

void AnyOrAll(const Evaluation& evaluation) {
  Scalar result = evaluation.In(0);
  for (uint32_t component = 1; component < evaluation.TypeIn(0).count; ++component) {
    const Scalar& next = evaluation.In(0, component);
    result = {
        evaluation.step.code == spv::OpAny ? result.bits | next.bits : result.bits & next.bits,
        evaluation.ledger.Taint(result.note, next.note)};
  }
  evaluation.Out() = result;
}

}  // namespace

uint64_t CombineIntegers(uint32_t code, uint64_t first, uint64_t second, uint32_t width) {
  return Compute(code, {first, second}, width).value_or(0) & WidthMask(width);
}

void EvaluateInteger(const Evaluation& evaluation) {
  const TypeRule result = evaluation.step.operation->prototype.result();
  if (result.IsStruct()) return Extended(evaluation);
  if (result == type_rules::kOwnRule) return DotProduct(evaluation);
  if (result == type_rules::kBoolScalar) return AnyOrAll(evaluation);
  Componentwise(evaluation);
}

}  // namespace sieve::reference
