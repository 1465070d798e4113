// Changes what a loop, a selection or a callee asks of optimisers.

#include "mutators/editor.h"

namespace sieve {

bool ChangeHint(Editor& editor) {
  Instruction* found = editor.FindInstruction([](const Instruction& instruction) {
    return instruction.opcode() == spv::OpLoopMerge ||
           instruction.opcode() == spv::OpSelectionMerge ||
           instruction.opcode() == spv::OpFunctionCall;
  });
  if (found == nullptr) return false;
  const int at = found->opcode() == spv::OpLoopMerge        ? 2
                 : found->opcode() == spv::OpSelectionMerge ? 1
                                                            : 0;
  if (found->opcode() == spv::OpFunctionCall)
    found = &editor.builder.MutableDefinition(Word(*found, 0));
  // In all three masks, the first bit asks for a transformation and the second forbids it.
  const uint32_t old = Word(*found, at);
  if (old > 2) return false;
  found->mutable_operands(at)->set_literal(old != 1 ? 1 : editor.random.Pick({0, 2}));
  return true;
}

}  // namespace sieve
