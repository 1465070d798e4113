// The names of those conditions of a trigger that are no opcode. Stored findings hold them.

#ifndef ORACLES_CONDITION_NAMES_H_
#define ORACLES_CONDITION_NAMES_H_

#include <string_view>

namespace sieve::site {

inline constexpr std::string_view kBlockOrder = "blocks out of order";
inline constexpr std::string_view kCompositeStore = "a store of a composite";
inline constexpr std::string_view kConstantBranch = "a branch on a constant";
inline constexpr std::string_view kControlHint = "a control hint";
inline constexpr std::string_view kDeadCode = "unreachable code";
inline constexpr std::string_view kDeadContinue = "an unreachable continue target";
inline constexpr std::string_view kDeadLoop = "an unreachable loop";
inline constexpr std::string_view kDivision = "integer division";
inline constexpr std::string_view kDontInline = "DontInline";
inline constexpr std::string_view kDynamicIndexing = "dynamic indexing";
inline constexpr std::string_view kLoopAtMaximum = "a loop variable at the maximum";
inline constexpr std::string_view kNoWrap = "a no-wrap decoration";
inline constexpr std::string_view kNullComponent = "a vector constant with a null component";
inline constexpr std::string_view kNullComposite = "a null composite";
inline constexpr std::string_view kOneTarget = "a conditional branch with one target";
inline constexpr std::string_view kOwnContinue = "a loop header that is its own continue target";
inline constexpr std::string_view kPhiAfterLoop = "an OpPhi after a loop";
inline constexpr std::string_view kPointerCopy = "a copy of a pointer";
inline constexpr std::string_view kReshaping = "a reshaping OpBitcast";
inline constexpr std::string_view kSharedHeader = "a loop header that ends another construct";
inline constexpr std::string_view kSpecializedSize = "a specialized workgroup size";
inline constexpr std::string_view kStore = "a store";
inline constexpr std::string_view kUndefined = "an OpUndef";
inline constexpr std::string_view kVariablePointers = "variable pointers";
inline constexpr std::string_view kWideType = "a 64-bit type";
inline constexpr std::string_view kWrappingCounter = "a counter that wraps";

}  // namespace sieve::site

#endif  // ORACLES_CONDITION_NAMES_H_
