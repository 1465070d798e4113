#include "judge/test_support.h"
#include "oracles/expectations.h"
#include "oracles/fingerprint.h"
#include "oracles/outputs.h"

namespace sieve {
namespace {

// As if a compiler had made the second body of the first.
Judgement Miscompiled(const std::string& before, const std::string& after) {
  Subject input = Prepared({before});
  const Expected& expected = input.Expect();
  return JudgeCompiled(
      input.test_case(), expected,
      RunReference(Prepared({after}).test_case(), OptionsAfterCompiling({}, expected)));
}

TEST(Outputs, TellsEachWayThatACompilerCanGoWrong) {
  EXPECT_THAT(Miscompiled("v[1] = v[2] * 2;", "v[1] = v[2] << 1;"), Is("pass", ""));
  EXPECT_THAT(Miscompiled("v[1] = 4;", "v[1] = -5;"),
              Is("wrong-result", "byte 4: expected 4 (0x4), got -5"));
  EXPECT_THAT(
      Miscompiled("for (int k = 0; k < 8; ++k) v[k + 8] = 1000;",
                  "for (int k = 0; k < 8; ++k) v[k + 8] = k < 6 ? 1005 : -1;"),
      Is("wrong-result",
         "in v[11]; and 4 more, the last in v[15]; relative errors: 6 up to 1%, 2 above 100%"));
  EXPECT_THAT(Miscompiled("v[1] = 0;", "int x; v[1] = x;"),
              Is("wrong-result", "got an undefined value"));
  EXPECT_THAT(Miscompiled("v[1] = 0;", "int x = 1 / v[0]; v[1] = 0;"),
              Is("introduces-undefined", "division by zero"));
  EXPECT_THAT(Miscompiled("v[1] = 0;", "while (v[2] == 2) v[1] = 0;"),
              Is("wrong-result", "still runs"));
}

TEST(Outputs, ComparesOnlyWhatTheCaseFixes) {
  EXPECT_THAT(Miscompiled("int x; v[1] = x; v[2] = 7;", "v[1] = 9; v[2] = 7;"),
              Is("inconclusive", "compared 4 of 8 bytes written"));
  EXPECT_THAT(Miscompiled("int x; v[1] = x; v[2] = 7;", "v[1] = 9; v[2] = 8;"),
              Is("wrong-result", "byte 8"));
}

TEST(Outputs, PassesOnlyWhatWasChecked) {
  const auto said = [](const std::string& body) { return JudgeCase(Prepared({body}).Expect()); };
  EXPECT_THAT(said("v[1] = 1; v[1] = 2; atomicAdd(v[3], 1);"),
              Is("pass", "compared 8 of 8 bytes written"));
  EXPECT_THAT(said("if (v[0] == 1) v[1] = 2;"), Is("inconclusive", "written"));
  EXPECT_THAT(said("int x = v[0];"), Is("pass", "no output"));
  EXPECT_THAT(said("f[0] = f[1] / f[3];"), Is("pass", "assumes rounding"));
  EXPECT_THAT(Miscompiled("v[1] = 1;", "v[1] = 1; v[2] = 0;"), Is("wrong-result", "byte 8"));
  EXPECT_THAT(Miscompiled("v[1] = 1;", "v[1] = 1; v[2] = f[6] / f[3] < 2 ? 9 : 2;"),
              Is("inconclusive", "byte 8 became open"));
}

TEST(Outputs, GivesARaceItsTwoLines) {
  const Judgement racy = JudgeCase(
      Prepared({.body = "\n  v[i] = 1;\n\n  f[i] = v[1 - i];\n", .invocations = 2}).Expect());
  ASSERT_EQ(racy.races.size(), 1);
  const Race& race = racy.races[0];
  EXPECT_THAT((std::vector{race.earlier.source, race.later.source}),
              testing::UnorderedElementsAre("v[i] = 1;", "f[i] = v[1 - i];"));
  EXPECT_EQ(race.earlier.line + race.later.line, 11 + 13);
  EXPECT_EQ(race.cause, "a barrier is missing");
}

TEST(Outputs, ComparesFloatsAsSets) {
  EXPECT_THAT(Miscompiled("f[0] = f[1] / f[3];", "f[0] = 0.33333334;"), Is("pass", ""));
  EXPECT_THAT(Miscompiled("f[0] = f[1] / f[3];", "f[0] = 0.3333336;"), Is("wrong-result", ""));
  EXPECT_THAT(Miscompiled("f[0] = f[1] * 0.5;", "f[0] = f[1] / f[2];"),
              Is("pass", "compared 4 of 4"));
  EXPECT_THAT(Miscompiled("f[0] = f[3] * 0.1 + f[1];", "f[0] = 2;"), Is("suspect", "no bound"));
  EXPECT_THAT(Miscompiled("f[0] = f[1] - f[1];", "f[0] = -0.0;"), Is("pass", ""));
  EXPECT_THAT(Miscompiled("f[0] = v[1] == 1 ? 0.0 : -0.0;", "f[0] = -0.0;"), Is("pass", ""));
}

TEST(Expectations, MadeOnesHoldOfRightOutputsOnly) {
  Subject subject = Prepared({"int x; v[0] = x; v[1] = 5; f[0] = f[1] / f[3];"});
  const Case checked = WithExpectations(subject.test_case(), subject.Expect());
  const auto fails_with = [&](const std::string& body) {
    Case other = checked;
    *other.mutable_modules() = Prepared({body}).test_case().modules();
    return FailedExpectation(other, RunReference(other).outputs).has_value();
  };
  EXPECT_FALSE(fails_with("v[0] = 9; v[1] = 5; f[0] = 0.33333337;"));
  EXPECT_TRUE(fails_with("v[0] = 9; v[1] = 6; f[0] = 0.33333337;"));
  EXPECT_TRUE(fails_with("v[0] = 9; v[1] = 5; f[0] = 0.333334;"));
}

TEST(Signature, NamesWhatTheCaseNeeds) {
  const auto signature = [](const std::string& body, const std::string& cause = "") {
    return SignatureOf({.verdict = Verdict::kWrongResult,
                        .tool = "spirv-opt",
                        .pass = "--ccp",
                        .cause = cause,
                        .needs = NeedsOf(Prepared({body}).test_case())});
  };
  EXPECT_EQ(signature("v[0] = -(v[1] / 3);"),
            "spirv-opt --ccp: wrong result for OpSNegate of OpSDiv");
  EXPECT_EQ(signature("for (int k = 0; k < 2; ++k) v[0] ^= k;"),
            "spirv-opt --ccp: wrong result for a loop");
  EXPECT_EQ(signature("v[0] = ~v[1];", "a cause"), "spirv-opt --ccp: wrong result: a cause");
}

}  // namespace
}  // namespace sieve
