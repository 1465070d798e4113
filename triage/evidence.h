// Gathers what a maintainer needs to believe a finding.

#ifndef TRIAGE_EVIDENCE_H_
#define TRIAGE_EVIDENCE_H_

#include <string>

#include "judge/trial.h"
#include "reports/bundle.h"
#include "targets/workers.h"
#include "triage/diagnose.h"

namespace sieve {

// Reruns the reduced fault in a new worker, and on the other devices or the built-in release.
// `target` is the target as the user named it. With no reruns, nothing runs on the target.
Bundle GatherEvidence(const Fault& original, const Diagnosis& diagnosis, const std::string& target,
                      uint32_t reruns, Workers& workers);

}  // namespace sieve

#endif  // TRIAGE_EVIDENCE_H_
