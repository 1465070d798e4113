#include "campaign/schedule.h"

#include <algorithm>
#include <utility>

#include "mutators/features.h"
#include "mutators/make_case.h"

namespace sieve {
namespace {

constexpr uint64_t kEpoch = 256;
// A snapshot lags by more epochs as the campaign goes on and learns less, so that one slow case
// does not make many jobs wait.
constexpr uint64_t kLongestLag = 32;
// Several times what a GPU runs while a worker restarts.
constexpr uint64_t kLagOfGuesses = 2048;
constexpr size_t kMaxImported = 256;
// With the user's seeds, the cases that are mutated for each that is fresh.
constexpr uint32_t kMutatedPerFresh = 5;

}  // namespace

Schedule::Schedule(std::vector<std::shared_ptr<const Case>> seeds, std::set<std::string> seed_files,
                   CorpusStore store, Summary summary, uint64_t end, uint64_t least_lag)
    : seeds_(std::move(seeds)),
      seed_files_(std::move(seed_files)),
      store_(std::move(store)),
      summary_(std::move(summary)),
      first_epoch_(summary_.cases / kEpoch),
      least_lag_(least_lag),
      next_(summary_.cases),
      end_(end),
      is_seen_(kFeatureSpace) {
  for (const auto& known : seeds_) Learn(FeaturesOf(*known));
  for (const auto& known : store_.cases()) Learn(FeaturesOf(*known));
  bases_[first_epoch_] = MakeBasis();
}

uint64_t Schedule::EpochsBehind(uint64_t index) const {
  const uint64_t age = (index / kEpoch) - first_epoch_;
  return first_epoch_ + age -
         std::min(age, std::min(1 + (age / 3), kLongestLag) + (least_lag_ / kEpoch));
}

std::optional<Assignment> Schedule::Take() {
  std::unique_lock lock(mutex_);
  merged_.wait(lock, [&] { return next_ >= end_ || bases_.contains(EpochsBehind(next_)); });
  if (next_ >= end_) return std::nullopt;
  const uint64_t index = next_++;
  bases_.erase(bases_.begin(), bases_.find(EpochsBehind(index)));
  if (index % kEpoch == 0 && index > kLagOfGuesses) Guess(index - kLagOfGuesses);
  return Assignment{index, bases_.begin()->second, guesses_};
}

void Schedule::Guess(uint64_t end) {
  while (!sightings_.empty() && sightings_.begin()->first < end)
    lookout_.Note(sightings_.extract(sightings_.begin()).mapped());
  guesses_ = std::make_shared<const std::vector<Hazard>>(lookout_.Conclude());
}

void Schedule::Stop() {
  const std::scoped_lock lock(mutex_);
  end_ = 0;
  merged_.notify_all();
}

Result<> Schedule::Finish(uint64_t index, Feedback feedback) {
  const std::scoped_lock lock(mutex_);
  // What is no news now will be none when it is merged, and need not be held until then.
  std::erase_if(feedback.features, [&](uint64_t one) { return is_seen_[one % kFeatureSpace]; });
  feedback.features.shrink_to_fit();
  if (feedback.features.empty()) feedback.keepable = nullptr;
  for (Sighting& sighting : std::exchange(feedback.sightings, {}))
    sightings_.emplace(index, std::move(sighting));
  waiting_[index] = std::move(feedback);
  while (auto next = waiting_.extract(summary_.cases)) {
    if (auto merged = Merge(next.mapped()); !merged) return merged;
    if (summary_.cases % kEpoch != 0) continue;
    bases_[summary_.cases / kEpoch] = MakeBasis();
    merged_.notify_all();
  }
  return {};
}

Result<> Schedule::Flush() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [index, feedback] : std::exchange(waiting_, {})) {
    if (auto merged = Merge(feedback); !merged) return merged;
  }
  return {};
}

void Schedule::Import(const std::vector<std::shared_ptr<const Case>>& cases) {
  for (const auto& other : cases) {
    const std::vector<uint64_t> features = FeaturesOf(*other);
    const std::scoped_lock lock(mutex_);
    if (Learn(features)) imported_.push_back(other);
    if (imported_.size() > kMaxImported) imported_.pop_front();
  }
}

bool Schedule::Learn(const std::vector<uint64_t>& features) {
  const uint64_t before = features_;
  for (const uint64_t feature : features) {
    features_ += is_seen_[feature % kFeatureSpace] ? 0 : 1;
    is_seen_[feature % kFeatureSpace] = true;
  }
  return features_ > before;
}

Result<> Schedule::Merge(const Feedback& feedback) {
  ++summary_.cases;
  for (const auto& [target, verdict] : feedback.verdicts)
    ++summary_.verdicts[target][std::string(VerdictName(verdict))];
  if (feedback.fate) refusals_.Note(*feedback.fate);
  // Readers of JSON keep only this many bits.
  summary_.digest = Mix(summary_.digest, feedback.hash) >> 11;
  const bool is_novel = Learn(feedback.features);
  for (const std::string& mutator : feedback.mutators) {
    ++summary_.mutators[mutator].cases;
    summary_.mutators[mutator].novel += is_novel ? 1 : 0;
  }
  const bool is_kept = is_novel && feedback.keepable && IsHeir(*feedback.keepable);
  return is_kept ? store_.Add(feedback.keepable) : Result<>();
}

bool Schedule::IsHeir(const Case& test_case) const {
  return seed_files_.empty() || seed_files_.contains(test_case.origin().path());
}

std::shared_ptr<const Assignment::Basis> Schedule::MakeBasis() const {
  Assignment::Basis basis = {seeds_, DefaultWeights(), refusals_.Conclude()};
  basis.corpus.append_range(store_.cases());
  basis.corpus.append_range(imported_);
  std::erase_if(basis.corpus, [&](const auto& one) { return !IsHeir(*one); });
  // The user's own seeds stay half of the corpus, however far their heirs drift from them.
  const size_t heirs = seed_files_.empty() ? 0 : basis.corpus.size() - seeds_.size();
  for (size_t count = seeds_.size(); count < heirs; count += seeds_.size())
    basis.corpus.append_range(seeds_);
  // The priors keep a mutator's first few cases from deciding its weight.
  const auto rate = [](const Summary::Yield& yield) {
    return (1000 * (yield.novel + 10)) / (yield.cases + 20) + 1;
  };
  Summary::Yield all;
  for (const auto& [name, yield] : summary_.mutators) {
    if (name != kGenerated) all = {all.cases + yield.cases, all.novel + yield.novel};
  }
  uint32_t mutated = 0;
  for (size_t mutator = 0; mutator < Mutators().size(); ++mutator) {
    if (Mutators()[mutator].kind != Mutator::Kind::kBreaksRule) mutated += basis.weights[mutator];
    const auto found = summary_.mutators.find(std::string(Mutators()[mutator].name));
    if (found == summary_.mutators.end()) continue;
    uint32_t& weight = basis.weights[mutator];
    weight = std::clamp<uint64_t>(weight * rate(found->second) / rate(all), (weight + 1) / 2,
                                  2ULL * weight);
  }
  if (!seed_files_.empty()) basis.weights.back() = mutated / kMutatedPerFresh;
  return std::make_shared<const Assignment::Basis>(std::move(basis));
}

Summary Schedule::summary() const {
  const std::scoped_lock lock(mutex_);
  return summary_;
}

uint64_t Schedule::finished() const {
  const std::scoped_lock lock(mutex_);
  return summary_.cases + waiting_.size();
}

uint64_t Schedule::features() const {
  const std::scoped_lock lock(mutex_);
  return features_;
}

}  // namespace sieve
