// Exact integers and booleans, in all lanes at once.

#include "reference/integer_rules.h"
#include "reference/lanes.h"
#include "reference/vectorised.h"

namespace sieve::reference {
namespace {

using Left = LaneEvaluation::Left;
using Columns = std::array<const Column*, 4>;

constexpr uint32_t kGlsl = Operation::kGlsl;

// The plain evaluator knows when a remainder may have negative operands.
[[gnu::always_inline]] inline Bits Checked(uint32_t code, const Operands& in, uint32_t width) {
  const bool is_remainder = code == spv::OpSRem || code == spv::OpSMod;
  return is_remainder && SignExtend(in[0] | in[1], width) < 0 ? Bits() : Compute(code, in, width);
}

// These two return whether a lane breaks the operation's rule.
template <uint32_t kCode>
bool ComputeWords(const LaneEvaluation& evaluation, const Columns& in, Column& out, uint32_t kept) {
  return Vectorised(evaluation.lanes,
                    [a = in[0]->lower, b = in[1]->lower, c = in[2]->lower, d = in[3]->lower,
                     out = out.lower, mask = evaluation.lanes.mask.data(), kept](size_t lane) {
                      const Bits bits = Checked(kCode, {a[lane], b[lane], c[lane], d[lane]}, 32);
                      out[lane] = static_cast<uint32_t>(bits.value_or(0)) & kept;
                      return mask[lane] & (bits ? 0 : 1);
                    }) != 0;
}

bool ComputeAny(const LaneEvaluation& evaluation, const Columns& in, Column& out, uint64_t kept) {
  const uint32_t width = evaluation.step.operands[0].type->shape.width;
  for (const uint32_t lane : evaluation.lanes.list) {
    const Bits bits = Checked(
        evaluation.step.code,
        {in[0]->Bits(lane), in[1]->Bits(lane), in[2]->Bits(lane), in[3]->Bits(lane)}, width);
    if (!bits) return true;
    out.Set(lane, {*bits & kept});
  }
  return false;
}

using WordLoop = bool (*)(const LaneEvaluation&, const Columns&, Column&, uint32_t);

template <uint32_t... kCodes>
WordLoop LoopAmong(uint32_t code) {
  WordLoop loop = nullptr;
  ((loop = code == kCodes ? ComputeWords<kCodes> : loop), ...);
  return loop;
}

// Null for the operations that are too rare to have a loop of their own.
WordLoop LoopOf(const Step& step) {
  const uint32_t width = step.operands[0].type->shape.width;
  const auto is_wide = [](const Value& value) { return value.type->shape.width > 32; };
  if (is_wide(step.result) || std::ranges::any_of(step.operands, is_wide)) return nullptr;
  // These do not ask for the width.
  if (const WordLoop loop =
          LoopAmong<spv::OpIAdd, spv::OpISub, spv::OpIMul, spv::OpSNegate, spv::OpNot,
                    spv::OpBitwiseAnd, spv::OpBitwiseOr, spv::OpBitwiseXor, spv::OpUDiv,
                    spv::OpUMod, spv::OpUConvert, spv::OpIEqual, spv::OpINotEqual, spv::OpULessThan,
                    spv::OpULessThanEqual, spv::OpUGreaterThan, spv::OpUGreaterThanEqual,
                    spv::OpLogicalAnd, spv::OpLogicalOr, spv::OpLogicalNot, kGlsl + GLSLstd450UMin,
                    kGlsl + GLSLstd450UMax>(step.code)) {
    return loop;
  }
  if (width != 32) return nullptr;
  return LoopAmong<spv::OpShiftLeftLogical, spv::OpShiftRightLogical, spv::OpShiftRightArithmetic,
                   spv::OpSLessThan, spv::OpSLessThanEqual, spv::OpSGreaterThan,
                   spv::OpSGreaterThanEqual, spv::OpSConvert, kGlsl + GLSLstd450SAbs,
                   kGlsl + GLSLstd450SMin, kGlsl + GLSLstd450SMax, kGlsl + GLSLstd450SClamp>(
      step.code);
}

}  // namespace

Left EvaluateIntegers(const LaneEvaluation& evaluation) {
  const Step& step = evaluation.step;
  const TypeRule result = step.operation->prototype.result();
  if (result.IsStruct() || result == type_rules::kOwnRule || result == type_rules::kBoolScalar ||
      step.no_signed_wrap || step.no_unsigned_wrap || step.is_relaxed) {
    return Left::kAll;
  }
  const WordLoop loop = LoopOf(step);
  const uint64_t kept = WidthMask(step.result.type->shape.width);
  for (uint32_t component = 0; component < evaluation.results.size(); ++component) {
    Columns in = {};
    for (size_t operand = 0; operand < in.size(); ++operand) {
      const bool exists = operand < step.operands.size();
      if (exists && !evaluation.registers.IsExact(evaluation.At(operand, component)))
        return Left::kAll;
      in[operand] = exists ? &evaluation.In(operand, component) : in[0];
    }
    Column& out = *evaluation.results[component];
    if (loop ? loop(evaluation, in, out, kept) : ComputeAny(evaluation, in, out, kept))
      return Left::kAll;
  }
  return Left::kNone;
}

Left EvaluateSelects(const LaneEvaluation& evaluation) {
  for (uint32_t component = 0; component < evaluation.results.size(); ++component) {
    if (!evaluation.registers.IsExact(evaluation.At(0, component))) return Left::kAll;
    Column& out = *evaluation.results[component];
    out.CopyFrom(evaluation.In(2, component));
    out.Blend(evaluation.In(1, component), evaluation.lanes, evaluation.In(0, component).lower);
  }
  return Left::kNone;
}

}  // namespace sieve::reference
