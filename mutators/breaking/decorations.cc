// Takes a decoration that is needed, or puts one where it may not stand.

#include "cases/interface.h"
#include "mutators/editor.h"

namespace sieve {
namespace {

bool RemoveNeeded(Editor& editor) {
  Builder& builder = editor.builder;
  // Only a use in an entry point itself is sure to count.
  const Instruction* entry = builder.FindEntryPoint("");
  if (entry == nullptr || builder.module().environment().api() != VULKAN) return false;
  std::vector<Descriptor> used = FindDescriptors(builder);
  std::erase_if(used, [&](const Descriptor& descriptor) {
    bool is_used = false;
    ForEachInFunction(*builder.FindFunction(Word(*entry, 1)), [&](const Instruction& found) {
      is_used |= found.opcode() == spv::OpAccessChain && Word(found, 0) == descriptor.variable;
    });
    return !is_used;
  });
  if (used.empty()) return false;
  const Descriptor descriptor = editor.random.Pick(used);
  if (editor.random.OneIn(2)) {
    return builder.RemoveDecoration(descriptor.type, spv::DecorationBlock) &&
           editor.Broke("a buffer's type must be decorated as a block");
  }
  const uint32_t decoration =
      editor.random.Pick({spv::DecorationBinding, spv::DecorationDescriptorSet});
  return builder.RemoveDecoration(descriptor.variable, decoration) &&
         editor.Broke("a resource must have a descriptor set and a binding");
}

bool Misplace(Editor& editor) {
  Builder& builder = editor.builder;
  const Instruction* found = editor.FindInstruction([&](const Instruction& instruction) {
    return IsPure(builder, instruction) && instruction.opcode() != spv::OpExtInst;
  });
  if (found == nullptr) return false;
  if (editor.random.OneIn(2)) {
    builder.Decorate(found->result(), spv::DecorationSpecId, {0});
    return editor.Broke("SpecId applies only to a scalar specialization constant");
  }
  builder.Decorate(found->result(), spv::DecorationBlock);
  return editor.Broke("Block applies only to a struct type");
}

bool DecorateMissingMember(Editor& editor) {
  Builder& builder = editor.builder;
  const auto& globals = builder.module().globals();
  const auto type = std::ranges::find(globals, spv::OpTypeStruct, &Instruction::opcode);
  if (type == globals.end()) return false;
  builder.DecorateMember(type->result(), type->operands_size(), spv::DecorationRelaxedPrecision);
  return editor.Broke("a decorated member must exist");
}

}  // namespace

bool BreakDecorations(Editor& editor) {
  return editor.random.Pick({RemoveNeeded, RemoveNeeded, Misplace, DecorateMissingMember})(editor);
}

}  // namespace sieve
