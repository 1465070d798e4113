#include "campaign/schedule.h"

#include <algorithm>

#include "cases/binary.h"
#include "mutators/features.h"
#include "mutators/make_case.h"

namespace sieve {
namespace {

// An epoch's cases see the feedback of all epochs but the last, so that jobs rarely wait.
constexpr uint64_t kEpoch = 256;
constexpr size_t kLargestKept = 1200;

}  // namespace

Schedule::Schedule(std::vector<std::shared_ptr<const Case>> seeds, CorpusStore store,
                   Summary summary, uint64_t end)
    : seeds_(std::move(seeds)),
      store_(std::move(store)),
      summary_(std::move(summary)),
      next_(summary_.cases),
      end_(end),
      is_seen_(kFeatureSpace) {
  for (const auto& known : seeds_) Learn(FeaturesOf(*known));
  for (const auto& known : store_.cases()) Learn(FeaturesOf(*known));
  bases_[next_ / kEpoch] = bases_[(next_ / kEpoch) + 1] = MakeBasis();
}

std::optional<Assignment> Schedule::Take() {
  std::unique_lock lock(mutex_);
  merged_.wait(lock, [&] { return next_ >= end_ || bases_.contains(next_ / kEpoch); });
  if (next_ >= end_) return std::nullopt;
  const uint64_t index = next_++;
  return Assignment{index, bases_[index / kEpoch]};
}

void Schedule::Stop() {
  const std::scoped_lock lock(mutex_);
  end_ = 0;
  merged_.notify_all();
}

Result<> Schedule::Finish(uint64_t index, Feedback feedback) {
  const std::scoped_lock lock(mutex_);
  waiting_[index] = std::move(feedback);
  while (auto next = waiting_.extract(summary_.cases)) {
    if (auto merged = Merge(next.mapped()); !merged) return merged;
    if (++summary_.cases % kEpoch != 0) continue;
    bases_.erase(bases_.begin());
    bases_[(summary_.cases / kEpoch) + 1] = MakeBasis();
    merged_.notify_all();
  }
  return {};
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
  const Case& made = *feedback.made;
  for (const auto& [target, verdict] : feedback.verdicts)
    ++summary_.verdicts[target][std::string(VerdictName(verdict))];
  size_t instructions = 0;
  for (const Module& module : made.modules()) {
    summary_.digest = Mix(summary_.digest, HashText(EncodeSpirv(module)));
    instructions += CountInstructions(module);
  }
  // Readers of JSON keep only this many bits.
  summary_.digest >>= 11;
  const bool is_novel = Learn(feedback.features);
  for (const std::string& mutator : made.origin().mutators()) {
    ++summary_.mutators[mutator].cases;
    summary_.mutators[mutator].novel += is_novel ? 1 : 0;
  }
  return is_novel && feedback.is_keepable && instructions <= kLargestKept
             ? store_.Add(feedback.made)
             : Result<>();
}

std::shared_ptr<const Assignment::Basis> Schedule::MakeBasis() const {
  Assignment::Basis basis = {seeds_, DefaultWeights()};
  basis.corpus.append_range(store_.cases());
  // The priors keep a mutator's first few cases from deciding its weight.
  const auto rate = [](const Summary::Yield& yield) {
    return (1000 * (yield.novel + 10)) / (yield.cases + 20) + 1;
  };
  Summary::Yield all;
  for (const auto& [name, yield] : summary_.mutators) {
    if (name != kGenerated) all = {all.cases + yield.cases, all.novel + yield.novel};
  }
  for (size_t mutator = 0; mutator < Mutators().size(); ++mutator) {
    const auto found = summary_.mutators.find(std::string(Mutators()[mutator].name));
    if (found == summary_.mutators.end()) continue;
    uint32_t& weight = basis.weights[mutator];
    weight = std::clamp<uint64_t>(weight * rate(found->second) / rate(all), (weight + 1) / 2,
                                  2ULL * weight);
  }
  return std::make_shared<const Assignment::Basis>(std::move(basis));
}

Summary Schedule::summary() const {
  const std::scoped_lock lock(mutex_);
  return summary_;
}

uint64_t Schedule::features() const {
  const std::scoped_lock lock(mutex_);
  return features_;
}

}  // namespace sieve
