#include "cases/interface.h"

#include <unordered_set>

namespace sieve {
namespace {

std::optional<Binding::Kind> OpaqueKind(const Instruction& type) {
  if (type.opcode() == spv::OpTypeSampler) return Binding::SAMPLER;
  if (type.opcode() != spv::OpTypeImage) return std::nullopt;
  const bool is_storage = Word(type, 5) == 2;
  if (Word(type, 1) == spv::DimBuffer) {
    return is_storage ? Binding::STORAGE_TEXEL_BUFFER : Binding::UNIFORM_TEXEL_BUFFER;
  }
  return is_storage ? Binding::STORAGE_IMAGE : Binding::SAMPLED_IMAGE;
}

std::optional<Binding::Kind> KindOf(const Index& index, uint32_t storage, Id type) {
  switch (storage) {
    case spv::StorageClassPushConstant:
      return Binding::PUSH_CONSTANTS;
    case spv::StorageClassStorageBuffer:
      return Binding::STORAGE_BUFFER;
    case spv::StorageClassUniform:
      return index.Decoration(type, spv::DecorationBufferBlock) ? Binding::STORAGE_BUFFER
                                                                : Binding::UNIFORM_BUFFER;
    case spv::StorageClassUniformConstant:
      return OpaqueKind(index.Definition(type));
    default:
      return std::nullopt;
  }
}

std::unordered_set<Id> MentionedVariables(const Index& index) {
  std::unordered_set<Id> mentioned;
  for (const Function& function : index.module().functions()) {
    ForEachInFunction(function, [&](const Instruction& instruction) {
      for (const Operand& operand : instruction.operands()) {
        const uint32_t opcode = index.OpcodeOf(operand.id());
        if (opcode == spv::OpVariable || opcode == spv::OpUntypedVariableKHR) {
          mentioned.insert(operand.id());
        }
      }
    });
  }
  return mentioned;
}

}  // namespace

std::vector<Descriptor> FindDescriptors(const Index& index) {
  const std::unordered_set<Id> mentioned = MentionedVariables(index);
  std::vector<Descriptor> descriptors;
  for (const Instruction& variable : index.module().globals()) {
    const bool untyped = variable.opcode() == spv::OpUntypedVariableKHR;
    if (!untyped && variable.opcode() != spv::OpVariable) continue;
    const Id id = variable.result();
    Descriptor found = {.variable = id,
                        .set = index.Decoration(id, spv::DecorationDescriptorSet).value_or(0),
                        .binding = index.Decoration(id, spv::DecorationBinding).value_or(0),
                        .type = untyped ? Word(variable, 1) : index.Pointee(variable.type()),
                        .is_used = mentioned.contains(id)};
    const uint32_t outer = index.OpcodeOf(found.type);
    if (outer == spv::OpTypeArray || outer == spv::OpTypeRuntimeArray) {
      found.count = index.MemberCount(found.type);
      found.type = index.MemberType(found.type, 0);
    }
    const bool combined = index.OpcodeOf(found.type) == spv::OpTypeSampledImage;
    if (combined) found.type = Word(index.Definition(found.type), 0);
    const std::optional<Binding::Kind> kind = KindOf(index, Word(variable, 0), found.type);
    if (!kind) continue;
    found.kind =
        combined && kind == Binding::SAMPLED_IMAGE ? Binding::COMBINED_IMAGE_SAMPLER : *kind;
    descriptors.push_back(found);
  }
  return descriptors;
}

}  // namespace sieve
