#include "campaign/examiner.h"

#include <algorithm>
#include <chrono>

#include "targets/process/process.h"
#include "triage/evidence.h"
#include "triage/isolate.h"
#include "triage/shrink.h"

namespace sieve {
namespace {

using Clock = std::chrono::steady_clock;

constexpr uint32_t kReruns = 3;
constexpr auto kLongestReduction = std::chrono::seconds(30);

// The shares of a campaign's time that one kind of failure may spend on turning out to be a
// repeat: one with a telling message, any wrong result of a tool, and one of a single pass.
constexpr double kMessageShare = 0.002;
constexpr double kToolShare = 0.25;
constexpr double kPassShare = 0.03;

// Before any pass is blamed.
Fingerprint RoughFingerprintOf(const Fault& fault, Workers& workers) {
  Fingerprint fingerprint = FingerprintOf(fault, workers);
  fingerprint.pass.clear();
  return fingerprint;
}

// A slow moment is not a hang, and another process can cost a GPU's users their device.
bool WasChance(const Fault& fault, const Finding& finding) {
  return finding.failed_reruns == 0 && (finding.verdict == Verdict::kHang || fault.lost_device);
}

}  // namespace

bool Examiner::CountAsRepeat(const std::string& look, const Fault& fault, double allowed_seconds) {
  const std::optional<std::string> guess =
      budget_.Guess(look, fault.test_case, allowed_seconds, store_);
  return guess && store_.Count(*guess);
}

Result<bool> Examiner::Admit(const Fault& fault, Moment now, Workers& workers) {
  const double share = fault.cause.empty() ? kToolShare : kMessageShare;
  if (CountAsRepeat(SignatureOf(RoughFingerprintOf(fault, workers)), fault,
                    share * now.job_seconds))
    return false;
  return waiting_.Add(fault).transform([] { return true; });
}

std::optional<Fingerprint> Examiner::Identify(Fault& fault, Moment now,
                                              const ReduceOptions& options, Workers& workers) {
  const Clock::time_point start = Clock::now();
  std::vector<std::string> looks = {SignatureOf(RoughFingerprintOf(fault, workers))};
  const auto charge = [&](const std::optional<FindingStore::Entry>& entry) {
    const std::chrono::duration<double> spent = Clock::now() - start;
    for (const std::string& look : looks) budget_.Charge(look, spent.count(), entry);
  };

  fault = Isolate(std::move(fault), workers, /*prefers_twin=*/true);
  if (fault.cause.empty()) {
    const std::string look = "pass " + SignatureOf(FingerprintOf(fault, workers));
    if (CountAsRepeat(look, fault, kPassShare * now.job_seconds)) {
      charge(std::nullopt);
      return std::nullopt;
    }
    looks.push_back(look);
    fault = Shrink(std::move(fault), {&workers, 1}, options);

    // What a half-reduced case needs says little, and would make a repeat look new.
    const bool is_cut_short =
        Clock::now() >= options.deadline || (options.should_stop && options.should_stop());
    const std::optional<std::string> earlier =
        is_cut_short ? budget_.AnySignature(look) : std::nullopt;
    if (earlier && store_.Count(*earlier)) {
      charge(FindingStore::Entry{*earlier, false});
      return std::nullopt;
    }
  }
  const Fingerprint fingerprint = WholeFingerprintOf(fault, workers);
  const FindingStore::Entry entry = store_.CountOrReserve(fingerprint);
  charge(entry);
  return entry.is_new ? std::optional(fingerprint) : std::nullopt;
}

Result<std::optional<Finding>> Examiner::Examine(const Fault& fault, const std::string& target,
                                                 Moment now, const ReduceOptions& options,
                                                 Workers& workers) {
  ReduceOptions bounded = options;
  bounded.deadline = std::min(options.deadline, Clock::now() + kLongestReduction);
  Result<std::optional<Finding>> added;
  std::optional<Fingerprint> reserved;
  try {
    Fault reduced = fault;
    reserved = Identify(reduced, now, bounded, workers);
    if (reserved) {
      if (!reduced.cause.empty()) reduced = Shrink(std::move(reduced), {&workers, 1}, bounded);
      Bundle bundle = GatherEvidence(fault, reduced, target, kReruns, workers);
      if (WasChance(reduced, bundle.finding)) {
        store_.Release(SignatureOf(*reserved));
      } else {
        added = Store(std::move(bundle), *reserved, now);
      }
    }
  } catch (const Abandoned&) {
    if (reserved) store_.Release(SignatureOf(*reserved));
    // A compiler's hang needs no second look to be listed, unlike that of a shared GPU.
    const auto is_such_a_hang = [&](const Finding& other) {
      return other.verdict == Verdict::kHang && other.target == target;
    };
    const Fingerprint rough = RoughFingerprintOf(fault, workers);
    if (fault.judgement.verdict != Verdict::kHang || IsDriver(fault.blamed) ||
        std::ranges::any_of(store_.Findings(), is_such_a_hang) ||
        !store_.CountOrReserve(rough).is_new) {
      return std::nullopt;
    }
    Bundle bundle = GatherEvidence(fault, fault, target, 0, workers);
    bundle.finding.caveat = "The campaign ended before this case was reduced.";
    bundle.finding.unproven = "The stage may only be slow.";
    added = Store(std::move(bundle), rough, now);
  }
  if (added) waiting_.Remove(fault);
  return added;
}

Result<std::optional<Finding>> Examiner::Store(Bundle bundle, const Fingerprint& fingerprint,
                                               Moment now) {
  bundle.finding.seconds = now.seconds;
  if (const std::string& path = bundle.original.origin().path(); seed_files_.contains(path))
    bundle.finding.seed_file = path;
  return store_.Add(std::move(bundle), fingerprint);
}

}  // namespace sieve
