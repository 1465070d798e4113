// The steps that compute a value from values alone.

#ifndef REFERENCE_EVALUATE_H_
#define REFERENCE_EVALUATE_H_

#include <optional>
#include <span>

#include "reference/ledger.h"
#include "reference/real.h"

namespace sieve::reference {

struct Evaluation {
  const Step& step;
  Scalar* registers;
  Ledger& ledger;
  Api api;

  // A scalar operand stands for each component.
  const Scalar& In(size_t operand, uint32_t component = 0) const {
    const Value& value = step.operands[operand];
    return registers[value.at + (value.type->size == 1 ? 0 : component)];
  }
  const Type& TypeIn(size_t operand) const { return *step.operands[operand].type; }
  uint32_t WidthIn(size_t operand) const { return TypeIn(operand).shape.width; }

  Scalar& Out(uint32_t component = 0) const { return registers[step.result.at + component]; }
  const Type& TypeOut() const { return *step.result.type; }
  uint32_t CountOut() const { return static_cast<uint32_t>(TypeOut().size); }
};

// Takes the actions from kCopy to kMoved.
void Evaluate(const Evaluation& evaluation);

void EvaluateInteger(const Evaluation& evaluation);
void EvaluateBitcast(const Evaluation& evaluation);
void EvaluateFloat(const Evaluation& evaluation);
// These two return false for operations that are not theirs.
bool EvaluateGeometry(const Evaluation& evaluation);
bool EvaluatePacking(const Evaluation& evaluation);
// One component of what a float operation gives, of the operands' component `source` or of all.
Scalar WriteResult(const Evaluation& evaluation, const Arithmetic& math, const Real& result,
                   std::optional<uint32_t> source = {});

// Wrapping addition, minimum and the like, for atomics and subgroups. Takes an operation's code.
uint64_t CombineIntegers(uint32_t code, uint64_t first, uint64_t second, uint32_t width);

// What a value may become when it is held with RelaxedPrecision.
Scalar Relax(const Scalar& scalar, const Shape& shape, Ledger& ledger);

}  // namespace sieve::reference

#endif  // REFERENCE_EVALUATE_H_
