#include "mutators/features.h"

#include <algorithm>
#include <bit>

#include "cases/control_flow.h"
#include "cases/operations.h"
#include "cases/random.h"
#include "cases/scalars.h"
#include "mutators/types.h"

namespace sieve {
namespace {

// Each family of features starts its hashes from a tag of its own.
enum Family : uint8_t { kTyped, kOperandClass, kPair, kEdge, kNesting, kDecoration };

// Coarse, or nearly every case would look new.
uint64_t ClassOfType(const Index& index, Id type) {
  const Shape shape = index.ShapeOf(type);
  if (shape.count == 0) return index.OpcodeOf(type);
  return Mix(Mix(static_cast<uint64_t>(shape.kind), shape.width), shape.count > 1 ? 1 : 0);
}

uint64_t ClassOfConstant(const Index& index, Id id) {
  if (index.OpcodeOf(id) != spv::OpConstant) return index.OpcodeOf(id);
  const Shape shape = index.ShapeOf(index.TypeOf(id));
  const uint64_t bits = index.ConstantBits(id).value_or(0);
  const uint64_t sign = 1ULL << (shape.width - 1);
  const uint64_t one = IsFloat(shape) ? FloatBits(1, shape.width) : 1;
  const std::array<bool, 7> tests = {bits == 0,
                                     bits == one,
                                     bits == sign,
                                     bits == WidthMask(shape.width),
                                     (bits & sign) != 0,
                                     std::has_single_bit(bits),
                                     true};
  return std::ranges::find(tests, true) - tests.begin();
}

void AddInstruction(const Index& index, const Instruction& instruction,
                    std::vector<uint64_t>& found) {
  const uint32_t code = OperationCode(index, instruction);
  found.push_back(Mix(Mix(kTyped, code), ClassOfType(index, instruction.type())));
  if (code == spv::OpFunctionCall || code == spv::OpAccessChain) return;
  for (int at = 0; at < instruction.operands_size(); ++at) {
    const Id operand = instruction.operands(at).id();
    if (index.TypeOf(operand) == 0) continue;
    if (IsConstant(index, operand)) {
      found.push_back(
          Mix(Mix(Mix(kOperandClass, code), std::min(at, 1)), ClassOfConstant(index, operand)));
    } else if (const uint32_t source = OperationCode(index, index.Definition(operand));
               code < Operation::kGlsl && source < Operation::kGlsl) {
      found.push_back(Mix(Mix(kPair, code), source));
    }
  }
}

// What a block is to the constructs around it.
uint64_t RoleOf(const Function& function, const ControlFlow& flow, int block) {
  if (block == ControlFlow::kNone) return 0;
  const auto& instructions = function.blocks(block).instructions();
  const uint64_t terminator = instructions.empty() ? 0 : instructions.rbegin()->opcode();
  const int loop = flow.ContinueOf(block);
  return Mix(terminator, (loop != ControlFlow::kNone ? 1 : 0) + (loop == block ? 2 : 0) +
                             (flow.MergeOf(block) != ControlFlow::kNone ? 4 : 0) +
                             (flow.IsInContinueConstruct(block) ? 8 : 0) +
                             (flow.IsReachable(block) ? 16 : 0));
}

void AddControlFlow(const Function& function, std::vector<uint64_t>& found) {
  const ControlFlow flow(function);
  for (int block = 0; block < function.blocks_size(); ++block) {
    const uint64_t role = RoleOf(function, flow, block);
    const int header = flow.EnclosingHeader(block);
    found.push_back(Mix(Mix(kNesting, role), RoleOf(function, flow, header)));
    for (const int next : flow.Successors(block)) {
      // How many constructs the branch leaves, and by which door.
      uint64_t exit = 0;
      uint64_t levels = 1;
      for (int around = header; around != ControlFlow::kNone;
           around = flow.EnclosingHeader(around)) {
        if (flow.MergeOf(around) == next) exit = Mix(levels, RoleOf(function, flow, around));
        if (flow.ContinueOf(around) == next) exit = levels;
        ++levels;
      }
      found.push_back(Mix(Mix(kEdge, role), exit));
    }
  }
}

}  // namespace

std::vector<uint64_t> FeaturesOf(const Case& compiled) {
  std::vector<uint64_t> found;
  for (const Module& module : compiled.modules()) {
    const Index index(module);
    for (const Instruction& instruction : module.preamble()) {
      if (instruction.opcode() != spv::OpDecorate) continue;
      found.push_back(
          Mix(Mix(kDecoration, Word(instruction, 1)), index.OpcodeOf(Word(instruction, 0))));
    }
    for (const Instruction& global : module.globals()) {
      if (global.opcode() != spv::OpSpecConstantOp) continue;
      found.push_back(Mix(Mix(kTyped, Mix(global.opcode(), Word(global, 0))),
                          ClassOfType(index, global.type())));
    }
    for (const Function& function : module.functions()) {
      ForEachInFunction(function,
                        [&](const Instruction& each) { AddInstruction(index, each, found); });
      AddControlFlow(function, found);
    }
  }
  for (uint64_t& feature : found) feature %= kFeatureSpace;
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

}  // namespace sieve
