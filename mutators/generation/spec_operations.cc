// Expressions that are evaluated when a pipeline is made.

#include <algorithm>

#include "cases/builder_parts.h"
#include "cases/opcode_classes.h"
#include "mutators/generation/flow.h"
#include "mutators/generation/statements.h"

namespace sieve {
namespace {

Id Declare(Generator& generator, uint32_t opcode, Id type, WordList ids, WordList literals = {}) {
  Instruction declared;
  Fill(declared, spv::OpSpecConstantOp, type, {}, {opcode});
  AppendOperands(declared, ids, literals);
  return generator.builder.Declare(std::move(declared));
}

Id Leaf(Generator& generator, Id type) {
  const Shape shape = generator.builder.ShapeOf(type);
  // Expressions on plain constants are the ones that a compiler can fold at once.
  if (shape.count != 1 || !generator.random.OneIn(4)) return generator.Constant(type);
  return generator.SpecConstant(type, DrawBits(generator.random, shape, generator.UsualDomain()));
}

Id DeclareArithmetic(Generator& generator, Shape shape) {
  Random& random = generator.random;
  const uint32_t opcode = random.Pick(
      {spv::OpSNegate, spv::OpNot, spv::OpIAdd, spv::OpISub, spv::OpIMul, spv::OpUDiv, spv::OpSDiv,
       spv::OpUMod, spv::OpSRem, spv::OpSMod, spv::OpShiftRightLogical, spv::OpShiftRightArithmetic,
       spv::OpShiftLeftLogical, spv::OpBitwiseOr, spv::OpBitwiseXor, spv::OpBitwiseAnd});
  const Operation& operation = *FindOperation(opcode);
  const bool is_unsigned = operation.prototype.result().is_unsigned;
  if (is_unsigned) shape.is_signed = false;
  const Id type = generator.builder.TypeFor(shape);
  const bool is_mixed = !is_unsigned && generator.Sometimes(Feature::kMixedSigns, 3);
  const Id from = generator.builder.TypeFor(WithSign(shape, shape.is_signed != is_mixed));
  // These run whether or not anything uses them, so they are kept defined.
  const Domain positive = {Domain::Kind::kPositive};
  const bool is_remainder = opcode == spv::OpSRem || opcode == spv::OpSMod;
  std::vector<Id> operands = {is_remainder ? generator.Constant(from, positive)
                                           : Leaf(generator, from)};
  if (FamilyOf(opcode) == OpcodeFamily::kShift) {
    operands.push_back(generator.Constant(type, Domain::Below(shape.width)));
  } else if (operation.prototype.operands().size() == 2) {
    operands.push_back(operation.voids_run ? generator.Constant(type, positive)
                                           : Leaf(generator, type));
  }
  return Declare(generator, opcode, type, operands);
}

Id DeclareLogic(Generator& generator, Shape shape) {
  Builder& builder = generator.builder;
  const Id type = builder.TypeFor(shape);
  const Id boolean = builder.TypeFor(WithCount(kBoolShape, shape.count));
  const Id first = Leaf(generator, type);
  const Id second = Leaf(generator, type);
  if (generator.random.OneIn(3)) {
    return Declare(generator, spv::OpSelect, type, {Leaf(generator, boolean), first, second});
  }
  if (IsInt(shape)) {
    return Declare(generator, DrawComparison(generator.random), boolean, {first, second});
  }
  const uint32_t opcode = generator.random.Between(spv::OpLogicalEqual, spv::OpLogicalNot);
  return opcode == spv::OpLogicalNot ? Declare(generator, opcode, type, {first})
                                     : Declare(generator, opcode, type, {first, second});
}

Id DeclareConversion(Generator& generator, Shape from) {
  Builder& builder = generator.builder;
  const Shape to = WithCount(generator.DrawShape(from.kind), from.count);
  if (to.width == from.width) return DeclareArithmetic(generator, from);
  const Id source = Leaf(generator, builder.TypeFor(from));
  const bool extends_zero = !to.is_signed && builder.HasVersion(4);
  return Declare(generator, extends_zero ? spv::OpUConvert : spv::OpSConvert, builder.TypeFor(to),
                 {source});
}

Id DeclareCompositeOperation(Generator& generator) {
  Builder& builder = generator.builder;
  Id type = generator.DrawCompositeType();
  if (generator.swarm.profile->glsl_expressible && builder.ShapeOf(type).count == 0) {
    type = builder.TypeFor(WithCount(generator.DrawShape(), 2));
  }
  const Id composite = Leaf(generator, type);
  if (const Shape shape = builder.ShapeOf(type); shape.count != 0 && generator.random.OneIn(2)) {
    std::vector<uint32_t> components(generator.random.Between(2, 4));
    for (uint32_t& component : components) component = generator.random.Below(2 * shape.count);
    const Id result = builder.TypeFor(WithCount(shape, components.size()));
    return Declare(generator, spv::OpVectorShuffle, result, {composite, Leaf(generator, type)},
                   components);
  }
  Id part = type;
  const std::vector<uint32_t> path = generator.DrawPath(part);
  if (generator.random.OneIn(2)) {
    return Declare(generator, spv::OpCompositeExtract, part, {composite}, path);
  }
  return Declare(generator, spv::OpCompositeInsert, type, {Leaf(generator, part), composite}, path);
}

}  // namespace

Id SpecExpression(Generator& generator, Id type, uint64_t bits) {
  const Shape shape = generator.builder.ShapeOf(type);
  if (IsBool(shape))
    return Declare(generator, spv::OpLogicalNot, type, {generator.SpecConstant(type, bits ^ 1)});
  const uint64_t change = DrawBits(generator.random, shape);
  const auto [opcode, start] =
      generator.random.Pick<std::pair<uint32_t, uint64_t>>({{spv::OpIAdd, bits - change},
                                                            {spv::OpISub, bits + change},
                                                            {spv::OpBitwiseXor, bits ^ change}});
  const Id first = generator.SpecConstant(type, start & WidthMask(shape.width));
  return Declare(generator, opcode, type, {first, generator.builder.Constant(type, change)});
}

void AddSpecOperation(Generator& generator) {
  Random& random = generator.random;
  Shape shape = generator.DrawShape(Shape::Kind::kInt);
  if (!generator.spec_results.empty() && random.OneIn(2)) {
    const Shape last = generator.spec_results.back().shape;
    if (IsInt(last) || IsBool(last)) shape = last;
  }
  const Id result = generator.Sometimes(Feature::kComposites, 2)
                        ? DeclareCompositeOperation(generator)
                    : IsBool(shape) || random.OneIn(4) ? DeclareLogic(generator, shape)
                    : random.OneIn(4)                  ? DeclareConversion(generator, shape)
                                                       : DeclareArithmetic(generator, shape);
  generator.Offer(result);
  generator.spec_results.push_back(generator.frame.scope.back());
}

}  // namespace sieve
