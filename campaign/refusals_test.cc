#include "campaign/refusals.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "campaign/fitting.h"
#include "cases/text.h"
#include "mutators/make_case.h"

namespace sieve {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

// Of 300 cases that have "common" and, each by chance, "0" to "19".
Lessons LessonsFrom(const std::function<bool(Traits&, Random&)>& gets_through) {
  Random random(1);
  Refusals refusals;
  for (int count = 0; count < 300; ++count) {
    Traits traits = {"common"};
    for (int trait = 0; trait < 20; ++trait) {
      if (random.OneIn(3)) traits.insert(Format("{}", trait));
    }
    const bool got_through = gets_through(traits, random);
    refusals.Note({"tool", traits, got_through});
  }
  return refusals.Conclude();
}

TEST(Refusals, BlameTheRefusedTraitsAndNotThoseThatComeWithThem) {
  const auto refuses_four = [](Traits& traits, Random& random) {
    if (traits.contains("1") && random.OneIn(2)) traits.insert("companion");
    return std::ranges::none_of(Traits{"1", "2", "3", "4"},
                                [&](const Trait& one) { return traits.contains(one); });
  };
  EXPECT_THAT(LessonsFrom(refuses_four),
              ElementsAre(Pair("tool", ElementsAre("1", "2", "3", "4"))));
}

TEST(Refusals, TeachNothingWhereNoTraitTells) {
  EXPECT_THAT(LessonsFrom([](Traits&, Random& random) { return random.OneIn(2); }), IsEmpty());
  EXPECT_THAT(LessonsFrom([](Traits&, Random&) { return false; }), IsEmpty());
}

TEST(Fitting, LeavesOutWhatIsRefused) {
  const Intake intake = {.max_minor = 3,
                         .refused = {"Capability Int64", "OpBitcast", trait::kFallThrough}};
  const auto count_refused = [&](const Profile& profile) {
    Random random(1);
    int refused = 0;
    for (int count = 0; count < 40; ++count)
      refused += intake.FirstRefused(GenerateCase(random, profile).modules(0)) ? 1 : 0;
    return refused;
  };
  Profile profile;
  EXPECT_GT(count_refused(profile), 10);
  Narrow(profile, intake);
  EXPECT_EQ(count_refused(profile), 0);
}

}  // namespace
}  // namespace sieve
