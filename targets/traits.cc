#include "targets/traits.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "cases/control_flow.h"
#include "cases/grammar.h"
#include "cases/interface.h"
#include "cases/operations.h"
#include "cases/scalars.h"
#include "cases/strings.h"
#include "cases/text.h"

namespace sieve {
namespace {

constexpr std::string_view kVersion = "SPIR-V 1.";
constexpr std::string_view kCapability = "Capability ";
constexpr std::string_view kExtension = "Extension ";

Trait Enumerant(std::string_view kind, uint32_t value) {
  return Format("{} {}", kind, grammar::OperandKind(kind).NameOf(value));
}

bool HoldsArray(const Index& index, Id type) {
  const Instruction& definition = index.Definition(type);
  return definition.opcode() == spv::OpTypeArray ||
         (definition.opcode() == spv::OpTypeStruct &&
          std::ranges::any_of(definition.operands(), [&](const Operand& member) {
            return HoldsArray(index, member.id());
          }));
}

bool IsScan(const Instruction& instruction) {
  return instruction.opcode() >= spv::OpGroupNonUniformIAdd &&
         instruction.opcode() <= spv::OpGroupNonUniformLogicalXor &&
         Word(instruction, 1) != spv::GroupOperationReduce;
}

void AddDeclaration(const Index& index, const Instruction& instruction, Traits& traits) {
  const auto add = [&](std::string_view kind, int operand) {
    traits.insert(Enumerant(kind, Word(instruction, operand)));
  };
  switch (instruction.opcode()) {
    case spv::OpCapability:
      return add("Capability", 0);
    case spv::OpExecutionMode:
    case spv::OpExecutionModeId:
      return add("ExecutionMode", 1);
    case spv::OpMemberDecorate:
      return add("Decoration", 2);
    case spv::OpDecorate:
      return Word(instruction, 1) == spv::DecorationBuiltIn ? add("BuiltIn", 2)
                                                            : add("Decoration", 1);
    case spv::OpTypePointer:
      return add("StorageClass", 0);
    case spv::OpTypeImage:
      add("Dim", 1);
      return add("ImageFormat", 6);
    case spv::OpExtension:
      traits.insert(Format("{}{}", kExtension, Text(instruction, 0)));
      return;
    case spv::OpSpecConstantOp:
      traits.insert("OpSpecConstantOp " + OpcodeName(Word(instruction, 0)));
      if (index.ShapeOf(instruction.type()).count != 1 ||
          Word(instruction, 0) == spv::OpCompositeExtract)
        traits.insert(trait::kCompositeSpecOperation);
      return;
    case spv::OpTypeArray:
      if (index.OpcodeOf(Word(instruction, 1)) != spv::OpConstant)
        traits.insert(trait::kSpecializedLength);
      return;
    case spv::OpTypeStruct:
      if (instruction.operands().empty()) traits.insert(trait::kEmptyStruct);
      return;
    case spv::OpConstant:
    case spv::OpSpecConstant:
      if (const Shape shape = index.ShapeOf(instruction.type());
          shape.kind == Shape::Kind::kFloat &&
          !std::isfinite(
              FloatValue(index.ConstantBits(instruction.result()).value_or(0), shape.width)))
        traits.insert(trait::kNotFinite);
      return;
    default:
      return;
  }
}

void AddDescriptor(const Index& index, const Descriptor& descriptor, Traits& traits) {
  if (index.Pointee(index.TypeOf(descriptor.variable)) != descriptor.type && descriptor.count != 1)
    traits.insert(trait::kDescriptorArray);
  if (descriptor.kind == Binding::COMBINED_IMAGE_SAMPLER) traits.insert(trait::kCombinedSampler);
  if (descriptor.kind == Binding::PUSH_CONSTANTS && HoldsArray(index, descriptor.type))
    traits.insert(trait::kPushConstantArray);
}

void AddControlFlow(const Function& function, Traits& traits) {
  const ControlFlow flow(function);
  for (int block = 0; block < function.blocks_size(); ++block) {
    const auto& code = function.blocks(block).instructions();
    const auto has_phi = [&](int which) {
      return std::ranges::contains(function.blocks(which).instructions(), spv::OpPhi,
                                   &Instruction::opcode);
    };
    const auto is_loop = [&](int which) { return flow.ContinueOf(which) != ControlFlow::kNone; };
    const int merge = flow.MergeOf(block);
    if (!flow.IsReachable(block) && !flow.Successors(block).empty())
      traits.insert(trait::kDeadBlock);
    if (is_loop(block) && has_phi(block)) traits.insert(trait::kPhiInLoopHeader);
    if (flow.IsInContinueConstruct(block) && has_phi(block)) traits.insert(trait::kPhiInContinue);
    if (merge != ControlFlow::kNone && is_loop(block) && has_phi(merge))
      traits.insert(trait::kPhiAfterLoop);
    if (merge != ControlFlow::kNone && is_loop(merge)) traits.insert(trait::kLoopInMerge);
    if (code.empty() || code.rbegin()->opcode() != spv::OpSwitch) continue;
    for (const int target : flow.Successors(block)) {
      if (target != merge && flow.EnclosingHeader(target) == block &&
          std::ranges::any_of(flow.Predecessors(target), [&](int parent) {
            return parent != block && !flow.Dominates(target, parent);
          }))
        traits.insert(trait::kFallThrough);
    }
  }
}

}  // namespace

Trait trait::OfVersion(uint32_t minor) { return Format("{}{}", kVersion, minor); }

Trait trait::OfCapability(uint32_t capability) { return Enumerant("Capability", capability); }

Trait trait::OfScan(std::string_view opcode) { return Format("{} scan", opcode); }

Traits TraitsOf(const Module& module) {
  const Index index(module);
  Traits traits = {trait::OfVersion((module.version() >> 8) & 0xff)};
  std::unordered_set<uint32_t> codes;
  ForEachInstruction(module, [&](const Instruction& instruction) {
    codes.insert(OperationCode(index, instruction));
    if (IsScan(instruction)) traits.insert(trait::OfScan(OpcodeName(instruction.opcode())));
  });
  for (const uint32_t code : codes) traits.insert(OperationName(code));
  for (const Instruction& one : module.preamble()) AddDeclaration(index, one, traits);
  for (const Instruction& one : module.globals()) AddDeclaration(index, one, traits);
  for (const Descriptor& one : FindDescriptors(index)) AddDescriptor(index, one, traits);
  for (const Function& function : module.functions()) AddControlFlow(function, traits);
  return traits;
}

Traits NamesIn(std::initializer_list<std::string_view> lists) {
  Traits names;
  for (const std::string_view list : lists) {
    for (const std::string_view name : SplitAt(list, ' ')) names.emplace(name);
  }
  return names;
}

bool Intake::Takes(std::string_view trait) const {
  if (refused.contains(trait)) return false;
  if (trait.starts_with(kVersion)) return ParseUnsigned(trait.substr(kVersion.size())) <= max_minor;
  const auto allows = [&](std::string_view kind, const Traits& names) {
    return !trait.starts_with(kind) || names.empty() || names.contains(trait.substr(kind.size()));
  };
  return allows(kCapability, capabilities) && allows(kExtension, extensions);
}

std::optional<Trait> Intake::FirstRefused(const Module& module) const {
  for (const Trait& trait : TraitsOf(module)) {
    if (!Takes(trait)) return trait;
  }
  return std::nullopt;
}

}  // namespace sieve
