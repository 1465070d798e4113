#include "campaign/lookout.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace sieve {
namespace {

using enum Condition::Kind;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

const Sighting::Mark kUsual = {kOperation, "OpIAdd"};
const Sighting::Mark kPhi = {kOperation, "a boolean OpPhi"};
const Sighting::Mark kRareOperation = {kOperation, "OpArrayLength"};
const Sighting::Mark kNull = {kOddity, "a null composite"};
const Sighting::Mark kRareOddity = {kOddity, "DontInline"};

class LookoutTest : public testing::Test {
 protected:
  // Each case has each mark by chance, and those that crash have `cause` as well.
  void Run(uint32_t cases, std::optional<Sighting::Mark> cause = {}, uint32_t crashes = 0) {
    for (uint32_t index = 0; index < cases; ++index) {
      Sighting sighting;
      for (const auto& [mark, percent] : {std::pair(kUsual, 90),
                                          {kPhi, 25},
                                          {kRareOperation, 1},
                                          {kNull, 30},
                                          {kRareOddity, 4}}) {
        if (random_.Percent(percent)) sighting.marks.insert(mark);
      }
      if (index < crashes) {
        if (cause) sighting.marks.insert(*cause);
        sighting.crash = {"vulkan", "in Compile"};
      }
      lookout_.Note(sighting);
    }
  }

  std::vector<std::string> Guesses() const {
    std::vector<std::string> titles;
    for (const Hazard& one : lookout_.Conclude()) titles.push_back(TriggerTitle(one.trigger));
    return titles;
  }

  Random random_{1};
  Lookout lookout_;
};

TEST_F(LookoutTest, FindsEachCauseOfOneCrash) {
  Run(2000, kPhi, 30);
  Run(2000, kRareOddity, 8);
  EXPECT_THAT(Guesses(), UnorderedElementsAre(kPhi.second, kRareOddity.second));
}

TEST_F(LookoutTest, BlamesNothingForCrashesThatComeByChance) {
  Run(4000, std::nullopt, 40);
  EXPECT_THAT(Guesses(), IsEmpty());
}

TEST_F(LookoutTest, ForgetsAGuessOnceItsCrashIsRare) {
  Run(2000, kRareOddity, 8);
  EXPECT_THAT(Guesses(), ElementsAre(kRareOddity.second));
  Run(40'000);
  EXPECT_THAT(Guesses(), IsEmpty());
}

TEST_F(LookoutTest, BlamesTheRarestOddityForOneLostDevice) {
  Run(2000);
  lookout_.Note({{kUsual, kRareOperation, kNull, kRareOddity}, {{"vulkan", "lost", true}}});
  EXPECT_THAT(Guesses(), ElementsAre(kRareOddity.second));
}

}  // namespace
}  // namespace sieve
