#include "targets/tools/driver.h"

#include "cases/grammar.h"
#include "cases/strings.h"
#include "cases/text.h"
#include "targets/entry_point.h"

namespace sieve::tools {

// Only Mesa's version tells: "Mesa 22.3.6".
uint32_t DriverTool::ReleaseYear(std::string_view said) const {
  const size_t mesa = said.rfind("Mesa ");
  const uint32_t major = mesa != std::string_view::npos ? NumberBeforeDot(said.substr(mesa)) : 0;
  return major != 0 ? 2000 + major : 0;
}

Reason DriverTool::WhyUnsupported(const Stage& /*stage*/, const Case& /*input*/,
                                  const Module& module) const {
  const Index index(module);
  std::unordered_set<Id> reached;
  for (const Instruction& instruction : module.preamble()) {
    if (instruction.opcode() == spv::OpExtInstImport &&
        !ContainsAny(Text(instruction, 0), {"GLSL.std.450", "NonSemantic.", "SPV_"})) {
      return Format("drivers do not take the instruction set {}", Text(instruction, 0));
    }
    if (instruction.opcode() == spv::OpEntryPoint)
      reached.merge(ReachedIds(index, Word(instruction, 1)));
  }
  for (const Descriptor& descriptor : FindDescriptors(index)) reached.erase(descriptor.variable);
  for (const Instruction& global : module.globals()) {
    const bool is_variable =
        global.opcode() == spv::OpVariable || global.opcode() == spv::OpUntypedVariableKHR;
    if (!is_variable || !reached.contains(global.result())) continue;
    if (Word(global, 0) == spv::StorageClassAtomicCounter) return "a case has no atomic counters";
    if (Word(global, 0) != spv::StorageClassUniformConstant) continue;
    if (index.Decoration(global.result(), spv::DecorationBuiltIn)) {
      return "a case cannot fill a descriptor heap";
    }
    return Format("a case cannot bind a uniform of {}",
                  OpcodeName(index.OpcodeOf(index.Pointee(global.type()))));
  }
  return std::nullopt;
}

}  // namespace sieve::tools
