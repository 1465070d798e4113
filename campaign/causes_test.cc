#include "campaign/causes.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <ranges>

namespace sieve {
namespace {

TEST(Causes, CommonFaultsOfOneOperationStillLetSomeCasesWithItThrough) {
  Causes causes;
  for (const Qualities qualities : {Qualities{0}, quality::kChained, quality::kNarrow}) {
    const std::string signature = std::to_string(qualities);
    causes.Add({.trigger = {{Condition::Kind::kOperation, "OpCompositeInsert", qualities}}},
               signature, 0);
    for (uint64_t index = 0; index < 100; ++index) causes.Count(signature, index, {});
  }
  const Hazards hazards = causes.HazardsAfter(100);
  ASSERT_EQ(hazards->size(), 3);
  const auto through = std::ranges::count_if(std::views::iota(0U, 6400U), [&](uint32_t index) {
    return std::ranges::all_of(*hazards, [&](const Hazard& one) { return one.LetsThrough(index); });
  });
  EXPECT_NEAR(through, 100, 30);
}

}  // namespace
}  // namespace sieve
