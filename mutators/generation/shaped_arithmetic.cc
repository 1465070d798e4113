// Bitcasts, integer dot products and matrix operations.

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "mutators/generation/statements.h"

namespace sieve {
namespace {

void AddBitcast(Generator& generator) {
  Shape from = generator.RecentShape(Shape::Kind::kOther);
  if (IsBool(from)) from = generator.DrawShape(Shape::Kind::kInt);
  // An arbitrary integer seldom makes a float that arithmetic can use.
  const bool is_to_float = !generator.swarm.float_widths.empty() && generator.random.OneIn(4);
  Shape to = generator.DrawShape(is_to_float ? Shape::Kind::kFloat : Shape::Kind::kInt);
  // Packs several components into one, or the reverse.
  if (const uint32_t width = generator.random.Pick(generator.swarm.int_widths);
      width != from.width && generator.random.OneIn(2)) {
    to = {Shape::Kind::kInt, static_cast<uint8_t>(width), to.is_signed};
    from.count = std::clamp<uint32_t>(width / from.width, 1, 4);
  }
  const uint32_t bits = from.width * from.count;
  if (bits % to.width != 0 || bits / to.width > 4) {
    to = {Shape::Kind::kInt, from.width, to.is_signed};
  }
  to.count = bits / to.width;
  if (to == from) to = {Shape::Kind::kInt, from.width, !from.is_signed, from.count};
  const Id source = generator.Recent(generator.builder.TypeFor(from));
  const Id result = generator.builder.Emit(spv::OpBitcast, generator.builder.TypeFor(to), {source});
  generator.Offer(result, IsFloat(to) ? Value::Kind::kInexact : Value::Kind::kData);
}

void AddDotProduct(Generator& generator, uint32_t opcode) {
  Builder& builder = generator.builder;
  Shape vector = generator.RecentShape(Shape::Kind::kInt);
  const bool is_packed = vector.count == 1;
  const uint32_t capability = is_packed ? spv::CapabilityDotProductInput4x8BitPacked
                              : vector.width == 8 && vector.count == 4
                                  ? spv::CapabilityDotProductInput4x8Bit
                                  : spv::CapabilityDotProductInputAll;
  if (!generator.swarm.Allows(capability)) return;
  builder.RequireCapability(spv::CapabilityDotProduct);
  builder.RequireCapability(capability);
  if (is_packed) vector.width = 32;
  const bool is_mixed = opcode == spv::OpSUDot || opcode == spv::OpSUDotAccSat;
  vector.is_signed = opcode != spv::OpUDot && opcode != spv::OpUDotAccSat;
  const Id first = builder.TypeFor(vector);
  const Id second = builder.TypeFor(WithSign(vector, vector.is_signed && !is_mixed));
  const Id type =
      builder.TypeFor(WithCount(WithWidth(vector, std::max<uint32_t>(vector.width, 32)), 1));
  std::vector<Id> operands = {generator.Recent(first), generator.Any(second)};
  if (opcode >= spv::OpSDotAccSat) operands.push_back(generator.Any(type));
  generator.Compute(opcode, type, operands, std::vector<uint32_t>(is_packed ? 1 : 0));
}

void AddMatrixOperation(Generator& generator, const Operation& operation) {
  Builder& builder = generator.builder;
  const auto recent = generator.Find([&](const Value& value) {
    return value.IsData() && builder.OpcodeOf(value.type) == spv::OpTypeMatrix;
  });
  Id matrix = recent && !generator.random.OneIn(4) ? recent->type : generator.DrawMatrixType();
  const Id column = builder.MemberType(matrix, 0);
  const Shape shape = builder.ShapeOf(column);
  if (operation.IsExtended()) matrix = builder.MatrixType(column, shape.count);
  const Id scalar = builder.MemberType(column, 0);
  const Id row = builder.TypeFor(WithCount(shape, builder.MemberCount(matrix)));
  // The result's type, then the operands'.
  std::vector<Id> types;
  switch (operation.code) {
    case spv::OpMatrixTimesScalar:
      types = {matrix, matrix, scalar};
      break;
    case spv::OpOuterProduct:
      types = {matrix, column, row};
      break;
    case spv::OpVectorTimesMatrix:
      types = {row, column, matrix};
      break;
    case spv::OpMatrixTimesVector:
      types = {column, matrix, row};
      break;
    case spv::OpMatrixTimesMatrix: {
      const uint32_t columns = generator.random.Between(2, 4);
      types = {builder.MatrixType(column, columns), matrix, builder.MatrixType(row, columns)};
      break;
    }
    case spv::OpTranspose:
      types = {builder.MatrixType(row, shape.count), matrix};
      break;
    default:
      types = {operation.prototype.result() == type_rules::kSquareMatrix ? matrix : scalar, matrix};
  }
  std::vector<Id> operands = {generator.Recent(types[1])};
  if (types.size() > 2) operands.push_back(generator.Any(types[2]));
  const Id result = builder.EmitOperation(operation.code, types[0], operands);
  DecorateResult(generator, result);
  generator.Offer(result, operation.IsExtended() ? Value::Kind::kInexact : Value::Kind::kData);
}

}  // namespace

void AddShapedOperation(Generator& generator, const Operation& operation) {
  if (operation.code == spv::OpBitcast) {
    AddBitcast(generator);
  } else if (operation.capability == spv::CapabilityDotProduct) {
    AddDotProduct(generator, operation.code);
  } else {
    AddMatrixOperation(generator, operation);
  }
}

}  // namespace sieve
