// The operation table: the instructions that compute a value from values alone.

#ifndef CASES_OPERATIONS_H_
#define CASES_OPERATIONS_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "cases/index.h"

namespace sieve {

struct Operation {
  // How far a float result may be from the true one.
  enum class Precision : uint8_t {
    // Every result that is not a float, too.
    kExact,
    // Either neighbour of the true value.
    kRounded,
    // That of a formula of sums and products, so exact on small dyadic values.
    kFormula,
    // Some error is allowed even where the true value is representable.
    kApproximate,
  };

  // Which integer and float widths it takes.
  enum class Widths : uint8_t { kAny, kUpTo32, kOnly32 };

  // A core opcode, or a GLSL.std.450 one with kGlsl added.
  uint32_t code;

  // The result's type, a colon, and the operands' types. They are relative to one width and one
  // component count, which are free to choose. Integers may differ in signedness unless noted.
  //   i f b  an integer, float or boolean vector or scalar    I F B  one scalar of it
  //   =      exactly the result's type                        u      as i, but unsigned
  //   j g    as i and f, of any width                         J      an integer scalar of any width
  //   k h    as i and f, of another width                     U      as k, but unsigned
  //   w      a 32-bit integer scalar                          d      a 64-bit float scalar
  //   2 3 4  a float vector of that many components           P      two 32-bit integers
  //   v x y  as f, b and i, but never a scalar
  //   S      a struct of two u; for the operands too, u means its member type
  //   T      a struct of two i; the operands have its member type
  //   W      a struct of two f                                X      a struct of f and 32-bit i
  //   M      a square matrix
  //   *      the operands' shapes follow rules of the instruction's own
  std::string_view signature;

  Precision precision = Precision::kExact;
  Widths widths = Widths::kAny;

  // The rule that makes it undefined, if any; Problem::rule repeats these words.
  std::string_view undefined_when;
  // Whether breaking the rule is undefined behaviour, or only gives an undefined value.
  bool voids_run = false;

  // Beyond Shader and those of its types; zero if none.
  uint32_t capability = 0;

  static constexpr uint32_t kGlsl = 0x10000;

  bool IsExtended() const { return code >= kGlsl; }
  char ResultType() const { return signature[0]; }
  std::string_view OperandTypes() const { return signature.substr(2); }
};

std::span<const Operation> Operations();

// Null if the table has no such row.
const Operation* FindOperation(uint32_t code);

// The opcode; for an instruction of GLSL.std.450, its own opcode plus Operation::kGlsl.
uint32_t OperationCode(const Index& index, const Instruction& instruction);

// "OpIAdd" or "FClamp", for any result of OperationCode.
std::string OperationName(uint32_t code);

}  // namespace sieve

#endif  // CASES_OPERATIONS_H_
