// Gives an instruction an operand or a result of the wrong type.

#include <algorithm>

#include "mutators/editor.h"

namespace sieve {
namespace {

// A type that differs from that one in more than signedness.
Id UnlikeType(Editor& editor, Id type) {
  const Shape shape = editor.builder.ShapeOf(type);
  Shape other = IsInt(shape) ? editor.random.Pick({kFloatShape, kBoolShape}) : kUintShape;
  if (shape.count != 0 && editor.random.OneIn(2)) other = WithCount(shape, (shape.count % 4) + 1);
  return editor.builder.TypeFor(other);
}

// Any other type, but mostly one that a check of less than identity would let through: of the other
// signedness, or a second declaration of an aggregate.
Id OtherType(Editor& editor, Id type) {
  Builder& builder = editor.builder;
  if (editor.random.OneIn(3)) return UnlikeType(editor, type);
  if (const Shape shape = builder.ShapeOf(type); IsInt(shape))
    return builder.TypeFor(WithSign(shape, !shape.is_signed));
  Instruction twin = builder.Definition(type);
  if (twin.opcode() != spv::OpTypeStruct && twin.opcode() != spv::OpTypeArray)
    return UnlikeType(editor, type);
  twin.clear_result();
  return builder.Declare(std::move(twin));
}

bool IsPlain(TypeRule rule) {
  using namespace type_rules;
  return rule == kInt || rule == kUnsigned || rule == kFloat || rule == kBool ||
         rule == kSameAsResult;
}

bool BreakOperand(Editor& editor) {
  const Builder& builder = editor.builder;
  Instruction* found = editor.FindInstruction([&](const Instruction& instruction) {
    const Operation* operation = FindOperation(OperationCode(builder, instruction));
    return operation != nullptr && IsPure(builder, instruction) &&
           std::ranges::all_of(operation->prototype.all(), IsPlain);
  });
  if (found == nullptr) return false;
  Operand& operand = *found->mutable_operands(found->operands_size() - 1);
  operand.set_id(editor.builder.Null(UnlikeType(editor, builder.TypeOf(operand.id()))));
  return editor.Broke("an operation's operands must have the types that it takes");
}

bool BreakUse(Editor& editor) {
  struct Use {
    uint32_t opcode;
    int operand;
    std::string_view rule;
  };
  const Use use = editor.random.Pick<Use>({
      {spv::OpStore, 1, "a stored value must have the type that the pointer points to"},
      {spv::OpReturnValue, 0, "a returned value must have the function's return type"},
      {spv::OpBranchConditional, 0, "a branch's condition must be a boolean scalar"},
      {spv::OpFunctionCall, 1, "an argument must have its parameter's type"},
      {spv::OpPhi, 0, "a phi's values must have its type"},
      {spv::OpCompositeInsert, 0, "an inserted value must have the member's type"},
      {spv::OpSelect, 2, "a selection's values must have its type"},
      {spv::OpCompositeConstruct, 0, "a composite must be made of its members' types"},
      {spv::OpCopyObject, 0, "a copy must have its operand's type"},
      {spv::OpVectorInsertDynamic, 1, "an inserted value must have the member's type"},
      {spv::OpVariable, 1, "an initializer must have the variable's type"},
  });
  const Builder& builder = editor.builder;
  Instruction* found = editor.FindInstruction([&](const Instruction& instruction) {
    return instruction.opcode() == use.opcode &&
           IsData(builder, builder.TypeOf(Word(instruction, use.operand))) &&
           (use.opcode != spv::OpStore ||
            builder.Pointee(builder.TypeOf(Word(instruction, 0))) != 0);
  });
  if (found == nullptr) return false;
  Operand& operand = *found->mutable_operands(use.operand);
  operand.set_id(editor.builder.Null(OtherType(editor, builder.TypeOf(operand.id()))));
  return editor.Broke(use.rule);
}

// These two add an instruction that nothing uses, so that no other rule is broken with theirs.
bool BreakResult(Editor& editor) {
  const uint32_t opcode =
      editor.random.Pick({spv::OpLoad, spv::OpCompositeExtract, spv::OpFunctionCall,
                          spv::OpVectorExtractDynamic, spv::OpVectorShuffle});
  const Instruction* found = editor.FindInstruction([&](const Instruction& instruction) {
    return instruction.opcode() == opcode && IsData(editor.builder, instruction.type());
  });
  if (found == nullptr) return false;
  Instruction copy = *found;
  copy.set_type(OtherType(editor, copy.type()));
  copy.set_result(editor.builder.NewId());
  editor.builder.Insert(std::move(copy));
  return editor.Broke("a result must have the type that its operands give");
}

bool BreakConstant(Editor& editor) {
  Builder& builder = editor.builder;
  std::vector<Id> types;
  for (const Instruction& global : builder.module().globals()) {
    if (builder.MemberCount(global.result()) != 0 && IsData(builder, global.result()))
      types.push_back(global.result());
  }
  if (types.empty()) return false;
  const Id type = editor.random.Pick(types);
  std::vector<Id> members(builder.MemberCount(type));
  const uint32_t wrong = editor.random.Below(members.size());
  for (uint32_t at = 0; at < members.size(); ++at) {
    const Id member = builder.MemberType(type, at);
    members[at] =
        DrawConstant(builder, editor.random, at == wrong ? OtherType(editor, member) : member);
  }
  builder.Declare(editor.random.Pick({spv::OpConstantComposite, spv::OpSpecConstantComposite}),
                  type, members);
  return editor.Broke("a composite constant must be made of its members' types");
}

bool BreakIndex(Editor& editor) {
  const Builder& builder = editor.builder;
  Instruction* found = editor.FindInstruction([&](const Instruction& instruction) {
    return instruction.opcode() == spv::OpCompositeExtract && IsPure(builder, instruction);
  });
  if (found == nullptr) return false;
  found->mutable_operands(1)->set_literal(builder.MemberCount(builder.TypeOf(Word(*found, 0))));
  return editor.Broke("an extracted member must be within the composite");
}

}  // namespace

bool BreakTypes(Editor& editor) {
  return editor.random.Pick(
      {BreakOperand, BreakUse, BreakUse, BreakUse, BreakResult, BreakConstant, BreakIndex})(editor);
}

}  // namespace sieve
