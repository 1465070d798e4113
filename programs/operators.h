// The operators and built-in functions of programs, as rows that name operations of the operation
// table (cases/operations.h).

#ifndef PROGRAMS_OPERATORS_H_
#define PROGRAMS_OPERATORS_H_

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "programs/types.h"

namespace sieve::programs {

// Where an operand must lie, or had better, for the result to be defined.
enum class Domain : uint8_t {
  kAny,
  kDivisor,
  kPositive,
  kNotNegative,
  kShift,
  kBitField,
  // From 0 to 1, and from 2 to 4.
  kLow,
  kHigh,
};

struct Operator {
  enum Shapes : uint8_t {
    kScalar = 1,
    kTwo = 2,
    kThree = 4,
    kFour = 8,
    kSquare = 16,
    kOblong = 32,
    kVector = kTwo | kThree | kFour,
    kMatrix = kSquare | kOblong,
    kNoMatrix = kScalar | kVector,
    kNoScalar = kVector | kMatrix,
    kAll = kNoMatrix | kMatrix,
  };

  enum Traits : uint16_t {
    // It makes a constant expression. GLSL ES says that of all, but glslang's makers dispute it.
    kIsConstant = 1,
    // Its scalar operands stand for vectors or matrices of equal components.
    kSplats = 2,
    // Its last operand is an output, or its last two are.
    kOneOutput = 4,
    kTwoOutputs = 8,
    // It changes its first operand in memory, and gives the old value.
    kIsAtomic = 16,
    // GLSL ES declares its result so.
    kGivesLowp = 32,
    kGivesMediump = 64,
    kNotInEs310 = 128,
    // It is only for this width, whatever the operation table allows.
    kOnly32 = 256,
    kOnly64 = 512,
  };

  // The operation for each base of the generic type; zero where there is none.
  struct Codes {
    uint32_t real = 0;
    uint32_t sint = 0;
    uint32_t uint = 0;
    uint32_t boolean = 0;
  };

  std::string_view name;
  // A letter for the result, then one for each operand. Each gives a type in terms of one generic
  // type and one free one:
  //   G        the generic type            s     its scalar
  //   B I U F  bool, int, uint or float in its shape; in lower case, the scalar
  //   c r T    its column, its row, and its transpose
  //   N n      an integer of any type in its shape, and the scalar
  //   L R      the two factors of a matrix product
  //   d        double                      v     void
  std::string_view signature;
  uint8_t shapes;
  Codes codes;
  uint16_t traits = 0;
  std::array<Domain, 4> domains = {};

  bool Has(Traits trait) const { return (traits & trait) != 0; }
  bool IsFunction() const { return name[0] >= 'a' && name[0] <= 'z'; }
  int CountOperands() const { return static_cast<int>(signature.size()) - 1; }
  // Whether it stores to that operand.
  bool Writes(int operand) const;
};

std::span<const Operator> Operators();

// One use of a row.
struct Overload {
  const Operator* row;
  Type generic;
  // Its scalar is that of N and n, and its rows are the inner size of a matrix product.
  Type free = kInt;

  // Whether the dialect has it.
  bool Exists(const Program& program) const;
  uint32_t Code() const;
  Type ResultType() const { return TypeFor(row->signature[0]); }
  Type OperandType(int operand) const { return TypeFor(row->signature[operand + 1]); }
  Type TypeFor(char letter) const;
};

// Of an operation or a compound assignment. Nothing if no row has its types.
std::optional<Overload> OverloadOf(const Program& program, const Expression& expression);

}  // namespace sieve::programs

#endif  // PROGRAMS_OPERATORS_H_
