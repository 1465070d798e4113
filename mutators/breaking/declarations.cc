// Repeats, leaves out or spoils something that a module declares outside its functions.

#include <algorithm>

#include "mutators/editor.h"

namespace sieve {
namespace {

Instruction* FindInPreamble(Editor& editor,
                            const std::function<bool(const Instruction&)>& matches) {
  std::vector<Instruction*> found;
  for (Instruction& instruction : *editor.builder.mutable_module().mutable_preamble()) {
    if (matches(instruction)) found.push_back(&instruction);
  }
  return found.empty() ? nullptr : editor.random.Pick(found);
}

bool RepeatDecoration(Editor& editor) {
  const Instruction* found = FindInPreamble(editor, [](const Instruction& instruction) {
    const int decoration = instruction.opcode() == spv::OpDecorate ? 1 : 2;
    return (instruction.opcode() == spv::OpDecorate ||
            instruction.opcode() == spv::OpMemberDecorate) &&
           std::ranges::contains(
               WordList{spv::DecorationOffset, spv::DecorationArrayStride, spv::DecorationBinding,
                        spv::DecorationSpecId, spv::DecorationNoContraction},
               Word(instruction, decoration));
  });
  if (found == nullptr) return false;
  editor.builder.AddToPreamble(*found);
  return editor.Broke("an id or a member may have each decoration only once");
}

bool BreakLocalSize(Editor& editor) {
  Instruction* found = FindInPreamble(editor, [](const Instruction& instruction) {
    return instruction.opcode() == spv::OpExecutionMode &&
           Word(instruction, 1) == spv::ExecutionModeLocalSize;
  });
  const Instruction* overruling = FindInPreamble(editor, [](const Instruction& instruction) {
    return instruction.opcode() == spv::OpDecorate &&
           Word(instruction, 1) == spv::DecorationBuiltIn &&
           Word(instruction, 2) == spv::BuiltInWorkgroupSize;
  });
  if (found == nullptr || overruling != nullptr) return false;
  if (editor.random.OneIn(2)) {
    editor.builder.AddToPreamble(*found);
    return editor.Broke("an entry point may have each execution mode only once");
  }
  found->mutable_operands(static_cast<int>(editor.random.Between(2, 4)))->set_literal(0);
  return editor.Broke("a workgroup must not be empty");
}

// The operands of OpEntryPoint before its interface.
constexpr int kFirstOfInterface = 3;

bool BreakInterface(Editor& editor) {
  const Builder& builder = editor.builder;
  Instruction* entry = FindInPreamble(editor, [](const Instruction& instruction) {
    return instruction.opcode() == spv::OpEntryPoint &&
           instruction.operands_size() > kFirstOfInterface;
  });
  if (entry == nullptr) return false;
  const Id variable =
      Word(*entry,
           static_cast<int>(editor.random.Between(kFirstOfInterface, entry->operands_size() - 1)));
  if (builder.HasVersion(4) && editor.random.OneIn(2)) {
    entry->add_operands()->set_id(variable);
    return editor.Broke("an interface must not list a variable twice");
  }
  bool is_used = false;
  ForEachInFunction(*builder.FindFunction(Word(*entry, 1)), [&](const Instruction& found) {
    is_used |= (found.opcode() == spv::OpAccessChain || found.opcode() == spv::OpLoad) &&
               Word(found, 0) == variable;
  });
  if (!is_used) return false;
  EraseIf(*entry->mutable_operands(), [&](const Operand& one) { return one.id() == variable; });
  return editor.Broke("an interface must list the variables that its entry point uses");
}

bool RepeatType(Editor& editor) {
  Builder& builder = editor.builder;
  const Shape shape = WithCount(kUintShape, editor.random.Between(1, 4));
  Instruction twin = builder.Definition(builder.TypeFor(shape));
  twin.clear_result();
  builder.Declare(std::move(twin));
  return editor.Broke("a scalar or vector type may be declared only once");
}

bool DeclareEmptyArray(Editor& editor) {
  Builder& builder = editor.builder;
  const Id element = builder.UintType();
  const Id length = builder.Constant(builder.TypeFor(kIntShape), editor.random.Pick({0, -1}));
  builder.Declare(spv::OpTypeArray, 0, {element, length});
  return editor.Broke("an array must have at least one element");
}

}  // namespace

bool BreakDeclarations(Editor& editor) {
  return editor.random.Pick({RepeatDecoration, BreakLocalSize, BreakInterface, BreakInterface,
                             RepeatType, DeclareEmptyArray})(editor);
}

}  // namespace sieve
