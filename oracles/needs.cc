#include "oracles/needs.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>

#include "cases/index.h"
#include "cases/opcode_classes.h"
#include "cases/operations.h"
#include "oracles/families.h"

namespace sieve {
namespace {

enum class Kind : uint8_t {
  // Brings a value to an output, and counts only if there is nothing else.
  kPlumbing,
  kArithmetic,
  kMemory,
  kVariableOrCall,
  // Where one of the rest is needed, any arithmetic would do beside it.
  kOtherLanes,
  kBranch,
  // These hold a branch.
  kLoopOrSwitch,
  kOddConstant,
};

struct Feature {
  Kind kind;
  std::string name;

  bool operator==(const Feature&) const = default;
};

Need NeedOf(const Feature& feature) {
  return {feature.name, feature.kind == Kind::kVariableOrCall || feature.kind >= Kind::kBranch};
}

std::string NameOf(uint32_t code) {
  const std::string own = OperationName(code);
  // Shifts and divisions went by their own names in the first signatures.
  const OpcodeFamily family = FamilyOf(code);
  const bool is_own = family == OpcodeFamily::kNone || family == OpcodeFamily::kShift;
  return is_own ? own : std::string(FamilyName(own));
}

// Constants that front ends do not write, and that compilers therefore seldom expect.
std::optional<Feature> OddConstant(const Index& index, const Instruction& constant) {
  const bool has_null_part = std::ranges::any_of(constant.operands(), [&](const Operand& part) {
    return index.OpcodeOf(part.id()) == spv::OpConstantNull;
  });
  if (has_null_part && index.OpcodeOf(constant.type()) == spv::OpTypeVector)
    return Feature{Kind::kOddConstant, "a vector constant with a null component"};
  return std::nullopt;
}

std::optional<Kind> KindOfOperation(uint32_t code) {
  switch (code) {
    case spv::OpBitcast:
    case spv::OpSelect:
    case spv::OpUConvert:
      return Kind::kPlumbing;
    case spv::OpVectorExtractDynamic:
    case spv::OpVectorInsertDynamic:
    case spv::OpVectorShuffle:
    case spv::OpCompositeInsert:
    case spv::OpArrayLength:
      return Kind::kArithmetic;
    case spv::OpCopyLogical:
    case spv::OpCopyMemory:
    case spv::OpCopyMemorySized:
    case spv::OpPtrAccessChain:
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
    case spv::OpPtrDiff:
    case spv::OpImageTexelPointer:
    case spv::OpControlBarrier:
      return Kind::kMemory;
    case spv::OpSampledImage:
      return std::nullopt;
  }
  if (FindOperation(code)) return Kind::kArithmetic;
  if (FamilyOf(code) == OpcodeFamily::kSubgroupExchange ||
      FamilyOf(code) == OpcodeFamily::kSubgroupBallot)
    return Kind::kOtherLanes;
  if (IsGroupOperation(code) || ClassOf(code) == OpcodeClass::kAtomic ||
      ClassOf(code) == OpcodeClass::kImage)
    return Kind::kMemory;
  return std::nullopt;
}

// Nothing for what every case has.
std::optional<Feature> FeatureOf(const Index& index, const Instruction& instruction) {
  const uint32_t code = OperationCode(index, instruction);
  switch (code) {
    case spv::OpLoopMerge:
      return Feature{Kind::kLoopOrSwitch, "a loop"};
    case spv::OpSwitch:
      return Feature{Kind::kLoopOrSwitch, "a switch"};
    case spv::OpSelectionMerge:
      return Feature{Kind::kBranch, "a branch"};
    case spv::OpFunctionCall:
      return Feature{Kind::kVariableOrCall, "a call"};
    case spv::OpVariable:
      if (Word(instruction, 0) != spv::StorageClassPrivate) return std::nullopt;
      return Feature{Kind::kVariableOrCall, "a Private variable"};
    case spv::OpConstantComposite:
      return OddConstant(index, instruction);
    case spv::OpSpecConstantOp:
      return Feature{Kind::kArithmetic, "constant " + NameOf(Word(instruction, 0))};
    default:
      return KindOfOperation(code).transform(
          [&](Kind kind) { return Feature{kind, NameOf(code)}; });
  }
}

}  // namespace

std::vector<Need> NeedsOf(const Case& reduced) {
  std::vector<Feature> features;
  for (const Module& module : reduced.modules()) {
    const Index index(module);
    ForEachInstruction(module, [&](const Instruction& instruction) {
      std::optional<Feature> feature = FeatureOf(index, instruction);
      if (feature && !std::ranges::contains(features, *feature))
        features.push_back(*std::move(feature));
    });
  }
  std::ranges::reverse(features);
  const auto erase = [&](Kind kind) {
    std::erase_if(features, [&](const Feature& one) { return one.kind == kind; });
  };
  if (std::ranges::contains(features, Kind::kLoopOrSwitch, &Feature::kind)) erase(Kind::kBranch);
  if (std::ranges::any_of(features,
                          [](const Feature& one) { return one.kind >= Kind::kOtherLanes; })) {
    erase(Kind::kArithmetic);
  }
  for (const uint32_t plumbing : {spv::OpBitcast, spv::OpSelect, spv::OpUConvert}) {
    if (features.size() > 1) std::erase(features, Feature{Kind::kPlumbing, NameOf(plumbing)});
  }

  auto needs = features | std::views::transform(NeedOf) | std::ranges::to<std::vector>();
  // Only operations feed each other; the order of the rest is chance.
  std::ranges::sort(std::ranges::stable_partition(needs, std::logical_not(), &Need::is_structure),
                    {}, &Need::name);
  return needs;
}

std::vector<Need> NeedsOf(const Case& reduced, const Module& output) {
  const Index index(output);
  std::map<Id, Feature> odd;
  ForEachInstruction(output, [&](const Instruction& instruction) {
    if (instruction.opcode() == spv::OpConstantComposite) {
      if (const auto feature = OddConstant(index, instruction))
        odd.emplace(instruction.result(), *feature);
    }
    // One that is stored is a result of the folding, and not its cause.
    if (instruction.opcode() == spv::OpStore) odd.erase(Word(instruction, 1));
  });
  return odd.empty() ? NeedsOf(reduced) : std::vector{NeedOf(odd.begin()->second)};
}

bool Includes(std::span<const Need> all, std::span<const Need> some) {
  return std::ranges::all_of(some,
                             [&](const Need& one) { return std::ranges::contains(all, one); });
}

}  // namespace sieve
