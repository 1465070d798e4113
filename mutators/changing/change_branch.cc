// Sends a selection or a switch another way.

#include "cases/control_flow.h"
#include "mutators/editor.h"

namespace sieve {

bool ChangeBranch(Editor& editor) {
  Instruction* branch = editor.FindInstruction([&](const Instruction& instruction) {
    if (instruction.opcode() == spv::OpSwitch) return instruction.operands_size() > 2;
    const Instruction* merge = FindMerge(*editor.builder.place().block);
    return instruction.opcode() == spv::OpBranchConditional && merge != nullptr &&
           merge->opcode() == spv::OpSelectionMerge;
  });
  if (branch == nullptr) return false;
  if (branch->opcode() == spv::OpBranchConditional) {
    branch->mutable_operands()->SwapElements(1, 2);
    return true;
  }
  // Flipping one bit of every case keeps the cases apart, and narrow ones sign-extended.
  const uint32_t bit = 1U << editor.random.Below(2);
  for (int at = 2; at < branch->operands_size(); ++at) {
    if (branch->operands(at - 1).has_id())
      branch->mutable_operands(at)->set_literal(Word(*branch, at) ^ bit);
  }
  return true;
}

}  // namespace sieve
