// Moves one use of a constant to an edge, or to a related number.

#include "mutators/editor.h"

namespace sieve {

bool ChangeConstant(Editor& editor) {
  Builder& builder = editor.builder;
  Operand* operand = editor.FindOperand([&](Id value) { return IsConstant(builder, value); });
  if (operand == nullptr) return false;
  const Id old = operand->id();
  const Id type = builder.TypeOf(old);
  if (const auto bits = builder.ConstantBits(old); bits && editor.random.OneIn(3)) {
    operand->set_id(
        builder.Constant(type, RelatedBits(editor.random, builder.ShapeOf(type), *bits)));
  } else {
    operand->set_id(DrawConstant(builder, editor.random, type, {Domain::Kind::kUsual, 25}));
  }
  return operand->id() != old;
}

}  // namespace sieve
