// Gathers what a maintainer needs to believe a finding.

#ifndef CAMPAIGN_EVIDENCE_H_
#define CAMPAIGN_EVIDENCE_H_

#include "campaign/isolate.h"
#include "reports/bundle.h"

namespace sieve {

std::string SignatureOf(const Failure& failure, Workers& workers);

// Reruns the reduced failure in a new worker, and on the other devices or the built-in release.
// `target` is the target as the user named it. With no reruns, nothing runs on the target.
Bundle GatherEvidence(const Failure& original, const Failure& reduced, const std::string& target,
                      uint32_t reruns, Workers& workers);

}  // namespace sieve

#endif  // CAMPAIGN_EVIDENCE_H_
