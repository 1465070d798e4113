#ifndef CAMPAIGN_HAZARD_H_
#define CAMPAIGN_HAZARD_H_

#include <memory>
#include <string>
#include <vector>

#include "cases/random.h"
#include "oracles/trigger.h"

namespace sieve {

// One trigger of a known fault, and how hard to steer round it.
struct Hazard {
  // The ids from here on are of campaign/lookout.h, and belong to no known fault.
  static constexpr uint32_t kFirstGuess = 1U << 31;

  // Its place among the campaign's triggers, and that of its fault among the faults.
  uint32_t id;
  uint32_t fault;
  // As ToolTitle gives it.
  std::string tool;
  std::string pass;
  Trigger trigger;
  // One case in so many keeps the trigger, since another fault may need it too.
  uint32_t one_in;
  // Hazards of one lot choose the same cases for that, or each would undo the others' choice.
  uint64_t lot;
  // Whether cases that hold it fail so often, or at such cost, that they are not worth running.
  bool is_predictive;

  bool LetsThrough(uint64_t index) const { return Mix(index, lot) <= UINT64_MAX / one_in; }
};

using Hazards = std::shared_ptr<const std::vector<Hazard>>;

// A case that held a hazard's trigger when it ran.
struct Exposure {
  uint32_t hazard;
  bool has_failed;
};

}  // namespace sieve

#endif  // CAMPAIGN_HAZARD_H_
