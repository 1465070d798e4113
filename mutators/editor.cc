#include "mutators/editor.h"

#include <algorithm>

namespace sieve {
namespace {

bool IsFree(const Index& index, const Instruction& instruction, int at) {
  const Id operand = instruction.operands(at).id();
  if (operand == 0 || index.OpcodeOf(operand) == spv::OpFunction) return false;
  switch (instruction.opcode()) {
    case spv::OpStore:
      if (at != 1) return false;
      break;
    case spv::OpBranchConditional:
    case spv::OpSwitch:
    case spv::OpReturnValue:
    case spv::OpFunctionCall:
      break;
    default:
      if (!IsPure(index, instruction)) return false;
  }
  return IsData(index, index.TypeOf(operand));
}

}  // namespace

bool IsPure(const Index& index, const Instruction& instruction) {
  const uint32_t opcode = instruction.opcode();
  const bool moves_values =
      (opcode >= spv::OpVectorExtractDynamic && opcode <= spv::OpCopyObject) ||
      opcode == spv::OpSelect;
  if (!moves_values && FindOperation(OperationCode(index, instruction)) == nullptr) return false;
  return IsData(index, instruction.type()) &&
         std::ranges::all_of(instruction.operands(), [&](const Operand& operand) {
           const Id type = index.TypeOf(operand.id());
           return type == 0 || IsData(index, type);
         });
}

Editor::Editor(Case& changed, MutationContext& context)
    : changed(changed),
      context(context),
      random(context.random),
      module_number(static_cast<int>(random.Below(changed.modules_size()))),
      builder(*changed.mutable_modules(module_number)) {}

bool Editor::FindPlace(const std::function<bool(const Place&)>& matches) {
  const std::unordered_map<Id, Observation>* ran = nullptr;
  if (context.observed != nullptr &&
      std::cmp_less(module_number, context.observed->observations.size()) && !random.OneIn(8)) {
    ran = &context.observed->observations[module_number];
  }
  // Those in code that ran, and the rest.
  std::array<std::vector<Place>, 2> places;
  for (Function& function : *builder.mutable_module().mutable_functions()) {
    for (Block& block : *function.mutable_blocks()) {
      // An earlier mutation may have moved code that ran into a new block.
      const bool has_run = ran == nullptr || ran->contains(block.label()) ||
                           std::ranges::any_of(block.instructions(), [&](const Instruction& each) {
                             return each.result() != 0 && ran->contains(each.result());
                           });
      for (int position = 0; position < block.instructions_size(); ++position) {
        places[has_run ? 0 : 1].push_back({&function, &block, position});
      }
    }
  }
  for (std::vector<Place>& untried : places) {
    for (; !untried.empty(); untried.pop_back()) {
      std::swap(random.Pick(untried), untried.back());
      builder.MoveTo(untried.back());
      if (matches(untried.back())) return true;
    }
  }
  return false;
}

Instruction* Editor::FindInstruction(const std::function<bool(const Instruction&)>& matches) {
  const bool is_found = FindPlace([&](const Place& place) { return matches(place.instruction()); });
  return is_found ? &builder.place().instruction() : nullptr;
}

Operand* Editor::FindOperand(const std::function<bool(Id)>& matches) {
  std::vector<int> choices;
  Instruction* user = FindInstruction([&](const Instruction& instruction) {
    for (int at = 0; at < instruction.operands_size(); ++at) {
      if (IsFree(builder, instruction, at) && matches(Word(instruction, at))) choices.push_back(at);
    }
    return !choices.empty();
  });
  if (user == nullptr) return nullptr;
  Place place = builder.place();
  place.position = std::min(place.position, LastFreePosition(*place.block));
  builder.MoveTo(place);
  return user->mutable_operands(random.Pick(choices));
}

bool Editor::FindSplit() {
  return FindPlace([&](const Place&) { return builder.CanSplitBlock(); });
}

std::vector<Id> Editor::ValuesOfType(Id type) const {
  std::vector<Id> values = builder.ValuesInScope();
  std::erase_if(values, [&](Id value) { return builder.TypeOf(value) != type; });
  return values;
}

Id Editor::DrawValue(Id type) {
  const std::vector<Id> values = ValuesOfType(type);
  if (values.empty() || random.OneIn(4)) return DrawConstant(builder, random, type);
  return random.Pick(values);
}

Id Editor::OpaqueZero() {
  const Id word = builder.UintType();
  const bool is_all_compute =
      std::ranges::all_of(builder.module().preamble(), [](const Instruction& found) {
        return found.opcode() != spv::OpEntryPoint ||
               Word(found, 0) == spv::ExecutionModelGLCompute;
      });
  if (!is_all_compute || random.OneIn(4)) return builder.SpecConstant(word, 0);
  // No dispatch has 2^31 workgroups in a row.
  const Id counts =
      builder.BuiltInVariable(spv::BuiltInNumWorkgroups, builder.TypeFor(WithCount(kUintShape, 3)));
  const Id loaded = builder.Load(counts);
  const Id count = builder.Extract(loaded, {random.Below(3)});
  return builder.Emit(spv::OpShiftRightLogical, word, {count, builder.Uint(31)});
}

Id Editor::OpaqueBool(bool value) {
  const Id boolean = builder.BoolType();
  return builder.Emit(value ? spv::OpIEqual : spv::OpINotEqual, boolean,
                      {OpaqueZero(), builder.Uint(0)});
}

bool Editor::Broke(std::string_view rule) {
  changed.set_broken_rule(std::string(rule));
  return true;
}

}  // namespace sieve
