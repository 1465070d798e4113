#include "campaign/refusals.h"

#include <algorithm>

#include "campaign/fitting.h"

namespace sieve {
namespace {

constexpr size_t kKeptRefusals = 1024;
// A lesson explains at least this many refusals that no other does.
constexpr uint64_t kLeastExplained = 3;
// Of the cases with the trait, at most one in this many got through.
constexpr uint64_t kRarelyThrough = 3;
constexpr uint32_t kCasesPerTrial = 32;

}  // namespace

std::optional<Fate> FateOf(const Case& made, const std::string& name, const Target& target,
                           Verdict verdict) {
  if (std::ranges::all_of(target.stages, &std::string::empty, &Stage::program)) return std::nullopt;
  using enum Verdict;
  Fate fate = {.target = name,
               .got_through = verdict != kUnsupported && verdict != kRejected &&
                              verdict != kCrash && verdict != kInvalidOutput};
  for (const Module& module : made.modules()) fate.traits.merge(TraitsOf(module));
  return fate;
}

Profile Heeding(Profile profile, const Lessons& lessons, const std::string& target,
                Random& random) {
  const auto found = lessons.find(target);
  if (found != lessons.end() && !random.OneIn(kCasesPerTrial))
    Narrow(profile, {.refused = found->second});
  return profile;
}

void Refusals::Note(const Fate& fate) {
  Record& record = records_[fate.target];
  for (const Trait& trait : fate.traits) {
    Counts& counts = record.by_trait[trait];
    ++(fate.got_through ? counts.through : counts.stopped);
  }
  if (fate.got_through) {
    ++record.through;
    return;
  }
  record.stopped.push_back(fate.traits);
  if (record.stopped.size() > kKeptRefusals) record.stopped.pop_front();
}

// Takes the trait that explains the most refusals, then the same among the rest. So one that only
// came along with a refused trait is not blamed.
Traits Refusals::Explain(const Record& record) {
  Traits suspects;
  for (const auto& [trait, counts] : record.by_trait) {
    // What most of the successes have too cannot be done without.
    if (counts.through * kRarelyThrough <= counts.through + counts.stopped &&
        counts.through * kRarelyThrough < record.through)
      suspects.insert(trait);
  }
  std::vector<const Traits*> unexplained;
  for (const Traits& traits : record.stopped) unexplained.push_back(&traits);
  for (Traits lessons;;) {
    const Trait* best = nullptr;
    int64_t best_worth = kLeastExplained - 1;
    for (const Trait& trait : suspects) {
      const int64_t explained = std::ranges::count_if(
          unexplained, [&](const Traits* one) { return one->contains(trait); });
      // Each success that avoiding it would have cost counts against it.
      const int64_t worth = explained - static_cast<int64_t>((kRarelyThrough - 1) *
                                                             record.by_trait.at(trait).through);
      if (worth <= best_worth) continue;
      best = &trait;
      best_worth = worth;
    }
    if (best == nullptr) return lessons;
    lessons.insert(*best);
    std::erase_if(unexplained, [&](const Traits* one) { return one->contains(*best); });
  }
}

Lessons Refusals::Conclude() const {
  Lessons lessons;
  for (const auto& [target, record] : records_) {
    if (Traits traits = Explain(record); !traits.empty()) lessons[target] = std::move(traits);
  }
  return lessons;
}

}  // namespace sieve
