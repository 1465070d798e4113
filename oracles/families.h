#ifndef ORACLES_FAMILIES_H_
#define ORACLES_FAMILIES_H_

#include <string_view>

namespace sieve {

inline constexpr std::string_view kDivision = "integer division";
inline constexpr std::string_view kDeadCode = "unreachable code";
inline constexpr std::string_view kDeadLoop = "an unreachable loop";
inline constexpr std::string_view kOwnContinue = "a loop header that is its own continue target";
inline constexpr std::string_view kWrappingCounter = "a counter that wraps";
inline constexpr std::string_view kNoWrap = "a no-wrap decoration";
inline constexpr std::string_view kStore = "a store";
inline constexpr std::string_view kCompositeStore = "a store of a composite";
inline constexpr std::string_view kLoopAtMaximum = "a loop variable at the maximum";
inline constexpr std::string_view kWideType = "a 64-bit type";

// The name that operations share where compilers handle them in one place: "integer min or max" for
// "SMin". All of OpSpecConstantOp share one, and so do decorations. Any other name stays as it is.
std::string_view FamilyName(std::string_view operation);

}  // namespace sieve

#endif  // ORACLES_FAMILIES_H_
