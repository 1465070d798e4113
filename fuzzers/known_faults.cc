#include "fuzzers/known_faults.h"

#include <algorithm>
#include <utility>

#include "fuzzers/held_triggers.h"
#include "triage/diagnose.h"
#include "triage/isolate.h"
#include "triage/sites.h"

namespace sieve {
namespace {

// Enough to tell which fault it is. `spirv-sieve reduce` goes further.
constexpr uint64_t kMostRuns = 400;

bool IsHang(const Fault& fault) { return fault.judgement.verdict == Verdict::kHang; }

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
    if (!tested.finding) continue;
    Fingerprint look =
        tested.fault ? FingerprintOf(*tested.fault, fuzzer_.workers()) : Fingerprint();
    entries_.push_back(
        {std::move(name), tested.finding->signature, std::move(tested.fault), std::move(look)});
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
    if (!std::exchange(entry.is_diagnosed, true))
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
  return EntriesIf(
      [&](const Fault& known) { return !IsHang(known) && culprit_of(known) == culprit; });
}

const KnownFaults::Entry* KnownFaults::FindInOtherPasses(const Fingerprint& own) {
  if (!MayBeSharedByPasses(own.trigger)) return nullptr;
  const Trigger telling = TellingPart(own.trigger);
  const auto holds_it = [&](const Case& known) { return Holds(SitesOf(known), telling); };
  RunAddedIf(holds_it);
  const std::vector<const Entry*> entries =
      EntriesIf([&](const Fault& known) { return !IsHang(known) && holds_it(known.test_case); });
  const auto found = std::ranges::find_if(
      entries, [&](const Entry* entry) { return Subsumes(entry->fingerprint, own); });
  return found != entries.end() ? *found : nullptr;
}

const KnownFaults::Entry* KnownFaults::FindByTrigger(Fault& fault) {
  const std::vector<const Entry*> alike = EntriesLike(fault);
  std::optional<Experiment> experiment;
  for (const Entry* entry : alike) {
    if (!IsTelling(entry->fingerprint.trigger)) continue;
    if (!experiment) experiment.emplace(fault, fuzzer_.workers());
    Membership membership = Belongs(*experiment, entry->fingerprint.trigger);
    if (membership.kind != Membership::Kind::kNo) return entry;
    // A large case often holds several faults.
    if (!membership.rest) continue;
    experiment.reset();
    fault = *std::move(membership.rest);
  }
  return nullptr;
}

std::set<std::string> KnownFaults::PassesOf(const Stage& stage) {
  const Tool& tool = ToolOf(stage);
  std::set<std::string> passes = {""};
  for (const std::string& word : fuzzer_.workers().ExpandPasses(stage).value_or(Flags()))
    passes.insert({tool.PassName(word), tool.PassName(tool.PlainerPass(word))});
  return passes;
}

std::optional<std::string> KnownFaults::FindAtSight(const Fault& fault, bool is_hurried) {
  Fingerprint look = FingerprintOf(fault, fuzzer_.workers());
  const std::set<std::string> passes = PassesOf(fault.blamed);
  std::optional<HeldTriggers> held;
  for (const Entry& entry : entries_) {
    look.pass = entry.fingerprint.pass;
    if (!entry.fault || !passes.contains(look.pass) || !LookAlike(entry.fingerprint, look))
      continue;
    // A hang is too slow to reduce far, so its trigger says less than its pass does.
    if (!look.cause.empty() || (IsHang(fault) && !look.pass.empty())) return entry.name;
    if (!held) held.emplace(fault.test_case);
    const Trigger& trigger = entry.fingerprint.trigger;
    if (is_hurried ? held->Contains(Widened(trigger))
                   : IsTelling(trigger) && held->Contains(trigger))
      return entry.name;
  }
  return std::nullopt;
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
  if (IsHang(fault)) {
    if (!ToolOf(fault.blamed).HasPasses()) {
      for (const Entry* entry : EntriesIf(IsHang)) fuzzer_.Avoid(entry->fingerprint.trigger);
    }
    identified.name = FindAtSight(fault, /*is_hurried=*/true);
    return identified;
  }
  if (fault.judgement.verdict != Verdict::kCrash) {
    if (const Entry* entry = FindByTrigger(fault)) return {entry->name};
  }
  Diagnosis own = Diagnose(std::move(fault), {&fuzzer_.workers(), 1}, {}, kMostRuns).back();
  identified.finding.signature = SignatureOf(own.fingerprint);
  for (const Entry* entry : EntriesLike(own.reduced)) {
    if (SignatureOf(entry->fingerprint) == identified.finding.signature ||
        Subsumes(entry->fingerprint, own.fingerprint)) {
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
