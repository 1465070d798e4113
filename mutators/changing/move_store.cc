// Moves or repeats a store further down, past loads that it may alias.

#include "cases/control_flow.h"
#include "mutators/editor.h"

namespace sieve {

bool MoveStore(Editor& editor) {
  Builder& builder = editor.builder;
  const Instruction* found = editor.FindInstruction([&](const Instruction& instruction) {
    return instruction.opcode() == spv::OpStore &&
           IsData(builder, builder.TypeOf(Word(instruction, 1)));
  });
  if (found == nullptr) return false;
  Place place = builder.place();
  const bool repeats = editor.random.OneIn(2);
  Instruction store = repeats ? *found : builder.Take();
  const ControlFlow flow(*place.function);
  const int home = BlockNumber(*place.function, *place.block);
  const int other = static_cast<int>(editor.random.Below(place.function->blocks_size()));
  if (other != home && flow.Dominates(home, other)) {
    place.block = place.function->mutable_blocks(other);
    place.position = FirstFreePosition(*place.block);
  }
  place.position =
      static_cast<int>(editor.random.Between(place.position, LastFreePosition(*place.block)));
  builder.MoveTo(place);
  if (repeats) store.mutable_operands(1)->set_id(editor.DrawValue(builder.TypeOf(Word(store, 1))));
  builder.Insert(std::move(store));
  return true;
}

}  // namespace sieve
