#include "programs/operators.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <ranges>

#include "cases/operations.h"

namespace sieve::programs {
namespace {

using enum Domain;
using enum Operator::Shapes;
using enum Operator::Traits;
using Codes = Operator::Codes;
using namespace spv;

constexpr uint32_t Glsl(GLSLstd450 opcode) { return Operation::kGlsl + opcode; }
constexpr Codes Real(GLSLstd450 opcode) { return {Glsl(opcode)}; }
constexpr Codes Integer(uint32_t code) { return {0, code, code}; }
constexpr Codes Logical(uint32_t code) { return {.boolean = code}; }

constexpr Codes kAdd = {OpFAdd, OpIAdd, OpIAdd};
constexpr Codes kSubtract = {OpFSub, OpISub, OpISub};
constexpr Codes kMultiply = {OpFMul, OpIMul, OpIMul};
constexpr Codes kDivide = {OpFDiv, OpSDiv, OpUDiv};
constexpr Codes kRemainder = {0, OpSMod, OpUMod};
constexpr Codes kShiftRight = {0, OpShiftRightArithmetic, OpShiftRightLogical};
constexpr Codes kLess = {OpFOrdLessThan, OpSLessThan, OpULessThan};
constexpr Codes kAtMost = {OpFOrdLessThanEqual, OpSLessThanEqual, OpULessThanEqual};
constexpr Codes kGreater = {OpFOrdGreaterThan, OpSGreaterThan, OpUGreaterThan};
constexpr Codes kAtLeast = {OpFOrdGreaterThanEqual, OpSGreaterThanEqual, OpUGreaterThanEqual};
constexpr Codes kMin = {Glsl(GLSLstd450FMin), Glsl(GLSLstd450SMin), Glsl(GLSLstd450UMin)};
constexpr Codes kMax = {Glsl(GLSLstd450FMax), Glsl(GLSLstd450SMax), Glsl(GLSLstd450UMax)};
constexpr Codes kClamp = {Glsl(GLSLstd450FClamp), Glsl(GLSLstd450SClamp), Glsl(GLSLstd450UClamp)};
constexpr uint16_t kAtomic = kIsAtomic | kOnly32;

constexpr Operator kOperators[] = {
    // Operators.
    {"+", "GG", kAll, {OpCopyObject, OpCopyObject, OpCopyObject}},
    {"-", "GG", kAll, {OpFNegate, OpSNegate, OpSNegate}},
    {"~", "GG", kNoMatrix, Integer(OpNot)},
    {"!", "GG", kScalar, Logical(OpLogicalNot)},
    {"^^", "GGG", kScalar, Logical(OpLogicalNotEqual)},
    {"+", "GGG", kAll, kAdd},
    {"+", "GGs", kNoScalar, kAdd, kSplats},
    {"+", "GsG", kNoScalar, kAdd, kSplats},
    {"-", "GGG", kAll, kSubtract},
    {"-", "GGs", kNoScalar, kSubtract, kSplats},
    {"-", "GsG", kNoScalar, kSubtract, kSplats},
    {"*", "GGG", kNoMatrix, kMultiply},
    {"*", "GGs", kNoScalar, kMultiply, kSplats},
    {"*", "GsG", kNoScalar, kMultiply, kSplats},
    {"*", "cGr", kMatrix, {OpMatrixTimesVector}},
    {"*", "rcG", kMatrix, {OpVectorTimesMatrix}},
    {"*", "GLR", kMatrix, {OpMatrixTimesMatrix}},
    {"/", "GGG", kAll, kDivide, 0, {kAny, kDivisor}},
    {"/", "GGs", kNoScalar, kDivide, kSplats, {kAny, kDivisor}},
    {"/", "GsG", kNoScalar, kDivide, kSplats, {kAny, kDivisor}},
    {"%", "GGG", kNoMatrix, kRemainder, 0, {kNotNegative, kPositive}},
    {"%", "GGs", kVector, kRemainder, kSplats, {kNotNegative, kPositive}},
    {"%", "GsG", kVector, kRemainder, kSplats, {kNotNegative, kPositive}},
    {"&", "GGG", kNoMatrix, Integer(OpBitwiseAnd)},
    {"&", "GGs", kVector, Integer(OpBitwiseAnd), kSplats},
    {"&", "GsG", kVector, Integer(OpBitwiseAnd), kSplats},
    {"|", "GGG", kNoMatrix, Integer(OpBitwiseOr)},
    {"|", "GGs", kVector, Integer(OpBitwiseOr), kSplats},
    {"|", "GsG", kVector, Integer(OpBitwiseOr), kSplats},
    {"^", "GGG", kNoMatrix, Integer(OpBitwiseXor)},
    {"^", "GGs", kVector, Integer(OpBitwiseXor), kSplats},
    {"^", "GsG", kVector, Integer(OpBitwiseXor), kSplats},
    {"<<", "GGN", kNoMatrix, Integer(OpShiftLeftLogical), 0, {kAny, kShift}},
    {"<<", "GGn", kVector, Integer(OpShiftLeftLogical), kSplats, {kAny, kShift}},
    {">>", "GGN", kNoMatrix, kShiftRight, 0, {kAny, kShift}},
    {">>", "GGn", kVector, kShiftRight, kSplats, {kAny, kShift}},
    {"<", "bGG", kScalar, kLess},
    {"<=", "bGG", kScalar, kAtMost},
    {">", "bGG", kScalar, kGreater},
    {">=", "bGG", kScalar, kAtLeast},
    // Vector relations.
    {"lessThan", "BGG", kVector, kLess},
    {"lessThanEqual", "BGG", kVector, kAtMost},
    {"greaterThan", "BGG", kVector, kGreater},
    {"greaterThanEqual", "BGG", kVector, kAtLeast},
    {"equal", "BGG", kVector, {OpFOrdEqual, OpIEqual, OpIEqual, OpLogicalEqual}},
    {"notEqual", "BGG", kVector, {OpFUnordNotEqual, OpINotEqual, OpINotEqual, OpLogicalNotEqual}},
    {"any", "bG", kVector, Logical(OpAny)},
    {"all", "bG", kVector, Logical(OpAll)},
    {"not", "GG", kVector, Logical(OpLogicalNot)},
    // Common functions.
    {"abs", "GG", kNoMatrix, {Glsl(GLSLstd450FAbs), Glsl(GLSLstd450SAbs)}, kIsConstant},
    {"sign", "GG", kNoMatrix, {Glsl(GLSLstd450FSign), Glsl(GLSLstd450SSign)}, kIsConstant},
    {"floor", "GG", kNoMatrix, Real(GLSLstd450Floor), kIsConstant},
    {"ceil", "GG", kNoMatrix, Real(GLSLstd450Ceil), kIsConstant},
    {"trunc", "GG", kNoMatrix, Real(GLSLstd450Trunc), kIsConstant},
    {"round", "GG", kNoMatrix, Real(GLSLstd450Round), kIsConstant},
    {"roundEven", "GG", kNoMatrix, Real(GLSLstd450RoundEven)},
    {"fract", "GG", kNoMatrix, Real(GLSLstd450Fract)},
    {"mod", "GGG", kNoMatrix, {OpFMod}, kIsConstant, {kAny, kDivisor}},
    {"mod", "GGs", kVector, {OpFMod}, kIsConstant | kSplats, {kAny, kDivisor}},
    {"modf", "GGG", kNoMatrix, Real(GLSLstd450ModfStruct), kOneOutput},
    {"min", "GGG", kNoMatrix, kMin, kIsConstant},
    {"min", "GGs", kVector, kMin, kIsConstant | kSplats},
    {"max", "GGG", kNoMatrix, kMax, kIsConstant},
    {"max", "GGs", kVector, kMax, kIsConstant | kSplats},
    {"clamp", "GGGG", kNoMatrix, kClamp, kIsConstant, {kAny, kLow, kHigh}},
    {"clamp", "GGss", kVector, kClamp, kIsConstant | kSplats, {kAny, kLow, kHigh}},
    {"mix", "GGGG", kNoMatrix, Real(GLSLstd450FMix)},
    {"mix", "GGGs", kVector, Real(GLSLstd450FMix), kSplats},
    {"mix", "GGGB", kNoMatrix, {OpSelect, OpSelect, OpSelect, OpSelect}},
    {"step", "GGG", kNoMatrix, Real(GLSLstd450Step)},
    {"step", "GsG", kVector, Real(GLSLstd450Step), kSplats},
    {"smoothstep", "GGGG", kNoMatrix, Real(GLSLstd450SmoothStep), 0, {kLow, kHigh}},
    {"smoothstep", "GssG", kVector, Real(GLSLstd450SmoothStep), kSplats, {kLow, kHigh}},
    {"isnan", "BG", kNoMatrix, {OpIsNan}},
    {"isinf", "BG", kNoMatrix, {OpIsInf}},
    {"fma", "GGGG", kNoMatrix, Real(GLSLstd450Fma), kNotInEs310},
    {"frexp", "GGI", kNoMatrix, Real(GLSLstd450FrexpStruct), kOneOutput},
    {"ldexp", "GGI", kNoMatrix, Real(GLSLstd450Ldexp), 0, {kAny, kHigh}},
    {"floatBitsToInt", "IG", kNoMatrix, {OpBitcast}, kOnly32},
    {"floatBitsToUint", "UG", kNoMatrix, {OpBitcast}, kOnly32},
    {"intBitsToFloat", "FG", kNoMatrix, {.sint = OpBitcast}, kOnly32},
    {"uintBitsToFloat", "FG", kNoMatrix, {.uint = OpBitcast}, kOnly32},
    // Integer functions.
    {"uaddCarry", "GGGG", kNoMatrix, {.uint = OpIAddCarry}, kOneOutput | kOnly32},
    {"usubBorrow", "GGGG", kNoMatrix, {.uint = OpISubBorrow}, kOneOutput | kOnly32},
    {"umulExtended", "vGGGG", kNoMatrix, {.uint = OpUMulExtended}, kTwoOutputs | kOnly32},
    {"imulExtended", "vGGGG", kNoMatrix, {.sint = OpSMulExtended}, kTwoOutputs | kOnly32},
    {"bitfieldExtract",
     "GGii",
     kNoMatrix,
     {0, OpBitFieldSExtract, OpBitFieldUExtract},
     0,
     {kAny, kBitField, kBitField}},
    {"bitfieldInsert",
     "GGGii",
     kNoMatrix,
     Integer(OpBitFieldInsert),
     0,
     {kAny, kAny, kBitField, kBitField}},
    {"bitfieldReverse", "GG", kNoMatrix, Integer(OpBitReverse)},
    {"bitCount", "IG", kNoMatrix, Integer(OpBitCount), kGivesLowp},
    {"findLSB", "IG", kNoMatrix, Integer(Glsl(GLSLstd450FindILsb)), kGivesLowp},
    {"findMSB",
     "IG",
     kNoMatrix,
     {0, Glsl(GLSLstd450FindSMsb), Glsl(GLSLstd450FindUMsb)},
     kGivesLowp},
    // Packing.
    {"packUnorm2x16", "uG", kTwo, Real(GLSLstd450PackUnorm2x16)},
    {"packSnorm2x16", "uG", kTwo, Real(GLSLstd450PackSnorm2x16)},
    {"packHalf2x16", "uG", kTwo, Real(GLSLstd450PackHalf2x16)},
    {"unpackUnorm2x16", "Gu", kTwo, Real(GLSLstd450UnpackUnorm2x16)},
    {"unpackSnorm2x16", "Gu", kTwo, Real(GLSLstd450UnpackSnorm2x16)},
    {"unpackHalf2x16", "Gu", kTwo, Real(GLSLstd450UnpackHalf2x16), kGivesMediump},
    {"unpackUnorm4x8", "Gu", kFour, Real(GLSLstd450UnpackUnorm4x8), kGivesMediump},
    {"unpackSnorm4x8", "Gu", kFour, Real(GLSLstd450UnpackSnorm4x8), kGivesMediump},
    {"unpackDouble2x32", "Gd", kTwo, {.uint = Glsl(GLSLstd450UnpackDouble2x32)}, kOnly32},
    {"doubleBitsToInt64", "Gd", kScalar, {.sint = OpBitcast}, kOnly64},
    // Exponentials and angles.
    {"sqrt", "GG", kNoMatrix, Real(GLSLstd450Sqrt), kIsConstant, {kPositive}},
    {"inversesqrt", "GG", kNoMatrix, Real(GLSLstd450InverseSqrt), kIsConstant, {kPositive}},
    {"pow", "GGG", kNoMatrix, Real(GLSLstd450Pow), kIsConstant, {kPositive, kHigh}},
    {"exp", "GG", kNoMatrix, Real(GLSLstd450Exp), kIsConstant, {kHigh}},
    {"exp2", "GG", kNoMatrix, Real(GLSLstd450Exp2), kIsConstant, {kHigh}},
    {"log", "GG", kNoMatrix, Real(GLSLstd450Log), kIsConstant, {kPositive}},
    {"log2", "GG", kNoMatrix, Real(GLSLstd450Log2), kIsConstant, {kPositive}},
    {"radians", "GG", kNoMatrix, Real(GLSLstd450Radians), kIsConstant},
    {"degrees", "GG", kNoMatrix, Real(GLSLstd450Degrees), kIsConstant},
    {"sin", "GG", kNoMatrix, Real(GLSLstd450Sin), kIsConstant, {kLow}},
    {"cos", "GG", kNoMatrix, Real(GLSLstd450Cos), kIsConstant, {kLow}},
    {"tan", "GG", kNoMatrix, Real(GLSLstd450Tan), 0, {kLow}},
    {"asin", "GG", kNoMatrix, Real(GLSLstd450Asin), kIsConstant, {kLow}},
    {"acos", "GG", kNoMatrix, Real(GLSLstd450Acos), kIsConstant, {kLow}},
    {"atan", "GG", kNoMatrix, Real(GLSLstd450Atan)},
    {"atan", "GGG", kNoMatrix, Real(GLSLstd450Atan2), 0, {kAny, kDivisor}},
    {"sinh", "GG", kNoMatrix, Real(GLSLstd450Sinh), 0, {kHigh}},
    {"cosh", "GG", kNoMatrix, Real(GLSLstd450Cosh), 0, {kHigh}},
    {"tanh", "GG", kNoMatrix, Real(GLSLstd450Tanh), 0, {kHigh}},
    {"asinh", "GG", kNoMatrix, Real(GLSLstd450Asinh), 0, {kHigh}},
    {"acosh", "GG", kNoMatrix, Real(GLSLstd450Acosh), 0, {kHigh}},
    // Geometry and matrices.
    {"dot", "sGG", kVector, {OpDot}, kIsConstant},
    {"dot", "GGG", kScalar, {OpFMul}, kIsConstant},
    {"cross", "GGG", kThree, Real(GLSLstd450Cross)},
    {"length", "sG", kNoMatrix, Real(GLSLstd450Length), kIsConstant},
    {"distance", "sGG", kNoMatrix, Real(GLSLstd450Distance)},
    {"normalize", "GG", kNoMatrix, Real(GLSLstd450Normalize), kIsConstant, {kDivisor}},
    {"reflect", "GGG", kNoMatrix, Real(GLSLstd450Reflect)},
    {"faceforward", "GGGG", kNoMatrix, Real(GLSLstd450FaceForward)},
    {"matrixCompMult", "GGG", kMatrix, {OpFMul}},
    {"outerProduct", "Gcr", kMatrix, {OpOuterProduct}},
    {"transpose", "GT", kMatrix, {OpTranspose}},
    {"determinant", "sG", kSquare, Real(GLSLstd450Determinant)},
    {"inverse", "GG", kSquare, Real(GLSLstd450MatrixInverse)},
    // Atomics. With one invocation, each is a load, an operation and a store.
    {"atomicAdd", "GGG", kScalar, Integer(OpIAdd), kAtomic},
    {"atomicAnd", "GGG", kScalar, Integer(OpBitwiseAnd), kAtomic},
    {"atomicOr", "GGG", kScalar, Integer(OpBitwiseOr), kAtomic},
    {"atomicXor", "GGG", kScalar, Integer(OpBitwiseXor), kAtomic},
    {"atomicMin", "GGG", kScalar, {0, kMin.sint, kMin.uint}, kAtomic},
    {"atomicMax", "GGG", kScalar, {0, kMax.sint, kMax.uint}, kAtomic},
};

uint8_t ShapeBit(Type type) {
  if (type.IsMatrix()) return type.rows == type.columns ? kSquare : kOblong;
  return 1 << (type.rows - 1);
}

bool TakesWidth(const Operator& row, uint32_t code, uint32_t width) {
  if (row.Has(kOnly32) || row.Has(kOnly64)) return width == (row.Has(kOnly32) ? 32 : 64);
  const Operation* operation = FindOperation(code);
  if (operation == nullptr || operation->widths == Operation::Widths::kAny) return true;
  return operation->widths == Operation::Widths::kUpTo32 ? width <= 32 : width == 32;
}

}  // namespace

bool Operator::Writes(int operand) const {
  if (Has(kIsAtomic)) return operand == 0;
  return operand >= CountOperands() - (Has(kTwoOutputs) ? 2 : Has(kOneOutput) ? 1 : 0);
}

std::span<const Operator> Operators() { return kOperators; }

bool Overload::Exists(const Program& program) const {
  if (!generic.IsBasic() || !free.IsInteger() || (row->shapes & ShapeBit(generic)) == 0 ||
      Code() == 0 || !TakesWidth(*row, Code(), generic.width) ||
      (row->Has(kNotInEs310) && program.version() == 310))
    return false;
  if (row->signature.contains('L') && free.rows == 1) return false;
  return std::ranges::all_of(row->signature, [&](char letter) {
    return letter == 'v' || HasType(program, TypeFor(letter));
  });
}

uint32_t Overload::Code() const {
  const Codes& codes = row->codes;
  if (generic.base == FLOAT) return codes.real;
  return generic.base == INT ? codes.sint : generic.base == UINT ? codes.uint : codes.boolean;
}

Type Overload::TypeFor(char letter) const {
  const auto matrix = [&](uint8_t rows, uint8_t columns) {
    return Type{generic.base, generic.width, rows, columns};
  };
  // clang-format off
  switch (letter) {
    case 'G': return generic;
    case 's': return generic.Scalar();
    case 'B': return generic.WithScalar(kBool);
    case 'I': return generic.WithScalar(kInt);
    case 'U': return generic.WithScalar(kUint);
    case 'F': return generic.WithScalar(kFloat);
    case 'b': return kBool;
    case 'i': return kInt;
    case 'u': return kUint;
    case 'd': return kDouble;
    case 'c': return generic.WithRows(generic.rows);
    case 'r': return generic.WithRows(generic.columns);
    case 'T': return matrix(generic.columns, generic.rows);
    case 'N': return generic.WithScalar(free);
    case 'n': return free.Scalar();
    case 'L': return matrix(generic.rows, free.rows);
    case 'R': return matrix(free.rows, generic.columns);
    default: return {};
  }
  // clang-format on
}

std::optional<Overload> OverloadOf(const Program& program, const Expression& expression) {
  std::vector<Type> types = {TypeOf(expression)};
  for (const Expression& operand : expression.operands()) types.push_back(TypeOf(operand));
  for (const Operator& row : kOperators) {
    if (row.name != expression.operation() || row.signature.size() != types.size()) continue;
    Overload overload = {&row, types[row.signature.find('G')]};
    if (const size_t at = row.signature.find_first_of("NnR"); at != std::string_view::npos)
      overload.free = row.signature[at] == 'R' ? kInt.WithRows(types[at].rows) : types[at];
    const auto type_for = [&](char letter) { return overload.TypeFor(letter); };
    if (std::ranges::equal(row.signature | std::views::transform(type_for), types) &&
        overload.Exists(program))
      return overload;
  }
  return std::nullopt;
}

}  // namespace sieve::programs
