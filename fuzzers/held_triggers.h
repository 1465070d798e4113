#ifndef FUZZERS_HELD_TRIGGERS_H_
#define FUZZERS_HELD_TRIGGERS_H_

#include <optional>
#include <vector>

#include "programs/trigger.h"
#include "triage/sites.h"

namespace sieve {

// Tells without a run which triggers a valid case holds: in its program, or else in its SPIR-V.
class HeldTriggers {
 public:
  explicit HeldTriggers(const Case& test_case) : of_program_(programs::ConditionsOf(test_case)) {
    if (!of_program_) sites_ = SitesOf(test_case);
  }

  bool Contains(const Trigger& trigger) const {
    return !trigger.empty() &&
           (of_program_ ? Covers(trigger, *of_program_) : Holds(sites_, trigger));
  }

 private:
  std::optional<Trigger> of_program_;
  std::vector<Site> sites_;
};

}  // namespace sieve

#endif  // FUZZERS_HELD_TRIGGERS_H_
