#include "cases/grammar.h"

#include <algorithm>

#include "cases/result.h"

namespace sieve::grammar {
namespace {

using enum Category;
using enum Quantity;

#include "cases/grammar_tables.inc"

}  // namespace

const Entry* Kind::Find(uint32_t value) const {
  const auto found = std::ranges::lower_bound(entries, value, {}, &Entry::value);
  return found != entries.end() && found->value == value ? &*found : nullptr;
}

const Entry* Kind::Find(std::string_view name_or_alias) const {
  const auto found = std::ranges::find_if(entries, [&](const Entry& entry) {
    return entry.name == name_or_alias || std::ranges::contains(entry.aliases, name_or_alias);
  });
  return found != entries.end() ? &*found : nullptr;
}

std::string Kind::NameOf(uint32_t value) const {
  const Entry* entry = Find(value);
  return entry != nullptr ? std::string(entry->name) : std::to_string(value);
}

const Kind& Opcodes() { return kCoreInstructions; }

const Kind& GlslOpcodes() { return kGlslInstructions; }

const Kind& OperandKind(std::string_view name) {
  const auto* found = std::ranges::find(kOperandKinds, name, &Kind::name);
  Check(found != std::end(kOperandKinds), "the operand kind exists");
  return **found;
}

}  // namespace sieve::grammar
