// The list of mutators.

#ifndef MUTATORS_MUTATORS_H_
#define MUTATORS_MUTATORS_H_

#include <memory>
#include <span>
#include <string_view>

#include "cases/random.h"
#include "mutators/profile.h"

namespace sieve {

// Compiled, valid cases with pipelines, resources and commands.
using Seeds = std::span<const std::shared_ptr<const Case>>;

struct MutationContext {
  Random& random;
  const Profile& profile;
  // What to splice from.
  Seeds donors;
  // An observed run of the case before its mutations, which steers them to code that runs; or null.
  const Expected* observed = nullptr;
};

struct Mutator {
  enum class Kind : uint8_t {
    // The case stays valid, but may need repair to be defined.
    kChangesMeaning,
    // A defined case stays so, and gives the same outputs.
    kKeepsMeaning,
    // Sets Case::broken_rule.
    kBreaksRule,
  };

  std::string_view name;
  Kind kind;
  // Takes a compiled, valid case. Returns false if it found nothing to change; the case is then
  // still valid, and means the same.
  bool (*apply)(Case&, MutationContext&);
  uint32_t default_weight;
};

std::span<const Mutator> Mutators();

}  // namespace sieve

#endif  // MUTATORS_MUTATORS_H_
