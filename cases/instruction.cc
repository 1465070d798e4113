#include "cases/instruction.h"

#include "cases/grammar.h"

namespace sieve {

Operand IdOperand(Id id) {
  Operand operand;
  operand.set_id(id);
  return operand;
}

Operand LiteralOperand(uint32_t word) {
  Operand operand;
  operand.set_literal(word);
  return operand;
}

Operand TextOperand(std::string_view text) {
  Operand operand;
  operand.set_text(std::string(text));
  return operand;
}

Instruction MakeInstruction(uint32_t opcode, Id type, Id result,
                            std::initializer_list<Operand> operands) {
  Instruction instruction;
  instruction.set_opcode(opcode);
  instruction.set_type(type);
  instruction.set_result(result);
  instruction.mutable_operands()->Add(operands.begin(), operands.end());
  return instruction;
}

std::string OpcodeName(uint32_t opcode) { return grammar::Opcodes().NameOf(opcode); }

bool IsTerminator(uint32_t opcode) {
  switch (opcode) {
    case spv::OpBranch:
    case spv::OpBranchConditional:
    case spv::OpSwitch:
    case spv::OpReturn:
    case spv::OpReturnValue:
    case spv::OpUnreachable:
    case spv::OpKill:
    case spv::OpTerminateInvocation:
      return true;
    default:
      return false;
  }
}

size_t CountInstructions(const Module& module) {
  size_t count = 0;
  ForEachInstruction(module, [&](const Instruction&) { ++count; });
  for (const Function& function : module.functions()) count += function.blocks_size();
  return count;
}

}  // namespace sieve
