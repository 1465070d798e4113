#include "mutators/generation/statements.h"

#include "mutators/generation/flow.h"

namespace sieve {
namespace {

struct Statement {
  Feature feature;
  void (*add)(Generator&);
  // Multiplies the swarm's weight.
  uint32_t weight;
  bool nests = false;
  bool needs_harness = false;
};

constexpr Statement kStatements[] = {
    {Feature::kArithmetic, AddArithmetic, 10},
    {Feature::kComposites, AddCompositeOperation, 10},
    {Feature::kSelects, AddSelect, 3},
    {Feature::kSpecOperations, AddSpecOperation, 8},
    {Feature::kLocals, AddLocalAccess, 10},
    {Feature::kAssignments, AddAssignment, 4},
    {Feature::kPrivates, AddPrivateAccess, 6, false, true},
    {Feature::kBuffers, AddBufferAccess, 6, false, true},
    {Feature::kBranches, AddBranch, 4, true},
    {Feature::kSwitches, AddSwitch, 2, true},
    {Feature::kLoops, AddLoop, 3, true},
    {Feature::kSweeps, AddSweeps, 3, true},
    {Feature::kJumps, AddConditionalJump, 3},
    {Feature::kCalls, AddCall, 3},
    {Feature::kBuiltIns, AddBuiltIn, 2, false, true},
    {Feature::kSharedMemory, AddSharedAccess, 5, false, true},
    {Feature::kAtomics, AddAtomic, 5, false, true},
    {Feature::kSubgroups, AddSubgroupOperation, 8, false, true},
    {Feature::kAddresses, AddAddressAccess, 6, false, true},
    {Feature::kDescriptorArrays, AddDescriptorArrayAccess, 6, false, true},
    {Feature::kWideAtomics, AddWideAtomic, 5, false, true},
    {Feature::kCooperativeMatrices, AddMatrixOperation, 6, false, true},
    {Feature::kImages, AddImageAccess, 4, false, true},
    {Feature::kSamplers, AddSample, 4, false, true},
};

// Lets invocations part inside one construct, and keeps them from jumping past a later barrier.
void AddDivergent(Generator& generator, const Statement& statement) {
  const Exits exits = std::exchange(generator.frame.exits, {});
  generator.frame.in_lockstep = false;
  statement.add(generator);
  generator.frame.exits = exits;
  generator.frame.in_lockstep = generator.frame.may_have_diverged = true;
}

const Statement& DrawStatement(Generator& generator, bool may_end_block) {
  std::array<uint32_t, std::size(kStatements)> weights = {};
  const bool may_nest =
      may_end_block && generator.frame.depth < generator.swarm.max_depth && !generator.IsFull();
  for (size_t at = 0; at < weights.size(); ++at) {
    const Statement& statement = kStatements[at];
    const bool fits =
        statement.nests ? may_nest : may_end_block || statement.feature != Feature::kJumps;
    if (fits && (generator.harness || !statement.needs_harness)) {
      weights[at] = statement.weight * generator.swarm.Weight(statement.feature);
    }
  }
  // Some arithmetic is always possible.
  weights[0] += 2;
  return kStatements[generator.random.Weighted(weights)];
}

}  // namespace

void AddStraightStatement(Generator& generator) { DrawStatement(generator, false).add(generator); }

void AddStatement(Generator& generator) {
  const Statement& statement = DrawStatement(generator, true);
  const auto add = [&] {
    if (statement.nests && generator.frame.in_lockstep && generator.random.Percent(60)) {
      AddDivergent(generator, statement);
    } else {
      statement.add(generator);
    }
  };
  if (statement.nests) {
    const size_t first_inside = generator.frame.scope.size();
    AddAcrossConstruct(generator, add);
    if (generator.frame.is_open) AddAccessThroughInnerPointer(generator, first_inside);
  } else {
    add();
  }
}

void AddStatements(Generator& generator) {
  uint32_t count = generator.random.Between(1, generator.swarm.statements_per_block);
  if (generator.random.OneIn(8)) count = 0;
  for (; count > 0 && generator.frame.is_open; --count) {
    AddStatement(generator);
    if (generator.IsFull()) break;
  }
  if (!generator.frame.is_open) return;
  // Shows which way control went, even where no value tells.
  if (generator.random.OneIn(5)) {
    generator.Output(
        generator.Any(generator.builder.TypeFor(generator.RecentShape(Shape::Kind::kInt))));
  }
  if (generator.Sometimes(Feature::kOddBranches, 8)) AddBlockBoundary(generator);
}

}  // namespace sieve
