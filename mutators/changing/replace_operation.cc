// Replaces an operation by another of the same prototype.

#include "mutators/editor.h"

namespace sieve {

bool ReplaceOperation(Editor& editor) {
  Builder& builder = editor.builder;
  std::vector<uint32_t> choices;
  Instruction* found = editor.FindInstruction([&](const Instruction& instruction) {
    const Operation* old = FindOperation(OperationCode(builder, instruction));
    if (old == nullptr || old->prototype.Has(type_rules::kOwnRule) || !IsPure(builder, instruction))
      return false;
    for (const Operation& other : Operations()) {
      if (&other != old && other.prototype == old->prototype && other.widths <= old->widths &&
          other.capability == old->capability &&
          !editor.context.profile.avoided_operations.contains(other.code) &&
          (other.precision <= old->precision ||
           other.precision <= Operation::Precision::kFormula)) {
        choices.push_back(other.code);
      }
    }
    return !choices.empty();
  });
  if (found == nullptr) return false;
  std::vector<Id> operands;
  for (int at = found->opcode() == spv::OpExtInst ? 2 : 0; at < found->operands_size(); ++at) {
    operands.push_back(Word(*found, at));
  }
  for (const uint32_t decoration : {spv::DecorationNoSignedWrap, spv::DecorationNoUnsignedWrap}) {
    builder.RemoveDecoration(found->result(), decoration);
  }
  builder.Rewrite(*found, editor.random.Pick(choices), operands);
  return true;
}

}  // namespace sieve
