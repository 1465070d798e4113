// Replaces an operand by an expression that is always equal to it.

#include "mutators/editor.h"

namespace sieve {
namespace {

Id IntegerSynonym(Editor& editor, Id value) {
  Builder& builder = editor.builder;
  const Id type = builder.TypeOf(value);
  const auto apply = [&](uint32_t opcode, WordList operands) {
    return builder.Emit(opcode, type, operands);
  };
  const Id any = DrawConstant(builder, editor.random, type);
  switch (editor.random.Below(8)) {
    case 0:
      return apply(editor.random.Pick({spv::OpIAdd, spv::OpISub, spv::OpBitwiseOr,
                                       spv::OpShiftLeftLogical, spv::OpShiftRightArithmetic}),
                   {value, builder.Null(type)});
    case 1:
      return apply(editor.random.Pick({spv::OpIMul, spv::OpSDiv}),
                   {value, builder.Constant(type, 1)});
    case 2:
      return apply(spv::OpISub, {apply(spv::OpIAdd, {value, any}), any});
    case 3:
      return apply(spv::OpISub, {any, apply(spv::OpISub, {any, value})});
    case 4:
      return apply(spv::OpBitwiseXor, {any, apply(spv::OpBitwiseXor, {value, any})});
    case 5:
      return apply(spv::OpBitwiseOr, {value, apply(spv::OpBitwiseAnd, {value, any})});
    case 6: {
      const uint32_t opcode = editor.random.Pick({spv::OpSNegate, spv::OpNot});
      return apply(opcode, {apply(opcode, {value})});
    }
    default:
      const Shape shape = builder.ShapeOf(type);
      const Id other = builder.TypeFor(WithSign(shape, !shape.is_signed));
      return apply(spv::OpBitcast, {builder.Emit(spv::OpBitcast, other, {value})});
  }
}

Id CompositeSynonym(Editor& editor, Id value) {
  Builder& builder = editor.builder;
  const Id type = builder.TypeOf(value);
  std::vector<uint32_t> members(builder.MemberCount(type));
  if (members.size() > 8 || editor.random.OneIn(2)) {
    const uint32_t member = editor.random.Below(members.size());
    return builder.Emit(spv::OpCompositeInsert, type, {builder.Extract(value, {member}), value},
                        {member});
  }
  const bool shuffles = builder.OpcodeOf(type) == spv::OpTypeVector && editor.random.OneIn(2);
  for (uint32_t at = 0; at < members.size(); ++at) {
    members[at] =
        shuffles ? at + (members.size() * editor.random.Below(2)) : builder.Extract(value, {at});
  }
  return shuffles ? builder.Emit(spv::OpVectorShuffle, type, {value, value}, members)
                  : builder.Emit(spv::OpCompositeConstruct, type, members);
}

// Only moves the value, so it suits floats too.
Id MovedSynonym(Editor& editor, Id value) {
  Builder& builder = editor.builder;
  const Id type = builder.TypeOf(value);
  if (builder.ShapeOf(type).count == 1 && editor.random.OneIn(2)) {
    return builder.Emit(spv::OpSelect, type,
                        {editor.OpaqueBool(false), editor.DrawValue(type), value});
  }
  if (!IsPlainData(builder, type) || editor.random.OneIn(4))
    return builder.Emit(spv::OpCopyObject, type, {value});
  const Id pair = editor.random.OneIn(2) ? builder.ArrayType(type, 2)
                                         : builder.Intern(spv::OpTypeStruct, 0, {type, type});
  const uint32_t member = editor.random.Below(2);
  return builder.Extract(
      builder.Emit(spv::OpCompositeInsert, pair, {value, builder.Null(pair)}, {member}), {member});
}

}  // namespace

bool UseSynonym(Editor& editor) {
  const Builder& builder = editor.builder;
  Operand* operand = editor.FindOperand([](Id) { return true; });
  if (operand == nullptr) return false;
  const Id value = operand->id();
  const Id type = builder.TypeOf(value);
  const bool is_integer = IsInt(builder.ShapeOf(type));
  operand->set_id(is_integer && !editor.random.OneIn(3) ? IntegerSynonym(editor, value)
                  : builder.MemberCount(type) != 0 && editor.random.OneIn(2)
                      ? CompositeSynonym(editor, value)
                      : MovedSynonym(editor, value));
  return true;
}

}  // namespace sieve
