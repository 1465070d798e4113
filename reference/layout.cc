#include "reference/layout.h"

#include <algorithm>

namespace sieve::reference {
namespace {

// Far beyond any object, yet safe to multiply by a count.
constexpr uint64_t kHuge = 1ULL << 31;

}  // namespace

LayoutId Layouts::DescriptorArray(LayoutId element, uint32_t count) {
  layouts_.push_back({.kind = Layout::Kind::kDescriptorArray, .count = count, .element = element});
  return layouts_.size() - 1;
}

uint32_t Layouts::SmallestScalarIn(LayoutId id) const {
  const Layout& layout = layouts_[id];
  if (layout.element != 0) return SmallestScalarIn(layout.element);
  uint32_t smallest =
      layout.kind == Layout::Kind::kScalar ? std::min<uint64_t>(layout.bytes, 4) : 4;
  for (const Layout::Member& member : layout.members) {
    smallest = std::min(smallest, SmallestScalarIn(member.layout));
  }
  return smallest;
}

Layout Layouts::StructOf(const Type& type, Packing packing, const Index& index) {
  Layout layout = {.kind = Layout::Kind::kStruct};
  for (uint32_t member = 0; member < type.members.size(); ++member) {
    const auto decoration = [&](uint32_t which) -> std::optional<uint32_t> {
      if (packing != Packing::kExplicit) return std::nullopt;
      return index.MemberDecoration(type.declaration->result(), member, which);
    };
    const LayoutId id = Of(*type.members[member], packing, index,
                           {decoration(spv::DecorationMatrixStride).value_or(0),
                            decoration(spv::DecorationRowMajor).has_value()});
    const uint64_t offset = decoration(spv::DecorationOffset).value_or(layout.extent);
    layout.members.push_back({offset, id});
    layout.extent = std::min(std::max(layout.extent, offset + layouts_[id].extent), kHuge);
    layout.bytes += layouts_[id].bytes;
  }
  if (packing == Packing::kNatural) layout.extent = (layout.extent + 3) / 4 * 4;
  return layout;
}

LayoutId Layouts::Of(const Type& type, Packing packing, const Index& index, MatrixRules rules) {
  if (const auto found = known_.find({&type, packing, rules}); found != known_.end()) {
    return found->second;
  }
  Layout layout;
  if (type.opcode == spv::OpTypeStruct) {
    layout = StructOf(type, packing, index);
  } else if (type.count != 0 || type.opcode == spv::OpTypeRuntimeArray) {
    const bool is_vector = type.opcode == spv::OpTypeVector;
    // The rules reach a vector only as a matrix's column.
    const bool passes_rules = type.opcode == spv::OpTypeMatrix ||
                              (!is_vector && type.element->opcode != spv::OpTypeVector);
    layout.kind = is_vector ? Layout::Kind::kVector : Layout::Kind::kArray;
    layout.count = type.count;
    layout.element = Of(*type.element, packing, index, passes_rules ? rules : MatrixRules());
    const Layout& element = layouts_[layout.element];
    layout.stride = element.extent;
    if (rules.stride != 0 && is_vector && rules.is_row_major) {
      layout.stride = rules.stride;
    } else if (rules.stride != 0 && type.opcode == spv::OpTypeMatrix) {
      layout.stride = rules.is_row_major ? type.shape.width / 8 : rules.stride;
    } else if (packing == Packing::kExplicit) {
      layout.stride = index.Decoration(type.declaration->result(), spv::DecorationArrayStride)
                          .value_or(layout.stride);
    }
    layout.bytes = std::min(layout.count * element.bytes, kHuge);
    if (layout.count != 0) {
      layout.extent = std::min(((layout.count - 1) * layout.stride) + element.extent, kHuge);
    }
  } else if (packing == Packing::kRegisters) {
    layout.extent = layout.bytes = 1;
  } else {
    // Booleans and pointers take the room of the widest number.
    const uint32_t bytes = type.shape.width >= 8 ? type.shape.width / 8 : 8;
    layout.extent = layout.bytes = bytes;
    smallest_scalar_ = std::min(smallest_scalar_, bytes);
  }
  layouts_.push_back(std::move(layout));
  return known_[{&type, packing, rules}] = layouts_.size() - 1;
}

}  // namespace sieve::reference
