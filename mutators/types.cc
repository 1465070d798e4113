#include "mutators/types.h"

namespace sieve {
namespace {

constexpr int kMostScalars = 256;

bool IsComputable(const Index& index, Shape shape) {
  if (shape.count > 4) return false;
  if (shape.width == 8) return IsInt(shape) && index.HasCapability(spv::CapabilityInt8);
  return shape.width != 16 ||
         index.HasCapability(IsInt(shape) ? spv::CapabilityInt16 : spv::CapabilityFloat16);
}

bool IsData(const Index& index, Id type, bool allows_layout, int& budget) {
  if (--budget < 0) return false;
  if (const Shape shape = index.ShapeOf(type); shape.count != 0) return IsComputable(index, shape);
  const Instruction& definition = index.Definition(type);
  const bool has_layout = index.Decoration(type, spv::DecorationArrayStride) ||
                          index.MemberDecoration(type, 0, spv::DecorationOffset);
  const bool is_open_ended = definition.opcode() == spv::OpTypeArray &&
                             index.OpcodeOf(Word(definition, 1)) != spv::OpConstant;
  const uint32_t count = index.MemberCount(type);
  if (count == 0 || is_open_ended || (has_layout && !allows_layout)) return false;
  for (uint32_t member = 0; member < count; ++member) {
    if (!IsData(index, index.MemberType(type, member), allows_layout, budget)) return false;
  }
  return true;
}

}  // namespace

bool IsData(const Index& index, Id type) {
  int budget = kMostScalars;
  return IsData(index, type, true, budget);
}

bool IsPlainData(const Index& index, Id type) {
  int budget = kMostScalars;
  return IsData(index, type, false, budget);
}

bool IsConstant(const Index& index, Id id) {
  return index.OpcodeOf(id) >= spv::OpConstantTrue && index.OpcodeOf(id) <= spv::OpSpecConstantOp;
}

Id RootOf(const Index& index, Id pointer) {
  while (index.OpcodeOf(pointer) == spv::OpAccessChain ||
         index.OpcodeOf(pointer) == spv::OpInBoundsAccessChain ||
         index.OpcodeOf(pointer) == spv::OpCopyObject) {
    pointer = Word(index.Definition(pointer), 0);
  }
  return pointer;
}

Id DrawConstant(Builder& builder, Random& random, Id type, Domain domain) {
  std::vector<Id> members(builder.MemberCount(type));
  if (members.empty())
    return builder.Constant(type, DrawBits(random, builder.ShapeOf(type), domain));
  for (uint32_t at = 0; at < members.size(); ++at) {
    members[at] = DrawConstant(builder, random, builder.MemberType(type, at), domain);
  }
  return builder.Intern(spv::OpConstantComposite, type, members);
}

}  // namespace sieve
