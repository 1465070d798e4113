// Spoils a buffer's layout in ways that no relaxed layout rule allows.

#include "cases/interface.h"
#include "mutators/editor.h"

namespace sieve {

bool BreakLayout(Editor& editor) {
  Builder& builder = editor.builder;
  std::vector<Descriptor> buffers = FindDescriptors(builder);
  std::erase_if(buffers, [&](const Descriptor& descriptor) {
    return builder.OpcodeOf(descriptor.type) != spv::OpTypeStruct ||
           builder.MemberCount(descriptor.type) == 0;
  });
  if (buffers.empty() || builder.module().environment().api() != VULKAN) return false;
  const Id block = editor.random.Pick(buffers).type;
  const uint32_t member = editor.random.Below(builder.MemberCount(block));
  auto& preamble = *builder.mutable_module().mutable_preamble();
  const auto offset = std::ranges::find_if(preamble, [&](const Instruction& found) {
    return found.opcode() == spv::OpMemberDecorate && Word(found, 0) == block &&
           Word(found, 1) == member && Word(found, 2) == spv::DecorationOffset;
  });
  if (offset == preamble.end()) return false;
  Id scalar = builder.MemberType(block, member);
  while (builder.MemberType(scalar, 0) != 0) scalar = builder.MemberType(scalar, 0);
  switch (editor.random.Below(5)) {
    case 0:
      preamble.erase(offset);
      return editor.Broke("each member of a block must have an offset");
    case 1:
      if (builder.ShapeOf(scalar).width < 16) return false;
      offset->mutable_operands(3)->set_literal(Word(*offset, 3) + 1);
      return editor.Broke("an offset must be a multiple of the member's alignment");
    case 2:
      if (member == 0) return false;
      offset->mutable_operands(3)->set_literal(
          builder.MemberDecoration(block, 0, spv::DecorationOffset).value_or(0));
      return editor.Broke("the members of a block must not overlap");
    case 3: {
      const Id array = builder.MemberType(block, member);
      if (builder.ShapeOf(scalar).width < 16 ||
          !builder.RemoveDecoration(array, spv::DecorationArrayStride)) {
        return false;
      }
      builder.Decorate(array, spv::DecorationArrayStride, {editor.random.Below(2)});
      return editor.Broke("an array's stride must hold its element");
    }
    default:
      return builder.RemoveDecoration(builder.MemberType(block, member),
                                      spv::DecorationArrayStride) &&
             editor.Broke("an array in a block must have a stride");
  }
}

}  // namespace sieve
