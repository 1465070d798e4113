// Reaches memory in a way that its type, its storage class or the memory model forbids.

#include "mutators/editor.h"

namespace sieve {
namespace {

bool StoreToReadOnly(Editor& editor) {
  Builder& builder = editor.builder;
  const Instruction* load = editor.FindInstruction([&](const Instruction& instruction) {
    if (instruction.opcode() != spv::OpLoad || !IsData(builder, instruction.type())) return false;
    const uint32_t storage = Word(builder.Definition(builder.TypeOf(Word(instruction, 0))), 0);
    return storage == spv::StorageClassInput || storage == spv::StorageClassPushConstant;
  });
  if (load == nullptr) return false;
  builder.Store(Word(*load, 0), builder.Null(load->type()));
  return editor.Broke("inputs and push constants are read-only");
}

bool BreakMemberIndex(Editor& editor) {
  Builder& builder = editor.builder;
  const auto base_of = [&](const Instruction& chain) {
    return builder.Pointee(builder.TypeOf(Word(chain, 0)));
  };
  Instruction* chain = editor.FindInstruction([&](const Instruction& instruction) {
    return instruction.opcode() == spv::OpAccessChain && instruction.operands_size() > 1 &&
           builder.OpcodeOf(base_of(instruction)) == spv::OpTypeStruct;
  });
  if (chain == nullptr) return false;
  Operand& index = *chain->mutable_operands(1);
  if (editor.random.OneIn(2)) {
    index.set_id(
        builder.SpecConstant(builder.UintType(), builder.ConstantBits(index.id()).value_or(0)));
    return editor.Broke("a struct's member must be chosen by OpConstant");
  }
  const uint32_t count = builder.MemberCount(base_of(*chain));
  index.set_id(builder.Constant(builder.TypeFor(kIntShape), editor.random.Pick({count, ~0U})));
  return editor.Broke("an access chain must choose a member that exists");
}

bool BreakAlignment(Editor& editor) {
  Instruction* load = editor.FindInstruction([](const Instruction& instruction) {
    return instruction.opcode() == spv::OpLoad && instruction.operands_size() == 1;
  });
  if (load == nullptr) return false;
  AppendOperands(*load, {}, {spv::MemoryAccessAlignedMask, editor.random.Pick({3U, 6U, 12U})});
  return editor.Broke("an alignment must be a power of two");
}

bool BreakSemantics(Editor& editor) {
  Builder& builder = editor.builder;
  if (builder.module().environment().api() != VULKAN || !editor.FindSplit()) return false;
  const bool has_two_orders = editor.random.OneIn(2);
  const uint32_t semantics =
      spv::MemorySemanticsAcquireMask |
      (has_two_orders ? spv::MemorySemanticsReleaseMask | spv::MemorySemanticsWorkgroupMemoryMask
                      : 0);
  builder.Emit(spv::OpMemoryBarrier, 0,
               {builder.Uint(spv::ScopeWorkgroup), builder.Uint(semantics)});
  return editor.Broke(has_two_orders ? "memory semantics may name only one order"
                                     : "a memory barrier must name a storage class");
}

}  // namespace

bool BreakMemory(Editor& editor) {
  return editor.random.Pick({StoreToReadOnly, BreakMemberIndex, BreakAlignment, BreakSemantics})(
      editor);
}

}  // namespace sieve
