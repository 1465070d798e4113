#include "triage/experiment.h"

#include "judge/judge.h"
#include "mutators/repair.h"
#include "oracles/expectations.h"
#include "oracles/outputs.h"
#include "triage/isolate.h"
#include "triage/narrow.h"
#include "triage/removal.h"

namespace sieve {
namespace {

constexpr int kTriesIfFlaky = 4;

}  // namespace

bool FailsAlike(const Trial& trial, const Fault& fault) {
  return trial.verdict == fault.judgement.verdict &&
         trial.fault->blamed.tool() == fault.blamed.tool() && trial.fault->cause == fault.cause;
}

Experiment::Experiment(const Fault& fault, Workers& workers) : fault_(fault), workers_(&workers) {
  if (fault.judgement.verdict == Verdict::kHang)
    workers_ = &impatient_.emplace(Impatient(workers.options()));
  if (IsRecording(fault.blamed)) return;
  if (IsValidator(fault.blamed) && fault.judgement.verdict == Verdict::kVerdictMismatch) return;
  Subject subject = Subject::Prepare(fault.test_case, workers, {}, SourceOptionsOf(fault.target));
  if (subject.obstacle()) return;
  test_case_ = subject.test_case();
  test_case_.clear_recording();
  RemoveExpectations(test_case_);
  for (Module& module : *test_case_.mutable_modules()) {
    module.clear_source();
    module.clear_script_passes();
  }
  reference_ = ReferenceOptionsFor(test_case_, fault.target, workers);
  ReferenceOptions observing = reference_;
  observing.observe = true;
  const Expected expected =
      subject.relaxations().empty() ? RunReference(test_case_, observing) : Expected();
  sites_ = SitesOf(test_case_, &expected);
  has_outputs_ = HasOutputs(expected);
  is_conclusive_ = has_outputs_ && expected.IsConclusive();
  // An edit can make a loop endless.
  reference_.step_limit = (4 * expected.steps) + 10'000;
  const bool needs_outputs = fault.outputs || IsDriver(fault.target.stages.back());
  is_possible_ = !fault.is_in_source && (has_outputs_ || !needs_outputs);
}

void Experiment::AllowForChance() {
  for (int run = 0; run < 3 && tries_ == 1 && !impatient_; ++run) {
    if (Try(test_case_).Passes()) tries_ = kTriesIfFlaky;
  }
}

Experiment::Outcome Experiment::Try(Case changed) { return Run(std::move(changed), false); }

Experiment::Outcome Experiment::Without(std::span<const Condition> conditions) {
  Case changed = test_case_;
  if (!is_possible_ || !RemoveConditions(changed, sites_, conditions)) return {};
  return Run(std::move(changed), is_conclusive_);
}

Experiment::Outcome Experiment::Run(Case changed, bool repairs) {
  using enum Outcome::Kind;
  if (!is_possible_) return {};
  const SourceOptions source = SourceOptionsOf(fault_.target);
  Subject subject = Subject::Prepare(std::move(changed), *workers_, {}, source);
  subject.set_step_limit(reference_.step_limit);
  if (repairs && !subject.obstacle() && !subject.Expect(reference_).IsConclusive()) {
    Case repaired = std::move(subject).TakeCase();
    Random random(0);
    Repair(repaired, random, reference_);
    subject = Subject::Prepare(std::move(repaired), *workers_, {}, source);
    subject.set_step_limit(reference_.step_limit);
  }
  if (subject.obstacle() || (has_outputs_ && !HasOutputs(subject.Expect(reference_)))) return {};
  for (int left = tries_; left > 0; --left) {
    ++runs_;
    Trial trial = Judge(subject, fault_.target, *workers_);
    if (trial.verdict == Verdict::kUnsupported || trial.verdict == Verdict::kInvalidInput)
      return {};
    if (trial.fault)
      return {FailsAlike(trial, fault_) ? kFailsAlike : kFailsOtherwise, std::move(trial.fault)};
  }
  return {kPasses};
}

}  // namespace sieve
