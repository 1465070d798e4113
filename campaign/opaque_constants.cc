#include "campaign/opaque_constants.h"

#include <algorithm>
#include <map>

#include "cases/operations.h"

namespace sieve {

bool HideConstants(Module& module) {
  const Module original = module;
  const Index index(original);
  const auto new_id = [&] {
    module.set_id_bound(module.id_bound() + 1);
    return module.id_bound() - 1;
  };
  const auto is_constant = [&](const Operand& operand) {
    const uint32_t opcode = index.OpcodeOf(operand.id());
    return opcode >= spv::OpConstantTrue && opcode <= spv::OpConstantNull;
  };
  const Operand in_function = LiteralOperand(spv::StorageClassFunction);
  std::map<Id, Id> pointer_types;
  bool could_fold = false;
  for (Function& function : *module.mutable_functions()) {
    Block variables;
    for (Block& block : *function.mutable_blocks()) {
      Block rewritten;
      for (Instruction& instruction : *block.mutable_instructions()) {
        const uint32_t code = OperationCode(index, instruction);
        const bool computes = FindOperation(code) || code == spv::OpSelect ||
                              (code >= spv::OpVectorShuffle && code <= spv::OpCompositeExtract);
        auto inputs = instruction.operands() | std::views::drop(code >= Operation::kGlsl ? 2 : 0) |
                      std::views::filter(&Operand::has_id);
        could_fold |= computes && std::ranges::all_of(inputs, is_constant);
        for (Operand& operand : *instruction.mutable_operands()) {
          if (!computes || !is_constant(operand)) continue;
          const Id type = index.TypeOf(operand.id());
          Id& pointer_type = pointer_types[type];
          if (pointer_type == 0) {
            pointer_type = new_id();
            *module.add_globals() = MakeInstruction(spv::OpTypePointer, 0, pointer_type,
                                                    {in_function, IdOperand(type)});
          }
          const Id variable = new_id();
          *variables.add_instructions() =
              MakeInstruction(spv::OpVariable, pointer_type, variable, {in_function, operand});
          operand.set_id(new_id());
          *rewritten.add_instructions() =
              MakeInstruction(spv::OpLoad, type, operand.id(), {IdOperand(variable)});
        }
        *rewritten.add_instructions() = instruction;
      }
      block.mutable_instructions()->Swap(rewritten.mutable_instructions());
    }
    if (function.blocks().empty()) continue;
    variables.MergeFrom(function.blocks(0));
    *function.mutable_blocks(0) = std::move(variables);
  }
  return could_fold;
}

bool SpecializeConstants(Module& module) {
  const Module original = module;
  const Index index(original);
  // Far from the ids that a case specializes.
  uint32_t next_spec_id = 1500;
  const auto specialize = [&](this const auto& self, Operand& operand) -> void {
    Instruction copy = index.Definition(operand.id());
    const bool is_scalar = copy.opcode() == spv::OpConstant;
    if (!is_scalar && copy.opcode() != spv::OpConstantComposite) return;
    copy.set_opcode(is_scalar ? spv::OpSpecConstant : spv::OpSpecConstantComposite);
    copy.set_result(module.id_bound());
    module.set_id_bound(module.id_bound() + 1);
    if (is_scalar) {
      *module.add_preamble() =
          MakeInstruction(spv::OpDecorate, 0, 0,
                          {IdOperand(copy.result()), LiteralOperand(spv::DecorationSpecId),
                           LiteralOperand(next_spec_id++)});
    } else {
      for (Operand& part : *copy.mutable_operands()) self(part);
    }
    operand.set_id(copy.result());
    *module.add_globals() = std::move(copy);
  };
  bool could_fold = false;
  module.clear_globals();
  for (Instruction global : original.globals()) {
    if (global.opcode() == spv::OpSpecConstantOp && FindOperation(Word(global, 0))) {
      could_fold = true;
      for (Operand& operand : *global.mutable_operands()) specialize(operand);
    }
    *module.add_globals() = std::move(global);
  }
  return could_fold;
}

}  // namespace sieve
