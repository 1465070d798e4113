#include "oracles/trigger.h"

#include <algorithm>
#include <ranges>

#include "cases/text.h"

namespace sieve {
namespace {

using namespace quality;

constexpr size_t kMostInTitle = 4;

// Empty if any would do.
std::string OperandsTitle(const Condition& condition) {
  const auto has = [&](Qualities some) { return (condition.qualities & some) != 0; };
  const std::string sized = has(kNarrow | kWide) ? Format("{}-bit ", condition.width) : "";
  const std::string known = sized + (has(kConstants) ? "constant " : "");
  const auto one = [](const std::string& noun) { return (noun[0] == '8' ? "an " : "a ") + noun; };
  constexpr std::pair<Qualities, std::string_view> kNumbers[] = {
      {kMinimum, "minimum"}, {kMaximum, "maximum"}, {kMinusOne, "-1"}, {kZero, "0"}, {kOne, "1"}};
  for (const auto& [number, name] : kNumbers) {
    if (has(number)) return Format("the {}{}", known, name);
  }
  if (has(kPowerOfTwo)) return one(known + "power of two");
  if (has(kNegative)) return one("negative " + sized + (has(kConstants) ? "constant" : "number"));
  if (has(kAggregate | kVector)) {
    const std::string noun = known + (has(kAggregate) ? "aggregate" : "vector");
    return has(kSomeConstant) && !has(kAllConstant) ? one(noun) : noun + "s";
  }
  if (has(kConstants)) return has(kAllConstant) ? sized + "constants" : one(sized + "constant");
  return sized.empty() ? "" : sized + "numbers";
}

std::string ConditionTitle(const Condition& condition) {
  std::string title = ((condition.qualities & kChained) != 0 ? "a chain of " : "") + condition.name;
  if (const std::string operands = OperandsTitle(condition); !operands.empty())
    title += " of " + operands;
  if ((condition.qualities & kEqualOperands) != 0) title += " with itself";
  if ((condition.qualities & kMixedSigns) != 0) title += " with mixed signs";
  return title;
}

}  // namespace

bool Condition::Covers(const Condition& other) const {
  return kind == other.kind && (name == other.name || name == kAnyOperation) &&
         (qualities & ~other.qualities) == 0;
}

bool IsTelling(const Trigger& trigger) {
  return std::ranges::any_of(trigger, &Condition::IsTelling);
}

bool Covers(const Trigger& general, const Trigger& narrow) {
  return std::ranges::all_of(general, [&](const Condition& wanted) {
    return std::ranges::any_of(narrow, [&](const Condition& one) { return wanted.Covers(one); });
  });
}

std::string TriggerTitle(const Trigger& trigger) {
  std::string title;
  const Condition* previous = nullptr;
  for (const Condition& condition : trigger | std::views::take(kMostInTitle)) {
    if (previous != nullptr) {
      title += previous->kind != Condition::Kind::kOperation   ? " and "
               : condition.kind != Condition::Kind::kOperation ? " with "
               : previous->qualities != 0                      ? " and "
                                                               : " of ";
    }
    title += ConditionTitle(condition);
    previous = &condition;
  }
  return title;
}

}  // namespace sieve
