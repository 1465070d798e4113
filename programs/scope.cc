#include "programs/scope.h"

#include <algorithm>

namespace sieve::programs {

bool Scope::Name::IsWritable() const {
  if (buffer != nullptr) return buffer->kind() == Buffer::STORAGE;
  return variable->kind() != Variable::CONSTANT && variable->kind() != Variable::SPECIALIZED;
}

void Scope::Close() {
  names_.resize(starts_.back());
  starts_.pop_back();
}

bool Scope::Declare(const Variable& variable, Constness constness, const Buffer* buffer) {
  std::string text = NameOf(variable);
  if (variable.id() >= kMostVariables || IsInInnermost(text) ||
      !symbols_.variables.try_emplace(variable.id(), &variable, buffer).second)
    return false;
  names_.push_back({{&variable, buffer}, std::move(text), constness});
  return true;
}

void Scope::Define(const Function& function, Effects effects) {
  std::bitset<kMostVariables> globals;
  for (const Name& name : names_) globals.set(name.variable->id());
  calls_[function.id()] = {effects.reads & globals, effects.writes & globals};
  symbols_.functions[function.id()] = &function;
}

bool Scope::IsInInnermost(std::string_view text) const {
  return std::ranges::contains(names().subspan(IsGlobal() ? 0 : starts_.back()), text, &Name::text);
}

bool Scope::Hides(std::string_view text) const {
  return std::ranges::contains(names_, text, &Name::text);
}

const Scope::Name* Scope::FindVariable(uint32_t id) const {
  const auto found =
      std::ranges::find(names_, id, [](const Name& name) { return name.variable->id(); });
  return found != names_.end() &&
                 !std::ranges::contains(found + 1, names_.end(), found->text, &Name::text)
             ? &*found
             : nullptr;
}

const Effects* Scope::EffectsOf(uint32_t function) const {
  const auto found = calls_.find(function);
  return found != calls_.end() && !Hides(NameOf(*symbols_.functions.at(function))) ? &found->second
                                                                                   : nullptr;
}

}  // namespace sieve::programs
