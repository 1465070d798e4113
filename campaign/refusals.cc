#include "campaign/refusals.h"

#include <algorithm>

#include "campaign/fitting.h"

namespace sieve {
namespace {

constexpr size_t kKeptSamples = 8192;
constexpr uint32_t kCasesPerTrial = 16;

struct Counts {
  double cases = 0;
  double stopped = 0;

  void Add(bool got_through, double weight) {
    cases += weight;
    stopped += got_through ? 0 : weight;
  }
};

// The share of the cases with a trait that are stopped, held down for a rare one. Zero unless that
// is worth avoiding.
double Harm(const Counts& with, const Counts& all) {
  constexpr double kDeviations = 3;
  constexpr double kPriorCases = 3;
  const double usual = all.stopped / all.cases;
  const double excess = with.stopped - (usual * with.cases);
  const bool is_chance =
      with.stopped < 3 || excess <= 0 ||
      excess * excess < kDeviations * kDeviations * with.cases * usual * (1 - usual);
  const double harm = with.stopped / (with.cases + kPriorCases);
  // A trait that often gets through is given up only while many cases are lost.
  return !is_chance && harm >= (usual > 0.03 ? 0.125 : 0.5) ? harm : 0;
}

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
  Sample& sample = record.samples.emplace_back(Sample{.got_through = fate.got_through});
  for (const Trait& trait : fate.traits) {
    const auto [found, is_new] = record.places.try_emplace(trait, record.names.size());
    if (is_new) record.names.push_back(trait);
    sample.traits.push_back(found->second);
  }
  if (record.samples.size() > kKeptSamples) record.samples.pop_front();
}

// Takes the most harmful trait, then the same among the cases without it. So one that only came
// along with a refused trait is not blamed.
Traits Refusals::Explain(const Record& record) {
  Counts all;
  std::vector<Counts> with(record.names.size());
  const auto count = [&](const Sample& sample, double weight) {
    all.Add(sample.got_through, weight);
    for (const uint32_t trait : sample.traits) with[trait].Add(sample.got_through, weight);
  };
  std::vector<const Sample*> left;
  for (const Sample& sample : record.samples) count(*left.emplace_back(&sample), 1);
  for (Traits lessons;;) {
    const auto harm = [&](const Counts& one) { return Harm(one, all); };
    const auto worst = std::ranges::max_element(with, {}, harm);
    if (worst == with.end() || harm(*worst) == 0) return lessons;
    const uint32_t trait = worst - with.begin();
    lessons.insert(record.names[trait]);
    std::erase_if(left, [&](const Sample* sample) {
      const bool has_it = std::ranges::contains(sample->traits, trait);
      if (has_it) count(*sample, -1);
      return has_it;
    });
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
