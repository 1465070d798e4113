// Swaps an operation's last two operands.

#include "mutators/editor.h"

namespace sieve {

bool SwapOperands(Editor& editor) {
  const Builder& builder = editor.builder;
  Instruction* found = editor.FindInstruction([&](const Instruction& instruction) {
    const int count = instruction.operands_size();
    if (count < 2 || !IsPure(builder, instruction)) return false;
    const Id first = instruction.operands(count - 2).id();
    const Id second = instruction.operands(count - 1).id();
    return first != second && builder.TypeOf(first) != 0 &&
           builder.TypeOf(first) == builder.TypeOf(second);
  });
  if (found == nullptr) return false;
  found->mutable_operands()->SwapElements(found->operands_size() - 2, found->operands_size() - 1);
  return true;
}

}  // namespace sieve
