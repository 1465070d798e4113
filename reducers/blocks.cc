// Removing and joining blocks.

#include "cases/builder_parts.h"
#include "reducers/dead_code.h"
#include "reducers/reductions.h"

namespace sieve::reducers {
namespace {

// Calls `visit` with the site of each block's terminator, and the block.
template <typename Visitor>
void ForEachBlock(const Survey& survey, Visitor visit) {
  for (const Site& site : survey.sites()) {
    if (!site.IsInBlock()) continue;
    const Block& block = survey.BlockAt(site.function, site.block);
    if (site.instruction == &*block.instructions().rbegin()) visit(site, block);
  }
}

// The label of the block that follows this one and no other, or zero.
Id OnlySuccessor(const Survey& survey, const Site& terminator) {
  const ControlFlow& flow = survey.FlowOf(terminator.function);
  if (terminator->opcode() != spv::OpBranch) return 0;
  const int next = flow.BlockOf(Word(*terminator, 0));
  return next > terminator.block && flow.Predecessors(next).size() == 1 ? Word(*terminator, 0) : 0;
}

void Join(Draft& draft, Id first_label, Id second_label) {
  Block& first = draft.BlockOf(first_label);
  Block& second = draft.BlockOf(second_label);
  auto& code = *first.mutable_instructions();
  const bool is_header = FindMerge(first) != nullptr;
  // A merge instruction must end up just before a branch.
  const bool fits = !is_header || (FindMerge(second) == nullptr && !BranchTargets(second).empty());
  if (!fits || &first == &second || code.empty()) return;
  const int merge_position = code.size() - 2;
  draft.Remove(*code.rbegin());
  std::vector<Instruction*> moved(second.instructions_size());
  second.mutable_instructions()->ExtractSubrange(0, second.instructions_size(), moved.data());
  for (Instruction* instruction : moved) {
    if (instruction->opcode() == spv::OpPhi) draft.Replace(*instruction, Word(*instruction, 0));
    code.AddAllocated(instruction);
  }
  if (is_header) {
    const auto merge = code.pointer_begin() + merge_position;
    std::rotate(merge, merge + 1, code.pointer_end() - 1);
  }
  draft.Rename(second_label, first_label);
}

Edit Joining(Id first, Id second) {
  return {second, [=](Draft& draft) { Join(draft, first, second); }};
}

}  // namespace

Edits DropDeadBlocks(const Survey& survey) {
  Edits edits;
  ForEachBlock(survey, [&](const Site& site, const Block& block) {
    if (survey.FlowOf(site.function).IsReachable(site.block)) return;
    if (block.instructions_size() == 1 && survey.IsMergeOrContinue(block.label())) return;
    edits.push_back({block.label(), [&](Draft& draft) {
                       draft.Release(block.label());
                       draft.Reshape(site);
                     }});
  });
  return edits;
}

// Other edits keep the blocks' order, which only the structured one always survives.
Edits SortBlocks(const Survey& survey) {
  Edits edits;
  for (const Site& site : survey.sites()) {
    if (site->opcode() != spv::OpFunction || site.function == ControlFlow::kNone) continue;
    const std::span<const int> order = survey.FlowOf(site.function).StructuredOrder();
    if (std::ranges::is_sorted(order)) continue;
    edits.push_back({site.key, [&site, order](Draft& draft) {
                       auto& blocks = *draft.FunctionAt(site).mutable_blocks();
                       std::unordered_map<const Block*, size_t> earliness;
                       for (size_t at = 0; at < order.size(); ++at)
                         earliness[&blocks[order[at]]] = order.size() - at;
                       std::stable_sort(blocks.pointer_begin(), blocks.pointer_end(),
                                        [&](const Block* first, const Block* second) {
                                          return earliness[first] > earliness[second];
                                        });
                     }});
  }
  return edits;
}

Edits JoinBlocks(const Survey& survey) {
  Edits edits;
  ForEachBlock(survey, [&](const Site& site, const Block& block) {
    const Id next = OnlySuccessor(survey, site);
    if (next != 0 && !survey.IsMergeOrContinue(next)) edits.push_back(Joining(block.label(), next));
  });
  return edits;
}

// The block before a continue target becomes that target, which is valid less often.
Edits JoinContinueTargets(const Survey& survey) {
  Edits edits;
  ForEachBlock(survey, [&](const Site& site, const Block& block) {
    const Id next = OnlySuccessor(survey, site);
    if (next != 0 && survey.IsMergeOrContinue(next)) edits.push_back(Joining(block.label(), next));
  });
  return edits;
}

Edits BypassEmptyBlocks(const Survey& survey) {
  Edits edits;
  ForEachBlock(survey, [&](const Site& site, const Block& block) {
    const std::span<const int> parents = survey.FlowOf(site.function).Predecessors(site.block);
    if (block.instructions_size() != 1 || site->opcode() != spv::OpBranch || parents.empty() ||
        survey.IsMergeOrContinue(block.label())) {
      return;
    }
    const Id parent = survey.BlockAt(site.function, parents[0]).label();
    edits.push_back({block.label(), [&, parent](Draft& draft) {
                       for (const Site* user : survey.UsersOf(block.label())) {
                         const Id label = (*user)->opcode() == spv::OpPhi ? parent : Word(*site, 0);
                         for (Operand& operand : *draft.At(*user).mutable_operands()) {
                           if (operand.id() == block.label()) operand.set_id(label);
                         }
                       }
                       draft.Release(block.label());
                       draft.Reshape(site);
                     }});
  });
  return edits;
}

}  // namespace sieve::reducers

namespace sieve {

Case WithoutDeadCode(const Case& test_case, int module) {
  const reducers::Survey survey(test_case, module, nullptr);
  reducers::Draft draft(survey);
  for (const reducers::Edit& edit : reducers::DropDeadBlocks(survey)) edit.apply(draft);
  return draft.Finish();
}

}  // namespace sieve
