// Guesses what crashes or stalls a GPU from the cases that did, long before a diagnosis can say. It
// runs nothing: each crash costs a slow restart, and a lost device or a runaway loop stalls all
// jobs.

#ifndef CAMPAIGN_LOOKOUT_H_
#define CAMPAIGN_LOOKOUT_H_

#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "campaign/hazard.h"
#include "judge/trial.h"
#include "targets/workers.h"

namespace sieve {

// What one case held, and what it did to the driver.
struct Sighting {
  // An operation or an oddity, named as in triage/sites.h.
  using Mark = std::pair<Condition::Kind, std::string_view>;
  struct Crash {
    // As ToolTitle gives it.
    std::string tool;
    std::string cause;
    bool is_stall = false;

    auto operator<=>(const Crash&) const = default;
  };

  std::set<Mark> marks;
  std::optional<Crash> crash;
};

// The case must be compiled and valid.
Sighting SightingOf(const Case& test_case, const std::optional<Fault>& fault, Workers& workers);

// Not thread-safe.
class Lookout {
 public:
  void Note(const Sighting& sighting);
  // The marks that crashes have in common and other cases lack, while those crashes are frequent.
  std::vector<Hazard> Conclude() const;

 private:
  using Marks = std::set<Sighting::Mark>;
  struct Record {
    uint64_t count = 0;
    std::deque<Marks> latest;
  };

  // The mark that chance explains worst, if it explains it badly enough.
  std::optional<Sighting::Mark> Likeliest(const std::deque<Marks>& crashed, bool is_stall) const;

  uint64_t cases_ = 0;
  std::map<Sighting::Mark, uint64_t> holders_;
  std::map<Sighting::Crash, Record> records_;
};

}  // namespace sieve

#endif  // CAMPAIGN_LOOKOUT_H_
