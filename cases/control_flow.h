#ifndef CASES_CONTROL_FLOW_H_
#define CASES_CONTROL_FLOW_H_

#include <span>
#include <unordered_map>
#include <vector>

#include "cases/instruction.h"

namespace sieve {

// The block's OpSelectionMerge or OpLoopMerge, or null.
const Instruction* FindMerge(const Block& block);

// The labels that the block's terminator names, in its order, repeats included.
std::vector<Id> BranchTargets(const Block& block);

// A function's edges, dominators and constructs. Blocks go by their place in the function. Safe on
// invalid functions; it does not follow later edits.
class ControlFlow {
 public:
  static constexpr int kNone = -1;

  explicit ControlFlow(const Function& function);

  // Or kNone.
  int BlockOf(Id label) const;
  // By real branches, without repeats.
  std::span<const int> Successors(int block) const { return nodes_[block].successors; }
  std::span<const int> Predecessors(int block) const { return nodes_[block].predecessors; }
  // A header's merge block and a loop's continue target, or kNone.
  int MergeOf(int block) const { return nodes_[block].merge; }
  int ContinueOf(int block) const { return nodes_[block].continue_target; }

  // By real branches, as the rule that a definition dominates its uses has it.
  bool IsReachable(int block) const { return nodes_[block].rank != kNone; }
  // kNone for the entry and for unreachable blocks.
  int Dominator(int block) const { return nodes_[block].dominator; }
  // A reachable block dominates itself.
  bool Dominates(int first, int second) const;

  // The blocks that branches and merge instructions lead to. Each construct is contiguous, with
  // a loop's body before its continue construct, and both before its merge block.
  std::span<const int> StructuredOrder() const { return structured_order_; }
  // The header of the innermost construct around the block, or kNone. A header is not around
  // itself, nor around its merge block.
  int EnclosingHeader(int block) const { return nodes_[block].header; }
  // Whether the block is in a loop's continue construct, at any depth.
  bool IsInContinueConstruct(int block) const { return nodes_[block].in_continue; }

 private:
  struct Node {
    std::vector<int> successors;
    std::vector<int> predecessors;
    int merge = kNone;
    int continue_target = kNone;
    // The place in reverse postorder.
    int rank = kNone;
    int dominator = kNone;
    int header = kNone;
    bool in_continue = false;
  };

  std::vector<int> ReversePostorder(bool structured) const;
  void FindDominators();
  void FindConstructs();

  std::unordered_map<Id, int> blocks_;
  std::vector<Node> nodes_;
  std::vector<int> structured_order_;
};

}  // namespace sieve

#endif  // CASES_CONTROL_FLOW_H_
