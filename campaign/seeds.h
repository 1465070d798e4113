#ifndef CAMPAIGN_SEEDS_H_
#define CAMPAIGN_SEEDS_H_

#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "formats/preprocessing.h"
#include "mutators/make_case.h"
#include "targets/front_end.h"
#include "targets/workers.h"

namespace sieve {

using Notify = std::function<void(const std::string& message)>;

// The user's files and folders, or the built-in seeds if there are none, compiled and with inputs.
// Each that cannot serve is left out with a notice; it is an error if none is left.
Result<std::vector<std::shared_ptr<const Case>>> LoadSeeds(std::span<const std::string> paths,
                                                           Workers& workers, const Notify& notify,
                                                           const SourceOptions& source = {},
                                                           const Preprocessing& preprocessing = {});

// The files that they were read from. A mutant's origin keeps its seed's.
std::set<std::string> PathsOf(Seeds seeds);

// Case `index` of a campaign. It records both numbers, and keeps no source that it has outgrown.
MadeCase MakeNumberedCase(uint64_t seed, uint64_t index, Random& random, const Profile& profile,
                          Seeds corpus, std::span<const uint32_t> weights = {});

}  // namespace sieve

#endif  // CAMPAIGN_SEEDS_H_
