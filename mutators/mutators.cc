#include "mutators/mutators.h"

#include "mutators/editor.h"

namespace sieve {

#define MUTATOR(function, name, kind, weight) bool function(Editor& editor);
#include "mutators/list.inc"
#undef MUTATOR

namespace {

template <bool (*kEdit)(Editor&)>
bool Apply(Case& changed, MutationContext& context) {
  if (changed.modules().empty()) return false;
  Editor editor(changed, context);
  return kEdit(editor);
}

constexpr Mutator kMutators[] = {
#define MUTATOR(function, name, kind, weight) {name, Mutator::Kind::kind, Apply<function>, weight},
#include "mutators/list.inc"
#undef MUTATOR
};

}  // namespace

std::span<const Mutator> Mutators() { return kMutators; }

}  // namespace sieve
