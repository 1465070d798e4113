#include "reference/evaluate.h"

#include <algorithm>

#include "cases/scalars.h"
#include "reference/real.h"

namespace sieve::reference {
namespace {

void Copy(const Evaluation& run) {
  Scalar* next = &run.Out();
  const std::vector<uint32_t>& pieces = run.step.words;
  for (size_t piece = 0; piece < pieces.size(); piece += 2) {
    next = std::copy_n(run.registers + pieces[piece], pieces[piece + 1], next);
  }
}

void Select(const Evaluation& run) {
  for (uint32_t component = 0; component < run.CountOut(); ++component) {
    const Scalar& condition = run.In(0, component);
    Scalar chosen = run.In(condition.bits != 0 ? 1 : 2, component);
    if (!condition.IsExact()) chosen.note = run.ledger.Taint(condition.note, chosen.note);
    run.Out(component) = chosen;
  }
}

void DynamicComponent(const Evaluation& run) {
  const bool is_insert = run.step.code == spv::OpVectorInsertDynamic;
  Scalar index = run.In(is_insert ? 2 : 1);
  run.ledger.Decide(index.note, "a vector index");
  if (index.bits >= run.TypeIn(0).count) {
    run.ledger.Void("vector index out of range");
    index.bits = 0;
  }
  if (!is_insert) {
    run.Out() = run.In(0, index.bits);
    return;
  }
  std::copy_n(&run.In(0), run.CountOut(), &run.Out());
  run.Out(index.bits) = run.In(1);
}

void Bitcast(const Evaluation& run) {
  const uint32_t from = run.WidthIn(0);
  const uint32_t to = run.TypeOut().shape.width;
  for (uint32_t component = 0; component < run.CountOut(); ++component) {
    Scalar result;
    if (from == to) {
      result = run.In(0, component);
      // An integer has no bounds.
      if (!result.IsExact()) result.note = run.ledger.Taint(result.note);
    } else if (from > to) {
      const Scalar& wide = run.In(0, component * to / from);
      result = {(wide.bits >> (component * to % from)) & WidthMask(to),
                run.ledger.Taint(wide.note)};
    } else {
      for (uint32_t part = 0; part < to / from; ++part) {
        const Scalar& narrow = run.In(0, (component * to / from) + part);
        result = {result.bits | (narrow.bits << (part * from)),
                  run.ledger.Taint(result.note, narrow.note)};
      }
    }
    run.Out(component) = result;
  }
}

}  // namespace

Scalar Relax(const Scalar& scalar, const Shape& shape, Ledger& ledger) {
  if (shape.width != 32) return scalar;
  if (shape.kind == Shape::Kind::kFloat) {
    const Arithmetic relaxed(ledger, shape.width, false, true);
    const Real real = relaxed.Read(scalar);
    return real.certainty == Certainty::kExact ? scalar : relaxed.Write(real);
  }
  const bool fits = shape.is_signed ? SignExtend(scalar.bits, 16) == SignExtend(scalar.bits, 32)
                                    : scalar.bits <= WidthMask(16);
  if (fits) return scalar;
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
      return Bitcast(evaluation);
    case Action::kRelax: {
      Scalar* next = &evaluation.Out();
      return ForEachScalar(evaluation.TypeOut(), [&](const Shape& shape) {
        *next = Relax(*next, shape, evaluation.ledger);
        ++next;
      });
    }
    default:
      evaluation.ledger.Unsupported("the reference does not model this instruction");
  }
}

}  // namespace sieve::reference
