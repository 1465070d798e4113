#include "triage/wrapping_counters.h"

#include <algorithm>
#include <map>

#include "cases/control_flow.h"
#include "cases/scalars.h"

namespace sieve {
namespace {

struct Step {
  Id result;
  bool rises;
  bool adds;
  // By a quarter of its range or more, so that it may pass over its limit.
  bool leaps;
};

// A load stands for its variable.
Id SourceOf(const Index& index, Id value) {
  const Instruction& definition = index.Definition(value);
  return definition.opcode() == spv::OpLoad ? Word(definition, 0) : value;
}

// By the counter's phi or variable, and by its next value.
std::map<Id, Step> StepsOf(const Index& index, const Function& function) {
  std::map<Id, Step> steps;
  const auto add_if_step = [&](Id counter, Id next) {
    const Instruction& step = index.Definition(next);
    const bool adds = step.opcode() == spv::OpIAdd;
    if ((!adds && step.opcode() != spv::OpISub) || SourceOf(index, Word(step, 0)) != counter)
      return;
    const uint64_t bits = index.ConstantBits(Word(step, 1)).value_or(0);
    if (bits == 0) return;
    const uint32_t width = index.ShapeOf(step.type()).width;
    const int64_t size = SignExtend(bits, width);
    const int64_t quarter = int64_t{1} << (width - 2);
    steps[counter] =
        steps[next] = {next, adds == (size > 0), adds, size >= quarter || size <= -quarter};
  };
  ForEachInFunction(function, [&](const Instruction& one) {
    if (one.opcode() == spv::OpStore) add_if_step(Word(one, 0), Word(one, 1));
    if (one.opcode() != spv::OpPhi) return;
    for (const Operand& operand : one.operands()) add_if_step(one.result(), operand.id());
  });
  return steps;
}

// The loops' merge blocks, and the blocks that only branch to one.
std::set<Id> LoopExitsOf(const Function& function) {
  std::set<Id> merges;
  ForEachInFunction(function, [&](const Instruction& one) {
    if (one.opcode() == spv::OpLoopMerge) merges.insert(Word(one, 0));
  });
  std::set<Id> exits = merges;
  for (const Block& block : function.blocks()) {
    const Instruction& first = block.instructions(0);
    if (first.opcode() == spv::OpBranch && merges.contains(Word(first, 0)))
      exits.insert(block.label());
  }
  return exits;
}

}  // namespace

std::set<Id> WrappingSteps(const Index& index, const Function& function) {
  const std::map<Id, Step> steps = StepsOf(index, function);
  if (steps.empty()) return {};
  const std::set<Id> exits = LoopExitsOf(function);
  std::set<Id> wrapping;
  for (const Block& block : function.blocks()) {
    const Instruction& branch = *block.instructions().rbegin();
    if (branch.opcode() != spv::OpBranchConditional) continue;
    const bool leaves_if_true = exits.contains(Word(branch, 1));
    const Instruction& test = index.Definition(Word(branch, 0));
    if (leaves_if_true == exits.contains(Word(branch, 2)) || test.opcode() < spv::OpUGreaterThan ||
        test.opcode() > spv::OpSLessThanEqual)
      continue;
    const bool stays_while_first_is_less = (test.opcode() >= spv::OpULessThan) != leaves_if_true;
    const bool is_unsigned = (test.opcode() - spv::OpUGreaterThan) % 2 == 0;
    for (const int operand : {0, 1}) {
      const auto step = steps.find(SourceOf(index, Word(test, operand)));
      if (step == steps.end()) continue;
      const auto [result, rises, adds, leaps] = step->second;
      const bool should_rise = stays_while_first_is_less == (operand == 0);
      // To an unsigned test, adding -1 is a large step up.
      if (leaps || rises != should_rise || (is_unsigned && adds != should_rise))
        wrapping.insert(result);
    }
  }
  return wrapping;
}

}  // namespace sieve
