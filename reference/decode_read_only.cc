// Writes to what is decorated NonWritable, which spirv-val lets through.

#include "cases/opcode_classes.h"
#include "reference/decoder.h"

namespace sieve::reference {

bool Decoder::EntersReadOnlyMember(const Instruction& chain) const {
  const Instruction& pointer = index_.Definition(index_.TypeOf(Word(chain, 0)));
  // A local copy may have the type of a buffer's block.
  const uint32_t storage = Word(pointer, 0);
  if (storage != spv::StorageClassUniform && storage != spv::StorageClassStorageBuffer &&
      storage != spv::StorageClassPhysicalStorageBuffer)
    return false;
  Id type = Word(pointer, 1);
  for (int operand = 1; operand < chain.operands_size(); ++operand) {
    if (index_.OpcodeOf(type) == spv::OpTypeStruct) {
      const uint64_t member = index_.ConstantBits(Word(chain, operand)).value_or(0);
      return index_.MemberDecoration(type, member, spv::DecorationNonWritable).has_value();
    }
    type = Word(index_.Definition(type), 0);
  }
  return false;
}

void Decoder::CheckReadOnly(const Instruction& instruction) {
  const auto is_read_only = [&] { return entries_[Word(instruction, 0)].is_read_only; };
  const uint32_t opcode = instruction.opcode();
  switch (opcode) {
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
      entries_[instruction.result()].is_read_only =
          is_read_only() || EntersReadOnlyMember(instruction);
      return;
    case spv::OpLoad:
      if (index_.OpcodeOf(instruction.type()) != spv::OpTypeImage) return;
      [[fallthrough]];
    case spv::OpCopyObject:
    case spv::OpImageTexelPointer:
      entries_[instruction.result()].is_read_only = is_read_only();
      return;
    case spv::OpStore:
    case spv::OpCopyMemory:
    case spv::OpImageWrite:
    case spv::OpCooperativeMatrixStoreKHR:
      break;
    default:
      if (ClassOf(opcode) != OpcodeClass::kAtomic || opcode == spv::OpAtomicLoad) return;
  }
  if (is_read_only()) Emit(Action::kUndefined).reason = "what is decorated NonWritable is written";
}

}  // namespace sieve::reference
