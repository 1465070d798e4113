#include "mutators/block_order.h"

#include <algorithm>

#include "cases/control_flow.h"

namespace sieve {

bool ShuffleBlocks(Function& function, Random& random) {
  const int count = function.blocks_size();
  if (count < 3) return false;
  const ControlFlow flow(function);
  // Unreachable blocks have no dominators but may use any value, so they go last, as they were.
  std::vector<std::vector<int>> dominated(count);
  std::vector<int> unreachable;
  for (int block = 1; block < count; ++block) {
    (flow.IsReachable(block) ? dominated[flow.Dominator(block)] : unreachable).push_back(block);
  }
  std::vector<int> order;
  for (std::vector<int> ready = {0}; !ready.empty();) {
    std::swap(random.Pick(ready), ready.back());
    order.push_back(ready.back());
    ready.pop_back();
    ready.insert(ready.end(), dominated[order.back()].begin(), dominated[order.back()].end());
  }
  order.insert(order.end(), unreachable.begin(), unreachable.end());
  auto& blocks = *function.mutable_blocks();
  const std::vector<Block*> before(blocks.pointer_begin(), blocks.pointer_end());
  std::ranges::transform(order, blocks.pointer_begin(), [&](int block) { return before[block]; });
  return !std::ranges::is_sorted(order);
}

}  // namespace sieve
