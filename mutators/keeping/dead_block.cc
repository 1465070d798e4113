// Adds a block that never runs, with generated code, stores and perhaps a jump.

#include "mutators/grafting.h"

namespace sieve {
namespace {

// Optimisers must assume that these may happen.
void AddStores(Editor& editor) {
  Builder& builder = editor.builder;
  for (const Id value : builder.ValuesInScope()) {
    const Id pointee = builder.Pointee(builder.TypeOf(value));
    if (builder.OpcodeOf(value) == spv::OpVariable && IsData(builder, pointee) &&
        !builder.Decoration(value, spv::DecorationNonWritable) && editor.random.OneIn(3)) {
      builder.Store(value, editor.DrawValue(pointee));
    }
  }
}

}  // namespace

bool AddDeadBlock(Editor& editor) {
  Random& random = editor.random;
  if (!editor.FindSplit()) return false;
  const std::vector<Id> exits = FindExits(editor.builder);
  std::optional<Id> exit;
  if (!exits.empty() && !random.OneIn(3)) exit = random.Pick(exits);
  const Id condition = random.OneIn(4) ? editor.builder.Bool(false) : editor.OpaqueBool(false);
  const auto arm = [&] {
    if (random.OneIn(2)) AddGeneratedCode(editor, 0, true);
    AddStores(editor);
  };
  InsertIf(editor, condition, arm, exit);
  return true;
}

}  // namespace sieve
