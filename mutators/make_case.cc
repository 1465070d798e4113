#include "mutators/make_case.h"

#include <algorithm>

#include "cases/builder_parts.h"
#include "mutators/generation/generate.h"
#include "mutators/repair.h"
#include "programs/make_program.h"

namespace sieve {
namespace {

// Far above what a generated case needs, yet quick to reach if a mutation makes a loop endless.
constexpr uint64_t kUsualSteps = 200'000;
// Seeds that take longer are mutated only in ways that keep their meaning.
constexpr uint64_t kMostSeedSteps = 5'000'000;
constexpr int kMostTries = 3;
// For a case that fits the profile, which is far cheaper to tell than whether it is defined.
constexpr int kMostDraws = 40;
// Repeated mutation only grows a case, and large cases are slow to judge and to reduce.
constexpr size_t kMostGeneratedInstructions = 1500;
// A program can be made smaller than this, but no larger.
constexpr uint32_t kUsualProgramInstructions = 500;
// Of all cases, against the sum of the mutators' weights.
constexpr uint32_t kFreshPerMutated = 2;

ReferenceOptions LimitedTo(ReferenceOptions options, uint64_t steps) {
  options.step_limit = std::min(options.step_limit, steps);
  options.samples_open_orders = false;
  return options;
}

bool HasProblem(const Expected& expected, Problem::Kind kind) {
  return std::ranges::contains(expected.problems, kind, &Problem::kind);
}

// A case that returns before all its stores can show no wrong value.
bool WritesAny(const Expected& expected) {
  return !std::ranges::all_of(expected.written, &std::vector<WrittenRange>::empty);
}

MadeCase Generate(Random& random, const Profile& profile) {
  const uint64_t steps = std::max<uint64_t>(kUsualSteps, 300ULL * profile.instructions);
  MadeCase result;
  for (int tries = 0; tries < kMostTries; ++tries) {
    for (int draws = 0; draws < kMostDraws; ++draws) {
      result.made = GenerateFromSwarm(random, DrawSwarm(random, profile));
      if (profile.Fits(result.made)) break;
    }
    result.made.mutable_origin()->add_mutators(std::string(kGenerated));
    result.expected = Repair(result.made, random, LimitedTo(profile.reference, steps));
    if (result.expected.IsConclusive() && WritesAny(result.expected)) break;
  }
  return result;
}

// A mutant is no longer what its source text says, nor what its script expects.
Case CopyForMutation(const Case& seed) {
  Case copy = seed;
  for (Module& module : *copy.mutable_modules()) {
    module.clear_source();
    module.clear_script_passes();
  }
  EraseIf(*copy.mutable_commands(), [](const Command& command) { return command.has_expect(); });
  return copy;
}

// Returns whether any of them fired.
bool ApplySome(Case& changed, MutationContext& context, std::span<const uint32_t> weights,
               size_t first) {
  bool has_fired = false;
  size_t next = first;
  for (int left = context.random.Pick({1, 2, 3, 4, 6, 10}); left > 0; --left) {
    const Mutator& mutator = Mutators()[next];
    if (weights[next] != 0 && mutator.apply(changed, context)) {
      changed.mutable_origin()->add_mutators(std::string(mutator.name));
      has_fired = true;
    }
    if (!context.random.OneIn(3)) next = context.random.Weighted(weights);
  }
  return has_fired;
}

std::vector<uint32_t> WithoutRuleBreakers(std::vector<uint32_t> weights) {
  for (size_t at = 0; at < Mutators().size(); ++at) {
    if (Mutators()[at].kind == Mutator::Kind::kBreaksRule) weights[at] = 0;
  }
  return weights;
}

std::optional<MadeCase> Mutate(Random& random, const Profile& profile, const Case& seed,
                               Seeds corpus, std::vector<uint32_t> weights, size_t first) {
  // A program's SPIR-V is only there to say what its text should do.
  if (programs::HasProgram(seed)) return std::nullopt;
  if (seed.modules().empty() || (!seed.origin().mutators().empty() &&
                                 CountInstructions(seed.modules(0)) > kMostGeneratedInstructions)) {
    return std::nullopt;
  }
  MadeCase result = {CopyForMutation(seed)};
  result.made.mutable_origin()->clear_mutators();
  ReferenceOptions observing = LimitedTo(profile.reference, kMostSeedSteps);
  observing.observe = true;
  const Expected before = RunReference(result.made, observing);
  const bool is_beyond_reference = HasProblem(before, Problem::Kind::kUnsupported) ||
                                   HasProblem(before, Problem::Kind::kStepLimit);
  if (is_beyond_reference) {
    result.original = result.made;
    for (size_t at = 0; at < weights.size(); ++at) {
      if (Mutators()[at].kind != Mutator::Kind::kKeepsMeaning) weights[at] = 0;
    }
    if (std::ranges::max(weights) == 0) return std::nullopt;
  }
  MutationContext context = {random, profile, corpus, is_beyond_reference ? nullptr : &before};
  if (!ApplySome(result.made, context, weights, first) || !profile.Fits(result.made))
    return std::nullopt;
  if (is_beyond_reference) {
    result.expected = RunReference(result.made, LimitedTo(profile.reference, kMostSeedSteps));
    return result;
  }
  const uint64_t steps = (kUsualSteps / 4) + (4 * before.steps);
  result.expected = Repair(result.made, random, LimitedTo(profile.reference, steps));
  // A seed's own open results are no reason to pass it over.
  const bool is_no_worse = result.expected.IsConclusive() ||
                           (!before.IsConclusive() && result.expected.finished &&
                            !HasProblem(result.expected, Problem::Kind::kUndefinedBehaviour));
  if (!is_no_worse || (WritesAny(before) && !WritesAny(result.expected))) return std::nullopt;
  return result;
}

const Case& PickFitting(Random& random, const Profile& profile, Seeds corpus) {
  for (int draws = 1;; ++draws) {
    const Case& seed = *random.Pick(corpus);
    if (draws == kMostDraws || profile.Fits(seed)) return seed;
  }
}

bool WantsProgram(Random& random, const Profile& profile) {
  return profile.program_percent != 0 && random.Percent(profile.program_percent);
}

// A mutant of the seed if that is a program, else a fresh one.
MadeCase MakeProgram(Random& random, const Profile& profile, const Case* seed = nullptr) {
  const programs::ProgramOptions options = {
      profile.program_apis, [&](uint32_t capability) { return profile.Allows(capability); },
      profile.reference,
      profile.instructions == 0
          ? 100
          : std::clamp(100 * profile.instructions / kUsualProgramInstructions, 1U, 100U)};
  std::optional<programs::ProgramCase> program;
  if (seed != nullptr) program = programs::MutateProgramCase(random, options, *seed);
  if (!program) program = programs::GenerateProgramCase(random, options);
  return {std::move(program->made), std::move(program->expected)};
}

}  // namespace

std::vector<uint32_t> DefaultWeights() {
  std::vector<uint32_t> weights;
  uint32_t total = 0;
  for (const Mutator& mutator : Mutators()) {
    weights.push_back(mutator.default_weight);
    if (mutator.kind != Mutator::Kind::kBreaksRule) total += mutator.default_weight;
  }
  weights.push_back(kFreshPerMutated * total);
  return weights;
}

MadeCase MakeCase(Random& random, const Profile& profile, Seeds corpus,
                  std::span<const uint32_t> given) {
  if (WantsProgram(random, profile)) {
    const bool mutates = !corpus.empty() && random.OneIn(4);
    return MakeProgram(random, profile, mutates ? random.Pick(corpus).get() : nullptr);
  }
  std::vector<uint32_t> weights = WithoutRuleBreakers(
      given.empty() ? DefaultWeights() : std::vector(given.begin(), given.end()));
  const size_t count = Mutators().size();
  const size_t first =
      corpus.empty() || std::ranges::max(weights) == 0 ? count : random.Weighted(weights);
  weights.resize(count);
  for (int tries = 0; first != count && tries < kMostTries; ++tries) {
    const Case& seed = PickFitting(random, profile, corpus);
    if (auto mutated = Mutate(random, profile, seed, corpus, weights, first))
      return std::move(*mutated);
  }
  return Generate(random, profile);
}

std::optional<MadeCase> MutateCase(Random& random, const Profile& profile, const Case& seed,
                                   Seeds donors, bool splices) {
  if (WantsProgram(random, profile)) return MakeProgram(random, profile, &seed);
  std::vector<uint32_t> weights = WithoutRuleBreakers(DefaultWeights());
  weights.resize(Mutators().size());
  std::vector<uint32_t> firsts = weights;
  for (size_t at = 0; splices && at < firsts.size(); ++at) {
    if (!Mutators()[at].name.starts_with("splice-")) firsts[at] = 0;
  }
  const size_t first = random.Weighted(firsts);
  return Mutate(random, profile, seed, donors, std::move(weights), first);
}

Case GenerateCase(Random& random, const Profile& profile) {
  return (WantsProgram(random, profile) ? MakeProgram(random, profile) : Generate(random, profile))
      .made;
}

std::optional<Case> BreakOneRule(const Case& valid, Random& random) {
  std::vector<const Mutator*> breakers;
  for (const Mutator& mutator : Mutators()) {
    if (mutator.kind == Mutator::Kind::kBreaksRule) breakers.push_back(&mutator);
  }
  random.Shuffle(breakers);
  const Profile profile;
  MutationContext context = {random, profile};
  Case broken = CopyForMutation(valid);
  for (const Mutator* mutator : breakers) {
    if (!mutator->apply(broken, context)) continue;
    broken.mutable_origin()->add_mutators(std::string(mutator->name));
    return broken;
  }
  return std::nullopt;
}

}  // namespace sieve
