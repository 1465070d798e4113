// Uses a value where its definition does not dominate, or unpairs a phi from its block's parents.

#include "cases/control_flow.h"
#include "mutators/editor.h"

namespace sieve {
namespace {

bool BreakUse(Editor& editor) {
  const Builder& builder = editor.builder;
  Operand* operand = editor.FindOperand([](Id) { return true; });
  if (operand == nullptr) return false;
  const Place& place = builder.place();
  const ControlFlow flow(*place.function);
  const int user = BlockNumber(*place.function, *place.block);
  if (!flow.IsReachable(user)) return false;
  std::vector<Id> choices;
  for (int block = 0; block < place.function->blocks_size(); ++block) {
    if (block != user && flow.Dominates(block, user)) continue;
    const auto& instructions = place.function->blocks(block).instructions();
    for (int at = block == user ? place.position + 1 : 0; at < instructions.size(); ++at) {
      if (instructions[at].type() == builder.TypeOf(operand->id()))
        choices.push_back(instructions[at].result());
    }
  }
  if (choices.empty()) return false;
  operand->set_id(editor.random.Pick(choices));
  return editor.Broke("a definition must dominate its uses");
}

bool BreakPhi(Editor& editor) {
  Instruction* phi = editor.FindInstruction([](const Instruction& instruction) {
    return instruction.opcode() == spv::OpPhi && instruction.operands_size() >= 4;
  });
  if (phi == nullptr) return false;
  if (editor.random.OneIn(2)) {
    phi->mutable_operands()->DeleteSubrange(0, 2);
  } else {
    *phi->mutable_operands(0) = phi->operands(2);
    *phi->mutable_operands(1) = phi->operands(3);
  }
  return editor.Broke("a phi must name each parent of its block exactly once");
}

}  // namespace

bool BreakDominance(Editor& editor) {
  return editor.random.Pick({BreakUse, BreakUse, BreakPhi})(editor);
}

}  // namespace sieve
