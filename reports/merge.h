#ifndef REPORTS_MERGE_H_
#define REPORTS_MERGE_H_

#include <span>

#include "formats/damaged.h"
#include "reports/known.h"

namespace sieve {

struct Merged {
  // In order of signature. Each is the smallest of its kind, with the count of them all.
  std::vector<Finding> findings;
  // The counts and the times add up. The timeline is that of the longest campaign.
  Summary summary;
};

// Takes in the folders' shards too. Neither their order nor repeats change the result. What is
// known is left out.
Result<Merged> MergeFolders(std::span<const std::string> paths, const Known& known = {},
                            const Warn& warn = {});

}  // namespace sieve

#endif  // REPORTS_MERGE_H_
