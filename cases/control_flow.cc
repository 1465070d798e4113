#include "cases/control_flow.h"

#include <algorithm>

namespace sieve {

const Instruction* FindMerge(const Block& block) {
  if (block.instructions_size() < 2) return nullptr;
  const Instruction& merge = block.instructions(block.instructions_size() - 2);
  const bool is_merge =
      merge.opcode() == spv::OpSelectionMerge || merge.opcode() == spv::OpLoopMerge;
  return is_merge ? &merge : nullptr;
}

std::vector<Id> BranchTargets(const Block& block) {
  if (block.instructions().empty()) return {};
  const Instruction& last = *block.instructions().rbegin();
  if (last.opcode() == spv::OpBranch) return {Word(last, 0)};
  if (last.opcode() != spv::OpBranchConditional && last.opcode() != spv::OpSwitch) return {};
  std::vector<Id> targets;
  for (int operand = 1; operand < last.operands_size(); ++operand) {
    if (last.operands(operand).has_id()) targets.push_back(Word(last, operand));
  }
  return targets;
}

ControlFlow::ControlFlow(const Function& function) : nodes_(function.blocks_size()) {
  if (nodes_.empty()) return;
  for (int block = 0; block < function.blocks_size(); ++block) {
    blocks_[function.blocks(block).label()] = block;
  }
  for (int block = 0; block < function.blocks_size(); ++block) {
    Node& node = nodes_[block];
    for (const Id label : BranchTargets(function.blocks(block))) {
      const int target = BlockOf(label);
      if (target == kNone || std::ranges::contains(node.successors, target)) continue;
      node.successors.push_back(target);
      nodes_[target].predecessors.push_back(block);
    }
    if (const Instruction* merge = FindMerge(function.blocks(block))) {
      node.merge = BlockOf(Word(*merge, 0));
      if (merge->opcode() == spv::OpLoopMerge) node.continue_target = BlockOf(Word(*merge, 1));
    }
  }
  FindDominators();
  FindConstructs();
}

int ControlFlow::BlockOf(Id label) const {
  const auto found = blocks_.find(label);
  return found != blocks_.end() ? found->second : kNone;
}

bool ControlFlow::Dominates(int first, int second) const {
  if (!IsReachable(first) || !IsReachable(second)) return false;
  while (nodes_[second].rank > nodes_[first].rank) second = nodes_[second].dominator;
  return first == second;
}

std::vector<int> ControlFlow::ReversePostorder(bool structured) const {
  // What is visited first ends up last: the merge block, then the continue target.
  constexpr size_t kDeclaredEdges = 2;
  const size_t first_edge = structured ? 0 : kDeclaredEdges;
  std::vector<int> order;
  std::vector<bool> seen(nodes_.size());
  std::vector<std::pair<int, size_t>> path = {{0, first_edge}};
  seen[0] = true;
  while (!path.empty()) {
    const Node& node = nodes_[path.back().first];
    const size_t edge = path.back().second++;
    if (edge == kDeclaredEdges + node.successors.size()) {
      order.push_back(path.back().first);
      path.pop_back();
      continue;
    }
    int next = edge == 0 ? node.merge : node.continue_target;
    if (edge >= kDeclaredEdges) {
      next = node.successors[node.successors.size() - 1 - (edge - kDeclaredEdges)];
    }
    if (next == kNone || seen[next]) continue;
    seen[next] = true;
    path.emplace_back(next, first_edge);
  }
  std::ranges::reverse(order);
  return order;
}

// Structured control flow is reducible, so one pass in reverse postorder is enough.
void ControlFlow::FindDominators() {
  int rank = 0;
  for (const int block : ReversePostorder(/*structured=*/false)) {
    int common = kNone;
    for (int other : nodes_[block].predecessors) {
      if (!IsReachable(other)) continue;
      while (common != kNone && common != other) {
        int& deeper = nodes_[common].rank > nodes_[other].rank ? common : other;
        deeper = nodes_[deeper].dominator;
      }
      common = other;
    }
    nodes_[block].dominator = common;
    nodes_[block].rank = rank++;
  }
}

void ControlFlow::FindConstructs() {
  structured_order_ = ReversePostorder(/*structured=*/true);
  struct OpenConstruct {
    int header;
    bool in_continue;
  };
  std::vector<OpenConstruct> open;
  for (const int block : structured_order_) {
    Node& node = nodes_[block];
    if (!open.empty() && nodes_[open.back().header].merge == block) open.pop_back();
    if (!open.empty()) {
      open.back().in_continue |= nodes_[open.back().header].continue_target == block;
      node.header = open.back().header;
      node.in_continue = open.back().in_continue;
    }
    if (node.merge != kNone) open.push_back({block, node.in_continue});
  }
}

}  // namespace sieve
