#include "mutators/annotations.h"

#include <array>

namespace sieve {
namespace {

// Front ends emit all of these; a translator must keep them from clashing with each other and
// with the words of its own language.
constexpr std::array<std::string_view, 16> kNames = {
    "a", "a",  "i",    "x",     "value", "param", "main", "",
    "_", "_7", "a__b", "f(i1;", "min",   "input", "gl_x", "float"};

}  // namespace

void AddDebugInformation(Builder& builder, Random& random) {
  const Id file = builder.NewId();
  builder.AddToPreamble(MakeInstruction(spv::OpString, 0, file, {TextOperand("case.comp")}));
  std::vector<Id> named;
  ForEachInstruction(builder.module(), [&](const Instruction& found) {
    const bool is_declaration = found.opcode() == spv::OpVariable ||
                                found.opcode() == spv::OpFunction ||
                                found.opcode() == spv::OpTypeStruct;
    if ((is_declaration || found.type() != 0) && builder.NameOf(found.result()).empty() &&
        random.OneIn(is_declaration ? 2 : 12)) {
      named.push_back(found.result());
    }
  });
  for (const Id id : named) {
    builder.AddToPreamble(
        MakeInstruction(spv::OpName, 0, 0, {IdOperand(id), TextOperand(random.Pick(kNames))}));
  }
  for (Function& function : *builder.mutable_module().mutable_functions()) {
    for (Block& block : *function.mutable_blocks()) {
      if (random.OneIn(2)) continue;
      const int position = random.Between(FirstFreePosition(block), LastFreePosition(block));
      builder.MoveTo({&function, &block, position});
      if (random.OneIn(5)) {
        builder.Emit(spv::OpNoLine, 0, {});
      } else {
        builder.Emit(spv::OpLine, 0, {file}, {random.Between(1, 99), 0});
      }
    }
  }
}

}  // namespace sieve
