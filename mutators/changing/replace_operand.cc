// Replaces an operand by another value in scope, or by a constant.

#include "mutators/editor.h"

namespace sieve {

bool ReplaceOperand(Editor& editor) {
  Operand* operand = editor.FindOperand([](Id) { return true; });
  if (operand == nullptr) return false;
  const Id old = operand->id();
  const Id type = editor.builder.TypeOf(old);
  operand->set_id(editor.random.OneIn(10) ? editor.builder.Null(type) : editor.DrawValue(type));
  return operand->id() != old;
}

}  // namespace sieve
