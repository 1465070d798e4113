// Takes a campaign's faults through triage, as far as each may be new.

#ifndef CAMPAIGN_EXAMINER_H_
#define CAMPAIGN_EXAMINER_H_

#include <optional>
#include <string>

#include "campaign/finding_store.h"
#include "campaign/triage_budget.h"
#include "campaign/waiting_list.h"
#include "reducers/reduce.h"

namespace sieve {

// Thread-safe.
class Examiner {
 public:
  // A finding that descends from one of `seed_files` names it.
  Examiner(FindingStore& store, const WaitingList& waiting, std::set<std::string> seed_files)
      : store_(store), waiting_(waiting), seed_files_(std::move(seed_files)) {}

  struct Moment {
    // Of the campaign: by the clock, and of work over all jobs in this run.
    double seconds;
    double job_seconds;
  };

  // Counts a likely repeat, and gives false. Any other fault waits for Examine.
  Result<bool> Admit(const Fault& fault, Moment now, Workers& workers);

  // Returns the finding if it is new. `target` is as the user named it. Of the options, the
  // deadline and should_stop count.
  Result<std::optional<Finding>> Examine(const Fault& fault, const std::string& target, Moment now,
                                         const ReduceOptions& options, Workers& workers);

 private:
  // Reduces the fault as far as telling what it is takes. Gives its fingerprint if that is new.
  std::optional<Fingerprint> Identify(Fault& fault, Moment now, const ReduceOptions& options,
                                      Workers& workers);
  bool CountAsRepeat(const std::string& look, const Fault& fault, double allowed_seconds);
  Result<std::optional<Finding>> Store(Bundle bundle, const Fingerprint& fingerprint, Moment now);

  FindingStore& store_;
  const WaitingList& waiting_;
  const std::set<std::string> seed_files_;
  TriageBudget budget_;
};

}  // namespace sieve

#endif  // CAMPAIGN_EXAMINER_H_
