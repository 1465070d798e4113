// Makes a campaign replay. A case depends on a snapshot of the corpus and the weights, which holds
// the feedback of a fixed number of earlier cases, merged in order. So the jobs' timing cannot
// change any case. Only a GPU's guesses, which are urgent, do not wait for a very slow case.

#ifndef CAMPAIGN_SCHEDULE_H_
#define CAMPAIGN_SCHEDULE_H_

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "campaign/lookout.h"
#include "campaign/refusals.h"
#include "corpus/store.h"
#include "reports/records.h"

namespace sieve {

struct Assignment {
  struct Basis {
    std::vector<std::shared_ptr<const Case>> corpus;
    std::vector<uint32_t> weights;
    Lessons lessons;
  };

  uint64_t index;
  std::shared_ptr<const Basis> basis;
  // Those of campaign/lookout.h.
  Hazards guesses;
};

struct Feedback {
  // Null unless it may join the corpus: it is small and defined, and no target failed on it.
  std::shared_ptr<const Case> keepable;
  uint64_t hash = 0;
  std::vector<std::string> mutators;
  std::vector<uint64_t> features;
  // By target.
  std::vector<std::pair<std::string, Verdict>> verdicts;
  std::optional<Fate> fate;
  // For each target that ends in a GPU.
  std::vector<Sighting> sightings;
};

// Thread-safe.
class Schedule {
 public:
  // Goes on after the summary's cases, up to `end`. Most cases descend from the seeds if those are
  // the user's, whose files `seed_files` then names. A snapshot lags by `least_lag` cases beyond
  // the usual.
  Schedule(std::vector<std::shared_ptr<const Case>> seeds, std::set<std::string> seed_files,
           CorpusStore store, Summary summary, uint64_t end, uint64_t least_lag);

  // Waits until the next case's snapshot exists. Gives nothing at the end, or after Stop.
  std::optional<Assignment> Take();
  // Must follow each Take before Stop. The error is that of storing the corpus.
  Result<> Finish(uint64_t index, Feedback feedback);
  void Stop();
  // Once no job runs: counts the cases that still wait for one that was abandoned.
  Result<> Flush();

  // Cases of other shards. Those that show something new are mutated too.
  void Import(const std::vector<std::shared_ptr<const Case>>& cases);

  // Of the cases merged so far.
  Summary summary() const;
  uint64_t features() const;
  // Those too that wait for a slow case before they are merged.
  uint64_t finished() const;

 private:
  Result<> Merge(const Feedback& feedback);
  // From the cases before `end` that have finished.
  void Guess(uint64_t end);
  // Whether any was new.
  bool Learn(const std::vector<uint64_t>& features);
  std::shared_ptr<const Assignment::Basis> MakeBasis() const;
  // Whether the case may be mutated further.
  bool IsHeir(const Case& test_case) const;
  // How many epochs the case's snapshot holds.
  uint64_t EpochsBehind(uint64_t index) const;

  const std::vector<std::shared_ptr<const Case>> seeds_;
  const std::set<std::string> seed_files_;
  mutable std::mutex mutex_;
  std::condition_variable merged_;
  CorpusStore store_;
  Summary summary_;
  Refusals refusals_;
  Lookout lookout_;
  Hazards guesses_ = std::make_shared<const std::vector<Hazard>>();
  // By case, until the lookout gets them.
  std::multimap<uint64_t, Sighting> sightings_;
  const uint64_t first_epoch_;
  const uint64_t least_lag_;
  std::deque<std::shared_ptr<const Case>> imported_;
  uint64_t next_;
  uint64_t end_;
  std::vector<bool> is_seen_;
  uint64_t features_ = 0;
  std::map<uint64_t, Feedback> waiting_;
  // By the number of epochs that they hold.
  std::map<uint64_t, std::shared_ptr<const Assignment::Basis>> bases_;
};

}  // namespace sieve

#endif  // CAMPAIGN_SCHEDULE_H_
