// Taking loops out, or leaving one pass of their bodies.

#include <ranges>

#include "cases/builder_parts.h"
#include "reducers/reductions.h"

namespace sieve::reducers {
namespace {

// The loops' merge instructions, the last first.
std::vector<const Site*> Loops(const Survey& survey) {
  std::vector<const Site*> loops;
  for (const Site& site : std::views::reverse(survey.sites())) {
    if (site->opcode() != spv::OpLoopMerge || !site.IsInBlock()) continue;
    const ControlFlow& flow = survey.FlowOf(site.function);
    const bool is_whole = flow.MergeOf(site.block) != ControlFlow::kNone &&
                          flow.ContinueOf(site.block) != ControlFlow::kNone &&
                          FindMerge(survey.BlockAt(site.function, site.block)) == site.instruction;
    if (is_whole) loops.push_back(&site);
  }
  return loops;
}

void BranchTo(Block& block, Id target) {
  if (block.instructions().empty()) return;
  Fill(*block.mutable_instructions()->rbegin(), spv::OpBranch, 0, {target}, {});
}

// Leaves the way through the body, and turns the back edge into the only exit.
class LoopUnroller {
 public:
  LoopUnroller(const Survey& survey, const Site& loop)
      : survey_(survey), loop_(loop), flow_(survey.FlowOf(loop.function)) {
    const std::span<const int> order = flow_.StructuredOrder();
    const auto header = std::ranges::find(order, loop.block);
    inside_.insert(header, std::find(header, order.end(), flow_.MergeOf(loop.block)));
    for (const int parent : flow_.Predecessors(loop.block)) {
      if (inside_.contains(parent)) latch_ = parent;
    }
  }

  void Apply(Draft& draft) const {
    if (latch_ == ControlFlow::kNone) return;
    const Id merge = Word(*loop_, 0);
    const Id continue_target = Word(*loop_, 1);
    const bool left_from_latch = std::ranges::contains(BranchTargets(BlockAt(latch_)), merge);
    for (const int block : inside_) {
      const std::vector<Id> targets = BranchTargets(BlockAt(block));
      const bool is_exit =
          targets.size() == 2 && (block == loop_.block || FindMerge(BlockAt(block)) == nullptr);
      for (const Id exit : {merge, continue_target}) {
        if (!is_exit || !std::ranges::contains(targets, exit)) continue;
        BranchTo(draft.BlockOf(BlockAt(block).label()), targets[targets[0] == exit ? 1 : 0]);
        break;
      }
    }
    BranchTo(draft.BlockOf(BlockAt(latch_).label()), merge);
    draft.Remove(draft.At(loop_));
    draft.Reshape(loop_);
    if (left_from_latch || !flow_.IsReachable(latch_)) return;
    for (Instruction& phi : *draft.BlockOf(merge).mutable_instructions()) {
      if (phi.opcode() != spv::OpPhi) continue;
      AppendOperands(phi, {Word(phi, 0), BlockAt(latch_).label()}, {});
    }
    for (const Instruction& phi : BlockAt(loop_.block).instructions()) {
      if (phi.opcode() == spv::OpPhi) UseNextValueOutside(phi, draft);
    }
  }

 private:
  const Block& BlockAt(int block) const { return survey_.BlockAt(loop_.function, block); }

  // What follows the loop saw the header's phis as the last pass left them.
  void UseNextValueOutside(const Instruction& phi, Draft& draft) const {
    Id next = phi.result();
    for (int at = 0; at + 1 < phi.operands_size(); at += 2) {
      if (Word(phi, at + 1) == BlockAt(latch_).label()) next = Word(phi, at);
    }
    for (const Site* user : survey_.UsersOf(phi.result())) {
      if (inside_.contains(user->block)) continue;
      for (Operand& operand : *draft.At(*user).mutable_operands()) {
        if (operand.id() == phi.result()) operand.set_id(next);
      }
    }
  }

  const Survey& survey_;
  const Site& loop_;
  const ControlFlow& flow_;
  std::set<int> inside_;
  int latch_ = ControlFlow::kNone;
};

}  // namespace

Edits SkipLoops(const Survey& survey) {
  Edits edits;
  for (const Site* loop : Loops(survey)) {
    edits.push_back({loop->key, [loop](Draft& draft) {
                       BranchTo(*draft.FunctionAt(*loop).mutable_blocks(loop->block),
                                Word(**loop, 0));
                       draft.Remove(draft.At(*loop));
                       draft.Reshape(*loop);
                     }});
  }
  return edits;
}

Edits RunLoopsOnce(const Survey& survey) {
  Edits edits;
  for (const Site* loop : Loops(survey)) {
    edits.push_back(
        {loop->key, [&survey, loop](Draft& draft) { LoopUnroller(survey, *loop).Apply(draft); }});
  }
  return edits;
}

}  // namespace sieve::reducers
