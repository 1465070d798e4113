// Adds a conditional break, continue or return.

#include "mutators/grafting.h"

namespace sieve {

bool InsertJump(Editor& editor) {
  Builder& builder = editor.builder;
  if (!editor.FindSplit()) return false;
  const std::vector<Id> exits = FindExits(builder);
  if (exits.empty()) return false;
  const Id type = builder.TypeFor(editor.random.OneIn(2) ? kIntShape : kUintShape);
  const Id boolean = builder.BoolType();
  const Id condition =
      builder.Emit(spv::OpIEqual, boolean,
                   {editor.DrawValue(type), builder.Constant(type, editor.random.Below(4))});
  InsertIf(editor, condition, [] {}, editor.random.Pick(exits));
  return true;
}

}  // namespace sieve
