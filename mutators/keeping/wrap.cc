// Wraps a few instructions in a loop, a switch or a selection that runs them once.

#include "mutators/grafting.h"

namespace sieve {

bool WrapInConstruct(Editor& editor) {
  Builder& builder = editor.builder;
  if (!editor.FindSplit()) return false;
  const bool may_end = !FindExits(builder).empty();
  const Section section = CutOutSection(editor);
  if (editor.random.OneIn(3)) {
    LoopOverSection(editor, section, 1);
    return true;
  }
  const Id middle = section.middle->label();
  const Id rest = section.rest->label();
  if (may_end && editor.random.OneIn(2)) {
    // The other arm must not reach the merge block, or the section would no longer dominate it.
    const Id condition = editor.OpaqueBool(true);
    const Id other = builder.NewId();
    builder.SelectionMerge(rest);
    builder.BranchIf(condition, middle, other);
    builder.StartBlock(other);
    if (editor.random.OneIn(2)) {
      builder.ReturnNull();
    } else {
      builder.Emit(spv::OpUnreachable, 0, {});
    }
  } else {
    const Id selector = editor.random.OneIn(2) ? editor.OpaqueZero() : builder.Uint(0);
    builder.SelectionMerge(rest);
    builder.Switch(selector, middle, {});
  }
  builder.MoveTo({builder.place().function, section.middle, section.middle->instructions_size()});
  builder.Branch(rest);
  return true;
}

}  // namespace sieve
