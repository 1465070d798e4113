#include "cases/negation.h"

#include <algorithm>

#include "cases/scalars.h"

namespace sieve {
namespace {

bool IsFilledWith(const Index& index, Id value, int64_t number) {
  const Instruction& constant = index.Definition(value);
  if (constant.opcode() == spv::OpConstantNull) return number == 0;
  if (constant.opcode() == spv::OpConstantComposite) {
    return std::ranges::all_of(constant.operands(), [&](const Operand& part) {
      return IsFilledWith(index, part.id(), number);
    });
  }
  return index.ConstantBits(value) == (number & WidthMask(index.ShapeOf(constant.type()).width));
}

}  // namespace

Id NegatedBy(const Index& index, const Instruction& operation) {
  const Id first = Word(operation, 0);
  const Id second = Word(operation, 1);
  if (operation.opcode() == spv::OpISub) return IsFilledWith(index, first, 0) ? second : 0;
  if (operation.opcode() != spv::OpIMul) return 0;
  return IsFilledWith(index, first, -1) ? second : IsFilledWith(index, second, -1) ? first : 0;
}

}  // namespace sieve
