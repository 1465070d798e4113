// Works a fault's trigger out, by changing one thing after another in its reduced case.

#ifndef TRIAGE_PROBE_H_
#define TRIAGE_PROBE_H_

#include <functional>

#include "triage/experiment.h"

namespace sieve {

// It takes some tens of runs. Once `should_stop` holds, or if no experiment is possible, what the
// case has is taken to be needed. Empty only if the case has no sites.
Trigger FindTrigger(Experiment& experiment, const std::function<bool()>& should_stop);

// For a fault that is costly to meet, in a case of any size: the one oddity that it needs, or
// else an empty trigger. At most one run fails, and the result is nothing if none does.
std::optional<Trigger> FindTriggerSparingly(Experiment& experiment);

}  // namespace sieve

#endif  // TRIAGE_PROBE_H_
