#include "triage/shrink.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <ranges>

#include "judge/judge.h"
#include "oracles/expectations.h"
#include "oracles/outputs.h"
#include "triage/experiment.h"
#include "triage/isolate.h"
#include "triage/narrow.h"

namespace sieve {
namespace {

// What a run counts as, against one of a compiler.
constexpr uint64_t kRunsOfDriver = 3;
constexpr uint64_t kRunsOfHang = 100;
// A GPU's driver starts slowly, and only in one process at a time.
constexpr uint64_t kRunsOfDriverCrash = 10;
// It holds up all that use the GPU.
constexpr uint64_t kRunsOfStall = 500;

uint64_t RunsOf(const Trial& trial, bool is_driver) {
  const uint64_t one = is_driver ? kRunsOfDriver : 1;
  if (trial.verdict == Verdict::kHang) return one * kRunsOfHang;
  if (trial.fault && trial.fault->stalls_gpu) return one * kRunsOfStall;
  return trial.verdict == Verdict::kCrash && is_driver ? one * kRunsOfDriverCrash : one;
}

}  // namespace

bool IsDefinednessChecked(const Case& test_case, const Target& target, Workers& workers) {
  Subject subject = Subject::Prepare(test_case, workers, {}, SourceOptionsOf(target));
  return !subject.obstacle() &&
         HasOutputs(subject.Expect(ReferenceOptionsFor(test_case, target, workers)));
}

Fault Shrink(Fault fault, std::span<Workers> workers, ReduceOptions options) {
  ShrinkLimits none;
  return Shrink(std::move(fault), workers, std::move(options), none);
}

Fault Shrink(Fault fault, std::span<Workers> workers, ReduceOptions options, ShrinkLimits& limits) {
  if (IsRecording(fault.blamed)) return fault;
  const bool is_validator = IsValidator(fault.blamed);
  const bool is_checked =
      !is_validator && IsDefinednessChecked(fault.test_case, fault.target, workers[0]);
  // With only the script's word for the right values, any cut would seem to keep the failure. So
  // would any cut to a module that only its construction says is invalid.
  if (fault.outputs && !is_checked) return fault;
  Case start = fault.test_case;
  start.clear_broken_rule();
  start.clear_recording();
  RemoveExpectations(start);

  std::deque<Workers> repeaters;
  const std::optional<WorkerOptions> repeating = OptionsToRepeat(fault, workers[0]);
  while (repeating && repeaters.size() < workers.size()) repeaters.emplace_back(*repeating);

  options.jobs = static_cast<int>(workers.size());
  options.keep_defined = is_checked && !fault.is_in_source;
  options.reference = ReferenceOptionsFor(start, fault.target, workers[0]);
  // An edit can make a loop endless.
  const uint64_t steps =
      options.keep_defined ? RunReference(start, options.reference).steps : 100'000;
  options.reference.step_limit = (4 * steps) + 10'000;

  // Only Prepare compiles source, and finds out which of the target's relaxations a module needs.
  SourceOptions source = SourceOptionsOf(fault.target);
  if (is_checked) source.relaxations.clear();
  const bool must_prepare = fault.is_in_source || (!source.relaxations.empty() && !is_validator);
  std::atomic<uint64_t> runs = 0;
  options.should_stop = [&, is_told = std::move(options.should_stop)] {
    return runs >= limits.runs_left || (is_told && is_told());
  };
  const CasePredicate still_fails = [&](const Case& candidate, int job) {
    if (limits.is_allowed && !limits.is_allowed(candidate)) return false;
    Workers& own = repeating ? repeaters[job] : workers[job];
    Subject subject =
        must_prepare ? Subject::Prepare(candidate, own, {}, source) : Subject(candidate);
    subject.set_step_limit(options.reference.step_limit);
    if (fault.is_in_source && is_checked &&
        (subject.obstacle() || !subject.Expect().IsConclusive()))
      return false;
    const Trial trial = Judge(subject, fault.target, own);
    const bool is_driver = IsDriver(fault.target.stages.back());
    runs += RunsOf(trial, is_driver);
    return FailsAlike(trial, fault);
  };
  const CasePredicate is_valid = [&](const Case& candidate, int job) {
    return must_prepare || is_validator ||
           std::ranges::none_of(candidate.modules(), [&](const Module& module) {
             return WhyInvalid(module, workers[job]).has_value();
           });
  };
  if (std::ranges::none_of(std::views::iota(0, 3), [&](int) { return still_fails(start, 0); }))
    return fault;

  // A fault that reads stale memory does not show every time, and its smallest case may never show
  // it again. So a few larger ones are kept to fall back on.
  std::vector<Case> steps_back;
  options.on_progress = [&, tell = std::move(options.on_progress)](const Case& best) {
    if (steps_back.empty() || best.ByteSizeLong() * 3 < steps_back.back().ByteSizeLong() * 2)
      steps_back.push_back(best);
    if (tell) tell(best);
  };
  steps_back.push_back(Reduce(start, still_fails, is_valid, options));
  limits.runs_left -= std::min<uint64_t>(runs, limits.runs_left);
  for (Case& reduced : steps_back | std::views::reverse) {
    for (int tries = 3; tries > 0; --tries) {
      Trial again = Judge(reduced, fault.target, workers[0]);
      if (!FailsAlike(again, fault)) continue;
      again.fault->test_case = std::move(reduced);
      again.fault->is_confirmed = true;
      return *std::move(again.fault);
    }
  }
  return fault;
}

}  // namespace sieve
