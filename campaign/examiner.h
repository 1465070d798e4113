// Takes a campaign's faults through triage. The jobs share the work, and may do it ahead of time,
// but each fault is settled in the order of its case, against the faults before it. So what is
// found, and what later cases are steered round, does not depend on the jobs' timing.

#ifndef CAMPAIGN_EXAMINER_H_
#define CAMPAIGN_EXAMINER_H_

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "campaign/causes.h"
#include "campaign/finding_store.h"
#include "campaign/waiting_list.h"

namespace sieve {

struct ExaminerOptions {
  uint64_t first_case = 0;
  // Hazards lag behind by at least so many cases, and by more as the campaign goes on, so that the
  // jobs seldom wait for a diagnosis.
  uint64_t least_lag = 0;
  // A hang is settled as if it had come so many cases later, so that the faults after it need not
  // wait for its diagnosis.
  uint64_t delay_of_hangs = 0;
  // A finding that descends from one of these names it.
  std::set<std::string> seed_files;
  // Its deadline and should_stop count.
  ReduceOptions reducing;
  // Into the campaign.
  std::function<double()> seconds;
  std::function<void(const Finding&)> on_finding;
};

// Thread-safe. The errors are those of writing files.
class Examiner {
 public:
  Examiner(FindingStore& store, const WaitingList& waiting, ExaminerOptions options);

  // Findings that were made elsewhere or earlier. Before the first case, those that are sure to
  // fail, or have failed often, are steered round from the start.
  void Learn(std::span<const Finding> findings, bool still_fail);

  // `target` is as the user named it.
  Result<> Add(uint64_t index, std::string target, Fault fault);
  // Must follow each case's faults, or its lack of any.
  void EndCase(uint64_t index, std::vector<Exposure> exposures);

  // Does what there is to do, and waits until the hazards of one more case are fixed. Each case
  // that is taken needs a call.
  Result<> WorkBeforeCase(Workers& workers);
  Hazards HazardsOf(uint64_t index) const;

  // No more cases will be taken, so nobody waits for hazards.
  void Stop();
  // No more cases will end, so those that were abandoned hold nothing up.
  void Close();
  // Works until Close, and until nothing is left.
  Result<> WorkToEnd(Workers& workers);

  // How many faults were counted towards a finding that was there already.
  uint64_t repeats() const;

 private:
  struct Inquiry {
    uint64_t index;
    std::string target;
    Fault original;
    // Isolated, and without the known triggers that it has proved not to need.
    std::optional<Fault> fault;
    Attribution attribution;
    // How many triggers have been tried.
    uint32_t tried = 0;
    // Empty while they are under way.
    std::optional<std::vector<Diagnosis>> diagnoses;
    bool is_busy = false;
  };
  // By case and any delay, then in order of arrival.
  using Inquiries = std::multimap<uint64_t, Inquiry>;
  using Lock = std::unique_lock<std::mutex>;

  Result<> WorkUntil(const std::function<bool()>& is_done, Workers& workers);
  // Whether there was any step to take.
  Result<bool> Step(Lock& lock, Workers& workers);
  bool IsWorthDiagnosis(Inquiries::const_iterator at) const;
  // These leave the lock while they run the target.
  void Attribute(Inquiry& inquiry, Lock& lock, Workers& workers);
  void Diagnose(Inquiry& inquiry, Lock& lock, Workers& workers) const;
  Result<> Settle(Inquiries::iterator at, Lock& lock, Workers& workers);
  Result<> GiveUp(Inquiries::iterator at, Lock& lock, Workers& workers);
  // This one is called without the lock.
  Result<> File(const Inquiry& inquiry, const Diagnosis& diagnosis, const std::string& signature,
                uint32_t reruns, Workers& workers);

  void Advance();
  bool IsLate() const;
  // The hazards of a case are what was known after this many cases.
  uint64_t CasesBehind(uint64_t index) const;

  FindingStore& store_;
  const WaitingList& waiting_;
  const ExaminerOptions options_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Causes causes_;
  Inquiries inquiries_;
  // Cases that have ended and are not settled.
  std::map<uint64_t, std::vector<Exposure>> ended_;
  // All cases before the first are settled, and all before the second may be taken.
  uint64_t settled_;
  uint64_t allowed_;
  // By the number of cases that they follow.
  std::map<uint64_t, Hazards> hazards_;
  uint64_t repeats_ = 0;
  bool is_stopped_ = false;
  bool is_closed_ = false;
  // The end has cut a run of the target short, so no inquiry gets another.
  bool has_given_up_ = false;
};

}  // namespace sieve

#endif  // CAMPAIGN_EXAMINER_H_
