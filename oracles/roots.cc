#include "oracles/roots.h"

#include <algorithm>
#include <ranges>
#include <span>

#include "cases/strings.h"
#include "oracles/condition_names.h"
#include "oracles/families.h"

namespace sieve {
namespace {

using namespace quality;

Trigger OperationsOf(Trigger trigger) {
  std::erase_if(trigger, [](const auto& one) { return one.kind != Condition::Kind::kOperation; });
  return trigger;
}

bool Has(const Trigger& trigger, std::string_view name) {
  return std::ranges::contains(trigger, name, &Condition::name);
}

bool Has(const Trigger& trigger, Qualities some) {
  return std::ranges::any_of(trigger, [&](const auto& one) { return (one.qualities & some) != 0; });
}

bool AreRelatives(const Condition& first, const Condition& second) {
  return FamilyName(first.name) == FamilyName(second.name);
}

// How likely a 64-bit operation is to be the one that a driver gets wrong.
enum class Blame : uint8_t {
  // It mostly bounds another's operand, or hides it from the folding of constants.
  kPlain,
  // A GPU calls a routine for it, and many faults need any call at all.
  kRoutine,
  kOwn,
};

Blame BlameOf(const Condition& operation) {
  const std::string_view family = FamilyName(operation.name);
  if (IsOneOf(family, {"OpIAdd", "OpISub", "OpIMul", "OpNot", "OpBitwiseOr", "OpBitwiseXor",
                       "a shift", "integer min or max", "integer comparison"}))
    return Blame::kPlain;
  return IsOneOf(family, {site::kDivision, "OpFRem", "OpConvertFToU", "OpConvertFToS"})
             ? Blame::kRoutine
             : Blame::kOwn;
}

// The first operation to work on the minimum, or else the first of all. In a driver, the 64-bit one
// that is most to blame comes before the others of its width. There must be an operation.
const Condition& RootOf(const Trigger& operations, bool is_driver) {
  const auto rank = [&](const Condition& one) {
    const bool has_minimum = (one.qualities & kMinimum) != 0;
    const bool is_blamed = is_driver && (one.qualities & kWide) != 0;
    return std::tuple(has_minimum && !is_blamed, is_blamed ? BlameOf(one) : Blame::kPlain,
                      has_minimum);
  };
  return *std::ranges::max_element(operations | std::views::reverse, {}, rank);
}

// A fault in an operation of an unusual width, or in its range, often needs a second operation to
// show, and many would do. What hides an operand from a compiler's folding varies as much.
bool StartAlike(const Trigger& first, const Trigger& second, bool is_driver) {
  if (first.empty() || second.empty()) return false;
  const Condition& ours = RootOf(first, is_driver);
  const Condition& theirs = RootOf(second, is_driver);
  if (!AreRelatives(ours, theirs)) return false;
  const bool is_sized = (ours.qualities & theirs.qualities & (kNarrow | kWide)) != 0;
  const bool has_minimum = (ours.qualities & theirs.qualities & kMinimum) != 0;
  // Each rule for a constant operand has faults of its own.
  if (((ours.qualities | theirs.qualities) & kConstants) != 0)
    return is_sized && (is_driver || has_minimum || (first.size() > 1 && second.size() > 1));
  return is_sized || has_minimum;
}

// Whether one operation follows another in both, and each has a third that shows the fault.
bool ShareTwoOperations(const Trigger& first, const Trigger& second) {
  if (first.size() < 3 || second.size() < 3) return false;
  return std::ranges::any_of(std::views::iota(size_t{1}, first.size()), [&](size_t end) {
    return std::ranges::contains_subrange(second, std::span(first).subspan(end - 1, 2),
                                          AreRelatives);
  });
}

// Any subgroup operation shows that some odd control flow keeps invocations apart.
bool DivergeAlike(const Trigger& first, const Trigger& second) {
  const auto has_subgroups = [](const Trigger& trigger) {
    return std::ranges::any_of(trigger, [](const Condition& one) {
      return one.name.starts_with("OpGroupNonUniform") || one.name.starts_with("subgroup ");
    });
  };
  return has_subgroups(first) && has_subgroups(second) &&
         std::ranges::any_of(first, [&](const Condition& one) {
           return one.kind == Condition::Kind::kOddity && Covers({one}, second);
         });
}

// A sum or a product may be a negation once what surrounds it is folded.
bool MayNegateNarrowMinimum(const Trigger& trigger) {
  return std::ranges::any_of(trigger, [&](const Condition& one) {
    const bool negates = one.name == "OpSNegate" ||
                         (one.name == "OpISub" && (one.qualities & kZero) != 0) ||
                         (one.name == "OpIMul" && (one.qualities & kMinusOne) != 0);
    return (negates && (one.qualities & kNarrow) != 0) ||
           (IsOneOf(one.name, {"OpSNegate", "OpIAdd", "OpISub", "OpIMul"}) &&
            Has(trigger, kNarrow) && Has(trigger, kMinimum));
  });
}

// A driver takes vectors apart before it optimises.
bool CoversInScalars(Trigger general, const Trigger& narrow) {
  for (Condition& condition : general) condition.qualities &= ~kVector;
  return IsTelling(general) && Covers(general, narrow);
}

bool WidensTexel(const Trigger& trigger) {
  return Has(trigger, site::kWideType) && trigger[0].name.starts_with("OpImage") &&
         trigger[0].name != "OpImageWrite";
}

// Nothing is left to go wrong but the count of its trips.
bool IsBareLoop(const Trigger& trigger) {
  return Has(trigger, "a loop") && std::ranges::all_of(trigger, [](const Condition& one) {
           return one.kind == Condition::Kind::kHint ||
                  IsOneOf(one.name, {"a loop", site::kWrappingCounter, site::kOwnContinue});
         });
}

// An oddity such as a decoration needs some operation to sit on.
bool DifferInOneOperation(Trigger first, Trigger second) {
  const auto is_operation = [](const auto& one) { return one.kind == Condition::Kind::kOperation; };
  return std::erase_if(first, is_operation) == 1 && std::erase_if(second, is_operation) == 1 &&
         IsTelling(first) && first.size() > 1 && first == second;
}

bool HasLoopAtMaximum(const Trigger& trigger) { return Has(trigger, site::kLoopAtMaximum); }

}  // namespace

bool HaveOneRoot(const Trigger& first, const Trigger& second, bool is_driver) {
  const auto both = [&](bool (*holds)(const Trigger&)) { return holds(first) && holds(second); };
  const Trigger ours = OperationsOf(first);
  const Trigger theirs = OperationsOf(second);
  return StartAlike(ours, theirs, is_driver) || ShareTwoOperations(ours, theirs) ||
         DivergeAlike(first, second) || both(HasLoopAtMaximum) ||
         (is_driver && (both(MayNegateNarrowMinimum) || both(WidensTexel) || both(IsBareLoop) ||
                        DifferInOneOperation(first, second) || CoversInScalars(first, second)));
}

}  // namespace sieve
