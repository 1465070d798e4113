// Local variables into values and phis, so that data flow can be sliced.

#include <ranges>

#include "cases/builder_parts.h"
#include "reducers/reductions.h"

namespace sieve::reducers {
namespace {

class Promoter {
 public:
  Promoter(const Survey& survey, const Site& variable, Draft& draft)
      : survey_(survey),
        variable_(variable),
        draft_(draft),
        flow_(survey.FlowOf(variable.function)),
        type_(survey.Pointee(variable->type())) {}

  void Run() {
    initial_ = variable_->operands_size() > 1 ? Word(*variable_, 1) : draft_.Zero(type_);
    if (initial_ == 0) return;
    std::vector<const Site*> first_loads;
    for (const Site* user : survey_.UsersOf(variable_->result())) {
      if ((*user)->opcode() == spv::OpStore) {
        at_exit_[user->block] = Word(**user, 1);
        draft_.Remove(draft_.At(*user));
      } else if (const auto stored = at_exit_.find(user->block); stored != at_exit_.end()) {
        draft_.Replace(draft_.At(*user), stored->second);
      } else {
        first_loads.push_back(user);
      }
    }
    for (const Site* load : first_loads) draft_.Replace(draft_.At(*load), AtEntry(load->block));
    // Filling a phi can ask for more.
    for (size_t filled = 0; filled < phis_.size(); ++filled) {  // NOLINT(modernize-loop-convert)
      const auto [block, phi] = phis_[filled];
      for (const int parent : flow_.Predecessors(block)) {
        const Id value = at_exit_.contains(parent) ? at_exit_[parent] : AtEntry(parent);
        AppendOperands(*phi, {value, survey_.BlockAt(variable_.function, parent).label()}, {});
      }
    }
    RemoveTrivialPhis();
    draft_.Remove(draft_.At(variable_));
  }

 private:
  Id AtEntry(int block) {
    std::vector<int> path;
    Id value = 0;
    while (value == 0) {
      const std::span<const int> parents = flow_.Predecessors(block);
      path.push_back(block);
      if (const auto known = at_entry_.find(block); known != at_entry_.end()) {
        value = known->second;
      } else if (block == 0 || !flow_.IsReachable(block)) {
        value = initial_;
      } else if (parents.size() > 1) {
        Instruction& phi = InsertAt(
            *draft_.FunctionAt(variable_).mutable_blocks(block)->mutable_instructions(), 0);
        value = draft_.builder().NewId();
        phi = MakeInstruction(spv::OpPhi, type_, value);
        phis_.emplace_back(block, &phi);
      } else if (block = parents[0]; at_exit_.contains(block)) {
        value = at_exit_[block];
      }
    }
    for (const int passed : path) at_entry_[passed] = value;
    return value;
  }

  void RemoveTrivialPhis() {
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      // Phis were made from the uses backwards, and triviality spreads forwards.
      for (const auto& [block, phi] : std::views::reverse(phis_)) {
        std::set<Id> values;
        for (int at = 0; at < phi->operands_size(); at += 2)
          values.insert(draft_.Resolve(Word(*phi, at)));
        values.erase(phi->result());
        if (values.size() != 1 || Draft::IsRemoved(*phi)) continue;
        draft_.Replace(*phi, *values.begin());
        has_changed |= Draft::IsRemoved(*phi);
      }
    }
  }

  const Survey& survey_;
  const Site& variable_;
  Draft& draft_;
  const ControlFlow& flow_;
  Id type_;
  Id initial_ = 0;
  // By block. Only those with a store have a value at their exit.
  std::unordered_map<int, Id> at_entry_;
  std::unordered_map<int, Id> at_exit_;
  std::vector<std::pair<int, Instruction*>> phis_;
};

}  // namespace

Edits PromoteVariables(const Survey& survey) {
  Edits edits;
  for (const Site& site : survey.sites()) {
    if (site->opcode() != spv::OpVariable || !site.IsInBlock()) continue;
    const auto is_plain = [&](const Site* user) {
      const Instruction& use = **user;
      const bool is_store =
          use.opcode() == spv::OpStore && Word(use, 1) != site->result() && Word(use, 1) != 0;
      return user->function == site.function && user->IsInBlock() &&
             (is_store || use.opcode() == spv::OpLoad);
    };
    if (!std::ranges::all_of(survey.UsersOf(site->result()), is_plain)) continue;
    edits.push_back({site.key, [&](Draft& draft) { Promoter(survey, site, draft).Run(); }});
  }
  return edits;
}

}  // namespace sieve::reducers
