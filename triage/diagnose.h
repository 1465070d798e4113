// From an isolated fault to its reduced case and its trigger; and whether a fault is a known one.
// With one job and no deadline, the results depend only on the target's answers.

#ifndef TRIAGE_DIAGNOSE_H_
#define TRIAGE_DIAGNOSE_H_

#include <vector>

#include "oracles/fingerprint.h"
#include "triage/experiment.h"
#include "triage/shrink.h"

namespace sieve {

struct Diagnosis {
  Fault reduced;
  Fingerprint fingerprint;
  // What it took, in runs of the target on a small case.
  uint64_t runs = 0;
  // False if the deadline or should_stop cut it short.
  bool is_finished = true;
};

// The last is the fault's own. Any before it are other faults that a reduction slipped to.
// `most_runs` bounds each reduction.
std::vector<Diagnosis> Diagnose(Fault isolated, std::span<Workers> workers,
                                const ReduceOptions& options, uint64_t most_runs = UINT64_MAX);

// The same for a case that is small already, in some tens of runs.
Diagnosis DiagnoseReduced(Fault reduced, Workers& workers, const ReduceOptions& options = {});

// The module that an artifact holds, if it holds one.
std::optional<Module> ModuleOf(const Artifact& artifact);

// As the first release had it, with no trigger. The case should be reduced unless the fault has a
// cause.
Fingerprint WholeFingerprintOf(const Fault& fault, Workers& workers);

struct Membership {
  enum class Kind : uint8_t {
    kNo,
    // The case holds a trigger that cannot be removed, or passes without a wider one.
    kPerhaps,
    // It holds the trigger, and passes without any one of its conditions.
    kYes,
  };
  Kind kind = Kind::kNo;
  // The fault that is left once the trigger is out, if one is.
  std::optional<Fault> rest;
};

// Whether the experiment's fault is the one with this trigger. It takes a run for each condition at
// most, and none if the case does not hold them.
Membership Belongs(Experiment& experiment, const Trigger& trigger);

}  // namespace sieve

#endif  // TRIAGE_DIAGNOSE_H_
