// Where the scalars of a type lie in memory.

#ifndef REFERENCE_LAYOUT_H_
#define REFERENCE_LAYOUT_H_

#include <map>
#include <tuple>
#include <vector>

#include "reference/value.h"

namespace sieve::reference {

// Zero is no layout.
using LayoutId = uint32_t;

struct Layout {
  enum class Kind : uint8_t { kScalar, kVector, kArray, kStruct, kDescriptorArray };

  struct Member {
    uint64_t offset;
    LayoutId layout;
  };

  Kind kind = Kind::kScalar;
  // From the first byte to the last; a runtime array adds nothing.
  uint64_t extent = 0;
  // Without padding.
  uint64_t bytes = 0;
  // Of elements; zero for a runtime array.
  uint32_t count = 0;
  uint64_t stride = 0;
  LayoutId element = 0;
  std::vector<Member> members;
};

class Layouts {
 public:
  // kRegisters counts each scalar as one unit. kNatural packs them, for Workgroup memory.
  enum class Packing : uint8_t { kRegisters, kNatural, kExplicit };

  const Layout& operator[](LayoutId id) const { return layouts_[id]; }
  size_t size() const { return layouts_.size(); }
  // In bytes.
  uint32_t smallest_scalar() const { return smallest_scalar_; }
  uint32_t SmallestScalarIn(LayoutId id) const;

  LayoutId Of(const Type& type, Packing packing, const Index& index) {
    return Of(type, packing, index, {});
  }
  LayoutId DescriptorArray(LayoutId element, uint32_t count);

  // Calls visit(offset, bytes) for each scalar, in the order of the value's.
  template <typename Visitor>
  void ForEachScalar(LayoutId id, uint64_t offset, Visitor&& visit) const {
    const Layout& layout = layouts_[id];
    if (layout.kind == Layout::Kind::kScalar) return visit(offset, layout.bytes);
    for (uint32_t element = 0; element < layout.count; ++element) {
      ForEachScalar(layout.element, offset + (element * layout.stride), visit);
    }
    for (const Layout::Member& member : layout.members) {
      ForEachScalar(member.layout, offset + member.offset, visit);
    }
  }

 private:
  // What a struct member's decorations say of the matrices in it.
  struct MatrixRules {
    uint32_t stride = 0;
    bool is_row_major = false;

    auto operator<=>(const MatrixRules&) const = default;
  };

  LayoutId Of(const Type& type, Packing packing, const Index& index, MatrixRules rules);
  Layout StructOf(const Type& type, Packing packing, const Index& index);

  std::vector<Layout> layouts_ = {{}};
  std::map<std::tuple<const Type*, Packing, MatrixRules>, LayoutId> known_;
  uint32_t smallest_scalar_ = 4;
};

}  // namespace sieve::reference

#endif  // REFERENCE_LAYOUT_H_
