#include "campaign/steering.h"

#include "judge/test_support.h"

namespace sieve {
namespace {

using enum Condition::Kind;

const Target kTarget = *ParseTarget("spirv-opt --ccp");

std::vector<Hazard> HazardOf(Trigger trigger) {
  return {{.tool = "spirv-opt", .trigger = std::move(trigger), .one_in = UINT32_MAX}};
}

TEST(Steering, TakesATriggerOutThoughLoopsNeedOneOfItsOperations) {
  const std::vector<Hazard> hazards =
      HazardOf({{kOperation, "a boolean OpPhi"}, {kOperation, "integer comparison"}});
  Steering steering;
  int held = 0;
  int rewritten = 0;
  for (uint64_t index = 1; held < 100; ++index) {
    Random random(index);
    const MadeCase made = MakeCase(random, {}, {}, DefaultWeights());
    if (!made.expected.IsConclusive() || !Holds(SitesOf(made.made), hazards[0].trigger)) continue;
    ++held;
    const ReferenceOptions reference;
    Steering::Journey journey = {index, made, reference, hazards};
    const Course course = steering.Steer(journey, kTarget, random, TestWorkers());
    if (course.rewritten && !Holds(SitesOf(course.rewritten->made), hazards[0].trigger))
      ++rewritten;
  }
  EXPECT_GE(rewritten, 99);
}

TEST(Steering, TurnsDownAVariantThatBringsATriggerAbout) {
  const std::vector<Hazard> hazards = HazardOf({{kOperation, "OpIMul"}});
  const auto is_clear = [&](const std::string& code, std::vector<uint32_t> held) {
    Case variant = Prepared({code}).test_case();
    variant.mutable_modules(0)->clear_source();
    return Steering().IsAsClear(variant, {.target = kTarget, .held = std::move(held)}, hazards,
                                kTarget, TestWorkers());
  };
  EXPECT_TRUE(is_clear("v[0] += v[1];", {}));
  EXPECT_FALSE(is_clear("v[0] *= v[1];", {}));
  EXPECT_TRUE(is_clear("v[0] *= v[1];", {hazards[0].id}));
}

}  // namespace
}  // namespace sieve
