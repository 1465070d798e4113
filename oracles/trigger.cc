#include "oracles/trigger.h"

#include <algorithm>
#include <functional>

#include "cases/text.h"
#include "oracles/condition_names.h"
#include "oracles/families.h"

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
  // A constant minimum is a power of two as well, so this one stands beside the constant.
  if (has(kMinimum) && !has(kPowerOfTwo)) return Format("the {}minimum", sized);
  constexpr std::pair<Qualities, std::string_view> kNumbers[] = {
      {kMinimum, "minimum"}, {kMaximum, "maximum"}, {kMinusOne, "-1"}, {kZero, "0"}, {kOne, "1"}};
  for (const auto& [number, name] : kNumbers) {
    if (has(number))
      return Format("{}{}{}", known.empty() && name.size() <= 2 ? "" : "the ", known, name);
  }
  if (has(kDenormal)) return one(known + "denormal");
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
  return kind == other.kind && (qualities & ~other.qualities) == 0 &&
         (name == other.name || name == kAnyOperation || name == FamilyName(other.name));
}

bool IsTelling(const Trigger& trigger) {
  return std::ranges::any_of(trigger, &Condition::IsTelling);
}

Trigger TellingPart(Trigger trigger) {
  std::erase_if(trigger, std::not_fn(&Condition::IsTelling));
  return trigger;
}

bool Covers(const Trigger& general, const Trigger& narrow) {
  return std::ranges::all_of(general, [&](const Condition& wanted) {
    return std::ranges::any_of(narrow, [&](const Condition& one) { return wanted.Covers(one); });
  });
}

std::string TriggerTitle(const Trigger& trigger) {
  Trigger named = trigger;
  if (std::ranges::any_of(named, [](const Condition& one) {
        return one.name.ends_with(" loops") || one.name == site::kLoopAtMaximum;
      }))
    std::erase_if(named, [](const Condition& one) { return one.name == "a loop"; });
  named.resize(std::min(named.size(), kMostInTitle));
  std::string title;
  for (size_t at = 0; at < named.size(); ++at) {
    if (at > 0 && named[at - 1].kind != Condition::Kind::kOperation) {
      title += at + 1 < named.size() ? ", " : " and ";
    } else if (at > 0) {
      title += named[at].kind != Condition::Kind::kOperation ? " with "
               : named[at - 1].qualities != 0                ? " and "
                                                             : " of ";
    }
    title += ConditionTitle(named[at]);
  }
  return title;
}

}  // namespace sieve
