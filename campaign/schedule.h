// Makes a campaign replay. A case depends on a snapshot of the corpus and the weights, which holds
// the feedback of a fixed number of earlier cases, merged in order. So the jobs' timing cannot
// change any case.

#ifndef CAMPAIGN_SCHEDULE_H_
#define CAMPAIGN_SCHEDULE_H_

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "corpus/store.h"
#include "reports/records.h"

namespace sieve {

struct Assignment {
  struct Basis {
    std::vector<std::shared_ptr<const Case>> corpus;
    std::vector<uint32_t> weights;
  };

  uint64_t index;
  std::shared_ptr<const Basis> basis;
};

struct Feedback {
  std::shared_ptr<const Case> made;
  // Whether it may join the corpus: it is defined, and no target failed on it.
  bool is_keepable = false;
  std::vector<uint64_t> features;
  // By target.
  std::vector<std::pair<std::string, Verdict>> verdicts;
};

// Thread-safe.
class Schedule {
 public:
  // Goes on after the summary's cases, up to `end`.
  Schedule(std::vector<std::shared_ptr<const Case>> seeds, CorpusStore store, Summary summary,
           uint64_t end);

  // Waits until the next case's snapshot exists. Gives nothing at the end, or after Stop.
  std::optional<Assignment> Take();
  // Must follow each Take. The error is that of storing the corpus.
  Result<> Finish(uint64_t index, Feedback feedback);
  void Stop();

  // Of the cases merged so far.
  Summary summary() const;
  uint64_t features() const;

 private:
  Result<> Merge(const Feedback& feedback);
  // Whether any was new.
  bool Learn(const std::vector<uint64_t>& features);
  std::shared_ptr<const Assignment::Basis> MakeBasis() const;

  const std::vector<std::shared_ptr<const Case>> seeds_;
  mutable std::mutex mutex_;
  std::condition_variable merged_;
  CorpusStore store_;
  Summary summary_;
  uint64_t next_;
  uint64_t end_;
  std::vector<bool> is_seen_;
  uint64_t features_ = 0;
  std::map<uint64_t, Feedback> waiting_;
  // By epoch.
  std::map<uint64_t, std::shared_ptr<const Assignment::Basis>> bases_;
};

}  // namespace sieve

#endif  // CAMPAIGN_SCHEDULE_H_
