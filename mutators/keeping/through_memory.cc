// Passes an operand through a new variable.

#include "mutators/editor.h"

namespace sieve {

bool PassThroughMemory(Editor& editor) {
  Builder& builder = editor.builder;
  Random& random = editor.random;
  Operand* operand =
      editor.FindOperand([&](Id value) { return IsPlainData(builder, builder.TypeOf(value)); });
  if (operand == nullptr) return false;
  const Id type = builder.TypeOf(operand->id());
  const bool is_element = random.OneIn(2);
  const Id whole = is_element ? builder.ArrayType(type, 2) : type;
  const Id initializer = random.OneIn(2) ? DrawConstant(builder, random, whole) : 0;
  const Id variable = random.OneIn(3)
                          ? builder.GlobalVariable(spv::StorageClassPrivate, whole, initializer)
                          : builder.LocalVariable(whole, initializer);
  const auto pointer = [&] {
    if (!is_element) return variable;
    return builder.AccessChain(variable, {random.OneIn(3) ? editor.OpaqueZero() : builder.Uint(0)});
  };
  builder.Store(pointer(), operand->id());
  if (is_element && random.OneIn(2)) {
    const Id decoy = editor.DrawValue(type);
    builder.Store(builder.AccessChain(variable, {builder.Uint(1)}), decoy);
  }
  operand->set_id(builder.Load(pointer()));
  return true;
}

}  // namespace sieve
