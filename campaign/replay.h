// Compares two campaigns, or a campaign with another release of its tools.

#ifndef CAMPAIGN_REPLAY_H_
#define CAMPAIGN_REPLAY_H_

#include <span>
#include <vector>

#include "campaign/round.h"
#include "campaign/seeds.h"
#include "reports/known.h"

namespace sieve {

// The findings of both sides with their standing, in order of signature. A campaign can miss a
// fault by chance, so a finding of the baseline alone is run again, with its own flags, on the
// programs and devices of `releases`; it is fixed only if it passes there.
// `trusts_targets` is as for ParseStoredTarget.
std::vector<Finding> CompareFindings(std::vector<Finding> current,
                                     std::span<const Finding> baseline,
                                     std::span<const NamedTarget> releases, bool trusts_targets,
                                     Workers& workers);

// Replays the known findings likewise, or with no `releases` on their own targets, and drops those
// that are fixed.
void DropFixed(Known& known, std::span<const NamedTarget> releases, bool trusts_targets,
               const WorkerOptions& options, const Notify& notify);

}  // namespace sieve

#endif  // CAMPAIGN_REPLAY_H_
