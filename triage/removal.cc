#include "triage/removal.h"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <ranges>

#include "cases/builder_parts.h"
#include "cases/control_flow.h"
#include "mutators/types.h"
#include "reducers/dead_code.h"
#include "triage/wrapping_counters.h"

namespace sieve {
namespace {

// A constant with this number in every scalar. Needs IsData.
Id Filled(Builder& builder, Id type, uint32_t number) {
  if (const Shape shape = builder.ShapeOf(type); shape.count != 0) {
    return builder.Constant(
        type, shape.kind == Shape::Kind::kFloat ? FloatBits(number, shape.width) : number);
  }
  std::vector<Id> members(builder.MemberCount(type));
  for (uint32_t member = 0; member < members.size(); ++member)
    members[member] = Filled(builder, builder.MemberType(type, member), number);
  return builder.Intern(spv::OpConstantComposite, type, members);
}

// The value without null or undefined parts.
Id SpelledOut(Builder& builder, Id value) {
  const Instruction& definition = builder.Definition(value);
  const uint32_t opcode = definition.opcode();
  if (opcode == spv::OpConstantNull || opcode == spv::OpUndef)
    return IsData(builder, definition.type()) ? Filled(builder, definition.type(), 0) : value;
  if (opcode != spv::OpConstantComposite) return value;
  std::vector<Id> parts;
  for (const Operand& part : definition.operands()) parts.push_back(SpelledOut(builder, part.id()));
  return builder.Intern(opcode, definition.type(), parts);
}

// Gives one of a loop header's roles to a new block, which takes over its back edge or else its
// other edges.
void SplitHeader(Builder& builder, bool takes_back_edge) {
  Function& function = *builder.place().function;
  Block& header = *builder.place().block;
  const ControlFlow flow(function);
  const int number = flow.BlockOf(header.label());
  const std::span<const int> order = flow.StructuredOrder();
  const std::span<const int> inside(std::ranges::find(order, number), order.end());
  Block added;
  added.set_label(builder.NewId());
  int place = number;
  std::vector<Id> parents;
  for (int at = 0; at < function.blocks_size(); ++at) {
    if (std::ranges::contains(inside, at) != takes_back_edge) continue;
    Block& block = *function.mutable_blocks(at);
    if (std::ranges::contains(flow.Predecessors(number), at)) {
      parents.push_back(block.label());
      if (takes_back_edge) place = std::max(place, at + 1);
    }
    for (int last = LastFreePosition(block); last < block.instructions_size(); ++last) {
      for (Operand& operand : *block.mutable_instructions(last)->mutable_operands()) {
        if (operand.id() == header.label()) operand.set_id(added.label());
      }
    }
  }
  for (Instruction& phi : *header.mutable_instructions()) {
    if (phi.opcode() != spv::OpPhi) continue;
    std::array<std::vector<Id>, 2> entries;
    auto& [kept, moved] = entries;
    for (int at = 0; at + 1 < phi.operands_size(); at += 2) {
      std::vector<Id>& list = std::ranges::contains(parents, Word(phi, at + 1)) ? moved : kept;
      list.insert(list.end(), {Word(phi, at), Word(phi, at + 1)});
    }
    Id value = moved.empty() ? builder.Undef(phi.type()) : moved[0];
    if (moved.size() > 2) {
      Instruction& joining = *added.add_instructions();
      Fill(joining, spv::OpPhi, phi.type(), moved, {});
      joining.set_result(value = builder.NewId());
    }
    kept.insert(kept.end(), {value, added.label()});
    Fill(phi, spv::OpPhi, phi.type(), kept, {});
  }
  *added.add_instructions() = MakeInstruction(spv::OpBranch, 0, 0, {IdOperand(header.label())});
  InsertAt(*function.mutable_blocks(), place) = std::move(added);
}

void SortBlocks(Function& function) {
  const ControlFlow flow(function);
  const std::span<const int> order = flow.StructuredOrder();
  const auto place = [&](const Block* block) {
    return std::ranges::find(order, flow.BlockOf(block->label()));
  };
  auto& blocks = *function.mutable_blocks();
  std::stable_sort(blocks.pointer_begin(), blocks.pointer_end(),
                   [&](const Block* one, const Block* other) { return place(one) < place(other); });
}

// Each phi of the block becomes a variable, which its predecessors write.
void DemotePhis(Builder& builder) {
  const auto [function, block, position] = builder.place();
  for (Instruction& phi : *block->mutable_instructions()) {
    if (phi.opcode() != spv::OpPhi) continue;
    const Id variable = builder.LocalVariable(phi.type());
    for (int at = 0; at + 1 < phi.operands_size(); at += 2) {
      Block* parent = FindBlock(*function, Word(phi, at + 1));
      builder.MoveTo({function, parent, LastFreePosition(*parent)});
      builder.Store(variable, Word(phi, at));
    }
    Fill(phi, spv::OpLoad, phi.type(), {variable}, {});
  }
}

// Gives a loop's header an edge to its continue target that is never taken. A new block gets the
// header's own branch.
void ReachContinue(Builder& builder) {
  const auto [function, header, position] = builder.place();
  Instruction& branch = *header->mutable_instructions()->rbegin();
  Block added;
  added.set_label(builder.NewId());
  *added.add_instructions() = branch;
  for (const Id target : BranchTargets(*header)) {
    for (Instruction& phi : *FindBlock(*function, target)->mutable_instructions()) {
      for (Operand& operand : *phi.mutable_operands()) {
        if (phi.opcode() == spv::OpPhi && operand.id() == header->label())
          operand.set_id(added.label());
      }
    }
  }
  builder.MoveTo({function, header, LastFreePosition(*header)});
  Fill(branch, spv::OpBranchConditional, 0,
       {OpaqueTrue(builder, 1), added.label(), Word(*FindMerge(*header), 1)}, {});
  const auto& blocks = function->blocks();
  const auto place = std::ranges::find(blocks, header->label(), &Block::label) - blocks.begin();
  InsertAt(*function->mutable_blocks(), static_cast<int>(place) + 1) = std::move(added);
}

// Takes the merge from a selection that no longer chooses. If conditional breaks need it, the first
// of them becomes the header.
void PassMergeOn(Builder& builder) {
  const auto [function, header, position] = builder.place();
  const Instruction* merge = FindMerge(*header);
  if (merge == nullptr || merge->opcode() != spv::OpSelectionMerge) return;
  const ControlFlow flow(*function);
  const int number = flow.BlockOf(header->label());
  for (const int at : flow.StructuredOrder()) {
    Block& block = *function->mutable_blocks(at);
    if (flow.EnclosingHeader(at) != number || FindMerge(block) != nullptr ||
        BranchTargets(block).size() < 2 ||
        !std::ranges::contains(flow.Successors(at), flow.MergeOf(number)))
      continue;
    InsertAt(*block.mutable_instructions(), block.instructions_size() - 1) = *merge;
    break;
  }
  EraseIf(*header->mutable_instructions(),
          [](const Instruction& one) { return one.opcode() == spv::OpSelectionMerge; });
}

// No compiler can then count the loop's trips.
void HideWrappingSteps(Builder& builder) {
  const auto [function, block, position] = builder.place();
  const std::set<Id> steps = WrappingSteps(builder, *function);
  for (int at = block->instructions_size() - 1; at >= 0; --at) {
    Instruction& step = *block->mutable_instructions(at);
    if (!steps.contains(step.result())) continue;
    builder.MoveTo({function, block, at});
    const Id type = builder.TypeOf(Word(step, 1));
    step.mutable_operands(1)->set_id(builder.Emit(
        spv::OpSelect, type, {OpaqueTrue(builder, 1), Word(step, 1), builder.Constant(type, 0)}));
  }
}

void HideCondition(Builder& builder) {
  const auto [function, block, position] = builder.place();
  Instruction& branch = *block->mutable_instructions()->rbegin();
  if (branch.opcode() != spv::OpBranchConditional) return;
  builder.MoveTo({function, block, LastFreePosition(*block)});
  const Id opaque = OpaqueTrue(builder, 1);
  const bool is_true = builder.OpcodeOf(Word(branch, 0)) == spv::OpConstantTrue;
  branch.mutable_operands(0)->set_id(
      is_true ? opaque : builder.Emit(spv::OpLogicalNot, builder.BoolType(), {opaque}));
}

// Builder::RemoveDecoration would move the sites in the preamble.
void FixAtDefault(Module& module, Instruction& constant) {
  constant.set_opcode(spv::OpConstant);
  for (Instruction& one : *module.mutable_preamble()) {
    if (one.opcode() == spv::OpDecorate && Word(one, 0) == constant.result() &&
        Word(one, 1) == spv::DecorationSpecId)
      one.set_opcode(spv::OpNop);
  }
}

// What goes is first made an OpNop, so that the other sites stay where they are.
class Removal {
 public:
  bool Apply(Builder& builder, Instruction& instruction, const Site& site) {
    if (site.kind == Condition::Kind::kShape || instruction.opcode() == spv::OpNop) return false;
    if (site.function == Site::kPreamble) {
      instruction.set_opcode(spv::OpNop);
    } else if (site.name == site::kDynamicIndexing) {
      for (Operand& index : *instruction.mutable_operands() | std::views::drop(1)) {
        if (!builder.ConstantBits(index.id())) index.set_id(builder.Uint(0));
      }
    } else if (site.kind == Condition::Kind::kOperation) {
      return RemoveOperation(builder, instruction, site);
    } else if (site.name == site::kOwnContinue || site.name == site::kSharedHeader) {
      SplitHeader(builder, site.name == site::kOwnContinue);
    } else if (site.name == site::kSpecializedSize) {
      FixAtDefault(builder.mutable_module(), instruction);
    } else if (site.name == site::kBlockOrder) {
      SortBlocks(*builder.place().function);
    } else if (site.name == site::kDontInline) {
      builder.place().function->mutable_header(0)->mutable_operands(0)->set_literal(0);
    } else if (site.name == site::kControlHint) {
      const int control = instruction.opcode() == spv::OpLoopMerge ? 2 : 1;
      instruction.mutable_operands()->DeleteSubrange(control,
                                                     instruction.operands_size() - control);
      AppendOperands(instruction, {}, {0});
    } else if (site.name == site::kPointerCopy || site.name == site::kVariablePointers) {
      const int source = instruction.opcode() == spv::OpSelect ? 1 : 0;
      renamed_[{site.module, instruction.result()}] = Word(instruction, source);
      instruction.set_opcode(spv::OpNop);
    } else if (site.family == site::kDeadCode) {
      modules_with_dead_code_.insert(site.module);
    } else if (site.name == site::kOneTarget) {
      Fill(instruction, spv::OpBranch, 0, {Word(instruction, 1)}, {});
      additions_.push_front({site.module, builder.place(), PassMergeOn});
    } else if (site.name == site::kConstantBranch) {
      additions_.push_front({site.module, builder.place(), HideCondition});
    } else if (site.name == site::kWrappingCounter) {
      additions_.push_front({site.module, builder.place(), HideWrappingSteps});
    } else if (site.name == site::kPhiAfterLoop) {
      additions_.push_back({site.module, builder.place(), DemotePhis});
    } else if (site.name == site::kDeadContinue) {
      additions_.push_back({site.module, builder.place(), ReachContinue});
    } else {
      for (Operand& operand : *instruction.mutable_operands()) {
        if (operand.has_id()) operand.set_id(SpelledOut(builder, operand.id()));
      }
    }
    return true;
  }

  void Finish(Case& edited) {
    for (int module = 0; module < edited.modules_size(); ++module)
      Finish(*edited.mutable_modules(module), module);
    for (const int module : modules_with_dead_code_) edited = WithoutDeadCode(edited, module);
  }

 private:
  struct Addition {
    int module;
    Place place;
    void (*add)(Builder&);
  };

  void Finish(Module& module, int number) {
    const auto is_gone = [](const Instruction& one) { return one.opcode() == spv::OpNop; };
    EraseIf(*module.mutable_preamble(), is_gone);
    for (Function& function : *module.mutable_functions()) {
      for (Block& block : *function.mutable_blocks())
        EraseIf(*block.mutable_instructions(), is_gone);
      ForEachInFunction(function, [&](Instruction& instruction) {
        for (Operand& operand : *instruction.mutable_operands()) {
          while (renamed_.contains({number, operand.id()}))
            operand.set_id(renamed_.at({number, operand.id()}));
        }
      });
    }
    Builder builder(module);
    builder.RemoveOrphanedAnnotations();
    for (const Addition& addition : additions_) {
      if (addition.module != number) continue;
      builder.MoveTo(addition.place);
      addition.add(builder);
    }
  }

  bool RemoveOperation(Builder& builder, Instruction& operation, const Site& site) {
    const Id type = operation.type();
    if (site.function == Site::kGlobals) {
      const Shape shape = builder.ShapeOf(type);
      const bool is_number = shape.count == 1 && shape.kind == Shape::Kind::kInt;
      Fill(operation, is_number ? spv::OpSpecConstant : spv::OpConstantNull, type, {}, {});
      if (is_number) AppendNumber(operation, shape, 1);
      return true;
    }
    if (type != 0) {
      // A computed operand keeps more of the case alive. A phi's need not dominate it.
      Id stand_in = 0;
      for (const Operand& operand : operation.operands()) {
        if (builder.TypeOf(operand.id()) == type && operation.opcode() != spv::OpPhi &&
            (stand_in == 0 || IsConstant(builder, stand_in)))
          stand_in = operand.id();
      }
      if (stand_in == 0 && !IsData(builder, type)) return false;
      renamed_[{site.module, operation.result()}] =
          stand_in != 0 ? stand_in : Filled(builder, type, 1);
    }
    operation.set_opcode(spv::OpNop);
    return true;
  }

  // By module and id.
  std::map<std::pair<int, Id>, Id> renamed_;
  // Their code would move other sites. Those that change blocks or phis come last.
  std::deque<Addition> additions_;
  std::set<int> modules_with_dead_code_;
};

}  // namespace

bool EditSites(Case& edited, std::span<const Site> sites, std::span<const Condition> conditions,
               const std::function<bool(Builder&, Instruction&, const Site&)>& edit) {
  std::map<int, Builder> builders;
  bool has_edited = false;
  for (const Site& site : sites | std::views::reverse) {
    if (std::ranges::none_of(conditions, [&](const Condition& one) { return site.Meets(one); }))
      continue;
    Module& module = *edited.mutable_modules(site.module);
    Builder& builder = builders.try_emplace(site.module, module).first->second;
    if (site.function >= 0) {
      Function* function = module.mutable_functions(site.function);
      builder.MoveTo({function, FindBlock(*function, site.label), site.position});
    }
    Instruction& instruction = site.function >= 0 ? builder.place().instruction()
                               : site.function == Site::kGlobals
                                   ? *module.mutable_globals(site.position)
                                   : *module.mutable_preamble(site.position);
    has_edited |= edit(builder, instruction, site);
  }
  return has_edited;
}

bool RemoveConditions(Case& edited, std::span<const Site> sites,
                      std::span<const Condition> conditions) {
  Removal removal;
  const bool has_edited = EditSites(
      edited, sites, conditions, [&](Builder& builder, Instruction& instruction, const Site& site) {
        return removal.Apply(builder, instruction, site);
      });
  if (has_edited) removal.Finish(edited);
  return has_edited;
}

Id OpaqueTrue(Builder& builder, uint8_t count) {
  const Id counts = builder.BuiltInVariable(spv::BuiltInNumWorkgroups,
                                            builder.TypeFor({Shape::Kind::kInt, 32, false, 3}));
  const Id width = builder.Extract(builder.Load(counts), {0});
  const Id zero = builder.Uint(0);
  const Id runs = builder.Emit(spv::OpINotEqual, builder.BoolType(), {width, zero});
  if (count == 1) return runs;
  return builder.Emit(spv::OpCompositeConstruct,
                      builder.TypeFor({Shape::Kind::kBool, 1, false, count}),
                      std::vector(count, runs));
}

}  // namespace sieve
