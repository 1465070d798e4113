// The types of a program, and which of them its dialect has.

#ifndef PROGRAMS_TYPES_H_
#define PROGRAMS_TYPES_H_

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "programs/program.pb.h"

namespace sieve::programs {

struct Type {
  Base base = VOID;
  // 32 for booleans, as in a buffer.
  uint8_t width = 0;
  uint8_t rows = 1;
  uint8_t columns = 1;
  // Its place in Program::structures.
  uint8_t structure = 0;
  // Of an array: the outermost first, then zeros.
  std::array<uint16_t, 3> lengths = {};

  bool IsArray() const { return lengths[0] != 0; }
  bool IsStruct() const { return base == STRUCT && !IsArray(); }
  // A scalar, a vector or a matrix.
  bool IsBasic() const { return base != VOID && base != STRUCT && !IsArray(); }
  bool IsMatrix() const { return IsBasic() && columns > 1; }
  bool IsVector() const { return IsBasic() && columns == 1 && rows > 1; }
  bool IsScalar() const { return IsBasic() && rows == 1; }
  bool IsInteger() const { return IsBasic() && (base == INT || base == UINT); }

  // These three are for basic types.
  Type Scalar() const { return WithRows(1); }
  Type WithRows(uint32_t count) const { return {base, width, static_cast<uint8_t>(count)}; }
  Type WithScalar(Type scalar) const { return {scalar.base, scalar.width, rows, columns}; }

  // What an index gives, and how many of those there are. One for other types.
  Type Element() const;
  uint32_t Length() const;
  // It must have room for another dimension.
  Type ArrayOf(uint32_t length) const;

  auto operator<=>(const Type&) const = default;
};

inline constexpr Type kBool = {BOOL, 32};
inline constexpr Type kInt = {INT, 32};
inline constexpr Type kUint = {UINT, 32};
inline constexpr Type kFloat = {FLOAT, 32};
inline constexpr Type kDouble = {FLOAT, 64};

Type Read(const StoredType& stored);
StoredType Stored(Type type);
inline Type TypeOf(const Expression& expression) { return Read(expression.type()); }
inline Type TypeOf(const Variable& variable) { return Read(variable.type()); }

// The members, elements, columns or components. None for a scalar.
std::vector<Type> PartsOf(const Program& program, Type type);
uint64_t CountScalars(const Program& program, Type type);
// Whether the type, or any member or element at any depth, matches.
bool Holds(const Program& program, Type type, const std::function<bool(Type)>& matches);
bool HoldsBool(const Program& program, Type type);

// Larger variables are only ever used a part at a time.
inline constexpr uint64_t kMostScalarsInValue = 48;

inline bool IsEs(const Program& program) { return program.version() < 400; }

// Whether the type is well formed and the dialect has it. Void is not.
bool HasType(const Program& program, Type type);
bool ConvertsImplicitly(const Program& program, Type from, Type to);

}  // namespace sieve::programs

#endif  // PROGRAMS_TYPES_H_
