// A campaign must give each planted cause one finding, and then keep clear of it.

#include "planted/causes.h"

#include <filesystem>

#include "campaign/campaign.h"
#include "judge/test_support.h"
#include "planted/tools.h"
#include "triage/diagnose.h"

namespace sieve {
namespace {

namespace fs = std::filesystem;

const std::string kTarget = Format("planted {}", kPassesWithCauses);

CampaignResult Fuzz(const std::string& name, uint64_t cases, uint32_t jobs, Known known = {},
                    const std::string& target = kTarget) {
  AddPlantedTools();
  const fs::path folder = fs::path(testing::TempDir()) / name;
  fs::remove_all(folder);
  return RunCampaign({.targets = {{target, ParseTarget(target).value()}},
                      .out = folder,
                      .seed = 1,
                      .cases = cases,
                      .jobs = jobs,
                      .instructions = 100,
                      .known = std::move(known)})
      .value();
}

const CampaignResult& Whole() {
  static const CampaignResult kResult = Fuzz("whole", 4000, 2);
  return kResult;
}

std::vector<int> CausesOf(const Finding& finding) {
  const Subject prepared = Prepared(ReadCase(fs::path(finding.path) / "case.textproto"));
  std::vector<int> causes;
  for (int cause = 0; cause < kPlantedCauses; ++cause) {
    const Trial trial =
        Judged(prepared, Format("{} {}{}", finding.minimal_target, kOnlyCause, cause));
    if (trial.verdict == finding.verdict && trial.fault->cause == finding.fingerprint.cause)
      causes.push_back(cause);
  }
  return causes;
}

TEST(Causes, EachHasAFindingOfItsOwn) {
  std::set<int> found;
  std::string listing;
  for (const Finding& finding : Whole().findings) {
    const std::vector<int> causes = CausesOf(finding);
    listing +=
        Format("\n{} {}x {}", testing::PrintToString(causes), finding.count, finding.signature);
    if (causes.size() == 1) found.insert(causes[0]);
    EXPECT_FALSE(finding.fingerprint.trigger.empty()) << finding.signature;
  }
  std::puts(listing.c_str());
  EXPECT_EQ(found.size(), kPlantedCauses);
  EXPECT_LE(Whole().findings.size(), 24U);
  EXPECT_THAT(listing, testing::ContainsRegex("for OpSNegate of the (8|16)-bit minimum"));
}

TEST(Causes, AreSteeredRound) {
  const std::vector<Summary::Sample>& timeline = Whole().summary.timeline;
  const Summary::Sample& last = timeline.back();
  const Summary::Sample& middle = *std::ranges::find_last_if(timeline, [&](const auto& one) {
                                     return 3 * one.cases <= 2 * last.cases;
                                   }).begin();
  // About half of the cases would fail otherwise.
  EXPECT_LT(10 * (last.repeats - middle.repeats), last.cases - middle.cases);
}

TEST(Causes, LeaveACampaignReplayable) {
  const CampaignResult alone = Fuzz("alone", 800, 1, {}, "planted --loops");
  const CampaignResult together = Fuzz("together", 800, 3, {}, "planted --loops");
  EXPECT_GT(alone.summary.steered, 10U);
  EXPECT_EQ(alone.summary.digest, together.summary.digest);
  EXPECT_EQ(alone.summary.verdicts, together.summary.verdicts);
  const auto counts = [](const CampaignResult& result) {
    std::map<std::string, uint64_t> by_signature;
    for (const Finding& finding : result.findings) by_signature[finding.signature] = finding.count;
    return by_signature;
  };
  EXPECT_EQ(counts(alone), counts(together));
}

TEST(Causes, AreMutedAndAvoidedByTheirFolders) {
  Known known = ReadKnown(Whole().folder).value();
  const CampaignResult again = Fuzz("again", 100, 1, known);
  EXPECT_THAT(again.findings, testing::IsEmpty());
  EXPECT_GT(again.summary.steered, 20U);
}

Fault FaultOf(const std::string& body, const std::string& target) {
  AddPlantedTools();
  return Judged(Shader{body}, target).fault.value();
}

TEST(Diagnosis, DoesNotSlipToAnotherFault) {
  AddPlantedTools();
  // Reduction puts a null in the place of this zero, and so meets the second fault.
  const Shader shader = {"s = bitfieldReverse(ivec4(v[0]));",
                         "layout(std430, binding = 0) buffer Vector { ivec4 s; };"};
  std::vector<std::string> triggers;
  for (const Diagnosis& diagnosis :
       Diagnose(Judged(shader, "planted --two-crashes").fault.value(), {&TestWorkers(), 1}, {}))
    triggers.push_back(TriggerTitle(diagnosis.fingerprint.trigger));
  EXPECT_THAT(triggers, testing::ElementsAre(testing::StartsWith("a null composite"),
                                             testing::StartsWith("OpBitReverse")));
}

TEST(Diagnosis, TellsAFailureByRemovingTheTrigger) {
  const auto in_loop = [](const std::string& step) {
    return FaultOf(Format("for (int k = 0; k < v[1]; ++k) {{ {} }}", step), "planted --loops");
  };
  const Trigger trigger =
      Diagnose(in_loop("v[3] ^= v[1];"), {&TestWorkers(), 1}, {}).back().fingerprint.trigger;
  EXPECT_EQ(TriggerTitle(trigger), "OpBitwiseXor with a loop");
  const auto kind_of = [&](const Fault& fault) {
    Experiment experiment(fault, TestWorkers());
    return Belongs(experiment, trigger).kind;
  };
  EXPECT_EQ(kind_of(in_loop("v[k] = (v[7] ^ v[5]) + 1;")), Membership::Kind::kYes);
  // It holds the trigger, on operands that hide that fault.
  EXPECT_EQ(kind_of(in_loop("v[k] = (-v[7] >> 1) + (v[4] ^ v[8]);")), Membership::Kind::kNo);
}

}  // namespace

}  // namespace sieve
