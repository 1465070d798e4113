// Makes an extract, insert or shuffle use another member of the same type.

#include "mutators/editor.h"

namespace sieve {

bool ChangeIndex(Editor& editor) {
  const Builder& builder = editor.builder;
  Instruction* found = editor.FindInstruction([&](const Instruction& instruction) {
    const uint32_t opcode = instruction.opcode();
    return (opcode == spv::OpVectorShuffle || opcode == spv::OpCompositeExtract ||
            opcode == spv::OpCompositeInsert) &&
           IsPure(builder, instruction);
  });
  if (found == nullptr) return false;
  const int first = found->opcode() == spv::OpCompositeExtract ? 1 : 2;
  const int at = static_cast<int>(editor.random.Between(first, found->operands_size() - 1));
  Id type = builder.TypeOf(Word(*found, first - 1));
  uint32_t index = 0;
  if (found->opcode() == spv::OpVectorShuffle) {
    index = editor.random.Below(builder.MemberCount(type) +
                                builder.MemberCount(builder.TypeOf(Word(*found, 0))));
  } else {
    for (int step = first; step < at; ++step) type = builder.MemberType(type, Word(*found, step));
    index = editor.random.Below(builder.MemberCount(type));
    if (builder.MemberType(type, index) != builder.MemberType(type, Word(*found, at))) return false;
  }
  if (index == Word(*found, at)) return false;
  found->mutable_operands(at)->set_literal(index);
  return true;
}

}  // namespace sieve
