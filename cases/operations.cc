#include "cases/operations.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <unordered_map>

#include "cases/grammar.h"

namespace sieve {
namespace {

using enum Operation::Precision;
using enum Operation::Widths;

constexpr uint32_t kGlsl = Operation::kGlsl;

constexpr std::string_view kSignedDivision = "division by zero, or of the minimum by -1";
constexpr std::string_view kClamp = "clamp with its minimum above its maximum";
constexpr std::string_view kConversion = "float does not fit the integer type";
constexpr std::string_view kDomain = "argument outside the function's domain";

constexpr Operation kOperations[] = {
    // Integers.
    {spv::OpSNegate, "i:i"},
    {spv::OpNot, "i:i"},
    {spv::OpIAdd, "i:ii"},
    {spv::OpISub, "i:ii"},
    {spv::OpIMul, "i:ii"},
    {spv::OpBitwiseAnd, "i:ii"},
    {spv::OpBitwiseOr, "i:ii"},
    {spv::OpBitwiseXor, "i:ii"},
    {spv::OpUDiv, "u:==", kExact, kAny, "division by zero", true},
    {spv::OpUMod, "u:==", kExact, kAny, "division by zero", true},
    {spv::OpSDiv, "i:ii", kExact, kAny, kSignedDivision, true},
    {spv::OpSRem, "i:ii", kExact, kAny, kSignedDivision, true},
    {spv::OpSMod, "i:ii", kExact, kAny, kSignedDivision, true},
    {spv::OpShiftLeftLogical, "i:ij", kExact, kAny, "shift by the width or more"},
    {spv::OpShiftRightLogical, "i:ij", kExact, kAny, "shift by the width or more"},
    {spv::OpShiftRightArithmetic, "i:ij", kExact, kAny, "shift by the width or more"},
    {spv::OpIAddCarry, "S:uu"},
    {spv::OpISubBorrow, "S:uu"},
    {spv::OpUMulExtended, "S:uu"},
    {spv::OpSMulExtended, "T:ii"},
    {spv::OpBitFieldInsert, "i:==JJ", kExact, kOnly32, "bit field passes the width"},
    {spv::OpBitFieldSExtract, "i:=JJ", kExact, kOnly32, "bit field passes the width"},
    {spv::OpBitFieldUExtract, "i:=JJ", kExact, kOnly32, "bit field passes the width"},
    {spv::OpBitReverse, "i:=", kExact, kOnly32},
    {spv::OpBitCount, "i:i", kExact, kOnly32},
    {kGlsl + GLSLstd450SAbs, "i:i"},
    {kGlsl + GLSLstd450SSign, "i:i"},
    {kGlsl + GLSLstd450UMin, "i:ii"},
    {kGlsl + GLSLstd450SMin, "i:ii"},
    {kGlsl + GLSLstd450UMax, "i:ii"},
    {kGlsl + GLSLstd450SMax, "i:ii"},
    {kGlsl + GLSLstd450UClamp, "i:iii", kExact, kAny, kClamp},
    {kGlsl + GLSLstd450SClamp, "i:iii", kExact, kAny, kClamp},
    {kGlsl + GLSLstd450FindILsb, "i:i", kExact, kOnly32},
    {kGlsl + GLSLstd450FindSMsb, "i:i", kExact, kOnly32},
    {kGlsl + GLSLstd450FindUMsb, "i:i", kExact, kOnly32},
    {spv::OpSDot, "*:yy", kExact, kAny, "", false, spv::CapabilityDotProduct},
    {spv::OpUDot, "*:yy", kExact, kAny, "", false, spv::CapabilityDotProduct},
    {spv::OpSUDot, "*:yy", kExact, kAny, "", false, spv::CapabilityDotProduct},
    {spv::OpSDotAccSat, "*:yy=", kExact, kAny, "dot product overflows", false,
     spv::CapabilityDotProduct},
    {spv::OpUDotAccSat, "*:yy=", kExact, kAny, "dot product overflows", false,
     spv::CapabilityDotProduct},
    {spv::OpSUDotAccSat, "*:yy=", kExact, kAny, "dot product overflows", false,
     spv::CapabilityDotProduct},
    // Booleans and comparisons.
    {spv::OpLogicalNot, "b:b"},
    {spv::OpLogicalAnd, "b:bb"},
    {spv::OpLogicalOr, "b:bb"},
    {spv::OpLogicalEqual, "b:bb"},
    {spv::OpLogicalNotEqual, "b:bb"},
    {spv::OpAny, "B:x"},
    {spv::OpAll, "B:x"},
    {spv::OpIEqual, "b:ii"},
    {spv::OpINotEqual, "b:ii"},
    {spv::OpULessThan, "b:ii"},
    {spv::OpULessThanEqual, "b:ii"},
    {spv::OpUGreaterThan, "b:ii"},
    {spv::OpUGreaterThanEqual, "b:ii"},
    {spv::OpSLessThan, "b:ii"},
    {spv::OpSLessThanEqual, "b:ii"},
    {spv::OpSGreaterThan, "b:ii"},
    {spv::OpSGreaterThanEqual, "b:ii"},
    {spv::OpFOrdEqual, "b:ff"},
    {spv::OpFOrdNotEqual, "b:ff"},
    {spv::OpFOrdLessThan, "b:ff"},
    {spv::OpFOrdLessThanEqual, "b:ff"},
    {spv::OpFOrdGreaterThan, "b:ff"},
    {spv::OpFOrdGreaterThanEqual, "b:ff"},
    {spv::OpFUnordEqual, "b:ff"},
    {spv::OpFUnordNotEqual, "b:ff"},
    {spv::OpFUnordLessThan, "b:ff"},
    {spv::OpFUnordLessThanEqual, "b:ff"},
    {spv::OpFUnordGreaterThan, "b:ff"},
    {spv::OpFUnordGreaterThanEqual, "b:ff"},
    {spv::OpIsNan, "b:f"},
    {spv::OpIsInf, "b:f"},
    // Conversions.
    {spv::OpUConvert, "U:i"},
    {spv::OpSConvert, "k:i"},
    {spv::OpFConvert, "h:f", kRounded},
    {spv::OpConvertSToF, "f:j", kRounded},
    {spv::OpConvertUToF, "f:j", kRounded},
    {spv::OpConvertFToS, "i:g", kExact, kAny, kConversion, true},
    {spv::OpConvertFToU, "u:g", kExact, kAny, kConversion, true},
    {spv::OpQuantizeToF16, "f:f", kRounded, kOnly32},
    {spv::OpBitcast, "*:*"},
    {kGlsl + GLSLstd450PackSnorm4x8, "w:4", kRounded, kOnly32},
    {kGlsl + GLSLstd450PackUnorm4x8, "w:4", kRounded, kOnly32},
    {kGlsl + GLSLstd450PackSnorm2x16, "w:2", kRounded, kOnly32},
    {kGlsl + GLSLstd450PackUnorm2x16, "w:2", kRounded, kOnly32},
    {kGlsl + GLSLstd450PackHalf2x16, "w:2", kRounded, kOnly32},
    {kGlsl + GLSLstd450UnpackSnorm4x8, "4:w", kApproximate, kOnly32},
    {kGlsl + GLSLstd450UnpackUnorm4x8, "4:w", kApproximate, kOnly32},
    {kGlsl + GLSLstd450UnpackSnorm2x16, "2:w", kApproximate, kOnly32},
    {kGlsl + GLSLstd450UnpackUnorm2x16, "2:w", kApproximate, kOnly32},
    {kGlsl + GLSLstd450UnpackHalf2x16, "2:w", kExact, kOnly32},
    {kGlsl + GLSLstd450PackDouble2x32, "d:P", kExact, kAny, "", false, spv::CapabilityFloat64},
    {kGlsl + GLSLstd450UnpackDouble2x32, "P:d", kExact, kAny, "", false, spv::CapabilityFloat64},
    // Floats.
    {spv::OpFNegate, "f:f"},
    {kGlsl + GLSLstd450FAbs, "f:f"},
    {kGlsl + GLSLstd450FSign, "f:f"},
    {kGlsl + GLSLstd450Floor, "f:f"},
    {kGlsl + GLSLstd450Ceil, "f:f"},
    {kGlsl + GLSLstd450Trunc, "f:f"},
    {kGlsl + GLSLstd450Round, "f:f"},
    {kGlsl + GLSLstd450RoundEven, "f:f"},
    {spv::OpFAdd, "f:ff", kRounded},
    {spv::OpFSub, "f:ff", kRounded},
    {spv::OpFMul, "f:ff", kRounded},
    {spv::OpFDiv, "f:ff", kApproximate},
    {spv::OpFRem, "f:ff", kApproximate, kAny, "remainder by zero"},
    {spv::OpFMod, "f:ff", kApproximate, kAny, "remainder by zero"},
    {kGlsl + GLSLstd450Fract, "f:f", kRounded},
    {kGlsl + GLSLstd450FMin, "f:ff"},
    {kGlsl + GLSLstd450FMax, "f:ff"},
    {kGlsl + GLSLstd450NMin, "f:ff"},
    {kGlsl + GLSLstd450NMax, "f:ff"},
    {kGlsl + GLSLstd450Step, "f:ff"},
    {kGlsl + GLSLstd450FClamp, "f:fff", kExact, kAny, kClamp},
    {kGlsl + GLSLstd450NClamp, "f:fff", kExact, kAny, kClamp},
    {kGlsl + GLSLstd450Fma, "f:fff", kFormula},
    {kGlsl + GLSLstd450FMix, "f:fff", kFormula},
    {kGlsl + GLSLstd450SmoothStep, "f:fff", kApproximate, kAny, "edges out of order"},
    {kGlsl + GLSLstd450Ldexp, "f:fj", kRounded, kAny, "exponent too large"},
    {kGlsl + GLSLstd450FrexpStruct, "X:f", kExact, kAny, "infinite or NaN argument"},
    {kGlsl + GLSLstd450ModfStruct, "W:f"},
    {kGlsl + GLSLstd450Sqrt, "f:f", kApproximate, kAny, kDomain},
    {kGlsl + GLSLstd450InverseSqrt, "f:f", kApproximate, kAny, kDomain},
    {kGlsl + GLSLstd450Radians, "f:f", kApproximate, kUpTo32},
    {kGlsl + GLSLstd450Degrees, "f:f", kApproximate, kUpTo32},
    {kGlsl + GLSLstd450Sin, "f:f", kApproximate, kUpTo32},
    {kGlsl + GLSLstd450Cos, "f:f", kApproximate, kUpTo32},
    {kGlsl + GLSLstd450Tan, "f:f", kApproximate, kUpTo32},
    {kGlsl + GLSLstd450Atan, "f:f", kApproximate, kUpTo32},
    {kGlsl + GLSLstd450Sinh, "f:f", kApproximate, kUpTo32},
    {kGlsl + GLSLstd450Cosh, "f:f", kApproximate, kUpTo32},
    {kGlsl + GLSLstd450Tanh, "f:f", kApproximate, kUpTo32},
    {kGlsl + GLSLstd450Asinh, "f:f", kApproximate, kUpTo32},
    {kGlsl + GLSLstd450Exp, "f:f", kApproximate, kUpTo32},
    {kGlsl + GLSLstd450Exp2, "f:f", kApproximate, kUpTo32},
    {kGlsl + GLSLstd450Asin, "f:f", kApproximate, kUpTo32, kDomain},
    {kGlsl + GLSLstd450Acos, "f:f", kApproximate, kUpTo32, kDomain},
    {kGlsl + GLSLstd450Acosh, "f:f", kApproximate, kUpTo32, kDomain},
    {kGlsl + GLSLstd450Atanh, "f:f", kApproximate, kUpTo32, kDomain},
    {kGlsl + GLSLstd450Log, "f:f", kApproximate, kUpTo32, kDomain},
    {kGlsl + GLSLstd450Log2, "f:f", kApproximate, kUpTo32, kDomain},
    {kGlsl + GLSLstd450Atan2, "f:ff", kApproximate, kUpTo32, kDomain},
    {kGlsl + GLSLstd450Pow, "f:ff", kApproximate, kUpTo32, kDomain},
    // Vectors and matrices.
    {spv::OpVectorTimesScalar, "v:=F", kRounded},
    {spv::OpDot, "F:vv", kFormula},
    {kGlsl + GLSLstd450Cross, "3:33", kFormula},
    {kGlsl + GLSLstd450Reflect, "f:ff", kFormula},
    {kGlsl + GLSLstd450FaceForward, "f:fff", kFormula},
    {kGlsl + GLSLstd450Length, "F:f", kApproximate},
    {kGlsl + GLSLstd450Distance, "F:ff", kApproximate},
    {kGlsl + GLSLstd450Normalize, "f:f", kApproximate},
    {kGlsl + GLSLstd450Refract, "f:ffF", kApproximate},
    {spv::OpMatrixTimesScalar, "*:**", kRounded},
    {spv::OpOuterProduct, "*:**", kRounded},
    {spv::OpVectorTimesMatrix, "*:**", kFormula},
    {spv::OpMatrixTimesVector, "*:**", kFormula},
    {spv::OpMatrixTimesMatrix, "*:**", kFormula},
    {spv::OpTranspose, "*:*"},
    {kGlsl + GLSLstd450Determinant, "F:M", kApproximate},
    {kGlsl + GLSLstd450MatrixInverse, "M:=", kApproximate, kAny, "matrix is singular or nearly so"},
};

}  // namespace

std::span<const Operation> Operations() { return kOperations; }

const Operation* FindOperation(uint32_t code) {
  static const auto kByCode = [] {
    std::unordered_map<uint32_t, const Operation*> by_code;
    for (const Operation& operation : kOperations) by_code[operation.code] = &operation;
    return by_code;
  }();
  const auto found = kByCode.find(code);
  return found != kByCode.end() ? found->second : nullptr;
}

uint32_t OperationCode(const Index& index, const Instruction& instruction) {
  const bool is_glsl =
      instruction.opcode() == spv::OpExtInst && index.ExtendedSet(instruction) == "GLSL.std.450";
  return is_glsl ? kGlsl + Word(instruction, 1) : instruction.opcode();
}

std::string OperationName(uint32_t code) {
  return code >= kGlsl ? grammar::GlslOpcodes().NameOf(code - kGlsl) : OpcodeName(code);
}

}  // namespace sieve
