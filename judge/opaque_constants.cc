#include "judge/opaque_constants.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "cases/operations.h"

namespace sieve {
namespace {

Id NewId(Module& module) {
  module.set_id_bound(module.id_bound() + 1);
  return module.id_bound() - 1;
}

bool HasNestedArrays(const Index& index, Id type) {
  const uint32_t opcode = index.OpcodeOf(type);
  if (opcode != spv::OpTypeArray && opcode != spv::OpTypeStruct) return false;
  const uint32_t kinds = opcode == spv::OpTypeArray ? 1 : index.MemberCount(type);
  return std::ranges::any_of(std::views::iota(0U, kinds), [&](uint32_t member) {
    const Id part = index.MemberType(type, member);
    return (opcode == spv::OpTypeArray && index.OpcodeOf(part) == opcode) ||
           HasNestedArrays(index, part);
  });
}

// Before SPIR-V 1.4, an entry point does not list the Private variables that it may use.
bool IsEntryPointWith(const Module& module, const Function& function, Id variable) {
  return std::ranges::any_of(module.preamble(), [&](const Instruction& entry) {
    return entry.opcode() == spv::OpEntryPoint && Word(entry, 1) == function.header(0).result() &&
           (module.version() < SpirvVersion(4) ||
            std::ranges::contains(entry.operands(), variable, &Operand::id));
  });
}

// Code for the start of a function, which gives constants' values by way of variables.
class Prologue {
 public:
  Prologue(const Index& index, Module& module) : index_(index), module_(module) {}

  // A zero `constant` stands for the type's null.
  Id Build(Id type, Id constant) {
    if (!HasNestedArrays(index_, type) || index_.MemberCount(type) == 0) {
      return Load(type, constant != 0 ? constant : Declare(spv::OpConstantNull, type, {}));
    }
    Instruction built = MakeInstruction(spv::OpCompositeConstruct, type, NewId(module_));
    for (uint32_t member = 0; member < index_.MemberCount(type); ++member) {
      const Id part = Word(index_.Definition(constant), static_cast<int>(member));
      *built.add_operands() = IdOperand(Build(index_.MemberType(type, member), part));
    }
    return (*code_.add_instructions() = std::move(built)).result();
  }

  void Store(Id variable, Id value) {
    *code_.add_instructions() =
        MakeInstruction(spv::OpStore, 0, 0, {IdOperand(variable), IdOperand(value)});
  }

  void AddTo(Block& entry) {
    for (const Instruction& instruction : entry.instructions())
      *(instruction.opcode() == spv::OpVariable ? variables_ : code_).add_instructions() =
          instruction;
    entry.clear_instructions();
    entry.MergeFrom(variables_);
    entry.MergeFrom(code_);
  }

 private:
  Id Declare(uint32_t opcode, Id type, std::initializer_list<Operand> operands) {
    return (*module_.add_globals() = MakeInstruction(opcode, type, NewId(module_), operands))
        .result();
  }

  Id Load(Id type, Id constant) {
    const Operand in_function = LiteralOperand(spv::StorageClassFunction);
    const Id pointer_type = Declare(spv::OpTypePointer, 0, {in_function, IdOperand(type)});
    const Id variable = NewId(module_);
    *variables_.add_instructions() =
        MakeInstruction(spv::OpVariable, pointer_type, variable, {in_function});
    // SPIRV-Cross takes an array that is written only once for a constant.
    Store(variable, constant);
    Store(variable, constant);
    return (*code_.add_instructions() =
                MakeInstruction(spv::OpLoad, type, NewId(module_), {IdOperand(variable)}))
        .result();
  }

  const Index& index_;
  Module& module_;
  Block variables_;
  Block code_;
};

}  // namespace

bool HideConstants(Module& module) {
  const Module original = module;
  const Index index(original);
  const auto is_constant = [&](const Operand& operand) {
    const uint32_t opcode = index.OpcodeOf(operand.id());
    return opcode >= spv::OpConstantTrue && opcode <= spv::OpConstantNull;
  };
  // The entry points store these in place of the initializers.
  std::map<Id, Id> first_values;
  for (Instruction& global : *module.mutable_globals()) {
    if (global.opcode() != spv::OpVariable || Word(global, 0) != spv::StorageClassPrivate ||
        global.operands_size() < 2 || !is_constant(global.operands(1)) ||
        !HasNestedArrays(index, index.Pointee(global.type())))
      continue;
    first_values[global.result()] = Word(global, 1);
    global.mutable_operands()->RemoveLast();
  }
  bool could_fold = !first_values.empty();
  for (Function& function : *module.mutable_functions()) {
    Prologue prologue(index, module);
    for (const auto& [variable, constant] : first_values) {
      if (IsEntryPointWith(original, function, variable))
        prologue.Store(variable, prologue.Build(index.TypeOf(constant), constant));
    }
    ForEachInFunction(function, [&](Instruction& instruction) {
      const uint32_t code = OperationCode(index, instruction);
      const bool computes = FindOperation(code) || code == spv::OpSelect ||
                            (code >= spv::OpVectorShuffle && code <= spv::OpCompositeExtract);
      auto inputs = instruction.operands() | std::views::drop(code >= Operation::kGlsl ? 2 : 0) |
                    std::views::filter(&Operand::has_id);
      could_fold |= computes && std::ranges::all_of(inputs, is_constant);
      for (Operand& operand : *instruction.mutable_operands()) {
        if (!is_constant(operand)) continue;
        const Id type = index.TypeOf(operand.id());
        const bool is_nested = HasNestedArrays(index, type);
        could_fold |= is_nested;
        if (computes || is_nested) operand.set_id(prologue.Build(type, operand.id()));
      }
      // An initializer must be a constant.
      if (code == spv::OpVariable && Word(instruction, 1) >= original.id_bound()) {
        prologue.Store(instruction.result(), Word(instruction, 1));
        instruction.mutable_operands()->RemoveLast();
      }
    });
    if (!function.blocks().empty()) prologue.AddTo(*function.mutable_blocks(0));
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
    copy.set_result(NewId(module));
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
