// Sizes past which input is refused at once. docs/formats.md states them.

#ifndef CASES_LIMITS_H_
#define CASES_LIMITS_H_

#include <cstdint>

namespace sieve {

inline constexpr uint64_t kMaxFileBytes = 64 << 20;
// All resources of one case together.
inline constexpr uint64_t kMaxResourceBytes = 256 << 20;
// SPIR-V's own universal limit.
inline constexpr uint32_t kMaxIdBound = 4'194'303;
// Of types, and of #include and REPEAT.
inline constexpr uint32_t kMaxNesting = 255;
inline constexpr uint32_t kMaxCommands = 100'000;
// The values that one script expects.
inline constexpr uint64_t kMaxProbes = 4 << 20;
// Instructions that the reference executes for one case, over all invocations.
inline constexpr uint64_t kMaxSteps = 500'000'000;

}  // namespace sieve

#endif  // CASES_LIMITS_H_
