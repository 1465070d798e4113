// Making cases. Everything here is thread-safe, and depends only on its arguments.

#ifndef MUTATORS_MAKE_CASE_H_
#define MUTATORS_MAKE_CASE_H_

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "cases/random.h"
#include "mutators/mutators.h"
#include "mutators/profile.h"

namespace sieve {

// What Origin::mutators holds for a fresh case.
inline constexpr std::string_view kGenerated = "generate";

struct MadeCase {
  Case made;
  // The reference's run of `made`. Its problems point into `made`, and survive a move of the whole
  // but not a copy.
  Expected expected;
  // Set if the reference cannot run the seed. Only mutators that keep meaning were applied then,
  // so `made` must give the same outputs as this.
  std::optional<Case> original;
};

// One for each of Mutators(), and a last one for fresh generation.
std::vector<uint32_t> DefaultWeights();

// A valid case, fresh or mutated from the corpus, and repaired. The weights are as DefaultWeights,
// which stand in if there are none; those of mutators that break a rule are ignored.
MadeCase MakeCase(Random& random, const Profile& profile, Seeds corpus,
                  std::span<const uint32_t> weights = {});

// A repaired mutant of one valid case, or nothing if no mutator gave one. With `splices`, the first
// mutator is one that takes code from a donor.
std::optional<MadeCase> MutateCase(Random& random, const Profile& profile, const Case& seed,
                                   Seeds donors, bool splices = false);

// A fresh, repaired case.
Case GenerateCase(Random& random, const Profile& profile);

// A copy that breaks one rule which a validator must check, named in Case::broken_rule.
std::optional<Case> BreakOneRule(const Case& valid, Random& random);

}  // namespace sieve

#endif  // MUTATORS_MAKE_CASE_H_
