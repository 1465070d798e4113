// Passes an operand through freshly generated code.

#include "mutators/grafting.h"

namespace sieve {

bool InsertCode(Editor& editor) {
  Builder& builder = editor.builder;
  Operand* operand = editor.FindOperand([&](Id value) {
    return !IsConstant(builder, value) && IsPlainData(builder, builder.TypeOf(value));
  });
  if (operand == nullptr) return false;
  const Id old = operand->id();
  const bool may_branch = builder.CanSplitBlock() && editor.random.OneIn(2);
  const Id rest = may_branch ? builder.SplitBlock().label() : 0;
  operand->set_id(Blend(editor, AddGeneratedCode(editor, old, may_branch), old));
  if (may_branch) builder.Branch(rest);
  return true;
}

}  // namespace sieve
