// Reading and making single instructions, and walking a module's.

#ifndef CASES_INSTRUCTION_H_
#define CASES_INSTRUCTION_H_

#include <cstdint>
#include <initializer_list>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <string_view>

#include "cases/case.pb.h"

namespace sieve {

// Zero is no id.
using Id = uint32_t;

constexpr uint32_t SpirvVersion(uint32_t minor) { return 0x10000 | (minor << 8); }

// An id or literal operand; zero if the instruction has too few.
inline uint32_t Word(const Instruction& instruction, int operand) {
  if (operand >= instruction.operands_size()) return 0;
  const Operand& found = instruction.operands(operand);
  return found.has_id() ? found.id() : found.literal();
}

// A string operand; empty if the instruction has too few.
inline std::string_view Text(const Instruction& instruction, int operand) {
  if (operand >= instruction.operands_size()) return {};
  return instruction.operands(operand).text();
}

Operand IdOperand(Id id);
Operand LiteralOperand(uint32_t word);
Operand TextOperand(std::string_view text);
Instruction MakeInstruction(uint32_t opcode, Id type, Id result,
                            std::initializer_list<Operand> operands = {});

// "OpIAdd".
std::string OpcodeName(uint32_t opcode);
bool IsTerminator(uint32_t opcode);

// Visits every instruction of a Function or const Function in order, but for labels.
template <typename FunctionMessage, typename Visitor>
void ForEachInFunction(FunctionMessage& function, Visitor&& visit) {
  if constexpr (std::is_const_v<FunctionMessage>) {
    for (const Instruction& instruction : function.header()) visit(instruction);
    for (const Block& block : function.blocks()) {
      for (const Instruction& instruction : block.instructions()) visit(instruction);
    }
    for (const Instruction& instruction : function.trailer()) visit(instruction);
  } else {
    for (Instruction& instruction : *function.mutable_header()) visit(instruction);
    for (Block& block : *function.mutable_blocks()) {
      for (Instruction& instruction : *block.mutable_instructions()) visit(instruction);
    }
    for (Instruction& instruction : *function.mutable_trailer()) visit(instruction);
  }
}

// The same for a Module or const Module.
template <typename ModuleMessage, typename Visitor>
void ForEachInstruction(ModuleMessage& module, Visitor&& visit) {
  if constexpr (std::is_const_v<ModuleMessage>) {
    for (const Instruction& instruction : module.preamble()) visit(instruction);
    for (const Instruction& instruction : module.globals()) visit(instruction);
    for (const Function& function : module.functions()) ForEachInFunction(function, visit);
  } else {
    for (Instruction& instruction : *module.mutable_preamble()) visit(instruction);
    for (Instruction& instruction : *module.mutable_globals()) visit(instruction);
    for (Function& function : *module.mutable_functions()) ForEachInFunction(function, visit);
  }
}

// Labels and declarations included.
size_t CountInstructions(const Module& module);

}  // namespace sieve

#endif  // CASES_INSTRUCTION_H_
