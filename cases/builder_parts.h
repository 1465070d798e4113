// Small edits of instructions and lists, for the builder and its users.

#ifndef CASES_BUILDER_PARTS_H_
#define CASES_BUILDER_PARTS_H_

#include <algorithm>

#include "cases/builder.h"
#include "cases/scalars.h"

namespace sieve {

// Adds an empty element. The others keep their addresses.
template <typename Element>
Element& InsertAt(google::protobuf::RepeatedPtrField<Element>& list, int position) {
  Element& added = *list.Add();
  std::rotate(list.pointer_begin() + position, list.pointer_end() - 1, list.pointer_end());
  return added;
}

// Returns how many went. The others keep their order and addresses.
template <typename Element, typename Predicate>
int EraseIf(google::protobuf::RepeatedPtrField<Element>& list, Predicate matches) {
  int kept = 0;
  for (int at = 0; at < list.size(); ++at) {
    if (!matches(list.Get(at))) list.SwapElements(kept++, at);
  }
  const int removed = list.size() - kept;
  list.DeleteSubrange(kept, removed);
  return removed;
}

// The capability that a scalar or vector type needs; Shader for the plain ones.
uint32_t CapabilityOf(Shape shape);

inline void AppendOperands(Instruction& instruction, WordList ids, WordList literals) {
  for (const Id id : ids) instruction.add_operands()->set_id(id);
  for (const uint32_t literal : literals) instruction.add_operands()->set_literal(literal);
}

// Replaces all but the result.
inline void Fill(Instruction& instruction, uint32_t opcode, Id type, WordList ids,
                 WordList literals) {
  instruction.set_opcode(opcode);
  instruction.set_type(type);
  instruction.clear_operands();
  AppendOperands(instruction, ids, literals);
}

// Appends a literal of that scalar type. A narrow signed one is sign-extended to fill its word.
inline void AppendNumber(Instruction& instruction, Shape shape, uint64_t bits) {
  bits = shape.is_signed ? SignExtend(bits, shape.width) : bits & WidthMask(shape.width);
  AppendOperands(instruction, {}, {static_cast<uint32_t>(bits)});
  if (shape.width == 64) AppendOperands(instruction, {}, {static_cast<uint32_t>(bits >> 32)});
}

}  // namespace sieve

#endif  // CASES_BUILDER_PARTS_H_
