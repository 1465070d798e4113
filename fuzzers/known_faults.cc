#include "fuzzers/known_faults.h"

#include <algorithm>
#include <utility>

#include "triage/diagnose.h"
#include "triage/isolate.h"
#include "triage/sites.h"

namespace sieve {
namespace {

// Keeps a reduction under ASan to about ten seconds.
constexpr uint64_t kMostRuns = 400;

}  // namespace

void KnownFaults::Add(std::string name, Case reproducer) {
  added_.emplace_back(std::move(name), std::move(reproducer));
}

void KnownFaults::RunAddedIf(const std::function<bool(const Case&)>& is_wanted) {
  for (auto& [name, reproducer] : std::exchange(added_, {})) {
    if (!is_wanted(reproducer)) {
      Add(std::move(name), std::move(reproducer));
      continue;
    }
    CaseFuzzer::Tested tested = fuzzer_.Replay(std::move(reproducer));
    if (tested.finding)
      entries_.push_back({std::move(name), tested.finding->signature, std::move(tested.fault)});
  }
}

void KnownFaults::RunAdded(const CaseFuzzer::Tested& finding) {
  const std::string pass =
      finding.fault ? FingerprintOf(*finding.fault, fuzzer_.workers()).pass : "";
  RunAddedIf([&](const Case& reproducer) { return reproducer.target().contains(pass); });
}

std::vector<const KnownFaults::Entry*> KnownFaults::EntriesIf(
    const std::function<bool(const Fault&)>& is_wanted) {
  std::vector<const Entry*> wanted;
  for (Entry& entry : entries_) {
    if (!entry.fault || entry.fault->judgement.verdict == Verdict::kCrash ||
        !is_wanted(*entry.fault)) {
      continue;
    }
    if (!entry.fingerprint)
      entry.fingerprint = DiagnoseReduced(*entry.fault, fuzzer_.workers()).fingerprint;
    wanted.push_back(&entry);
  }
  return wanted;
}

std::vector<const KnownFaults::Entry*> KnownFaults::EntriesLike(const Fault& fault) {
  const auto culprit_of = [&](const Fault& one) {
    return CulpritTitle(FingerprintOf(one, fuzzer_.workers()));
  };
  const std::string culprit = culprit_of(fault);
  return EntriesIf([&](const Fault& known) { return culprit_of(known) == culprit; });
}

const KnownFaults::Entry* KnownFaults::FindInOtherPasses(const Fingerprint& own) {
  if (!MayBeSharedByPasses(own.trigger)) return nullptr;
  Trigger telling = own.trigger;
  std::erase_if(telling, std::not_fn(&Condition::IsTelling));
  const auto holds_it = [&](const Case& known) { return Holds(SitesOf(known), telling); };
  RunAddedIf(holds_it);
  const std::vector<const Entry*> entries =
      EntriesIf([&](const Fault& known) { return holds_it(known.test_case); });
  const auto found = std::ranges::find_if(
      entries, [&](const Entry* entry) { return Subsumes(*entry->fingerprint, own); });
  return found != entries.end() ? *found : nullptr;
}

const KnownFaults::Entry* KnownFaults::FindByTrigger(Fault& fault) {
  const std::vector<const Entry*> alike = EntriesLike(fault);
  std::optional<Experiment> experiment;
  for (const Entry* entry : alike) {
    if (!IsTelling(entry->fingerprint->trigger)) continue;
    if (!experiment) experiment.emplace(fault, fuzzer_.workers());
    Membership membership = Belongs(*experiment, entry->fingerprint->trigger);
    if (membership.kind != Membership::Kind::kNo) return entry;
    // A large case often holds several faults.
    if (!membership.rest) continue;
    experiment.reset();
    fault = *std::move(membership.rest);
  }
  return nullptr;
}

std::optional<std::string> KnownFaults::FindByMessage(const CaseFuzzer::Tested& tested) {
  RunAdded(tested);
  if (tested.fault && tested.fault->cause.empty()) return std::nullopt;
  const auto same = std::ranges::find(entries_, tested.finding->signature, &Entry::signature);
  return same != entries_.end() ? std::optional(same->name) : std::nullopt;
}

KnownFaults::Identified KnownFaults::Identify(Case input, CaseFuzzer::Tested tested) {
  RunAdded(tested);
  Identified identified = {.finding = *std::move(tested.finding), .reduced = std::move(input)};
  if (!tested.fault) return identified;
  Fault& fault = *tested.fault;
  if (fault.judgement.verdict != Verdict::kCrash) {
    if (const Entry* entry = FindByTrigger(fault)) return {entry->name};
  }
  Diagnosis own = Diagnose(std::move(fault), {&fuzzer_.workers(), 1}, {}, kMostRuns).back();
  identified.finding.signature = SignatureOf(own.fingerprint);
  for (const Entry* entry : EntriesLike(own.reduced)) {
    if (SignatureOf(*entry->fingerprint) == identified.finding.signature ||
        Subsumes(*entry->fingerprint, own.fingerprint)) {
      return {entry->name};
    }
  }
  identified.reduced = std::move(own.reduced.test_case);
  identified.reduced.set_target(TargetText(own.reduced.target));
  if (const Entry* entry = FindInOtherPasses(own.fingerprint)) {
    // So that this pass's next such finding needs no reduction.
    Add(entry->name, std::move(identified.reduced));
    return {entry->name};
  }
  return identified;
}

}  // namespace sieve
