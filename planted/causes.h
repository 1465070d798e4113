// Twenty faults of one compiler. Some share a pass, an operation, a loop or a message, and some
// show in many ways.

#ifndef PLANTED_CAUSES_H_
#define PLANTED_CAUSES_H_

#include <string_view>

#include "cases/case.pb.h"

namespace sieve {

inline constexpr int kPlantedCauses = 20;
inline constexpr std::string_view kPassesWithCauses = "--fold --loops --lower";
// With a cause's number after it, an option that leaves the others out.
inline constexpr std::string_view kOnlyCause = "--only=";

// Does the harm of the pass's causes, or of one of them if `only` is not negative. It may crash.
void PlantCauses(std::string_view pass, int only, Module& module);

}  // namespace sieve

#endif  // PLANTED_CAUSES_H_
