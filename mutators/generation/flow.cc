#include "mutators/generation/flow.h"

#include <algorithm>

#include "mutators/generation/statements.h"

namespace sieve {
namespace {

constexpr size_t kMostPhis = 3;

Id CompareCounter(Generator& generator, uint32_t opcode) {
  const Value counter = generator.frame.counter;
  const Id limit =
      generator.builder.Constant(counter.type, generator.random.Below(std::max(counter.bound, 3U)));
  const Id boolean = generator.builder.BoolType();
  return generator.random.OneIn(4) ? generator.builder.Emit(opcode, boolean, {limit, counter.id})
                                   : generator.builder.Emit(opcode, boolean, {counter.id, limit});
}

// How many values all reachable edges have in common: those that dominate the block.
size_t CountShared(const Label& label, const std::vector<Value>& first) {
  size_t shared = first.size();
  for (const Label::Edge& edge : label.edges) {
    if (!edge.scope) continue;
    const auto end = std::ranges::mismatch(first, *edge.scope, {}, &Value::id, &Value::id).in1;
    shared = std::min<size_t>(shared, end - first.begin());
  }
  return shared;
}

void AddPhi(Generator& generator, const Label& label, Id type) {
  std::vector<Id> operands;
  for (const Label::Edge& edge : label.edges) {
    const Id value = edge.scope                        ? PhiOperand(generator, *edge.scope, type)
                     : generator.Has(Feature::kUndefs) ? generator.builder.Undef(type)
                                                       : generator.Constant(type);
    const size_t position = generator.random.OneIn(3) ? 0 : operands.size();
    operands.insert(operands.begin() + position, {value, edge.parent});
  }
  generator.Compute(spv::OpPhi, type, operands);
}

// Carries out the values that would otherwise be lost at the merge.
void AddPhis(Generator& generator, const Label& label, size_t shared) {
  size_t count = 0;
  for (const Label::Edge& edge : label.edges) {
    for (size_t at = edge.scope ? edge.scope->size() : 0; at > shared && count < kMostPhis; --at) {
      const Value& value = (*edge.scope)[at - 1];
      if (!value.IsData() || generator.IsUsed(value.id) || generator.random.OneIn(6)) continue;
      AddPhi(generator, label, value.type);
      ++count;
    }
  }
  const bool wants_one = label.edges.size() > 1 ? generator.random.Percent(count == 0 ? 60 : 10)
                                                : generator.Sometimes(Feature::kOddBranches, 6);
  if (wants_one) AddPhi(generator, label, generator.DrawType());
}

// A block that nothing reaches, which only shows in its successor's phis.
void AddDeadPredecessor(Generator& generator, Label& label) {
  generator.builder.StartBlock(generator.builder.NewId());
  label.edges.push_back({generator.builder.CurrentLabel(), std::nullopt});
  generator.builder.Branch(label.id);
}

}  // namespace

uint32_t DrawComparison(Random& random) {
  return random.Between(spv::OpIEqual, spv::OpSLessThanEqual);
}

Id DrawCondition(Generator& generator) {
  Builder& builder = generator.builder;
  Random& random = generator.random;
  const Id boolean = builder.BoolType();
  if (random.Percent(generator.swarm.folded_percent / 4) ||
      generator.Sometimes(Feature::kDeadBlocks, 10)) {
    return generator.Constant(boolean);
  }
  if (generator.frame.in_lockstep) return generator.Input(boolean, {}, true);
  if (generator.frame.counter.id != 0 && random.OneIn(2)) {
    return CompareCounter(generator, DrawComparison(random));
  }
  if (generator.frame.invariant != 0 && random.OneIn(2)) return generator.frame.invariant;
  const auto found = generator.Find([&](const Value& value) { return value.type == boolean; });
  if (found && random.Percent(generator.IsUsed(found->id) ? 15 : 60))
    return generator.Use(found->id);
  if (random.OneIn(2)) return generator.Use(generator.Offer(generator.Input(boolean, {})));
  const Id type = builder.TypeFor(WithCount(generator.RecentShape(Shape::Kind::kInt), 1));
  Id left = generator.Recent(type);
  uint32_t opcode = random.Between(spv::OpUGreaterThan, spv::OpSLessThanEqual);
  Id right = 0;
  if (random.OneIn(3)) {
    left = builder.Emit(spv::OpBitwiseAnd, type, {left, builder.Constant(type, 1)});
    opcode = random.Pick({spv::OpIEqual, spv::OpINotEqual});
    right = builder.Constant(type, random.Below(2));
  } else {
    right = random.OneIn(2) ? generator.Input(type, generator.UsualDomain())
                            : generator.Constant(type, Domain::Below(8));
  }
  return generator.Use(generator.Compute(opcode, boolean, {left, right}));
}

Id DrawRareCondition(Generator& generator) {
  Builder& builder = generator.builder;
  if (generator.frame.counter.id != 0 && generator.random.OneIn(2)) {
    return CompareCounter(generator, spv::OpIEqual);
  }
  if (generator.frame.depth > 0 && generator.Sometimes(Feature::kDeadBlocks, 5))
    return generator.Constant(builder.BoolType());
  if (generator.random.OneIn(4)) return DrawCondition(generator);
  const Id word = builder.UintType();
  const Id drawn = generator.Input(word, Domain::Below(3), generator.frame.in_lockstep);
  const Id boolean = builder.BoolType();
  return builder.Emit(spv::OpIEqual, boolean, {drawn, builder.Uint(0)});
}

std::vector<uint32_t> DrawLoopControl(Generator& generator) {
  Random& random = generator.random;
  if (!generator.Has(Feature::kHints) || random.OneIn(4)) return {0};
  if (random.Percent(80)) return {spv::LoopControlUnrollMask};
  if (!generator.builder.HasVersion(4) || random.OneIn(2)) return {spv::LoopControlDontUnrollMask};
  return {random.Pick({spv::LoopControlPeelCountMask, spv::LoopControlPartialCountMask}),
          random.Between(1, 3)};
}

Label NewLabel(Generator& generator) {
  return {generator.builder.NewId(), generator.frame.dead_depth};
}

Id Toward(Generator& generator, Label& label) {
  const Id parent = generator.builder.CurrentLabel();
  if (label.edges.empty() || label.edges.back().parent != parent) {
    label.edges.push_back({parent});
    if (generator.frame.dead_depth == label.dead_depth)
      label.edges.back().scope = generator.frame.scope;
  }
  return label.id;
}

void Jump(Generator& generator, Label& label) {
  generator.builder.Branch(Toward(generator, label));
  generator.frame.is_open = false;
}

void JumpIf(Generator& generator, Id condition, Label& if_true, Label& if_false) {
  std::vector<uint32_t> weights;
  if (generator.Sometimes(Feature::kHints, 12)) weights = {generator.random.Below(9), 1};
  generator.builder.Emit(spv::OpBranchConditional, 0,
                         {condition, Toward(generator, if_true), Toward(generator, if_false)},
                         weights);
  generator.frame.is_open = false;
}

void Return(Generator& generator) {
  const Id type = generator.builder.place().function->header(0).type();
  if (generator.builder.OpcodeOf(type) == spv::OpTypeVoid) {
    generator.builder.Emit(spv::OpReturn, 0, {});
  } else {
    const Id value = generator.random.OneIn(5) ? generator.Constant(type) : generator.Recent(type);
    generator.builder.Emit(spv::OpReturnValue, 0, {value});
  }
  generator.frame.is_open = false;
}

Id PhiOperand(Generator& generator, std::span<const Value> scope, Id type) {
  if (const Id undefined = generator.RareUndef(type)) return undefined;
  const auto found = generator.Find(
      scope, [&](const Value& value) { return value.type == type && value.IsData(); });
  const bool takes_it = found && (!generator.IsUsed(found->id) || generator.random.Percent(60));
  return takes_it ? generator.Use(found->id) : generator.Constant(type);
}

bool Arrive(Generator& generator, Label& label) {
  if (generator.Sometimes(Feature::kDeadBlocks, 32)) AddDeadPredecessor(generator, label);
  generator.builder.StartBlock(label.id);
  generator.frame.is_open = true;
  generator.frame.dead_depth = label.dead_depth;
  generator.frame.parents.clear();
  for (const Label::Edge& edge : label.edges) generator.frame.parents.push_back(edge.parent);
  const auto reachable = std::ranges::find_if(
      label.edges, [](const Label::Edge& edge) { return edge.scope.has_value(); });
  if (reachable == label.edges.end()) return false;
  const std::vector<Value>& first = *reachable->scope;
  const size_t shared = CountShared(label, first);
  generator.frame.scope.assign(first.begin(), first.begin() + shared);
  AddPhis(generator, label, shared);
  return true;
}

void ArriveAtMerge(Generator& generator, Label& merge) {
  if (Arrive(generator, merge)) return;
  Frame& frame = generator.frame;
  // Outside all constructs, the rest of the function would be dead.
  if (frame.exits.may_return && frame.depth > 0 && generator.Has(Feature::kDeadBlocks) &&
      !generator.random.OneIn(3)) {
    ++frame.dead_depth;
    frame.scope.clear();
    AddStatements(generator);
    return;
  }
  if (frame.exits.may_return && generator.random.OneIn(4)) {
    generator.builder.ReturnNull();
  } else {
    generator.builder.Emit(spv::OpUnreachable, 0, {});
  }
  frame.is_open = false;
}

void AddBlockBoundary(Generator& generator) {
  Label next = NewLabel(generator);
  // SPIR-V 1.6 forbids a conditional branch with one target.
  if (!generator.builder.HasVersion(6) && generator.random.OneIn(4)) {
    JumpIf(generator, DrawCondition(generator), next, next);
  } else {
    Jump(generator, next);
  }
  Arrive(generator, next);
}

}  // namespace sieve
