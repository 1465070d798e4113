#include "cases/operand_walker.h"

#include <ranges>

namespace sieve::grammar {

void OperandWalker::Start(uint32_t opcode) {
  pending_.clear();
  if (const Entry* entry = Opcodes().Find(opcode)) Push(entry->parameters);
}

const Kind* OperandWalker::Next() {
  if (pending_.empty()) return nullptr;
  const Parameter next = pending_.back();
  if (next.quantity != Quantity::kAny) pending_.pop_back();
  if (next.kind->category != Category::kPair) return next.kind;
  Push(next.kind->parts);
  return Next();
}

void OperandWalker::Saw(const Kind& kind, uint32_t value) {
  const auto push_entry = [this](const Entry* entry) {
    if (entry != nullptr) Push(entry->parameters);
  };
  if (kind.category == Category::kValueEnum) push_entry(kind.Find(value));
  if (kind.category == Category::kSpecConstantOpcode) push_entry(Opcodes().Find(value));
  if (kind.category != Category::kBitEnum) return;
  for (uint32_t bit = 1U << 31; bit != 0; bit >>= 1) {
    if ((value & bit) != 0) push_entry(kind.Find(bit));
  }
}

bool OperandWalker::NeedsMore() const {
  return !pending_.empty() && pending_.back().quantity == Quantity::kOne;
}

void OperandWalker::Push(std::span<const Parameter> parameters) {
  for (const Parameter& parameter : std::views::reverse(parameters)) {
    const Category category = parameter.kind->category;
    if (category != Category::kResultType && category != Category::kResult) {
      pending_.push_back(parameter);
    }
  }
}

}  // namespace sieve::grammar
