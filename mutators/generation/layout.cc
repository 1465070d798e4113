#include "mutators/generation/layout.h"

#include <algorithm>
#include <bit>

namespace sieve {
namespace {

uint32_t RoundUp(uint32_t size, uint32_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

void AppendFields(Layout& whole, const Layout& part, uint32_t offset) {
  for (Field field : part.fields) {
    field.offset += offset;
    whole.fields.push_back(field);
  }
}

}  // namespace

uint32_t LayoutMaker::Padded(uint32_t size, uint32_t alignment) {
  const bool has_gap = padding_ != nullptr && padding_->OneIn(4);
  return RoundUp(size, alignment) + (has_gap ? alignment : 0);
}

Layout LayoutMaker::LayOut(Id plain, Domain domain) {
  const uint32_t count = builder_.MemberCount(plain);
  switch (builder_.OpcodeOf(plain)) {
    case spv::OpTypeMatrix:
      return Matrix(plain, domain);
    case spv::OpTypeArray:
      return Array(LayOut(builder_.MemberType(plain, 0), domain), count);
    case spv::OpTypeStruct: {
      std::vector<Layout> members(count);
      for (uint32_t at = 0; at < count; ++at) {
        members[at] = LayOut(builder_.MemberType(plain, at), domain);
      }
      return Struct(members);
    }
    default: {
      const Shape shape = builder_.ShapeOf(plain);
      const uint32_t bytes = shape.width / 8;
      Layout layout = {plain, bytes * shape.count, bytes * std::bit_ceil(shape.count)};
      for (uint32_t at = 0; at < shape.count; ++at) {
        layout.fields.push_back({at * bytes, WithCount(shape, 1), domain});
      }
      return layout;
    }
  }
}

Layout LayoutMaker::Matrix(Id type, Domain domain) {
  const Shape column = builder_.ShapeOf(builder_.MemberType(type, 0));
  Layout layout = {.type = type, .is_row_major = builder_.module().id_bound() % 2 == 0};
  uint32_t lines = builder_.MemberCount(type);
  uint32_t length = column.count;
  if (layout.is_row_major) std::swap(lines, length);
  const uint32_t bytes = column.width / 8;
  layout.alignment = std::max(bytes * std::bit_ceil(length), least_alignment_);
  layout.matrix_stride = Padded(bytes * length, layout.alignment);
  layout.size = lines * layout.matrix_stride;
  for (uint32_t at = 0; at < lines * length; ++at) {
    const uint32_t offset = (at / length * layout.matrix_stride) + (at % length * bytes);
    layout.fields.push_back({offset, WithCount(column, 1), domain});
  }
  return layout;
}

Layout LayoutMaker::Array(const Layout& element, uint32_t length, bool is_runtime) {
  Layout layout = {.alignment = std::max(element.alignment, least_alignment_),
                   .matrix_stride = element.matrix_stride,
                   .is_row_major = element.is_row_major};
  const uint32_t stride = Padded(element.size, layout.alignment);
  layout.size = stride * length;
  layout.type = is_runtime
                    ? builder_.Declare(spv::OpTypeRuntimeArray, 0, {element.type})
                    : builder_.Declare(spv::OpTypeArray, 0, {element.type, builder_.Uint(length)});
  builder_.Decorate(layout.type, spv::DecorationArrayStride, {stride});
  for (uint32_t at = 0; at < length; ++at) AppendFields(layout, element, at * stride);
  return layout;
}

Layout LayoutMaker::Struct(std::span<const Layout> members) {
  std::vector<Id> types;
  for (const Layout& member : members) types.push_back(member.type);
  Layout layout = {.type = builder_.Declare(spv::OpTypeStruct, 0, types),
                   .alignment = least_alignment_};
  for (uint32_t at = 0; at < members.size(); ++at) {
    const Layout& member = members[at];
    const uint32_t offset = Padded(layout.size, member.alignment);
    builder_.DecorateMember(layout.type, at, spv::DecorationOffset, {offset});
    if (member.matrix_stride != 0) {
      builder_.DecorateMember(
          layout.type, at, member.is_row_major ? spv::DecorationRowMajor : spv::DecorationColMajor);
      builder_.DecorateMember(layout.type, at, spv::DecorationMatrixStride, {member.matrix_stride});
    }
    AppendFields(layout, member, offset);
    layout.size = offset + member.size;
    layout.alignment = std::max(layout.alignment, member.alignment);
  }
  layout.size = RoundUp(layout.size, layout.alignment);
  return layout;
}

}  // namespace sieve
