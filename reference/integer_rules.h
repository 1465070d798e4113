// What each integer and boolean operation computes. All is inlined, so that a loop over lanes with
// a constant operation can be vectorised.

#ifndef REFERENCE_INTEGER_RULES_H_
#define REFERENCE_INTEGER_RULES_H_

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "cases/operations.h"
#include "cases/result.h"
#include "cases/scalars.h"

namespace sieve::reference {

using Operands = std::array<uint64_t, 4>;
// Empty where the operation's rule is broken.
using Bits = std::optional<uint64_t>;

[[gnu::always_inline]] inline Bits SignedDivision(uint32_t code, int64_t dividend, int64_t divisor,
                                                  uint32_t width) {
  if (divisor == 0 || (divisor == -1 && dividend == SignExtend(1ULL << (width - 1), width))) {
    return std::nullopt;
  }
  if (code == spv::OpSDiv) return dividend / divisor;
  const int64_t remainder = dividend % divisor;
  const bool adjusts = code == spv::OpSMod && remainder != 0 && (remainder < 0) != (divisor < 0);
  return adjusts ? remainder + divisor : remainder;
}

[[gnu::always_inline]] inline Bits BitField(uint32_t code, const Operands& in, uint32_t width) {
  const bool inserts = code == spv::OpBitFieldInsert;
  const uint64_t offset = in[inserts ? 2 : 1];
  const uint64_t count = in[inserts ? 3 : 2];
  if (offset > width || count > width - offset) return std::nullopt;
  if (count == 0) return inserts ? in[0] : 0;
  const uint64_t mask = WidthMask(count) << offset;
  if (inserts) return (in[0] & ~mask) | ((in[1] << offset) & mask);
  const uint64_t field = (in[0] & mask) >> offset;
  return code == spv::OpBitFieldSExtract ? SignExtend(field, count) : field;
}

// The width is the first operand's. The caller cuts the result to its own.
[[gnu::always_inline]] inline Bits Compute(uint32_t code, const Operands& in, uint32_t width) {
  constexpr uint32_t kGlsl = Operation::kGlsl;
  const uint64_t a = in[0];
  const uint64_t b = in[1];
  const int64_t signed_a = SignExtend(a, width);
  const int64_t signed_b = SignExtend(b, width);
  // clang-format off
  switch (code) {
    case spv::OpSNegate: return -a;
    case spv::OpNot: case spv::OpLogicalNot: return ~a;
    case spv::OpIAdd: return a + b;
    case spv::OpISub: return a - b;
    case spv::OpIMul: return a * b;
    case spv::OpBitwiseAnd: case spv::OpLogicalAnd: return a & b;
    case spv::OpBitwiseOr: case spv::OpLogicalOr: return a | b;
    case spv::OpBitwiseXor: return a ^ b;
    case spv::OpUDiv: return b == 0 ? Bits() : a / b;
    case spv::OpUMod: return b == 0 ? Bits() : a % b;
    case spv::OpSDiv: case spv::OpSRem: case spv::OpSMod:
      return SignedDivision(code, signed_a, signed_b, width);
    case spv::OpShiftLeftLogical: return b >= width ? Bits() : a << b;
    case spv::OpShiftRightLogical: return b >= width ? Bits() : a >> b;
    case spv::OpShiftRightArithmetic: return b >= width ? Bits() : signed_a >> b;
    case spv::OpBitFieldInsert: case spv::OpBitFieldSExtract: case spv::OpBitFieldUExtract:
      return BitField(code, in, width);
    case spv::OpBitReverse: return __builtin_bitreverse64(a) >> (64 - width);
    case spv::OpBitCount: return std::popcount(a);
    case spv::OpUConvert: return a;
    case spv::OpSConvert: return signed_a;
    case spv::OpIEqual: case spv::OpLogicalEqual: return a == b;
    case spv::OpINotEqual: case spv::OpLogicalNotEqual: return a != b;
    case spv::OpULessThan: return a < b;
    case spv::OpULessThanEqual: return a <= b;
    case spv::OpUGreaterThan: return a > b;
    case spv::OpUGreaterThanEqual: return a >= b;
    case spv::OpSLessThan: return signed_a < signed_b;
    case spv::OpSLessThanEqual: return signed_a <= signed_b;
    case spv::OpSGreaterThan: return signed_a > signed_b;
    case spv::OpSGreaterThanEqual: return signed_a >= signed_b;
    case kGlsl + GLSLstd450SAbs: return signed_a < 0 ? -a : a;
    case kGlsl + GLSLstd450SSign: return (signed_a > 0) - (signed_a < 0);
    case kGlsl + GLSLstd450UMin: return std::min(a, b);
    case kGlsl + GLSLstd450UMax: return std::max(a, b);
    case kGlsl + GLSLstd450SMin: return std::min(signed_a, signed_b);
    case kGlsl + GLSLstd450SMax: return std::max(signed_a, signed_b);
    case kGlsl + GLSLstd450UClamp: return b > in[2] ? Bits() : std::clamp(a, b, in[2]);
    case kGlsl + GLSLstd450SClamp: {
      const int64_t most = SignExtend(in[2], width);
      return signed_b > most ? Bits() : std::clamp(signed_a, signed_b, most);
    }
    case kGlsl + GLSLstd450FindILsb: return a == 0 ? -1 : std::countr_zero(a);
    case kGlsl + GLSLstd450FindUMsb: return 63 - std::countl_zero(a);
    case kGlsl + GLSLstd450FindSMsb:
      return 63 - std::countl_zero<uint64_t>(signed_a < 0 ? ~signed_a : signed_a);
  }
  // clang-format on
  Check(false, "every integer operation of the table has a case");
  return std::nullopt;
}

}  // namespace sieve::reference

#endif  // REFERENCE_INTEGER_RULES_H_
