// Operations on vectors, taken one lane at a time.

#ifndef REDUCERS_LANES_H_
#define REDUCERS_LANES_H_

#include <algorithm>

#include "cases/operations.h"

namespace sieve::reducers {

// Whether the operation would be as valid with a scalar in the place of each vector.
inline bool WorksByLane(const Index& index, const Instruction& instruction) {
  const Operation* operation = FindOperation(OperationCode(index, instruction));
  const uint32_t lanes = index.ShapeOf(instruction.type()).count;
  uint32_t widest = 0;
  for (const Operand& operand : instruction.operands()) {
    const Id type = index.TypeOf(operand.id());
    const uint32_t count = index.ShapeOf(type).count;
    if (type != 0 && count != 1 && count != lanes) return false;
    widest = std::max(widest, count);
  }
  const bool moves_lanes = instruction.opcode() >= spv::OpVectorExtractDynamic &&
                           instruction.opcode() <= spv::OpCompositeInsert;
  return operation != nullptr && lanes != 0 && widest == lanes && !moves_lanes;
}

// With that result type. The operands are still the vectors.
inline Instruction ScalarForm(Instruction instruction, Id type) {
  instruction.set_type(type);
  if (instruction.opcode() == spv::OpVectorTimesScalar) instruction.set_opcode(spv::OpFMul);
  return instruction;
}

}  // namespace sieve::reducers

#endif  // REDUCERS_LANES_H_
