// The whole engine must find, blame and reduce each planted fault.

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "campaign/campaign.h"
#include "cases/strings.h"
#include "formats/write.h"
#include "judge/test_support.h"
#include "planted/tools.h"

namespace sieve {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::Field;
using testing::Lt;

// It has every trigger.
Subject Seed() {
  return Prepared(
      {"s[i] = v[i] * 3 + 1; barrier(); v[i] = s[(i + 1) % 4] ^ v[i + 8];"
       "v[i + 16] = bitfieldReverse(v[i + 16]) + bitCount(v[i + 20]);",
       "shared int s[4];", 4});
}

std::vector<Finding> Fuzz(const std::string& target, uint64_t cases = 12) {
  AddPlantedTools();
  const fs::path folder = fs::path(testing::TempDir()) / Format("{:x}", HashText(target));
  fs::remove_all(folder);
  Case seed = Seed().test_case();
  seed.mutable_modules(0)->clear_source();
  EXPECT_TRUE(WriteCase(seed, folder / "seed.sieve"));
  const bool hangs = target.contains("hang");
  const Result<CampaignResult> result = RunCampaign({
      .seed_paths = {folder / "seed.sieve"},
      .targets = {{target, ParseTarget(target).value()}},
      .out = folder / "out",
      .seed = 1,
      .cases = hangs ? 4 : cases,
      .instructions = 50,
      .workers = hangs ? WorkerOptions{.compiler_seconds = 0.3,
                                       .driver_seconds = 0.3,
                                       .is_limit_fixed = true}
                       : WorkerOptions(),
  });
  EXPECT_EQ(result.error_or(""), "");
  return result ? result->findings : std::vector<Finding>();
}

auto Signed(const std::string& signature) {
  return Contains(AllOf(Field(&Finding::signature, testing::StartsWith(signature)),
                        Field(&Finding::instructions, Lt(65U))));
}

struct Planting {
  std::string fault;
  std::string in_compiler;
  std::string in_driver;
};

class Engine : public testing::TestWithParam<Planting> {};

INSTANTIATE_TEST_SUITE_P(
    Faults, Engine,
    testing::Values(
        Planting{"wrong-value", "wrong result for OpBitwiseXor", "wrong result for OpBitwiseXor"},
        Planting{"dropped-barrier", "introduces undefined: data race",
                 "wrong result for OpControlBarrier"},
        Planting{"crash", "crash: Assertion `no reversal' failed",
                 "crash: Assertion `no reversal' failed"},
        Planting{"hang", "hang for OpBitCount", "hang for OpBitCount"},
        Planting{"flaky", "wrong result for OpBitwiseXor", "wrong result for OpBitwiseXor"}),
    [](const auto& info) { return ReplaceAll(info.param.fault, "-", "_"); });

TEST_P(Engine, BlamesTheCompilersPassAndNotTheDriverAfterIt) {
  const std::string& fault = GetParam().fault;
  const std::vector<Finding> findings = Fuzz(
      Format("planted --harmless --{} --harmless --harmless | planted-driver:harmless", fault));
  EXPECT_THAT(findings, Each(Field(&Finding::culprit, "planted --" + fault)));
  const bool has_two_verdicts = fault == "dropped-barrier";
  EXPECT_THAT(findings, Signed(Format("planted --{}: {}", fault,
                                      has_two_verdicts ? "" : GetParam().in_compiler)));
}

TEST_P(Engine, BlamesTheDriverAndNotTheCompilerBeforeIt) {
  const std::string& fault = GetParam().fault;
  const std::vector<Finding> findings =
      Fuzz(Format("planted --harmless | planted-driver:{}", fault));
  EXPECT_THAT(findings, Each(Field(&Finding::culprit, Format("planted-driver ({})", fault))));
  EXPECT_THAT(findings, Signed(Format("planted-driver ({}): {}", fault, GetParam().in_driver)));
  EXPECT_THAT(findings,
              Each(Field(&Finding::caveat, fault == "flaky" ? "The failure is flaky." : "")));
}

TEST(Planted, ALostDeviceIsSteeredRoundWithoutBeingReduced) {
  const std::vector<Finding> early = Fuzz("planted-driver:lost", 500);
  const std::vector<Finding> late = Fuzz("planted-driver:lost", 2500);
  ASSERT_EQ(early.size(), 1);
  ASSERT_EQ(late.size(), 1);
  EXPECT_THAT(late[0].signature, testing::EndsWith("crash: the device was lost"));
  EXPECT_EQ(TriggerTitle(late[0].fingerprint.trigger), "RelaxedPrecision");
  EXPECT_LT(late[0].count, 2 * early[0].count);
}

TEST(Planted, AWrongResultThatStallsAGpuIsNotReduced) {
  const std::vector<Finding> findings = Fuzz("planted-driver:long-run");
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].signature,
              testing::EndsWith("wrong result: after a run that stalled the GPU"));
  EXPECT_THAT(findings[0].caveat, testing::HasSubstr("stalls the GPU"));
  EXPECT_EQ(findings[0].failed_reruns, 1);
}

TEST(Planted, AGpuIsSparedLossesWithoutAnyDiagnosis) {
  AddPlantedTools();
  const std::array targets = {NamedTarget{"gpu", ParseTarget("planted-driver:gpu-loss").value()}};
  std::array profiles = {ProfileFor(targets[0].target, TestWorkers()).value()};
  profiles[0].instructions = 50;
  CorpusStore store =
      CorpusStore::Open(fs::path(testing::TempDir()) / "spared", 1, [](const std::string&) {
      }).value();
  Schedule schedule({}, {}, std::move(store), {}, 5000, 0);
  Steering steering;
  // By thousands of cases.
  std::array<size_t, 5> losses = {};
  while (const std::optional<Assignment> assignment = schedule.Take()) {
    Round round =
        PlayRound(1, 1, *assignment, profiles, targets, {}, steering, TestWorkers()).value();
    losses.at(assignment->index / 1000) += round.faults.size();
    ASSERT_TRUE(schedule.Finish(assignment->index, std::move(round.feedback)));
  }
  EXPECT_GE(losses[0], 4);
  EXPECT_LE(losses[3] + losses[4], 1);
}

TEST(Planted, WhatACrashLeavesBehindDoesNotMisleadItsDiagnosis) {
  for (const std::string fault : {"crash", "locked-crash", "spoiling-crash"}) {
    const std::vector<Finding> findings = Fuzz("planted-driver:" + fault);
    ASSERT_EQ(findings.size(), 1) << fault;
    EXPECT_THAT(findings,
                Signed(Format("planted-driver ({}): crash: Assertion `no reversal'", fault)));
    EXPECT_EQ(TriggerTitle(findings[0].fingerprint.trigger), "OpBitReverse") << fault;
  }
}

TEST(Planted, ADriverThatOutlivesItsCrashesIsStartedOnce) {
  AddPlantedTools();
  const Target target = ParseTarget("planted-driver:crash").value();
  Subject crashing = Seed();
  Subject harmless = Prepared({"v[i] += 1;", "", 4});
  Workers workers({.drivers_outlive_crashes = true});
  const auto threads_of_driver = [] {
    size_t most = 0;
    std::ifstream children(Format("/proc/self/task/{}/children", gettid()));
    for (std::string child; children >> child;) {
      most = std::max<size_t>(
          most, std::ranges::distance(fs::directory_iterator(Format("/proc/{}/task", child))));
    }
    return most;
  };
  for (int run = 0; run < 5; ++run) {
    EXPECT_EQ(Judge(crashing, target, workers).verdict, Verdict::kCrash);
    EXPECT_EQ(Judge(harmless, target, workers).verdict, Verdict::kPass);
  }
  // Each crash has left one behind.
  EXPECT_GT(threads_of_driver(), 5);
}

TEST(Planted, ToolsWithoutAFaultGiveNoFinding) {
  EXPECT_THAT(Fuzz("planted --harmless | planted-driver:harmless", 100), testing::IsEmpty());
}

}  // namespace

}  // namespace sieve
