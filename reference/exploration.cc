#include "reference/exploration.h"

#include <algorithm>

#include "cases/instruction.h"
#include "cases/text.h"
#include "reference/agreement.h"
#include "reference/assumptions.h"
#include "reference/rules.h"

namespace sieve::reference {
namespace {

using enum Problem::Kind;

// So many samples are tried whatever they cost, up to the limit of steps. Fewer than
// kFewestToCompare say too little about the outputs.
constexpr uint32_t kLeastSamples = 7;
constexpr uint32_t kFewestToCompare = 4;
constexpr uint32_t kMostSamples = 512;
// In steps, for the schedules beyond those: about a tenth of a second.
constexpr uint64_t kBudget = 8'000'000;

bool Has(const Expected& run, Problem::Kind kind) {
  return std::ranges::contains(run.problems, kind, &Problem::kind);
}

class Exploration {
 public:
  Exploration(const Case& test_case, const ReferenceOptions& options, Contention& contention,
              Expected first)
      : test_case_(test_case),
        options_(options),
        contention_(contention),
        step_limit_(std::max(options.step_limit, kBudget)),
        steps_of_first_(first.steps),
        agreement_(test_case, std::move(first)) {
    // Spinning makes some schedules longer.
    options_.step_limit = std::min(options.step_limit, (20 * steps_of_first_) + 1'000'000);
    for (const Module& module : test_case.modules()) setup_ += 20 * CountInstructions(module);
    for (const Resource& resource : test_case.resources())
      setup_ += resource.contents().size() / 16;
  }

  // Whether every interleaving was run.
  bool TryAll() {
    const auto affordable =
        static_cast<double>(kBudget) / static_cast<double>(setup_ + steps_of_first_);
    if (affordable < kLeastSamples) return false;
    const uint64_t version = contention_.version();
    Schedule schedule = Schedule::Exhaustive();
    if (!contention_.IsSequential()) schedule.AllowStaleReads();
    if (!Try(schedule) || schedule.EstimatedCount() > affordable) return false;
    while (schedule.Advance()) {
      if (spent_ > kBudget || agreement_.IsUndefined() || !Try(schedule)) return false;
    }
    return !schedule.has_gap() && contention_.version() == version;
  }

  // Returns how many ended.
  uint32_t TrySamples(bool compares_outputs) {
    spent_ = 0;
    uint32_t ended = 0;
    for (uint32_t number = 0; number < kMostSamples && spent_ <= step_limit_; ++number) {
      const bool is_settled =
          agreement_.IsUndefined() || (compares_outputs && agreement_.Differs() && number >= 32);
      if (number >= kLeastSamples && (is_settled || spent_ > kBudget)) break;
      Schedule schedule = Schedule::Sample(number);
      ended += Try(schedule) ? 1 : 0;
    }
    return ended;
  }

  Agreement& agreement() { return agreement_; }

 private:
  bool Try(Schedule& schedule) {
    Expected run = RunSchedule(test_case_, options_, schedule, contention_);
    spent_ += setup_ + run.steps;
    const bool has_ended = run.finished;
    agreement_.Add(std::move(run));
    return has_ended;
  }

  const Case& test_case_;
  ReferenceOptions options_;
  Contention& contention_;
  const uint64_t step_limit_;
  const uint64_t steps_of_first_;
  // What a run costs beside its steps.
  uint64_t setup_ = 1000;
  uint64_t spent_ = 0;
  Agreement agreement_;
};

}  // namespace

Expected ExploreSchedules(const Case& test_case, const ReferenceOptions& options) {
  Contention contention;
  Schedule schedule = Schedule::InOrder();
  Expected first = RunSchedule(test_case, options, schedule, contention);
  if (!first.finished || !contention.Matters()) return first;

  schedule = Schedule::Doubting();
  Expected doubted = RunSchedule(test_case, options, schedule, contention);
  const bool has_doubts = std::ranges::contains(doubted.problems, kOrderOfAtomics, &Problem::rule);
  if (!has_doubts && !contention.synchronizes()) return doubted;

  // Past another kind of open choice, no schedule shows anything.
  if (Has(first, kOpenPath)) return first;
  Exploration exploration(test_case, options, contention, std::move(first));
  const bool has_tried_all = exploration.TryAll();
  const bool takes_samples = !has_tried_all && (options.samples_open_orders || !has_doubts);
  const uint32_t samples = takes_samples ? exploration.TrySamples(has_doubts) : 0;
  Agreement& agreement = exploration.agreement();
  if (!agreement.IsUndefined() && (!has_doubts || (!has_tried_all && samples < kFewestToCompare))) {
    doubted.has_every_check &= has_tried_all || samples >= kFewestToCompare;
    return doubted;
  }
  const uint32_t count = agreement.count();
  if (!has_tried_all) agreement.Distrust(Has(doubted, kOpenPath) ? nullptr : &doubted);
  if (!has_tried_all || !contention.IsSequential()) {
    agreement.AddProblem({kUnpromised, std::string(kSomeOrdersOfAtomics),
                          Format("{}: {} schedules were tried", kSomeOrdersOfAtomics, count)});
  }
  Expected merged = agreement.Take();
  merged.assumes.insert(assumption::kAtomicOrder);
  return merged;
}

}  // namespace sieve::reference
