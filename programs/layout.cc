#include "programs/layout.h"

#include <algorithm>
#include <bit>

#include "cases/scalars.h"

namespace sieve::programs {
namespace {

constexpr uint32_t kVec4Size = 16;

uint32_t RoundUp(uint32_t size, uint32_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

uint32_t LeastAggregateAlignment(Packing packing) {
  return packing.layout == Buffer::STD140 ? kVec4Size : 1;
}

Extent Repeated(const Extent& element, uint32_t count, Packing packing) {
  const uint32_t alignment = std::max(element.alignment, LeastAggregateAlignment(packing));
  const uint32_t stride = RoundUp(element.size, alignment);
  return {stride * count, alignment, stride};
}

void Append(Extent& whole, const Extent& member, uint32_t gap = 0) {
  whole.offsets.push_back(RoundUp(whole.size, member.alignment) + (gap * member.alignment));
  whole.size = whole.offsets.back() + member.size;
  whole.alignment = std::max(whole.alignment, member.alignment);
}

void VisitScalars(const Program& program, Type type, Packing packing, uint32_t offset,
                  const std::function<void(Type, uint32_t)>& visit) {
  const Extent extent = ExtentOf(program, type, packing);
  if (!type.IsBasic()) {
    for (uint32_t at = 0; const Type part : PartsOf(program, type)) {
      const uint32_t start = type.IsArray() ? at * extent.stride : extent.offsets[at];
      VisitScalars(program, part, packing, offset + start, visit);
      ++at;
    }
    return;
  }
  uint32_t column_step = extent.stride;
  uint32_t row_step = type.width / 8;
  if (type.IsMatrix() && packing.is_row_major) std::swap(column_step, row_step);
  for (uint32_t column = 0; column < type.columns; ++column) {
    for (uint32_t row = 0; row < type.rows; ++row)
      visit(type.Scalar(), offset + (column * column_step) + (row * row_step));
  }
}

}  // namespace

Packing PackingOf(const Buffer& buffer, const Variable& member) {
  return {buffer.layout(), buffer.is_row_major() != member.flips_order()};
}

Extent ExtentOf(const Program& program, Type type, Packing packing) {
  if (type.IsArray())
    return Repeated(ExtentOf(program, type.Element(), packing), type.Length(), packing);
  if (type.IsMatrix()) {
    const Type line = type.WithRows(packing.is_row_major ? type.columns : type.rows);
    return Repeated(ExtentOf(program, line, packing),
                    packing.is_row_major ? type.rows : type.columns, packing);
  }
  if (!type.IsStruct()) {
    const uint32_t scalar = type.width / 8;
    const uint32_t size = scalar * type.rows;
    return {size, packing.layout == Buffer::SCALAR ? scalar : std::bit_ceil(size)};
  }
  Extent whole = {.alignment = LeastAggregateAlignment(packing)};
  for (const Type member : PartsOf(program, type))
    Append(whole, ExtentOf(program, member, packing));
  whole.size = RoundUp(whole.size, whole.alignment);
  return whole;
}

Extent ExtentOf(const Program& program, const Buffer& buffer) {
  Extent whole;
  for (const Variable& member : buffer.members()) {
    Extent extent = ExtentOf(program, TypeOf(member), PackingOf(buffer, member));
    extent.alignment = std::max(extent.alignment, member.alignment());
    Append(whole, extent, member.gap());
  }
  // A driver may ask for this much. An array without a length must get exactly its own.
  if (!buffer.members().rbegin()->is_unsized())
    whole.size = RoundUp(whole.size, std::max(whole.alignment, kVec4Size));
  return whole;
}

bool HasTrailingPadding(const Program& program, Type type, Packing packing) {
  return Holds(program, type, [&](Type part) {
    if (!part.IsStruct()) return false;
    const Extent extent = ExtentOf(program, part, packing);
    const Extent last = ExtentOf(program, PartsOf(program, part).back(), packing);
    return extent.offsets.back() + last.size != extent.size;
  });
}

void ForEachScalar(const Program& program, const Buffer& buffer, const ScalarVisitor& visit) {
  const Extent extent = ExtentOf(program, buffer);
  for (size_t at = 0; const Variable& member : buffer.members()) {
    uint32_t number = 0;
    VisitScalars(program, TypeOf(member), PackingOf(buffer, member), extent.offsets[at++],
                 [&](Type scalar, uint32_t offset) { visit(member, number++, scalar, offset); });
  }
}

std::string ContentsOf(const Program& program, const Buffer& buffer) {
  std::string contents(ExtentOf(program, buffer).size, '\0');
  ForEachScalar(program, buffer,
                [&](const Variable& member, uint32_t number, Type scalar, uint32_t offset) {
                  if (member.values().empty()) return;
                  WriteBits(contents, offset, scalar.width / 8,
                            member.values(static_cast<int>(number % member.values_size())));
                });
  return contents;
}

}  // namespace sieve::programs
