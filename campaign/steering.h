// Keeps cases clear of the faults that are known, so that those behind them show.

#ifndef CAMPAIGN_STEERING_H_
#define CAMPAIGN_STEERING_H_

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "campaign/hazard.h"
#include "mutators/make_case.h"
#include "targets/target.h"
#include "targets/workers.h"
#include "triage/sites.h"

namespace sieve {

// How one case goes to one target.
struct Course {
  // With its flags chosen.
  Target target;
  // The case without the triggers that it held. It has not been validated.
  std::optional<MadeCase> rewritten;
  bool has_other_flags = false;
  // It would most likely fail for a known fault even so.
  bool is_shunned = false;
  // The hazards that it still holds.
  std::vector<uint32_t> held;
};

// Thread-safe.
class Steering {
 public:
  struct Journey {
    uint64_t index;
    const MadeCase& made;
    const ReferenceOptions& reference;
    const std::vector<Hazard>& hazards;
    // Found on first use, for all the targets.
    std::optional<std::vector<Site>> sites;
  };

  // Draws the flags that the target leaves open.
  Course Steer(Journey& journey, const Target& open_target, Random& random, Workers& workers);

  // Whether a case that is to take the steered one's place holds no hazard that that one lacks.
  bool IsAsClear(const Case& variant, const Course& course, const std::vector<Hazard>& hazards,
                 const Target& open_target, Workers& workers);

 private:
  // Those that lie on the target's way, and whose triggers the case holds.
  std::vector<const Hazard*> Ahead(const Case& test_case, std::optional<std::vector<Site>>& sites,
                                   const std::vector<Hazard>& hazards, const Target& open_target,
                                   const Target& target, Workers& workers);
  const std::set<std::string>& ToolsOf(const Target& open_target, Workers& workers);
  std::set<std::string> PassesOf(const Target& target, Workers& workers);

  std::mutex mutex_;
  // By a target's text, and by the text of a stage that has one macro.
  std::map<std::string, std::set<std::string>> tools_;
  std::map<std::string, Flags> macros_;
};

}  // namespace sieve

#endif  // CAMPAIGN_STEERING_H_
