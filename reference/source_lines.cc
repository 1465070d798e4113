#include "reference/source_lines.h"

#include <ranges>

#include "cases/instruction.h"
#include "cases/strings.h"

namespace sieve::reference {
namespace {

const Instruction* LineBefore(const Module& module, const Instruction& wanted) {
  const Instruction* latest = nullptr;
  const Instruction* found = nullptr;
  ForEachInstruction(module, [&](const Instruction& instruction) {
    if (&instruction == &wanted) found = latest;
    if (instruction.opcode() == spv::OpLine) latest = &instruction;
    if (instruction.opcode() == spv::OpNoLine || IsTerminator(instruction.opcode()))
      latest = nullptr;
  });
  return found;
}

std::string TextOfFile(const Module& module, Id file) {
  std::string text;
  bool is_of_file = false;
  for (const Instruction& instruction : module.preamble()) {
    if (instruction.opcode() == spv::OpSource) {
      is_of_file = Word(instruction, 2) == file;
      if (is_of_file) text = Text(instruction, 3);
    } else if (instruction.opcode() == spv::OpSourceContinued && is_of_file) {
      text += Text(instruction, 0);
    }
  }
  return text;
}

}  // namespace

std::string SourceLineOf(const Module& module, const Instruction& instruction) {
  const Instruction* line = LineBefore(module, instruction);
  if (line == nullptr) return "";
  const std::string text = TextOfFile(module, Word(*line, 0));
  uint32_t number = 1;
  // A #line that names a file starts text that was included.
  bool is_included = false;
  for (const auto part : std::views::split(text, '\n')) {
    const std::string_view code = Trim(std::string_view(part));
    const std::vector<std::string_view> words = SplitAt(code, ' ');
    if (words.size() >= 2 && words[0] == "#line") {
      number = ParseUnsigned(words[1]).value_or(0);
      if (words.size() > 2) is_included = words[2] != "0";
    } else if (number++ + module.source().line_offset() == Word(*line, 1) && !is_included &&
               !code.starts_with("//")) {
      return AsUtf8(code);
    }
  }
  return "";
}

}  // namespace sieve::reference
