// The values of Problem::rule that callers tell apart.

#ifndef REFERENCE_RULES_H_
#define REFERENCE_RULES_H_

#include <string_view>

namespace sieve {

inline constexpr std::string_view kDataRace = "data race";
inline constexpr std::string_view kOrderOfAtomics = "the order of atomics decides the value";
inline constexpr std::string_view kSomeOrdersOfAtomics =
    "another order of atomics may give other outputs";
inline constexpr std::string_view kSpinsForEver =
    "a loop never ends: nothing changes what it waits for";

inline constexpr std::string_view kFullSubgroupsDoNotFit =
    "full subgroups need a workgroup width that the subgroup size divides";

inline constexpr std::string_view kOnlySample = "workgroups outside the sample were not checked";

inline constexpr std::string_view kRoundingDecides = "float rounding decides the result";

}  // namespace sieve

#endif  // REFERENCE_RULES_H_
