#include "reference/evaluate.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "cases/scalars.h"
#include "reference/real.h"
#include "reference/sets.h"
#include "reference/unmodelled.h"

namespace sieve::reference {
namespace {

void Copy(const Evaluation& evaluation) {
  Scalar* next = &evaluation.Out();
  const std::vector<uint32_t>& pieces = evaluation.step.words;
  for (size_t piece = 0; piece < pieces.size(); piece += 2) {
    next = std::copy_n(evaluation.registers + pieces[piece], pieces[piece + 1], next);
  }
}

void Select(const Evaluation& evaluation) {
  for (uint32_t component = 0; component < evaluation.CountOut(); ++component) {
    const Scalar& condition = evaluation.In(0, component);
    const Scalar& chosen = evaluation.In(condition.bits != 0 ? 1 : 2, component);
    evaluation.Out(component) =
        condition.IsExact() ? chosen
                            : Either(chosen, evaluation.In(condition.bits != 0 ? 2 : 1, component),
                                     evaluation.TypeOut().shape, condition.note, evaluation.ledger);
  }
}

void DynamicComponent(const Evaluation& evaluation) {
  const bool is_insert = evaluation.step.code == spv::OpVectorInsertDynamic;
  Scalar index = evaluation.In(is_insert ? 2 : 1);
  evaluation.ledger.Decide(index.note, "a vector index");
  if (index.bits >= evaluation.TypeIn(0).count) {
    evaluation.ledger.Void("vector index out of range");
    index.bits = 0;
  }
  if (!is_insert) {
    evaluation.Out() = evaluation.In(0, index.bits);
    return;
  }
  std::copy_n(&evaluation.In(0), evaluation.CountOut(), &evaluation.Out());
  evaluation.Out(index.bits) = evaluation.In(1);
}

// The bits of an exact float may still differ, if it is a zero, an infinity or a NaN.
Scalar BitsIn(const Evaluation& evaluation, uint32_t component) {
  const Scalar& scalar = evaluation.In(0, component);
  const Shape& shape = evaluation.TypeIn(0).shape;
  if (shape.kind != Shape::Kind::kFloat) return scalar;
  const Arithmetic math(evaluation.ledger, shape, false, false, evaluation.step.modes);
  if (scalar.bits != 0 || !HasExactBits(scalar.note)) return math.Moved(scalar);
  return evaluation.ledger.has_mixed_zeros ? math.Write(Arithmetic::Leaf(0)) : scalar;
}

void Moved(const Evaluation& evaluation) {
  Scalar* next = &evaluation.Out();
  ForEachScalar(evaluation.TypeOut(), [&](const Shape& shape) {
    const bool is_word = HasBounds(next->note) && !BoundsNote::From(next->note).IsOneFloat();
    if (shape.kind == Shape::Kind::kFloat && (next->IsExact() || is_word)) {
      const bool keeps_specials =
          (evaluation.step.words[0] & shape.width) != 0 && !FloatFormat(shape).is_brain;
      *next = Arithmetic(evaluation.ledger, shape, false, false, {.keeps_specials = keeps_specials})
                  .Moved(*next);
    }
    ++next;
  });
}

}  // namespace

void EvaluateBitcast(const Evaluation& evaluation) {
  const uint32_t from = evaluation.WidthIn(0);
  const uint32_t to = evaluation.TypeOut().shape.width;
  for (uint32_t component = 0; component < evaluation.CountOut(); ++component) {
    Scalar& result = evaluation.Out(component);
    if (from == to) {
      result = BitsIn(evaluation, component);
    } else if (from > to) {
      result = PartOf(BitsIn(evaluation, component * to / from), component % (from / to), to,
                      evaluation.ledger);
    } else {
      std::array<Scalar, 8> parts;
      for (uint32_t part = 0; part < to / from; ++part) {
        parts[part] = BitsIn(evaluation, (component * to / from) + part);
      }
      result = JoinParts(std::span(parts).first(to / from), from, evaluation.ledger);
    }
    if (evaluation.step.code == Operation::kGlsl + GLSLstd450PackDouble2x32 &&
        !std::isfinite(FloatValue(result.bits, 64))) {
      result.note = evaluation.ledger.Taint(
          evaluation.ledger.Open("the bits of an infinity or a NaN are packed into a double"),
          result.note);
    }
  }
}

Scalar Relax(const Scalar& scalar, const Shape& shape, Ledger& ledger) {
  if (shape.width != 32) return scalar;
  if (shape.kind == Shape::Kind::kFloat) {
    const Arithmetic relaxed(ledger, shape.width, false, true);
    const Real real = relaxed.Read(scalar);
    return real.certainty == Certainty::kExact ? scalar : relaxed.Write(real);
  }
  const bool fits = shape.is_signed ? SignExtend(scalar.bits, 16) == SignExtend(scalar.bits, 32)
                                    : scalar.bits <= WidthMask(16);
  if (fits) return HasBounds(scalar.note) ? Scalar{scalar.bits, ledger.Taint(scalar.note)} : scalar;
  const NoteId open = ledger.Open("a RelaxedPrecision integer needs more than 16 bits");
  return {scalar.bits, ledger.Taint(scalar.note, open)};
}

void Evaluate(const Evaluation& evaluation) {
  switch (evaluation.step.action) {
    case Action::kCopy:
      return Copy(evaluation);
    case Action::kSelect:
      return Select(evaluation);
    case Action::kDynamicComponent:
      return DynamicComponent(evaluation);
    case Action::kInteger:
      return EvaluateInteger(evaluation);
    case Action::kFloat:
      return EvaluateFloat(evaluation);
    case Action::kBitcast:
      return EvaluateBitcast(evaluation);
    case Action::kMoved:
      return Moved(evaluation);
    case Action::kRelax: {
      Scalar* next = &evaluation.Out();
      return ForEachScalar(evaluation.TypeOut(), [&](const Shape& shape) {
        *next = Relax(*next, shape, evaluation.ledger);
        ++next;
      });
    }
    default:
      evaluation.ledger.Unsupported(Unmodelled::Opcode(evaluation.step.code).reason);
  }
}

}  // namespace sieve::reference
