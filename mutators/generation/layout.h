// Explicit layouts for buffers.

#ifndef MUTATORS_GENERATION_LAYOUT_H_
#define MUTATORS_GENERATION_LAYOUT_H_

#include <vector>

#include "cases/builder.h"
#include "mutators/generation/numbers.h"

namespace sieve {

// One scalar of a buffer, and what to fill it with.
struct Field {
  uint32_t offset;
  Shape shape;
  Domain domain;
};

struct Layout {
  Id type = 0;
  uint32_t size = 0;
  uint32_t alignment = 1;
  std::vector<Field> fields;
  // Of the matrix, or array of matrices, that this is; the struct around it must say so.
  uint32_t matrix_stride = 0;
  bool is_row_major = false;
};

// Declares types with offsets and strides.
class LayoutMaker {
 public:
  // Uniform buffers round aggregates up to 16 bytes. With `padding`, there are random gaps.
  LayoutMaker(Builder& builder, bool is_uniform, Random* padding = nullptr)
      : builder_(builder), least_alignment_(is_uniform ? 16 : 1), padding_(padding) {}

  // A copy of a type that holds no booleans.
  Layout LayOut(Id plain, Domain domain = {});
  Layout Array(const Layout& element, uint32_t length, bool is_runtime = false);
  Layout Struct(std::span<const Layout> members);

 private:
  Layout Matrix(Id type, Domain domain);
  uint32_t Padded(uint32_t size, uint32_t alignment);

  Builder& builder_;
  uint32_t least_alignment_;
  Random* padding_;
};

}  // namespace sieve

#endif  // MUTATORS_GENERATION_LAYOUT_H_
