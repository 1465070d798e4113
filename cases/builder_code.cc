// The builder's edits inside functions.

#include <algorithm>

#include "cases/builder.h"
#include "cases/builder_parts.h"
#include "cases/control_flow.h"
#include "cases/operations.h"
#include "cases/result.h"

namespace sieve {
namespace {

constexpr uint32_t kDebugFunctionDefinition = 101;

template <typename Visitor>
void ForEachPhi(Block& block, Visitor visit) {
  for (Instruction& instruction : *block.mutable_instructions()) {
    if (instruction.opcode() == spv::OpPhi) visit(instruction);
  }
}

}  // namespace

int FirstFreePosition(const Block& block) {
  // Debug instructions may stand among them, so the last one decides.
  int position = block.instructions_size();
  for (; position > 0; --position) {
    const uint32_t opcode = block.instructions(position - 1).opcode();
    if (opcode == spv::OpPhi || opcode == spv::OpVariable || opcode == spv::OpUntypedVariableKHR) {
      break;
    }
  }
  return position;
}

int LastFreePosition(const Block& block) {
  return block.instructions_size() - (FindMerge(block) != nullptr ? 2 : 1);
}

Block* FindBlock(Function& function, Id label) {
  const auto found = std::ranges::find(*function.mutable_blocks(), label, &Block::label);
  return found != function.mutable_blocks()->end() ? &*found : nullptr;
}

int BlockNumber(const Function& function, const Block& block) {
  int number = function.blocks_size() - 1;
  while (number >= 0 && &function.blocks(number) != &block) --number;
  Check(number >= 0, "the block is in the function");
  return number;
}

Id Builder::LocalVariable(Id pointee, Id initializer) {
  const Id type = PointerType(spv::StorageClassFunction, pointee);
  Block& entry = *place_.function->mutable_blocks(0);
  Instruction& variable = InsertAt(*entry.mutable_instructions(), 0);
  Fill(variable, spv::OpVariable, type, {}, {spv::StorageClassFunction});
  if (initializer != 0) AppendOperands(variable, {initializer}, {});
  variable.set_result(NewId());
  Learn(variable);
  if (place_.block == &entry) ++place_.position;
  return variable.result();
}

std::vector<Id> Builder::ValuesInScope() const {
  std::vector<Id> values;
  const auto add_backwards = [&](const auto& instructions, int count) {
    while (count-- > 0) {
      const Instruction& found = instructions.Get(count);
      if (found.type() != 0 && found.opcode() != spv::OpFunction) values.push_back(found.result());
    }
  };
  const Function& function = *place_.function;
  add_backwards(place_.block->instructions(), place_.position);
  const ControlFlow flow(function);
  for (int above = flow.Dominator(BlockNumber(function, *place_.block));
       above != ControlFlow::kNone; above = flow.Dominator(above)) {
    const Block& block = function.blocks(above);
    add_backwards(block.instructions(), block.instructions_size());
  }
  add_backwards(function.header(), function.header_size());
  std::ranges::reverse(values);
  return values;
}

Instruction& Builder::Insert(Instruction instruction) {
  Instruction& added = InsertAt(*place_.block->mutable_instructions(), place_.position++);
  added = std::move(instruction);
  Learn(added);
  return added;
}

Id Builder::Emit(uint32_t opcode, Id type, WordList ids, WordList literals) {
  Instruction& added = InsertAt(*place_.block->mutable_instructions(), place_.position++);
  Fill(added, opcode, type, ids, literals);
  if (type == 0) return 0;
  added.set_result(NewId());
  Learn(added);
  return added.result();
}

Id Builder::EmitOperation(uint32_t code, Id type, WordList ids) {
  const Id result = Emit(spv::OpNop, type, {});
  Rewrite(MutableDefinition(result), code, ids);
  return result;
}

void Builder::Rewrite(Instruction& instruction, uint32_t code, WordList ids) {
  if (code < Operation::kGlsl) {
    Fill(instruction, code, instruction.type(), ids, {});
    return;
  }
  Fill(instruction, spv::OpExtInst, instruction.type(), {GlslImport()}, {code - Operation::kGlsl});
  AppendOperands(instruction, ids, {});
}

Id Builder::AccessChain(Id base, WordList indices) {
  Id type = Pointee(TypeOf(base));
  for (const Id index : indices) {
    type = MemberType(type, static_cast<uint32_t>(ConstantBits(index).value_or(0)));
  }
  const uint32_t storage = Word(Definition(TypeOf(base)), 0);
  const Id result = Emit(spv::OpAccessChain, PointerType(storage, type), {base});
  AppendOperands(MutableDefinition(result), indices, {});
  return result;
}

Id Builder::Extract(Id composite, WordList path) {
  Id type = TypeOf(composite);
  for (const uint32_t member : path) type = MemberType(type, member);
  return Emit(spv::OpCompositeExtract, type, {composite}, path);
}

Function& Builder::StartFunction(Id return_type, WordList parameter_types) {
  std::vector<Id> signature = {return_type};
  signature.insert(signature.end(), parameter_types.begin(), parameter_types.end());
  const Id type = Intern(spv::OpTypeFunction, 0, signature);
  Function& function = *module_->add_functions();
  Learn(*function.add_header() = MakeInstruction(spv::OpFunction, return_type, NewId(),
                                                 {LiteralOperand(0), IdOperand(type)}));
  for (const Id parameter : parameter_types) {
    Learn(*function.add_header() = MakeInstruction(spv::OpFunctionParameter, parameter, NewId()));
  }
  function.add_trailer()->set_opcode(spv::OpFunctionEnd);
  place_ = {&function, function.add_blocks(), 0};
  place_.block->set_label(NewId());
  return function;
}

Block& Builder::StartBlock(Id label) {
  const int after = BlockNumber(*place_.function, *place_.block);
  place_ = {place_.function, &InsertAt(*place_.function->mutable_blocks(), after + 1), 0};
  place_.block->set_label(label);
  return *place_.block;
}

void Builder::BranchIf(Id condition, Id if_true, Id if_false) {
  Emit(spv::OpBranchConditional, 0, {condition, if_true, if_false});
}

void Builder::SelectionMerge(Id merge, uint32_t control) {
  Emit(spv::OpSelectionMerge, 0, {merge}, {control});
}

void Builder::LoopMerge(Id merge, Id continue_target, WordList control) {
  Emit(spv::OpLoopMerge, 0, {merge, continue_target}, control);
}

void Builder::Switch(Id selector, Id default_target, std::span<const SwitchCase> cases) {
  Instruction added;
  Fill(added, spv::OpSwitch, 0, {selector, default_target}, {});
  for (const SwitchCase& arm : cases) {
    AppendNumber(added, ShapeOf(TypeOf(selector)), arm.value);
    AppendOperands(added, {arm.target}, {});
  }
  Insert(std::move(added));
}

void Builder::ReturnNull() {
  const Id type = place_.function->header(0).type();
  if (OpcodeOf(type) == spv::OpTypeVoid) {
    Emit(spv::OpReturn, 0, {});
  } else {
    Emit(spv::OpReturnValue, 0, {Null(type)});
  }
}

bool Builder::CanSplitBlock() const {
  const Block& block = *place_.block;
  const Instruction* merge = FindMerge(block);
  for (int at = place_.position; at < block.instructions_size(); ++at) {
    const Instruction& later = block.instructions(at);
    // It must stay in the function's first block.
    if (later.opcode() == spv::OpExtInst && Word(later, 1) == kDebugFunctionDefinition &&
        ExtendedSet(later).starts_with("NonSemantic.Shader.DebugInfo")) {
      return false;
    }
  }
  return place_.position >= FirstFreePosition(block) &&
         place_.position <= LastFreePosition(block) &&
         (merge == nullptr || merge->opcode() != spv::OpLoopMerge) &&
         !std::ranges::contains(block.instructions(), spv::OpSampledImage, &Instruction::opcode);
}

Block& Builder::SplitBlock() {
  const Place first = place_;
  Block& rest = StartBlock(NewId());
  place_ = first;
  auto& instructions = *first.block->mutable_instructions();
  std::vector<Instruction*> moved(instructions.size() - first.position);
  instructions.ExtractSubrange(first.position, static_cast<int>(moved.size()), moved.data());
  for (Instruction* instruction : moved) {
    rest.mutable_instructions()->AddAllocated(instruction);
    // On an arena they were copied.
    Learn(*rest.instructions().rbegin());
  }
  for (const Id target : BranchTargets(rest)) {
    ForEachPhi(*FindBlock(*first.function, target), [&](Instruction& phi) {
      for (Operand& operand : *phi.mutable_operands()) {
        if (operand.id() == first.block->label()) operand.set_id(rest.label());
      }
    });
  }
  return rest;
}

void Builder::AddPhiEntries(Block& block, Id parent, const std::function<Id(Id)>& value_of) {
  ForEachPhi(block,
             [&](Instruction& phi) { AppendOperands(phi, {value_of(phi.type()), parent}, {}); });
}

void Builder::RemovePhiEntries(Block& block, Id parent) {
  ForEachPhi(block, [&](Instruction& phi) {
    for (int at = phi.operands_size() - 2; at >= 0; at -= 2) {
      if (Word(phi, at + 1) == parent) phi.mutable_operands()->DeleteSubrange(at, 2);
    }
  });
}

void Builder::ReplaceUses(Id old_id, Id new_id) {
  const auto replace = [&](Instruction& instruction) {
    if (instruction.type() == old_id) instruction.set_type(new_id);
    for (Operand& operand : *instruction.mutable_operands()) {
      if (operand.id() == old_id) operand.set_id(new_id);
    }
  };
  std::ranges::for_each(*module_->mutable_globals(), replace);
  for (Function& function : *module_->mutable_functions()) ForEachInFunction(function, replace);
}

Instruction Builder::Take() {
  Instruction taken = std::move(place_.instruction());
  place_.block->mutable_instructions()->DeleteSubrange(place_.position, 1);
  Forget(taken.result());
  return taken;
}

}  // namespace sieve
