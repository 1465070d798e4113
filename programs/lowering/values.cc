#include "programs/lowering/values.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "cases/operations.h"
#include "cases/scalars.h"

namespace sieve::programs {
namespace {

Shape ShapeOf(Type type) {
  if (type.base == BOOL) return {Shape::Kind::kBool, 1, false, type.rows};
  return {type.base == FLOAT ? Shape::Kind::kFloat : Shape::Kind::kInt, type.width,
          type.base == INT, type.rows};
}

Type WithoutArrays(Type type) {
  type.lengths = {};
  return type;
}

}  // namespace

Id Values::TypeId(Type type, std::optional<Packing> packing) {
  if (type.base == VOID) return builder_.VoidType();
  if (type.IsMatrix()) return builder_.MatrixType(TypeId(type.Element()), type.columns);
  if (type.IsBasic())
    return builder_.TypeFor(ShapeOf(packing && type.base == BOOL ? type.WithScalar(kUint) : type));
  Id& id = aggregates_[{type, packing}];
  if (id != 0) return id;
  if (type.IsArray()) {
    const Id element = TypeId(type.Element(), packing);
    id = builder_.Declare(spv::OpTypeArray, 0, {element, builder_.Uint(type.Length())});
    if (packing)
      builder_.Decorate(id, spv::DecorationArrayStride,
                        {ExtentOf(program_, type, *packing).stride});
    return id;
  }
  const std::vector<Type> members = PartsOf(program_, type);
  if (packing) {
    return id = LaidOutStruct(members, std::vector(members.size(), *packing),
                              ExtentOf(program_, type, *packing));
  }
  std::vector<Id> ids;
  ids.reserve(members.size());
  for (const Type member : members) ids.push_back(TypeId(member));
  return id = builder_.Declare(spv::OpTypeStruct, 0, ids);
}

Id Values::LaidOutStruct(std::span<const Type> members, std::span<const Packing> packings,
                         const Extent& extent) {
  std::vector<Id> ids(members.size());
  for (size_t at = 0; at < members.size(); ++at) ids[at] = TypeId(members[at], packings[at]);
  const Id id = builder_.Declare(spv::OpTypeStruct, 0, ids);
  for (uint32_t at = 0; at < members.size(); ++at) {
    builder_.DecorateMember(id, at, spv::DecorationOffset, {extent.offsets[at]});
    const Type matrix = WithoutArrays(members[at]);
    if (!matrix.IsMatrix()) continue;
    builder_.DecorateMember(id, at, spv::DecorationMatrixStride,
                            {ExtentOf(program_, matrix, packings[at]).stride});
    builder_.DecorateMember(
        id, at, packings[at].is_row_major ? spv::DecorationRowMajor : spv::DecorationColMajor);
  }
  return id;
}

Id Values::Pack(Value value, Packing packing) {
  if (value.type.IsBasic()) return value.type.base == BOOL ? Convert(value, kUint).id : value.id;
  std::vector<Id> parts(PartsOf(program_, value.type).size());
  for (uint32_t at = 0; at < parts.size(); ++at) parts[at] = Pack(Part(value, at), packing);
  return builder_.Emit(spv::OpCompositeConstruct, TypeId(value.type, packing), parts);
}

Value Values::Unpack(Id packed, Type type, Packing packing) {
  if (type.IsBasic())
    return type.base == BOOL ? Convert({packed, type.WithScalar(kUint)}, kBool)
                             : Value{packed, type};
  std::vector<Value> parts;
  for (uint32_t at = 0; const Type part : PartsOf(program_, type))
    parts.push_back(Unpack(builder_.Extract(packed, {at++}), part, packing));
  return Compose(type, parts);
}

Value Values::Constant(Type type, uint64_t bits) {
  return {builder_.Constant(TypeId(type), bits), type};
}

Value Values::One(Type basic) {
  const uint64_t bits = basic.base == FLOAT ? FloatBits(1, basic.width) : 1;
  return basic.IsMatrix() ? Splat(Constant(basic.Scalar(), bits), basic) : Constant(basic, bits);
}

Value Values::Part(Value whole, uint32_t part) {
  return {builder_.Extract(whole.id, {part}),
          whole.type.IsStruct() ? PartsOf(program_, whole.type)[part] : whole.type.Element()};
}

Value Values::Emit(uint32_t code, Type type, const std::vector<Value>& operands) {
  std::vector<Id> ids;
  ids.reserve(operands.size());
  for (const Value& operand : operands) ids.push_back(operand.id);
  const Id id = builder_.EmitOperation(code, TypeId(type), ids);
  if (is_relaxed_ && type.base != BOOL && type.width == 32)
    builder_.Decorate(id, spv::DecorationRelaxedPrecision);
  // GL_EXT_shader_explicit_arithmetic_types leaves a product that overflows undefined.
  if (code == spv::OpIMul && type.width != 32) {
    if (!builder_.HasVersion(4)) builder_.RequireExtension("SPV_KHR_no_integer_wrap_decoration");
    builder_.Decorate(
        id, type.base == INT ? spv::DecorationNoSignedWrap : spv::DecorationNoUnsignedWrap);
  }
  return {id, type};
}

Value Values::Compose(Type type, const std::vector<Value>& parts) {
  return Emit(spv::OpCompositeConstruct, type, parts);
}

Value Values::Splat(Value scalar, Type shape) {
  return FromScalars(shape.WithScalar(scalar.type),
                     std::vector(shape.rows * shape.columns, scalar));
}

// Takes as many as it needs.
Value Values::FromScalars(Type type, const std::vector<Value>& scalars) {
  if (type.IsScalar()) return scalars[0];
  std::vector<Value> parts;
  for (uint32_t at = 0; at < type.Length(); ++at) {
    const auto first = scalars.begin() + (at * type.Element().rows);
    parts.push_back(FromScalars(type.Element(), {first, first + type.Element().rows}));
  }
  return Compose(type, parts);
}

void Values::AppendScalars(Value value, std::vector<Value>& scalars) {
  if (value.type.IsScalar()) return scalars.push_back(value);
  for (uint32_t at = 0; at < value.type.Length(); ++at) AppendScalars(Part(value, at), scalars);
}

// From a matrix, or from a scalar for the diagonal.
Value Values::ResizeMatrix(Value given, Type type) {
  const Value zero = Constant(type.Scalar(), 0);
  const Value diagonal = given.type.IsScalar() ? given : One(type.Scalar());
  std::vector<Value> scalars;
  for (uint32_t column = 0; column < type.columns; ++column) {
    for (uint32_t row = 0; row < type.rows; ++row) {
      const bool is_given =
          given.type.IsMatrix() && column < given.type.columns && row < given.type.rows;
      scalars.push_back(is_given        ? Part(Part(given, column), row)
                        : column == row ? diagonal
                                        : zero);
    }
  }
  return FromScalars(type, scalars);
}

Value Values::Construct(Type type, const std::vector<Value>& operands) {
  if (!type.IsBasic()) return Compose(type, operands);
  const Value first = operands[0];
  if (operands.size() == 1) {
    if (first.type.WithScalar(type) == type) return Convert(first, type);
    if (type.IsMatrix() && !first.type.IsVector()) return ResizeMatrix(Convert(first, type), type);
    if (first.type.IsScalar()) return Splat(Convert(first, type), type);
  }
  // A compiler may convert the components that it then drops, too.
  std::vector<Value> scalars;
  for (const Value& operand : operands) {
    std::vector<Value> own;
    AppendScalars(operand, own);
    for (const Value& scalar : own) scalars.push_back(Convert(scalar, type));
  }
  return FromScalars(type, scalars);
}

Value Values::Convert(Value value, Type scalar) {
  const Type from = value.type;
  const Type to = from.WithScalar(scalar);
  if (from == to) return value;
  if (from.IsMatrix()) return ByColumns(spv::OpFConvert, to, {value});
  if (to.base == BOOL) {
    return Emit(from.base == FLOAT ? spv::OpFUnordNotEqual : spv::OpINotEqual, to,
                {value, Constant(from, 0)});
  }
  if (from.base == BOOL) return Emit(spv::OpSelect, to, {value, One(to), Constant(to, 0)});
  if (to.base == FLOAT) {
    return Emit(from.base == FLOAT ? spv::OpFConvert
                : from.base == INT ? spv::OpConvertSToF
                                   : spv::OpConvertUToF,
                to, {value});
  }
  if (from.base == FLOAT && to.base == INT) return Emit(spv::OpConvertFToS, to, {value});
  // GLSL leaves every negative number undefined here, and SPIR-V only those from -1 down.
  if (from.base == FLOAT)
    return Emit(spv::OpConvertFToU, to, {Emit(Operation::kGlsl + GLSLstd450Floor, from, {value})});
  if (from.width != to.width) {
    value = Emit(from.base == INT ? spv::OpSConvert : spv::OpUConvert,
                 from.WithScalar({from.base, to.width}), {value});
  }
  return from.base == to.base ? value : Emit(spv::OpBitcast, to, {value});
}

Value Values::Equal(Value first, Value second) {
  const Type type = first.type;
  if (type.IsScalar() || type.IsVector()) {
    const Value each = Emit(type.base == FLOAT  ? spv::OpFOrdEqual
                            : type.base == BOOL ? spv::OpLogicalEqual
                                                : spv::OpIEqual,
                            type.WithScalar(kBool), {first, second});
    return type.IsScalar() ? each : Emit(spv::OpAll, kBool, {each});
  }
  Value all = Constant(kBool, 1);
  for (uint32_t at = 0; at < PartsOf(program_, type).size(); ++at) {
    const Value part = Part(first, at);
    all = Emit(spv::OpLogicalAnd, kBool, {all, Equal(part, Part(second, at))});
  }
  return all;
}

Value Values::ByColumns(uint32_t code, Type type, const std::vector<Value>& operands) {
  std::vector<Value> columns;
  for (uint32_t column = 0; column < type.columns; ++column) {
    std::vector<Value> parts = operands;
    for (Value& part : parts) part = Part(part, column);
    columns.push_back(Emit(code, type.Element(), parts));
  }
  return Compose(type, columns);
}

std::vector<Value> Values::Operate(const Overload& overload, std::vector<Value> operands) {
  const Operator& row = *overload.row;
  const Type type = overload.ResultType();
  const uint32_t code = overload.Code();
  for (Value& operand : operands) {
    if (row.Has(Operator::kSplats) && operand.type.IsScalar()) operand = Splat(operand, type);
  }
  if (code == spv::OpSelect) std::ranges::reverse(operands);
  if (!row.Has(Operator::kOneOutput) && !row.Has(Operator::kTwoOutputs)) {
    const Operation* operation = FindOperation(code);
    const bool takes_columns = type.IsMatrix() && operation != nullptr &&
                               operation->prototype.result() == type_rules::kFloat;
    return {takes_columns ? ByColumns(code, type, operands) : Emit(code, type, operands)};
  }
  const Type last = overload.OperandType(row.CountOperands() - 1);
  const Id first = TypeId(overload.generic);
  const Id pair_type = builder_.Intern(spv::OpTypeStruct, 0, {first, TypeId(last)});
  const Id pair = operands.size() == 1
                      ? builder_.EmitOperation(code, pair_type, {operands[0].id})
                      : builder_.EmitOperation(code, pair_type, {operands[0].id, operands[1].id});
  std::vector<Value> results = {{builder_.Extract(pair, {0}), overload.generic},
                                {builder_.Extract(pair, {1}), last}};
  // GLSL's extended products give the high half first.
  if (row.Has(Operator::kTwoOutputs)) std::ranges::reverse(results);
  return results;
}

Value Values::Relax(Value value) {
  if (value.type.width != 32 || value.type.base == BOOL) return value;
  const Id copy = builder_.Emit(spv::OpCopyObject, TypeId(value.type), {value.id});
  builder_.Decorate(copy, spv::DecorationRelaxedPrecision);
  return {copy, value.type};
}

}  // namespace sieve::programs
