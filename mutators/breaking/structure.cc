// Breaks a rule of structured control flow, or of a block's order.

#include "cases/control_flow.h"
#include "mutators/editor.h"

namespace sieve {
namespace {

// Finds a merge instruction whose header and continue target can both be reached.
Instruction* FindReachableMerge(Editor& editor, uint32_t opcode, uint32_t terminator = 0) {
  return editor.FindInstruction([&](const Instruction& instruction) {
    const Place& place = editor.builder.place();
    if (instruction.opcode() != opcode ||
        (terminator != 0 && place.block->instructions().rbegin()->opcode() != terminator)) {
      return false;
    }
    const ControlFlow flow(*place.function);
    const int header = BlockNumber(*place.function, *place.block);
    return flow.IsReachable(header) &&
           (opcode != spv::OpLoopMerge ||
            std::ranges::any_of(flow.Predecessors(header),
                                [&](int parent) { return flow.Dominates(header, parent); }));
  });
}

bool RemoveLoopMerge(Editor& editor) {
  if (FindReachableMerge(editor, spv::OpLoopMerge) == nullptr) return false;
  editor.builder.Take();
  return editor.Broke("a back edge must lead to a loop header");
}

bool RemoveSwitchMerge(Editor& editor) {
  if (FindReachableMerge(editor, spv::OpSelectionMerge, spv::OpSwitch) == nullptr) return false;
  editor.builder.Take();
  return editor.Broke("a switch must follow a selection merge");
}

bool MergeAtContinueTarget(Editor& editor) {
  Instruction* merge = FindReachableMerge(editor, spv::OpLoopMerge);
  if (merge == nullptr) return false;
  merge->mutable_operands(0)->set_id(Word(*merge, 1));
  return editor.Broke("a loop's merge block and continue target must differ");
}

bool ShareMergeBlock(Editor& editor) {
  Instruction* merge = FindReachableMerge(editor, spv::OpSelectionMerge);
  if (merge == nullptr) return false;
  for (const Block& block : editor.builder.place().function->blocks()) {
    const Instruction* other = FindMerge(block);
    if (other == nullptr || other == merge) continue;
    merge->mutable_operands(0)->set_id(Word(*other, 0));
    return editor.Broke("a block may be the merge block of only one header");
  }
  return false;
}

bool BranchToEntry(Editor& editor) {
  const auto returns = [](const Instruction& found) { return found.opcode() == spv::OpReturn; };
  if (editor.FindInstruction(returns) == nullptr) return false;
  editor.builder.Take();
  editor.builder.Branch(editor.builder.place().function->blocks(0).label());
  return editor.Broke("nothing may branch to a function's first block");
}

bool PutVariableLate(Editor& editor) {
  Builder& builder = editor.builder;
  if (!editor.FindSplit() || builder.place().block == &builder.place().function->blocks(0))
    return false;
  const Id type = builder.PointerType(spv::StorageClassFunction, builder.UintType());
  builder.Emit(spv::OpVariable, type, {}, {spv::StorageClassFunction});
  return editor.Broke("a function's variables must be in its first block");
}

bool PutPhiLate(Editor& editor) {
  Builder& builder = editor.builder;
  const auto is_phi = [](const Instruction& found) { return found.opcode() == spv::OpPhi; };
  if (editor.FindInstruction(is_phi) == nullptr) return false;
  const Id word = builder.UintType();
  builder.Emit(spv::OpCopyObject, word, {builder.Uint(0)});
  return editor.Broke("phis must come first in their block");
}

}  // namespace

bool BreakStructure(Editor& editor) {
  return editor.random.Pick({RemoveLoopMerge, RemoveSwitchMerge, MergeAtContinueTarget,
                             ShareMergeBlock, BranchToEntry, PutVariableLate, PutPhiLate})(editor);
}

}  // namespace sieve
