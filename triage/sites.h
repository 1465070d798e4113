// The places in a case where a trigger's conditions hold.

#ifndef TRIAGE_SITES_H_
#define TRIAGE_SITES_H_

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "oracles/condition_names.h"
#include "oracles/trigger.h"
#include "reference/reference.h"

namespace sieve {

struct Site {
  // How likely it is only to carry a value, or to be in any case at all.
  enum class Rank : uint8_t { kOwn, kMoving, kPlumbing, kCommon };
  static constexpr int kPreamble = -2;
  static constexpr int kGlobals = -1;

  Condition::Kind kind;
  std::string_view name;
  Rank rank = Rank::kOwn;
  // These are for an operation. The family is the name, if it has no other.
  std::string_view family;
  Qualities qualities = 0;
  uint32_t width = 0;
  // Those of quality::kValues, for each of the first operands, and for all that are not constant.
  // The constants' are among the qualities.
  std::array<Qualities, 4> values = {};
  Qualities computed_values = 0;

  int module = 0;
  // The function's place in the module, or one of the above.
  int function = kGlobals;
  uint32_t label = 0;
  // In the block, or else in that section.
  int position = 0;

  bool Meets(const Condition& condition) const;
  Condition AsCondition() const { return {kind, std::string(name), qualities, width}; }
};

// In the order of the modules' text. The case must be compiled and valid. Without an observed run
// of it, a computed operand is taken to have any value that could matter.
std::vector<Site> SitesOf(const Case& test_case, const Expected* observed = nullptr);

bool Holds(std::span<const Site> sites, const Trigger& trigger);

// Without what an earlier pass could bring about, such as constant operands.
Trigger Widened(Trigger trigger);

// Those of quality::kValues that a scalar has.
Qualities QualitiesOfValue(uint64_t bits, uint32_t width, bool is_float);

}  // namespace sieve

#endif  // TRIAGE_SITES_H_
