// Selections, switches and jumps.

#include <algorithm>

#include "cases/scalars.h"
#include "mutators/generation/flow.h"
#include "mutators/generation/statements.h"

namespace sieve {
namespace {

uint32_t DrawSelectionControl(Generator& generator) {
  return generator.Sometimes(Feature::kHints, 4) ? generator.random.Between(1, 2) : 0;
}

// Null stands for a return. Nothing if no jump is allowed.
std::optional<Label*> DrawExit(Generator& generator, bool with_return) {
  const Exits& exits = generator.frame.exits;
  std::vector<Label*> choices;
  for (Label* label : {exits.switch_merge, exits.loop_merge, exits.loop_continue}) {
    if (label != nullptr) choices.insert(choices.end(), 2, label);
  }
  if (with_return && exits.may_return) choices.push_back(nullptr);
  if (choices.empty()) return std::nullopt;
  return generator.random.Pick(choices);
}

void TakeExit(Generator& generator, Label* exit) {
  if (exit != nullptr) {
    Jump(generator, *exit);
  } else {
    Return(generator);
  }
}

// Holds the frame inside a construct until Close.
class Construct {
 public:
  explicit Construct(Generator& generator)
      : merge(NewLabel(generator)),
        generator_(generator),
        exits_(generator.frame.exits),
        may_lose_merge_(generator.frame.depth > 0 && exits_.may_return),
        all_arms_jump_(may_lose_merge_ && generator.Sometimes(Feature::kDeadBlocks, 4)) {
    ++generator.frame.depth;
    generator.frame.exits.selection_merge = nullptr;
  }

  // Writes the arm that starts at `start` and, unless it jumps away, goes on to `next`.
  void AddArm(Label& start, Label& next, bool is_last) {
    Arrive(generator_, start);
    AddStatements(generator_);
    if (!generator_.frame.is_open) return;
    const bool may_jump = !is_last || merge.IsReached() || may_lose_merge_;
    const bool jumps = may_jump && (all_arms_jump_ || generator_.Sometimes(Feature::kJumps, 3));
    TakeExit(generator_, jumps ? DrawExit(generator_, true).value_or(&next) : &next);
  }

  void Close() {
    --generator_.frame.depth;
    generator_.frame.exits = exits_;
    ArriveAtMerge(generator_, merge);
  }

  Label merge;

 private:
  Generator& generator_;
  Exits exits_;
  // One arm must stay for the code that follows all constructs, and wherever a return is forbidden,
  // since an unreachable merge block is as bad as one.
  bool may_lose_merge_;
  bool all_arms_jump_;
};

// An `if` that never runs, and says so.
void AddUnreachableArm(Generator& generator) {
  const bool is_first = generator.random.OneIn(2);
  const Id condition = generator.Known(generator.builder.BoolType(), is_first ? 0 : 1);
  Construct construct(generator);
  Label dead = NewLabel(generator);
  Label live = NewLabel(generator);
  const bool has_live_arm = generator.random.OneIn(2);
  Label& other = has_live_arm ? live : construct.merge;
  generator.builder.SelectionMerge(construct.merge.id, DrawSelectionControl(generator));
  JumpIf(generator, condition, is_first ? dead : other, is_first ? other : dead);
  generator.builder.StartBlock(dead.id);
  generator.builder.Emit(spv::OpUnreachable, 0, {});
  if (has_live_arm) construct.AddArm(live, construct.merge, true);
  construct.Close();
}

Id DrawSelector(Generator& generator, Id type, uint64_t base, uint32_t spread) {
  if (generator.random.Percent(generator.swarm.folded_percent / 3) ||
      generator.Sometimes(Feature::kDeadBlocks, 6) ||
      generator.Sometimes(Feature::kSpecOperations, 3)) {
    return generator.Constant(type, Domain::Fixed(base + generator.random.Below(spread)));
  }
  const Value& counter = generator.frame.counter;
  Id selector = 0;
  if (counter.type == type && generator.random.OneIn(2)) {
    selector = counter.id;
  } else if (generator.frame.in_lockstep || generator.random.Percent(70)) {
    selector = generator.Input(type, Domain::Below(spread), generator.frame.in_lockstep);
  } else {
    selector = generator.Below(type, spread);
  }
  if (base == 0) return selector;
  return generator.builder.Emit(spv::OpIAdd, type,
                                {selector, generator.builder.Constant(type, base)});
}

// Takes the exit now and then. A bare jump has no merge instruction, and cannot be a return.
void AddJumpTo(Generator& generator, Label* exit, bool is_bare) {
  Random& random = generator.random;
  const Id condition = DrawRareCondition(generator);
  Label taken = NewLabel(generator);
  if (is_bare) {
    if (random.OneIn(2)) {
      JumpIf(generator, condition, *exit, taken);
    } else {
      const Id boolean = generator.builder.BoolType();
      JumpIf(generator, generator.builder.Emit(spv::OpLogicalNot, boolean, {condition}), taken,
             *exit);
    }
    Arrive(generator, taken);
    return;
  }
  Construct construct(generator);
  generator.builder.SelectionMerge(construct.merge.id, DrawSelectionControl(generator));
  JumpIf(generator, condition, taken, construct.merge);
  Arrive(generator, taken);
  if (random.OneIn(2)) AddStatement(generator);
  if (generator.frame.is_open) TakeExit(generator, exit);
  construct.Close();
}

}  // namespace

void AddBranch(Generator& generator) {
  Random& random = generator.random;
  if (generator.frame.exits.may_return && generator.Sometimes(Feature::kDeadBlocks, 5)) {
    AddUnreachableArm(generator);
    return;
  }
  const Id condition = DrawCondition(generator);
  Construct construct(generator);
  generator.frame.exits.selection_merge = &construct.merge;
  std::array<Label, 2> arms = {NewLabel(generator), NewLabel(generator)};
  std::array<Label*, 2> targets = {arms.data(), random.OneIn(2) ? &arms[1] : &construct.merge};
  if (!generator.builder.HasVersion(6) && generator.Sometimes(Feature::kOddBranches, 8)) {
    targets[0] = targets[1];
  } else if (generator.Sometimes(Feature::kOddBranches, 8)) {
    targets[1] = DrawExit(generator, false).value_or(targets[1]);
  }
  if (random.OneIn(3)) std::swap(targets[0], targets[1]);
  generator.builder.SelectionMerge(construct.merge.id, DrawSelectionControl(generator));
  JumpIf(generator, condition, *targets[0], *targets[1]);
  for (Label& arm : arms) {
    const bool is_last = &arm == &arms[1] || arms[1].edges.empty();
    if (!arm.edges.empty()) construct.AddArm(arm, construct.merge, is_last);
  }
  construct.Close();
}

void AddSwitch(Generator& generator) {
  Random& random = generator.random;
  Builder& builder = generator.builder;
  const Shape shape = generator.DrawCountingShape();
  const Id type = builder.TypeFor(shape);
  const uint32_t arm_count = random.Pick({1, 1, 2, 2, 2, 3, 3, 4});
  const uint64_t base =
      random.OneIn(4) ? DrawBits(random, shape, {Domain::Kind::kUsual, 20}) - 1 : 0;
  // The default is an arm of its own, shares one, or is the merge block.
  const uint32_t default_arm = random.Below(arm_count + 1);
  std::vector<uint32_t> arm_of_case;
  for (uint32_t arm = 0; arm < arm_count; ++arm) {
    const uint32_t labels = (arm == default_arm ? 0 : 1) + (random.OneIn(5) ? 1 : 0);
    arm_of_case.insert(arm_of_case.end(), labels, arm);
  }
  if (generator.Sometimes(Feature::kOddBranches, 4)) arm_of_case.push_back(arm_count);
  const Id selector = DrawSelector(generator, type, base, arm_of_case.size() + 1);

  Construct construct(generator);
  generator.frame.exits.switch_merge = &construct.merge;
  std::vector<Label> arms(arm_count);
  for (Label& arm : arms) arm = NewLabel(generator);
  const auto label_of = [&](uint32_t arm) -> Label& {
    return arm < arm_count ? arms[arm] : construct.merge;
  };
  std::vector<uint64_t> values(arm_of_case.size());
  for (size_t at = 0; at < values.size(); ++at) values[at] = (base + at) & WidthMask(shape.width);
  if (random.OneIn(2)) random.Shuffle(values);
  std::vector<Builder::SwitchCase> cases(values.size());
  for (size_t at = 0; at < cases.size(); ++at) {
    cases[at] = {values[at], Toward(generator, label_of(arm_of_case[at]))};
  }
  builder.SelectionMerge(construct.merge.id, DrawSelectionControl(generator));
  builder.Switch(selector, Toward(generator, label_of(default_arm)), cases);
  for (uint32_t arm = 0; arm < arm_count; ++arm) {
    Label& next = random.OneIn(3) ? label_of(arm + 1) : construct.merge;
    construct.AddArm(arms[arm], next, arm + 1 == arm_count);
  }
  construct.Close();
}

void AddConditionalJump(Generator& generator) {
  Random& random = generator.random;
  const bool is_bare = generator.Sometimes(Feature::kOddBranches, 2);
  std::optional<Label*> exit = DrawExit(generator, !is_bare);
  if (Label* merge = generator.frame.exits.selection_merge; is_bare && merge && random.OneIn(2)) {
    exit = merge;
  }
  // Returns at the outermost level soon leave nothing running.
  if (!exit || (generator.frame.depth == 0 && !random.OneIn(3))) return;
  AddJumpTo(generator, *exit, is_bare);
}

void AddLoopGuards(Generator& generator) {
  std::array exits = {generator.frame.exits.loop_continue, generator.frame.exits.loop_merge};
  generator.random.Shuffle(exits);
  for (Label* exit : exits)
    AddJumpTo(generator, exit, generator.Sometimes(Feature::kOddBranches, 2));
}

}  // namespace sieve
