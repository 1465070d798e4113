#include "programs/types.h"

#include <algorithm>

namespace sieve::programs {
namespace {

bool HasWidth(const Program& program, Type type) {
  if (type.width == 32) return true;
  if (type.base == BOOL || IsEs(program)) return false;
  // OpenGL has narrow types only in vendors' extensions.
  return type.width == 64 ||
         (program.is_for_vulkan() && (type.width == 16 || (type.width == 8 && type.base != FLOAT)));
}

}  // namespace

Type Type::Element() const {
  if (!IsArray()) return IsMatrix() ? WithRows(rows) : Scalar();
  Type element = *this;
  element.lengths = {lengths[1], lengths[2], 0};
  return element;
}

uint32_t Type::Length() const { return IsArray() ? lengths[0] : IsMatrix() ? columns : rows; }

Type Type::ArrayOf(uint32_t length) const {
  Type array = *this;
  array.lengths = {static_cast<uint16_t>(length), lengths[0], lengths[1]};
  return array;
}

Type Read(const StoredType& stored) {
  Type type = {stored.base(), static_cast<uint8_t>(stored.width()),
               static_cast<uint8_t>(std::max(stored.rows(), 1U)),
               static_cast<uint8_t>(std::max(stored.columns(), 1U)),
               static_cast<uint8_t>(stored.structure())};
  std::copy_n(stored.lengths().begin(), std::min(stored.lengths_size(), 3), type.lengths.begin());
  return type;
}

StoredType Stored(Type type) {
  StoredType stored;
  stored.set_base(type.base);
  stored.set_width(type.width);
  if (type.rows != 1) stored.set_rows(type.rows);
  if (type.columns != 1) stored.set_columns(type.columns);
  stored.set_structure(type.structure);
  for (const uint16_t length : type.lengths) {
    if (length != 0) stored.add_lengths(length);
  }
  return stored;
}

std::vector<Type> PartsOf(const Program& program, Type type) {
  if (!type.IsStruct()) return std::vector(type.IsScalar() ? 0 : type.Length(), type.Element());
  std::vector<Type> members;
  for (const StoredType& member : program.structures(type.structure).members())
    members.push_back(Read(member));
  return members;
}

uint64_t CountScalars(const Program& program, Type type) {
  if (type.IsArray()) return type.Length() * CountScalars(program, type.Element());
  if (!type.IsStruct()) return type.rows * type.columns;
  uint64_t count = 0;
  for (const Type member : PartsOf(program, type)) count += CountScalars(program, member);
  return count;
}

bool Holds(const Program& program, Type type, const std::function<bool(Type)>& matches) {
  if (matches(type)) return true;
  if (type.IsArray()) return Holds(program, type.Element(), matches);
  return type.IsStruct() && std::ranges::any_of(PartsOf(program, type), [&](Type member) {
           return Holds(program, member, matches);
         });
}

bool HoldsBool(const Program& program, Type type) {
  return Holds(program, type, [](Type part) { return part.base == BOOL; });
}

bool HasType(const Program& program, Type type) {
  constexpr uint64_t kMostScalars = 1024;
  if (!std::ranges::is_partitioned(type.lengths, [](uint16_t length) { return length != 0; }))
    return false;
  const bool is_structure = type.base == STRUCT && type.structure < program.structures_size() &&
                            type.width == 0 && type.rows == 1 && type.columns == 1;
  const bool is_basic = type.base >= BOOL && type.base <= FLOAT && type.structure == 0 &&
                        HasWidth(program, type) && type.rows >= 1 && type.rows <= 4 &&
                        (type.columns == 1 || (type.columns >= 2 && type.columns <= 4 &&
                                               type.rows > 1 && type.base == FLOAT));
  return (is_structure || is_basic) && CountScalars(program, type) <= kMostScalars;
}

// GLSL's table, with those of GL_ARB_gpu_shader_int64 and GL_EXT_shader_explicit_arithmetic_types.
bool ConvertsImplicitly(const Program& program, Type from, Type to) {
  if (IsEs(program) || !from.IsBasic() || from == to || from.WithScalar(to) != to ||
      from.base == BOOL || to.base == BOOL || to.width < from.width)
    return false;
  if (to.base == FLOAT || from.base == FLOAT) return to.base == FLOAT;
  if (from.base == UINT && to.base == INT) return to.width > from.width && program.is_for_vulkan();
  return true;
}

}  // namespace sieve::programs
