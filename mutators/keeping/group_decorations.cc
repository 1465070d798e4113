// Moves all uses of one decoration into a decoration group.

#include "mutators/editor.h"

namespace sieve {

bool GroupDecorations(Editor& editor) {
  Builder& builder = editor.builder;
  auto& preamble = *builder.mutable_module().mutable_preamble();
  std::vector<const Instruction*> choices;
  for (const Instruction& found : preamble) {
    if (found.opcode() != spv::OpDecorate ||
        builder.OpcodeOf(Word(found, 0)) == spv::OpDecorationGroup)
      continue;
    switch (Word(found, 1)) {
      case spv::DecorationRelaxedPrecision:
      case spv::DecorationNoContraction:
      case spv::DecorationDescriptorSet:
      case spv::DecorationRestrict:
        choices.push_back(&found);
    }
  }
  if (choices.empty()) return false;
  Instruction shared = *editor.random.Pick(choices);
  const Id group = builder.NewId();
  Instruction members = MakeInstruction(spv::OpGroupDecorate, 0, 0, {IdOperand(group)});
  for (const Instruction* found : choices) {
    if (Word(*found, 1) == Word(shared, 1) && Word(*found, 2) == Word(shared, 2))
      AppendOperands(members, {Word(*found, 0)}, {});
  }
  for (int at = 1; at < members.operands_size(); ++at)
    builder.RemoveDecoration(Word(members, at), Word(shared, 1));
  shared.mutable_operands(0)->set_id(group);
  builder.AddToPreamble(std::move(shared));
  builder.AddToPreamble(MakeInstruction(spv::OpDecorationGroup, 0, group));
  builder.AddToPreamble(std::move(members));
  return true;
}

}  // namespace sieve
