#include "reducers/cost.h"

#include <algorithm>
#include <bit>

#include "cases/index.h"

namespace sieve::reducers {
namespace {

constexpr uint64_t kCode = 4000;
constexpr uint64_t kDeclaration = 2000;
// For what has a plainer form of the same length.
constexpr uint64_t kOddity = 500;
constexpr uint64_t kOperand = 100;

uint64_t OddityOf(const Index& index, const Instruction& instruction) {
  switch (instruction.opcode()) {
    case spv::OpTypeInt:
    case spv::OpTypeFloat:
      return (Word(instruction, 0) != 32 ? kOddity : 0) +
             (Word(instruction, 1) != 0 ? kOperand : 0);
    case spv::OpConstant:
      return std::bit_width(Word(instruction, 0)) + std::bit_width(Word(instruction, 1));
    case spv::OpSpecConstant:
    case spv::OpSpecConstantTrue:
    case spv::OpSpecConstantFalse:
    case spv::OpSpecConstantComposite:
    case spv::OpSpecConstantOp:
    case spv::OpUndef:
    case spv::OpInBoundsAccessChain:
      return kOddity;
    case spv::OpConstantNull:
      return index.ShapeOf(instruction.type()).count == 1 ? kOddity : 0;
    case spv::OpFunction:
      return Word(instruction, 0) != 0 ? kOddity : 0;
    case spv::OpSelectionMerge:
      return Word(instruction, 1) != 0 ? kOddity : 0;
    case spv::OpLoopMerge:
      return Word(instruction, 2) != 0 ? kOddity : 0;
    default:
      return index.MemberCount(instruction.type()) != 0 ? kOddity : 0;
  }
}

void AddModule(const Module& module, Cost& cost) {
  const Index index(module);
  cost.code += kDeclaration + module.source().text().size() + module.script_passes_size();
  ForEachInstruction(module, [&](const Instruction& instruction) {
    cost.code +=
        kDeclaration + (kOperand * instruction.operands_size()) + OddityOf(index, instruction);
    if (instruction.opcode() == spv::OpExecutionMode) {
      for (const Operand& operand : instruction.operands()) cost.data += operand.literal();
    }
  });
  for (const Function& function : module.functions()) {
    cost.code += kCode * function.blocks_size();
    ForEachInFunction(function, [&](const Instruction&) { cost.code += kCode - kDeclaration; });
  }
}

}  // namespace

Cost CostOf(const Case& measured) {
  Cost cost;
  for (const Module& module : measured.modules()) AddModule(module, cost);
  cost.code += kDeclaration * (measured.commands_size() + measured.resources_size() +
                               measured.requirements_size());
  for (const Pipeline& pipeline : measured.pipelines()) {
    cost.code += kDeclaration * (1 + pipeline.bindings_size() + pipeline.specializations_size());
    cost.data += (pipeline.full_subgroups() ? 1 : 0) +
                 (pipeline.subgroup_sizing() != Pipeline::DEVICE_DEFAULT ? 1 : 0);
  }
  for (const Resource& resource : measured.resources()) {
    cost.data += (2 * resource.contents().size()) - std::ranges::count(resource.contents(), '\0');
  }
  for (const Command& command : measured.commands()) {
    const Dispatch& dispatch = command.dispatch();
    cost.data +=
        uint64_t{dispatch.x()} + dispatch.y() + dispatch.z() + command.expect().probes_size();
  }
  return cost;
}

}  // namespace sieve::reducers
