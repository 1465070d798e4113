// What an answer may rest on, beyond the specifications' promises. These words appear in `--json`.

#ifndef REFERENCE_ASSUMPTIONS_H_
#define REFERENCE_ASSUMPTIONS_H_

namespace sieve::assumption {

inline constexpr char kInfinities[] = "infinities";
inline constexpr char kReconvergence[] = "reconvergence";
inline constexpr char kRounding[] = "rounding";
inline constexpr char kSubgroupSize[] = "subgroup size";
inline constexpr char kAtomicOrder[] = "atomic order";
inline constexpr char kForwardProgress[] = "forward progress";
inline constexpr char kMatrixMapping[] = "matrix mapping";
inline constexpr char kSampledWorkgroups[] = "sampled workgroups";
inline constexpr char kSeededInputs[] = "seeded inputs";

}  // namespace sieve::assumption

#endif  // REFERENCE_ASSUMPTIONS_H_
