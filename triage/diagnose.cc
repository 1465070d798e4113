#include "triage/diagnose.h"

#include <algorithm>

#include "cases/binary.h"
#include "judge/judge.h"
#include "programs/trigger.h"
#include "triage/isolate.h"
#include "triage/probe.h"

namespace sieve {
namespace {

constexpr size_t kMostReductions = 3;

bool IsOver(const ReduceOptions& options) {
  return std::chrono::steady_clock::now() >= options.deadline ||
         (options.should_stop && options.should_stop());
}

}  // namespace

std::optional<Module> ModuleOf(const Artifact& artifact) {
  Module module;
  if (artifact.language() != Artifact::SPIRV || !DecodeSpirv(artifact.bytes(), module))
    return std::nullopt;
  *module.mutable_environment() = artifact.environment();
  return module;
}

Fingerprint WholeFingerprintOf(const Fault& fault, Workers& workers) {
  Fingerprint fingerprint = FingerprintOf(fault, workers);
  if (!fingerprint.cause.empty()) return fingerprint;
  const std::optional<Module> output = ModuleOf(fault.output);
  fingerprint.needs =
      fault.is_in_source
          ? NeedsOf(Subject::Prepare(fault.test_case, workers, {}, SourceOptionsOf(fault.target))
                        .test_case())
      : output ? NeedsOf(fault.test_case, *output)
               : NeedsOf(fault.test_case);
  return fingerprint;
}

Diagnosis DiagnoseReduced(Fault reduced, Workers& workers, const ReduceOptions& options) {
  Fingerprint fingerprint = WholeFingerprintOf(reduced, workers);
  fingerprint.version = 2;
  if (std::optional<Trigger> trigger = programs::TriggerOf(reduced.test_case)) {
    fingerprint.trigger = *std::move(trigger);
    return {std::move(reduced), std::move(fingerprint), 0, !IsOver(options)};
  }
  std::optional<Workers> repeater(OptionsToRepeat(reduced, workers));
  Experiment experiment(reduced, repeater ? *repeater : workers);
  // A compiler may make the odd constant that it then trips over, in any of many ways.
  const bool is_odd =
      fingerprint.needs == std::vector<Need>{{std::string(site::kNullComponent), true}};
  fingerprint.trigger = is_odd ? Trigger{{Condition::Kind::kOddity, fingerprint.needs[0].name}}
                               : FindTrigger(experiment, [&] { return IsOver(options); });
  const uint64_t runs = experiment.runs();
  return {std::move(reduced), std::move(fingerprint), runs, !IsOver(options)};
}

std::vector<Diagnosis> Diagnose(Fault isolated, std::span<Workers> workers,
                                const ReduceOptions& options, uint64_t most_runs) {
  std::vector<Diagnosis> diagnoses;
  std::vector<Trigger> banned;
  const auto is_allowed = [&](const Case& candidate) {
    if (banned.empty()) return true;
    const std::vector<Site> sites = SitesOf(candidate);
    return std::ranges::none_of(banned, [&](const Trigger& one) { return Holds(sites, one); });
  };
  while (true) {
    ShrinkLimits limits = {.runs_left = most_runs, .is_allowed = is_allowed};
    Fault reduced = Shrink(isolated, workers, options, limits);
    // What only the first reduction could confirm is the better answer.
    if (!diagnoses.empty() && (!reduced.is_confirmed || IsOver(options))) break;
    Diagnosis& last =
        diagnoses.emplace_back(DiagnoseReduced(std::move(reduced), workers[0], options));
    last.runs += most_runs - limits.runs_left;
    const Trigger& trigger = last.fingerprint.trigger;
    if (!IsTelling(trigger) || !last.is_finished || limits.runs_left == 0 ||
        diagnoses.size() == kMostReductions || !Holds(SitesOf(last.reduced.test_case), trigger))
      break;

    // It has slipped if the start lacks that trigger, and fails without anything like it.
    Experiment start(isolated, workers[0]);
    const Trigger wide = Widened(trigger);
    if (!start.IsPossible() || Holds(start.sites(), trigger)) break;
    std::optional<Fault> rest;
    if (Holds(start.sites(), wide)) {
      Experiment::Outcome outcome = start.Without(wide);
      if (!outcome.FailsAlike()) break;
      rest = std::move(outcome.fault);
    }
    banned.push_back(wide);
    if (rest) isolated = *std::move(rest);
  }
  return diagnoses;
}

Membership Belongs(Experiment& experiment, const Trigger& trigger) {
  using enum Membership::Kind;
  if (const std::optional<Trigger> held = programs::ConditionsOf(experiment.fault().test_case))
    return {Covers(trigger, *held) ? kPerhaps : kNo};
  const bool is_held = Holds(experiment.sites(), trigger);
  const Trigger tested = is_held ? trigger : Widened(trigger);
  if (!is_held && !Holds(experiment.sites(), tested)) return {};
  Membership membership = {is_held && IsTelling(trigger) ? kYes : kPerhaps};
  for (const Condition& condition : tested) {
    if (!condition.IsRemovable()) continue;
    Experiment::Outcome outcome = experiment.Without({&condition, 1});
    if (outcome.FailsAlike()) return {kNo, std::move(outcome.fault)};
    if (!outcome.Passes()) membership.kind = kPerhaps;
  }
  return membership;
}

}  // namespace sieve
