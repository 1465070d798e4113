#include "oracles/fingerprint.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "oracles/condition_names.h"

namespace sieve {
namespace {

using namespace quality;

const Condition kLoop = {Condition::Kind::kShape, "a loop"};

Condition Operation(const std::string& name, Qualities qualities = 0) {
  return {.name = name, .qualities = qualities, .width = 16};
}

Fingerprint Wrong(Trigger trigger, const std::string& pass = "--fold") {
  return {.version = 2,
          .verdict = Verdict::kWrongResult,
          .tool = "opt",
          .pass = pass,
          .trigger = std::move(trigger)};
}

Fingerprint Crash(Trigger trigger) {
  Fingerprint fingerprint = Wrong(std::move(trigger));
  fingerprint.verdict = Verdict::kCrash;
  fingerprint.cause = "in Fold";
  return fingerprint;
}

TEST(Fingerprint, IsKnownByItsTriggerAndByItsFirstSignature) {
  Fingerprint fingerprint = Wrong({Operation("OpSNegate", kNarrow | kMinimum), kLoop});
  fingerprint.needs = {{"a loop", true}};
  EXPECT_THAT(SignaturesOf(fingerprint),
              testing::UnorderedElementsAre(
                  "opt --fold: wrong result for OpSNegate of the 16-bit minimum with a loop",
                  "opt --fold: wrong result for OpSNegate of the 8-bit minimum with a loop",
                  "opt --fold: wrong result for a loop"));
}

TEST(Fingerprint, KeepsApartFaultsThatLookAlike) {
  EXPECT_FALSE(Subsumes(Wrong({kLoop}), Wrong({Operation("OpIMul"), kLoop})));
  EXPECT_FALSE(
      Subsumes(Wrong({Operation("OpIMul", kWide)}), Wrong({Operation("OpIMul", kNarrow)})));
  const Condition user = Operation("integer division", kNarrow);
  EXPECT_FALSE(Subsumes(Wrong({user, Operation("SMax", kNarrow)}),
                        Wrong({user, Operation("OpSNegate", kNarrow)})));
  const Condition odd = {Condition::Kind::kOddity, "a null composite"};
  EXPECT_FALSE(
      Subsumes(Wrong({Operation("subgroup ballot"), odd}), Wrong({Operation("OpNot"), odd})));
  const Condition by_minimum = Operation("OpSDiv", kSomeConstant | kMinimum);
  EXPECT_FALSE(Subsumes(Wrong({Operation("OpSNegate"), by_minimum}),
                        Wrong({by_minimum, Operation("OpIMul")})));
  EXPECT_FALSE(Subsumes(Crash({Operation("OpIMul")}), Crash({Operation("OpNot")})));
  EXPECT_FALSE(Subsumes(Wrong({Operation("OpIMul")}), Wrong({Operation("OpIMul")}, "--other")));
  EXPECT_FALSE(Subsumes(Wrong({Operation("OpCompositeInsert")}),
                        Crash({Operation("OpCompositeInsert", kChained)})));
}

TEST(Fingerprint, JoinsTheSymptomsOfOneFault) {
  const Condition negation = Operation("OpSNegate", kNarrow);
  EXPECT_TRUE(Subsumes(Wrong({negation}), Wrong({Operation("SMin"), negation, kLoop})));
  EXPECT_TRUE(
      Subsumes(Wrong({Operation("SMax"), negation}), Wrong({Operation("OpSDiv"), negation})));
  EXPECT_TRUE(Subsumes(Wrong({negation}), Crash({Operation("OpSNegate", kNarrow | kVector)})));
  EXPECT_TRUE(Subsumes(Crash({Operation("OpSDiv", kEqualOperands)}),
                       Crash({Operation("OpFDiv", kEqualOperands)})));
  const Condition least = Operation("OpSNegate", kNarrow | kMinimum);
  EXPECT_TRUE(Subsumes(Wrong({least, kLoop}), Wrong({Operation("SMax"), least})));
  EXPECT_TRUE(Subsumes(Wrong({least, Operation("a shift")}), Wrong({Operation("SMax"), negation})));
  const Condition absolute = Operation("SAbs");
  EXPECT_TRUE(Subsumes(Wrong({Operation("SMin"), Operation("OpSNegate"), absolute}),
                       Wrong({Operation("OpSLessThan"), negation, absolute})));
  const Condition odd = {Condition::Kind::kOddity, "a conditional branch with one target"};
  EXPECT_TRUE(Subsumes(Wrong({Operation("subgroup ballot"), odd}),
                       Wrong({Operation("OpGroupNonUniformElect"), odd, kLoop})));
  EXPECT_TRUE(Subsumes(Crash({Operation("OpIMul"), kLoop}), Crash({Operation("OpNot"), kLoop})));
  const Condition division = Operation("OpUMod", kWide);
  const Fingerprint two = Wrong({Operation("OpIAdd", kWide), division});
  EXPECT_TRUE(Subsumes(Wrong({Operation("OpUMod", kWide | kVector)}), two));
  Fingerprint suspect = Wrong({Operation("OpFMul"), division});
  suspect.verdict = Verdict::kSuspect;
  EXPECT_TRUE(Subsumes(two, suspect));
  EXPECT_FALSE(Subsumes(suspect, two));
  EXPECT_TRUE(Subsumes(Wrong({Operation("SMin"), Operation("SAbs", kWide | kMinimum)}),
                       Wrong({Operation("OpSLessThan"), Operation("SAbs", kMinimum)})));
  const Trigger folded = {Operation("OpSConvert", kConstants)};
  EXPECT_TRUE(Subsumes(Wrong(folded), Wrong(folded, "--other")));
}

TEST(Fingerprint, JoinsPassesOnlyInCodeThatTheyShare) {
  const auto elsewhere = [](Fingerprint fingerprint) {
    fingerprint.pass = "--other";
    return fingerprint;
  };
  const Condition insert = Operation("OpCompositeInsert");
  const Fingerprint folding = elsewhere(Crash({Operation("OpCompositeInsert", kConstants)}));
  EXPECT_TRUE(Subsumes(Crash({insert}), folding));
  EXPECT_FALSE(Subsumes(Wrong({insert}), folding));
  EXPECT_FALSE(Subsumes(Crash({kLoop}), elsewhere(Crash({kLoop}))));
  const Condition odd = {Condition::Kind::kOddity, "a vector constant with a null component"};
  EXPECT_TRUE(Subsumes(Wrong({odd}), elsewhere(Crash({insert, odd}))));
}

TEST(Fingerprint, JoinsWhatOnePassHoists) {
  const auto undefined = [](const std::string& cause, Trigger trigger) {
    Fingerprint fingerprint = Wrong(std::move(trigger));
    fingerprint.verdict = Verdict::kIntroducesUndefined;
    fingerprint.cause = cause;
    return fingerprint;
  };
  const Fingerprint conversion = undefined("no fit", {Operation("OpConvertFToS"), kLoop});
  EXPECT_TRUE(Subsumes(undefined("by zero", {Operation("OpSDiv"), kLoop}), conversion));
  EXPECT_FALSE(Subsumes(undefined("by zero", {Operation("OpSDiv")}), conversion));
}

bool AreOneInDriver(Trigger first, Trigger second) {
  std::array both = {Wrong(std::move(first), ""), Wrong(std::move(second), "")};
  for (Fingerprint& one : both) one.device = "GPU";
  return Subsumes(both[0], both[1]);
}

TEST(Fingerprint, SeesThroughWhatADriverSimplifies) {
  const Condition wide = {Condition::Kind::kShape, std::string(site::kWideType)};
  const Condition division = Operation("integer division", kWide);
  const Condition dot = Operation("a saturating dot product", kWide | kSomeConstant);
  const Condition wrapping = {Condition::Kind::kOddity, std::string(site::kWrappingCounter)};
  const Condition relaxed = {Condition::Kind::kOddity, "RelaxedPrecision"};
  const Condition call = {Condition::Kind::kShape, "a call"};
  const std::vector<std::pair<Trigger, Trigger>> pairs = {
      {{wrapping, kLoop}, {kLoop}},
      {{Operation("OpConvertUToF", kVector)}, {Operation("OpConvertUToF"), Operation("SAbs")}},
      {{Operation("OpSNegate", kNarrow)}, {Operation("OpISub", kNarrow | kZero)}},
      {{Operation("OpBitwiseAnd", kWide), division},
       {Operation("OpFRem", kWide), Operation("OpBitwiseAnd", kWide), kLoop}},
      {{Operation("OpDot"), relaxed, call}, {Operation("OpFNegate"), relaxed, call}},
      {{Operation("OpSNegate", kNarrow)}, {Operation("OpIMul", kNarrow | kMinimum)}},
      {{Operation("OpSDiv", kNarrow | kMinimum), Operation("OpSNegate")},
       {Operation("a shift", kNarrow | kMinimum), Operation("OpISub", kNarrow)}},
      {{division, Operation("OpNot", kWide)}, {division, Operation("OpIMul", kWide)}},
      {{dot, Operation("OpAtomicAnd")}, {dot, kLoop}},
      {{Operation("OpImageFetch"), wide}, {Operation("OpImageGather"), wide}},
  };
  for (const auto& [first, second] : pairs) {
    EXPECT_TRUE(AreOneInDriver(first, second)) << TriggerTitle(first);
    EXPECT_FALSE(Subsumes(Wrong(first), Wrong(second))) << TriggerTitle(first);
  }
  EXPECT_FALSE(AreOneInDriver({kLoop}, {Operation("OpNot"), kLoop}));
  EXPECT_FALSE(AreOneInDriver({Operation("OpDot"), relaxed}, {Operation("OpFNegate"), relaxed}));
  EXPECT_FALSE(AreOneInDriver({Operation("OpImageFetch")}, {Operation("OpImageGather")}));
  EXPECT_FALSE(AreOneInDriver({Operation("OpSNegate", kNarrow)}, {Operation("OpIMul", kNarrow)}));
  EXPECT_FALSE(AreOneInDriver({division, Operation("OpNot", kWide)},
                              {division, Operation("a dynamic component", kWide)}));
}

TEST(Fingerprint, JoinsTheLoopsThatCarryTheMaximum) {
  const Condition carried = {Condition::Kind::kShape, std::string(site::kLoopAtMaximum)};
  EXPECT_TRUE(Subsumes(Wrong({kLoop, carried}), Wrong({Operation("OpSNegate"), kLoop, carried})));
  EXPECT_FALSE(Subsumes(Wrong({kLoop, carried}), Wrong({Operation("OpSNegate"), kLoop})));
  EXPECT_EQ(TriggerTitle({kLoop, carried}), "a loop variable at the maximum");
}

}  // namespace

}  // namespace sieve
