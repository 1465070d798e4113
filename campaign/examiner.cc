#include "campaign/examiner.h"

#include <algorithm>
#include <chrono>

#include "judge/judge.h"
#include "targets/process/process.h"
#include "triage/evidence.h"
#include "triage/isolate.h"
#include "triage/probe.h"

namespace sieve {
namespace {

using Clock = std::chrono::steady_clock;

constexpr uint32_t kReruns = 3;
constexpr uint64_t kMostRuns = 3000;
// Its diagnosis costs no more than the next stall would.
constexpr uint64_t kRunsOfStall = 200;
constexpr uint64_t kCommonCount = 6;
// Only for a target that is far slower than any that we know.
constexpr auto kLongestDiagnosis = std::chrono::minutes(5);

constexpr uint64_t kLongestLag = 65'536;
constexpr uint64_t kCasesPerSnapshot = 128;

Fingerprint LookOf(const Fault& fault, Workers& workers) {
  Fingerprint look = FingerprintOf(fault, workers);
  if (fault.stalls_gpu) look.cause = fault.lost_device ? kLostDevice : kLongRun;
  return look;
}

Diagnosis DiagnoseStall(Fault fault, Workers& workers) {
  Fingerprint fingerprint = LookOf(fault, workers);
  if (Experiment experiment(fault, workers); experiment.IsPossible()) {
    const std::optional<Trigger> trigger = FindTriggerSparingly(experiment);
    fault.is_confirmed = trigger.has_value();
    fingerprint.trigger = trigger.value_or(Trigger());
  } else {
    fault.is_confirmed = FailsAlike(Judge(fault.test_case, fault.target, workers), fault);
  }
  const bool has_trigger = !fingerprint.trigger.empty();
  if (has_trigger) fingerprint.version = 2;
  return {std::move(fault), std::move(fingerprint), kRunsOfStall, /*is_finished=*/has_trigger};
}

// A slow moment is not a hang, and another process can cost a GPU's users their device.
bool WasChance(const Fault& reduced) {
  return !reduced.is_confirmed &&
         (reduced.judgement.verdict == Verdict::kHang || reduced.lost_device);
}

// Failures with one message are mostly of one fault, and all of a driver's wrong results look
// alike.
size_t MostAtOnce(const Fingerprint& look) {
  return !look.cause.empty() ? 1 : look.pass.empty() && look.verdict != Verdict::kCrash ? 8 : 2;
}

}  // namespace

Examiner::Examiner(FindingStore& store, const WaitingList& waiting, ExaminerOptions options)
    : store_(store),
      waiting_(waiting),
      options_(std::move(options)),
      settled_(options_.first_case),
      allowed_(settled_),
      hazards_({{settled_, causes_.HazardsAfter(0)}}) {}

void Examiner::Learn(std::span<const Finding> findings, bool still_fail) {
  const Lock lock(mutex_);
  for (const Finding& finding : findings) {
    causes_.Add(finding.fingerprint, finding.signature, 0);
    // One that has been fixed since soon falls below the rate that is allowed.
    if (still_fail || finding.count >= kCommonCount) causes_.TakeAsCommon(finding.signature);
  }
  if (allowed_ == options_.first_case) hazards_[allowed_] = causes_.HazardsAfter(0);
  changed_.notify_all();
}

Result<> Examiner::Add(uint64_t index, std::string target, Fault fault) {
  if (Result<> added = waiting_.Add(fault); !added) return added;
  const Lock lock(mutex_);
  const uint64_t delay = fault.judgement.verdict == Verdict::kHang ? options_.delay_of_hangs : 0;
  inquiries_.emplace(index + delay, Inquiry{index, std::move(target), std::move(fault)});
  return {};
}

void Examiner::EndCase(uint64_t index, std::vector<Exposure> exposures) {
  const Lock lock(mutex_);
  ended_[index] = std::move(exposures);
  Advance();
}

void Examiner::Advance() {
  while (inquiries_.empty() || inquiries_.begin()->first > settled_) {
    const auto ended = ended_.extract(settled_);
    if (!ended) break;
    for (const Exposure exposure : ended.mapped()) causes_.Count(exposure);
    if (++settled_ % kCasesPerSnapshot != 0) continue;
    hazards_[settled_] = causes_.HazardsAfter(settled_ - options_.first_case);
    hazards_.erase(hazards_.begin(), hazards_.find(CasesBehind(settled_)));
  }
  changed_.notify_all();
}

uint64_t Examiner::CasesBehind(uint64_t index) const {
  const uint64_t lag = std::min(options_.least_lag + (index / 4), kLongestLag);
  const uint64_t cases = index - std::min(index, lag);
  return std::max(cases - (cases % kCasesPerSnapshot), options_.first_case);
}

Hazards Examiner::HazardsOf(uint64_t index) const {
  const Lock lock(mutex_);
  return hazards_.at(CasesBehind(index));
}

Result<> Examiner::WorkBeforeCase(Workers& workers) {
  return WorkUntil(
      [&] {
        const bool is_ready = CasesBehind(allowed_) <= settled_;
        allowed_ += is_ready ? 1 : 0;
        return is_ready || is_stopped_;
      },
      workers);
}

Result<> Examiner::WorkToEnd(Workers& workers) {
  return WorkUntil([&] { return is_closed_ && inquiries_.empty(); }, workers);
}

void Examiner::Stop() {
  const Lock lock(mutex_);
  is_stopped_ = true;
  changed_.notify_all();
}

void Examiner::Close() {
  const Lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

uint64_t Examiner::repeats() const {
  const Lock lock(mutex_);
  return repeats_;
}

bool Examiner::IsLate() const {
  return Clock::now() >= options_.reducing.deadline || options_.reducing.should_stop();
}

Result<> Examiner::WorkUntil(const std::function<bool()>& is_done, Workers& workers) {
  for (Lock lock(mutex_);;) {
    const Result<bool> has_worked = Step(lock, workers);
    if (!has_worked) return Error(has_worked.error());
    if (*has_worked) {
      changed_.notify_all();
    } else if (is_done()) {
      return {};
    } else {
      changed_.wait(lock);
    }
  }
}

bool Examiner::IsWorthDiagnosis(Inquiries::const_iterator at) const {
  const Attribution& attribution = at->second.attribution;
  const uint64_t cases = at->second.index - options_.first_case;
  if (!causes_.IsWorthDiagnosis(attribution, cases, 0)) return false;
  const size_t under_way = std::count_if(inquiries_.begin(), at, [&](const auto& earlier) {
    return earlier.second.diagnoses && LookAlike(earlier.second.attribution.look, attribution.look);
  });
  return under_way < MostAtOnce(attribution.look) &&
         causes_.IsWorthDiagnosis(attribution, cases, under_way);
}

Result<bool> Examiner::Step(Lock& lock, Workers& workers) {
  for (auto at = inquiries_.begin(); at != inquiries_.end(); ++at) {
    Inquiry& inquiry = at->second;
    if (inquiry.is_busy) continue;
    const bool is_attributed =
        inquiry.fault && (inquiry.tried == causes_.size() || has_given_up_ ||
                          inquiry.attribution.kind == Membership::Kind::kYes);
    const bool is_ready = is_attributed && (inquiry.diagnoses || !IsWorthDiagnosis(at) ||
                                            (IsLate() && causes_.Guess(inquiry.attribution)));
    if (is_ready || has_given_up_) {
      if (at != inquiries_.begin() || (at->first > settled_ && !is_closed_)) continue;
      return (is_ready ? Settle(at, lock, workers) : GiveUp(at, lock, workers)).transform([] {
        return true;
      });
    }
    inquiry.is_busy = true;
    try {
      is_attributed ? Diagnose(inquiry, lock, workers) : Attribute(inquiry, lock, workers);
    } catch (const Abandoned&) {
      lock.lock();
      inquiry.diagnoses.reset();
      has_given_up_ = true;
    }
    inquiry.is_busy = false;
    return true;
  }
  return false;
}

void Examiner::Attribute(Inquiry& inquiry, Lock& lock, Workers& workers) {
  if (!inquiry.fault) {
    lock.unlock();
    Fault isolated = Isolate(inquiry.original, workers, /*prefers_twin=*/true);
    Fingerprint look = LookOf(isolated, workers);
    lock.lock();
    inquiry.fault = std::move(isolated);
    inquiry.attribution.look = std::move(look);
  }
  std::map<uint32_t, Trigger> triggers;
  for (; inquiry.tried < causes_.size(); ++inquiry.tried) {
    const Fingerprint& known = causes_.FingerprintOf(inquiry.tried);
    if (LookAlike(known, inquiry.attribution.look)) triggers[inquiry.tried] = known.trigger;
  }
  if (triggers.empty()) return;
  Attribution attribution = inquiry.attribution;
  bool has_changed = false;
  lock.unlock();
  std::optional<Experiment> experiment;
  for (const auto& [number, trigger] : triggers) {
    if (!experiment) experiment.emplace(*inquiry.fault, workers);
    Membership membership = Belongs(*experiment, trigger);
    if (membership.kind > attribution.kind)
      attribution = {attribution.look, membership.kind, number};
    if (membership.kind == Membership::Kind::kYes) break;
    if (!membership.rest) continue;
    experiment.reset();
    *inquiry.fault = *std::move(membership.rest);
    has_changed = true;
  }
  lock.lock();
  inquiry.attribution = std::move(attribution);
  if (has_changed) inquiry.diagnoses.reset();
}

void Examiner::Diagnose(Inquiry& inquiry, Lock& lock, Workers& workers) const {
  inquiry.diagnoses.emplace();
  lock.unlock();
  ReduceOptions bounded = options_.reducing;
  bounded.deadline = std::min(bounded.deadline, Clock::now() + kLongestDiagnosis);
  std::vector<Diagnosis> diagnoses =
      inquiry.fault->stalls_gpu
          ? std::vector{DiagnoseStall(*inquiry.fault, workers)}
          : sieve::Diagnose(*inquiry.fault, {&workers, 1}, bounded, kMostRuns);
  lock.lock();
  inquiry.diagnoses = std::move(diagnoses);
}

Result<> Examiner::Settle(Inquiries::iterator at, Lock& lock, Workers& workers) {
  const uint64_t index = at->second.index;
  const bool is_worth = IsWorthDiagnosis(at);
  const Inquiry inquiry = std::move(inquiries_.extract(at).mapped());
  std::optional<std::string> signature = causes_.Guess(inquiry.attribution);
  std::vector<std::pair<const Diagnosis*, std::string>> news;
  bool is_told = !is_worth;
  if (is_worth && inquiry.diagnoses) {
    uint64_t runs = 0;
    std::optional<std::string> own;
    for (const Diagnosis& diagnosis : *inquiry.diagnoses) {
      runs += diagnosis.runs;
      // What a half-reduced case needs says little, and would make a repeat look new.
      if (!diagnosis.is_finished && signature) continue;
      is_told = true;
      if (WasChance(diagnosis.reduced)) continue;
      const FindingStore::Entry entry = store_.CountOrReserve(diagnosis.fingerprint);
      causes_.Add(diagnosis.fingerprint, entry.signature, diagnosis.runs);
      if (entry.is_new) news.emplace_back(&diagnosis, entry.signature);
      own = entry.signature;
    }
    causes_.Charge(inquiry.attribution, runs, !news.empty());
    if (is_told) signature = own;
  }
  const bool stays = !is_told && IsLate();
  if (signature && !stays) {
    if (!is_worth || !is_told) store_.Count(*signature);
    repeats_ += news.empty() ? 1 : 0;
    const auto hazards = hazards_.find(CasesBehind(index));
    causes_.Count(*signature, index,
                  *(hazards != hazards_.end() ? hazards : hazards_.begin())->second);
  }
  Advance();

  lock.unlock();
  Result<> filed;
  for (const auto& [diagnosis, reserved] : news) {
    if (filed) filed = File(inquiry, *diagnosis, reserved, kReruns, workers);
  }
  if (filed && !stays) waiting_.Remove(inquiry.original);
  lock.lock();
  return filed;
}

// The fault stays on the waiting list. It is listed as it is only if the campaign would otherwise
// seem to have met nothing of the kind.
Result<> Examiner::GiveUp(Inquiries::iterator at, Lock& lock, Workers& workers) {
  const Inquiry inquiry = std::move(inquiries_.extract(at).mapped());
  Advance();
  const Fault& fault = inquiry.fault ? *inquiry.fault : inquiry.original;
  const Fingerprint look = FingerprintOf(fault, workers);
  // A compiler's hang needs no second look, unlike that of a shared GPU.
  if (IsDriver(fault.blamed) && WasChance(fault)) return {};
  for (uint32_t known = 0; known < causes_.size(); ++known) {
    const Fingerprint& other = causes_.FingerprintOf(known);
    if (other.verdict == look.verdict && ToolTitle(other) == ToolTitle(look)) return {};
  }
  Workers unhurried;
  Diagnosis unreduced = DiagnoseReduced(fault, unhurried, {.deadline = {}});
  if (!inquiry.fault) unreduced.fingerprint.pass.clear();
  const FindingStore::Entry entry = store_.CountOrReserve(unreduced.fingerprint);
  causes_.Add(unreduced.fingerprint, entry.signature, 0);
  if (!entry.is_new) return {};
  lock.unlock();
  Result<> filed = File(inquiry, unreduced, entry.signature, 0, workers);
  lock.lock();
  return filed;
}

Result<> Examiner::File(const Inquiry& inquiry, const Diagnosis& diagnosis,
                        const std::string& signature, uint32_t reruns, Workers& workers) {
  const bool stalls = diagnosis.reduced.stalls_gpu;
  Bundle bundle;
  try {
    bundle =
        GatherEvidence(inquiry.original, diagnosis, inquiry.target, stalls ? 0 : reruns, workers);
  } catch (const Abandoned&) {
    Workers unhurried;
    bundle = GatherEvidence(inquiry.original, diagnosis, inquiry.target, 0, unhurried);
  }
  Finding& finding = bundle.finding;
  if (stalls) {
    finding.reruns = 1;
    finding.failed_reruns = diagnosis.reduced.is_confirmed ? 1 : 0;
    finding.caveat = "`spirv-sieve triage` reduces this case, which stalls the GPU's other users.";
  } else if (!diagnosis.is_finished) {
    finding.caveat = "The campaign had no time to reduce this case fully.";
  }
  if (WasChance(diagnosis.reduced)) finding.unproven = "The stage may only be slow.";
  finding.seconds = options_.seconds();
  if (const std::string& path = bundle.original.origin().path(); options_.seed_files.contains(path))
    finding.seed_file = path;
  return store_.Add(std::move(bundle), signature).transform(options_.on_finding);
}

}  // namespace sieve
