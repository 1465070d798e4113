// Hides one use of a constant from constant folding.

#include "mutators/editor.h"

namespace sieve {

bool HideConstant(Editor& editor) {
  Builder& builder = editor.builder;
  Operand* operand = editor.FindOperand([&](Id value) {
    return builder.OpcodeOf(value) < spv::OpSpecConstantTrue && builder.ConstantBits(value);
  });
  if (operand == nullptr) return false;
  const Id constant = operand->id();
  const Id type = builder.TypeOf(constant);
  const Shape shape = builder.ShapeOf(type);
  if (editor.random.OneIn(3)) {
    operand->set_id(builder.SpecConstant(type, *builder.ConstantBits(constant)));
  } else if (IsInt(shape) && shape.width == 32 && editor.random.OneIn(2)) {
    const uint32_t opcode =
        editor.random.Pick({spv::OpIAdd, spv::OpISub, spv::OpBitwiseOr, spv::OpBitwiseXor});
    operand->set_id(builder.Emit(opcode, type, {constant, editor.OpaqueZero()}));
  } else {
    const Id other = DrawConstant(builder, editor.random, type);
    operand->set_id(builder.Emit(spv::OpSelect, type, {editor.OpaqueBool(true), constant, other}));
  }
  return true;
}

}  // namespace sieve
