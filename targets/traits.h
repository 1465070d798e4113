// What a module has that a tool may not take, by name.

#ifndef TARGETS_TRAITS_H_
#define TARGETS_TRAITS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "cases/case.pb.h"

namespace sieve {

// One of:
// - a version: "SPIR-V 1.4";
// - an instruction, as OperationName has it: "OpIsNan", "FClamp";
// - an enumerant after its kind: "Capability Int8", "Decoration Aliased", "BuiltIn SubgroupId",
//   "StorageClass PushConstant", "ExecutionMode LocalSizeId", "Dim Buffer", "ImageFormat R8";
// - "Extension SPV_KHR_float_controls";
// - an instruction with what it does: "OpSpecConstantOp OpIAdd", "OpGroupNonUniformSMin scan";
// - one of the shapes below.
using Trait = std::string;
using Traits = std::set<Trait, std::less<>>;

namespace trait {

inline constexpr const char* kFallThrough = "a switch case that falls through";
inline constexpr const char* kSpecializedLength = "an array of specialized length";
inline constexpr const char* kCompositeSpecOperation = "an OpSpecConstantOp on composites";
inline constexpr const char* kDescriptorArray = "an array of descriptors";
inline constexpr const char* kCombinedSampler = "a combined image sampler";
inline constexpr const char* kPushConstantArray = "an array in push constants";
inline constexpr const char* kEmptyStruct = "an empty struct";
inline constexpr const char* kNotFinite = "a constant that is infinite or NaN";
inline constexpr const char* kPhiInLoopHeader = "a phi in a loop's header";
inline constexpr const char* kPhiInContinue = "a phi in a continue construct";
inline constexpr const char* kPhiAfterLoop = "a phi in a loop's merge block";
inline constexpr const char* kLoopInMerge = "a merge block that heads a loop";
inline constexpr const char* kDeadBlock = "an unreachable block that branches";

Trait OfVersion(uint32_t minor);
Trait OfCapability(uint32_t capability);
// Of an opcode such as "OpGroupNonUniformIAdd".
Trait OfScan(std::string_view opcode);

}  // namespace trait

Traits TraitsOf(const Module& module);

// The words of the lists, which spaces part.
Traits NamesIn(std::initializer_list<std::string_view> lists);

// The traits that a tool takes.
struct Intake {
  // Of SPIR-V 1.N.
  uint32_t max_minor = 6;
  // Their bare names. An empty list stands for all that are not refused.
  Traits capabilities;
  Traits extensions;
  Traits refused;

  bool Takes(std::string_view trait) const;
  std::optional<Trait> FirstRefused(const Module& module) const;
};

}  // namespace sieve

#endif  // TARGETS_TRAITS_H_
