// Where the members of a buffer lie, by GLSL's rules.

#ifndef PROGRAMS_LAYOUT_H_
#define PROGRAMS_LAYOUT_H_

#include <functional>
#include <string>
#include <vector>

#include "programs/types.h"

namespace sieve::programs {

// The rules that one member is laid out by.
struct Packing {
  Buffer::Layout layout = Buffer::STD430;
  bool is_row_major = false;

  auto operator<=>(const Packing&) const = default;
};

Packing PackingOf(const Buffer& buffer, const Variable& member);

struct Extent {
  uint32_t size = 0;
  uint32_t alignment = 1;
  // Between the elements of an array, or between the columns or rows of a matrix.
  uint32_t stride = 0;
  // Of the members of a struct or a buffer.
  std::vector<uint32_t> offsets;
};

Extent ExtentOf(const Program& program, Type type, Packing packing);
Extent ExtentOf(const Program& program, const Buffer& buffer);

// Whether the type holds a struct with padding at its end. In the scalar layout, no specification
// says whether the next member may lie there.
bool HasTrailingPadding(const Program& program, Type type, Packing packing);

// Visits the buffer's scalars in order. `number` counts them within their member.
using ScalarVisitor =
    std::function<void(const Variable& member, uint32_t number, Type scalar, uint32_t offset)>;
void ForEachScalar(const Program& program, const Buffer& buffer, const ScalarVisitor& visit);

// Its bytes before the program runs.
std::string ContentsOf(const Program& program, const Buffer& buffer);

}  // namespace sieve::programs

#endif  // PROGRAMS_LAYOUT_H_
