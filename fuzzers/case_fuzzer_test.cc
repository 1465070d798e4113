#include "fuzzers/case_fuzzer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <set>

#include "cases/binary.h"
#include "cases/instruction.h"
#include "formats/read.h"
#include "fuzzers/crash_guard.h"
#include "fuzzers/known_faults.h"
#include "targets/compilers/libraries.h"
#include "targets/diagnosis.h"
#include "targets/flags.h"
#include "triage/sites.h"

namespace sieve {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

constexpr size_t kLimit = 1 << 16;

// The operations that --ccp gets wrong.
std::set<uint32_t> spoiled = {spv::OpIAdd};

// Two places, which must not be merged.
[[gnu::noinline]] int ReadNothing(volatile int* nothing) { return *nothing; }
[[gnu::noinline]] void WriteNothing(volatile int* nothing) { *nothing = 1; }

// A spirv-opt whose passes do nothing, but for --ccp, which turns some operations into
// subtractions, --strip-debug, which crashes on a switch and elsewhere on a loop, and
// --strip-nonsemantic, which never ends on a loop.
Response AnswerWithPlantedFault(const Request& request) {
  if (request.stage().tool() != "spirv-opt" || request.pass_names())
    return AnswerWithLibraries(request);
  Module module;
  EXPECT_TRUE(DecodeSpirv(request.input().bytes(), module));
  ForEachInstruction(module, [&](Instruction& instruction) {
    if (spoiled.contains(instruction.opcode()) && HasFlag(request.stage(), "--ccp"))
      instruction.set_opcode(spv::OpISub);
    if (instruction.opcode() == spv::OpLoopMerge &&
        HasFlag(request.stage(), "--strip-nonsemantic")) {
      for (volatile size_t size = 100; size != 0;) size = std::string(size, ' ').size();
    }
    if (!HasFlag(request.stage(), "--strip-debug")) return;
    if (instruction.opcode() == spv::OpSwitch) ReadNothing(nullptr);
    if (instruction.opcode() == spv::OpLoopMerge) WriteNothing(nullptr);
  });
  Response response;
  *response.mutable_result() = MakeOutput(EncodeSpirv(module));
  return response;
}

CaseFuzzer Planted() {
  return CaseFuzzer({.target = "spirv-opt -O", .workers = {.compilers = AnswerWithPlantedFault}});
}

Case Parsed(const std::string& bytes) {
  Case parsed;
  EXPECT_TRUE(parsed.ParseFromString(bytes));
  return parsed;
}

std::string WithTarget(const std::string& bytes, const std::string& target) {
  Case changed = Parsed(bytes);
  changed.set_target(target);
  return changed.SerializeAsString();
}

// A case on which the planted fault gives a wrong result.
std::string Failing(CaseFuzzer& fuzzer) {
  for (int seed = 0; seed < 100; ++seed) {
    std::string input =
        WithTarget(fuzzer.Mutate("", kLimit, seed), "spirv-opt --vector-dce --ccp --merge-blocks");
    const std::optional<FuzzerFinding> finding = fuzzer.Test(input).finding;
    if (finding && finding->signature.ends_with("wrong result")) return input;
  }
  return "";
}

TEST(CaseFuzzer, BlamesThePassAndKeepsTheWholeTarget) {
  CaseFuzzer fuzzer = Planted();
  const CaseFuzzer::Tested tested = fuzzer.Test(Failing(fuzzer));
  ASSERT_TRUE(tested.finding);
  EXPECT_EQ(tested.finding->signature, "spirv-opt --ccp: wrong result");
  EXPECT_EQ(tested.finding->target, "spirv-opt --vector-dce --ccp --merge-blocks");
  EXPECT_FALSE(tested.is_keepable);
}

TEST(CaseFuzzer, AnInputCannotNameAProgramOrOverrideFixedFlags) {
  CaseFuzzer fuzzer(
      {.target = "spirv-opt --vector-dce", .workers = {.compilers = AnswerWithPlantedFault}});
  const std::string failing = Failing(fuzzer);
  for (const char* target : {"false {in} {out}", "spirv-opt --ccp | false {in} {out}", "vulkan"})
    EXPECT_TRUE(fuzzer.Test(WithTarget(failing, target)).is_keepable) << target;
  CaseFuzzer fixed(
      {.target = "spirv-opt --vector-dce", .workers = {.compilers = AnswerWithPlantedFault}},
      /*is_target_fixed=*/true);
  EXPECT_TRUE(fixed.Test(failing).is_keepable);
  EXPECT_EQ(Parsed(fixed.Mutate(failing, kLimit, 1)).target(), "spirv-opt --vector-dce");
}

TEST(CaseFuzzer, TakesAnyBytes) {
  CaseFuzzer fuzzer = Planted();
  const std::string whole = fuzzer.Mutate("", kLimit, 1);
  Case invalid = Parsed(whole);
  invalid.mutable_modules(0)->clear_globals();
  for (const std::string& bytes :
       {std::string(), std::string("\n"), whole.substr(0, whole.size() / 2),
        invalid.SerializeAsString()}) {
    const CaseFuzzer::Tested tested = fuzzer.Test(bytes);
    EXPECT_FALSE(tested.is_keepable || tested.finding);
    EXPECT_EQ(Parsed(fuzzer.Mutate(bytes, kLimit, 2)).origin().mutators(0), "generate");
  }
}

TEST(CaseFuzzer, EqualSeedsGiveEqualMutationsWhateverCameBefore) {
  CaseFuzzer busy = Planted();
  std::string input = busy.Mutate("", kLimit, 0);
  const std::string other = busy.Mutate("", kLimit, 1);
  std::set<std::string> mutators;
  std::set<std::string> targets;
  for (int seed = 0; seed < 60; ++seed) {
    busy.Test(input);
    const std::string crossed = busy.CrossOver(input, other, kLimit, seed);
    EXPECT_TRUE(crossed == Planted().CrossOver(input, other, kLimit, seed));
    const std::string mutant = busy.Mutate(input, kLimit, seed);
    EXPECT_TRUE(mutant == Planted().Mutate(input, kLimit, seed));
    for (const Case& made : {Parsed(mutant), Parsed(crossed)}) {
      mutators.insert(made.origin().mutators().begin(), made.origin().mutators().end());
      targets.insert(made.target());
    }
    input = mutant;
  }
  EXPECT_GE(mutators.size(), 12);
  EXPECT_TRUE(mutators.contains("splice-slice"));
  EXPECT_GE(targets.size(), 20);
}

TEST(CaseFuzzer, KeepsToTheLimit) {
  CaseFuzzer fuzzer = Planted();
  for (int seed = 0; seed < 10; ++seed) {
    EXPECT_LE(fuzzer.Mutate("", 4096, seed).size(), 4096);
    EXPECT_EQ(fuzzer.Mutate("", 10, seed), "");
  }
}

TEST(CaseFuzzer, ShrinksAnInputThatIsTooLong) {
  CaseFuzzer fuzzer = Planted();
  std::string best = Failing(fuzzer);
  const size_t start = best.size();
  for (int seed = 0; seed < 300; ++seed) {
    const std::string smaller = fuzzer.Mutate(best, best.size() - 1, seed);
    ASSERT_LT(smaller.size(), best.size());
    const std::optional<FuzzerFinding> finding = fuzzer.Test(smaller).finding;
    if (finding && finding->signature.ends_with("wrong result")) best = smaller;
  }
  EXPECT_LT(best.size(), start / 2);
  EXPECT_EQ(Parsed(best).target(), "spirv-opt --ccp");
}

TEST(CaseFuzzer, AFreshCaseDoesNotInheritTheDefaultPasses) {
  CaseFuzzer fuzzer = Planted();
  for (int seed = 0; seed < 20; ++seed) {
    const Stage stage =
        ParseTarget(Parsed(fuzzer.Mutate("", kLimit, seed)).target()).value().stages[0];
    EXPECT_TRUE(stage.flags_size() == 1 || !HasFlag(stage, "-O")) << StageText(stage);
  }
}

TEST(CaseFuzzer, AFamilyRunsOnlyItsOwnPasses) {
  CaseFuzzer all = Planted();
  const std::string failing = Failing(all);
  CaseFuzzer family({.target = "spirv-opt --vector-dce --loop-unroll",
                     .keeps_to_passes = true,
                     .workers = {.compilers = AnswerWithPlantedFault}});
  EXPECT_TRUE(family.Test(failing).is_keepable);
  std::set<std::string> flags;
  for (int seed = 0; seed < 20; ++seed) {
    const Target target =
        ParseTarget(Parsed(family.Mutate(failing, kLimit, seed)).target()).value();
    flags.insert(target.stages[0].flags().begin(), target.stages[0].flags().end());
  }
  EXPECT_THAT(flags, testing::ElementsAre("--loop-unroll", "--vector-dce"));
}

// Fuzzes one pass, and makes each new fault known. Returns their signatures.
std::vector<std::string> NewFaults(CaseFuzzer& fuzzer, KnownFaults& known, const std::string& pass,
                                   std::vector<Case>& reproducers) {
  std::vector<std::string> signatures;
  for (int seed = 0; seed < 40; ++seed) {
    const std::string input = WithTarget(fuzzer.Mutate("", kLimit, seed), "spirv-opt " + pass);
    CaseFuzzer::Tested tested = fuzzer.Test(input);
    if (!tested.finding || known.FindByMessage(tested)) continue;
    KnownFaults::Identified found = known.Identify(Parsed(input), std::move(tested));
    if (found.name) continue;
    signatures.push_back(found.finding.signature);
    known.Add(signatures.back(), reproducers.emplace_back(std::move(found.reduced)));
  }
  return signatures;
}

TEST(KnownFaults, TellTheWrongResultsOfOnePassApartAndLapse) {
  CaseFuzzer fuzzer = Planted();
  std::vector<Case> reproducers;
  spoiled = {spv::OpBitwiseXor};
  KnownFaults known(fuzzer);
  EXPECT_THAT(NewFaults(fuzzer, known, "--ccp", reproducers),
              testing::ElementsAre(HasSubstr("--ccp: wrong result for OpBitwiseXor")));
  spoiled = {spv::OpBitwiseXor, spv::OpBitwiseOr};
  EXPECT_THAT(NewFaults(fuzzer, known, "--ccp", reproducers),
              testing::ElementsAre(HasSubstr("--ccp: wrong result for OpBitwiseOr")));

  // The first fault is mended when its reproducer is tried, and a like one comes later.
  spoiled = {spv::OpBitwiseOr};
  KnownFaults later(fuzzer);
  for (const Case& reproducer : reproducers) later.Add("shipped", reproducer);
  EXPECT_THAT(NewFaults(fuzzer, later, "--ccp", reproducers), testing::IsEmpty());
  spoiled = {spv::OpBitwiseXor};
  EXPECT_THAT(NewFaults(fuzzer, later, "--ccp", reproducers),
              testing::ElementsAre(HasSubstr("OpBitwiseXor")));
  spoiled = {spv::OpIAdd};
}

TEST(KnownFaults, AreKnownAtSightOnlyWithTheirPassAndTrigger) {
  CaseFuzzer fuzzer = Planted();
  std::vector<Case> reproducers;
  spoiled = {spv::OpBitwiseXor};
  KnownFaults known(fuzzer);
  ASSERT_EQ(NewFaults(fuzzer, known, "--ccp", reproducers).size(), 1);
  spoiled = {spv::OpBitwiseXor, spv::OpBitwiseOr};
  std::set<bool> seen;
  for (int seed = 0; seed < 300; ++seed) {
    const std::string input = WithTarget(fuzzer.Mutate("", kLimit, seed), "spirv-opt -O");
    bool has_xor = false;
    ForEachInstruction(Parsed(input).modules(0), [&](const Instruction& instruction) {
      has_xor |= instruction.opcode() == spv::OpBitwiseXor;
    });
    const auto look = [&](Fault fault) {
      seen.insert(has_xor);
      fault.blamed = OptimizerStage({"-O"});
      EXPECT_EQ(known.FindAtSight(fault, /*is_hurried=*/false).has_value(), has_xor) << seed;
      fault.blamed = OptimizerStage({"--vector-dce"});
      EXPECT_EQ(known.FindAtSight(fault, /*is_hurried=*/true), std::nullopt);
      return true;
    };
    EXPECT_FALSE(fuzzer
                     .Test(WithTarget(input, "spirv-opt --ccp"),
                           [&](const Fault& fault) { return !fault.cause.empty() || look(fault); })
                     .finding);
  }
  EXPECT_EQ(seen.size(), 2);
  spoiled = {spv::OpIAdd};
}

TEST(KnownFaults, MuteAHangOfTheirPass) {
  CaseFuzzer fuzzer(
      {.target = "spirv-opt -O",
       .workers = Guarded({.compiler_seconds = 0.2, .compilers = AnswerWithPlantedFault})});
  std::vector<std::string> hanging;
  for (int seed = 0; seed < 100 && hanging.size() < 2; ++seed) {
    std::string input =
        WithTarget(fuzzer.Mutate("", kLimit, seed), "spirv-opt --strip-nonsemantic");
    if (const auto finding = fuzzer.Test(input).finding) {
      EXPECT_EQ(finding->signature, "spirv-opt --strip-nonsemantic: hang");
      hanging.push_back(std::move(input));
    }
  }
  ASSERT_EQ(hanging.size(), 2);
  KnownFaults known(fuzzer);
  EXPECT_EQ(known.Identify(Parsed(hanging[0]), fuzzer.Test(hanging[0])).name, std::nullopt);
  known.Add("shipped", Parsed(hanging[1]));
  EXPECT_EQ(known.Identify(Parsed(hanging[0]), fuzzer.Test(hanging[0])).name, "shipped");
}

TEST(CaseFuzzer, MakesNoMutantWithATriggerToAvoid) {
  const Trigger addition = {{Condition::Kind::kOperation, "OpIAdd"}};
  const auto count_holders = [&](CaseFuzzer& fuzzer) {
    return std::ranges::count_if(std::views::iota(0, 40), [&](int seed) {
      return Holds(SitesOf(Parsed(fuzzer.Mutate("", kLimit, seed))), addition);
    });
  };
  CaseFuzzer fuzzer = Planted();
  EXPECT_GT(count_holders(fuzzer), 0);
  fuzzer.Avoid(addition);
  EXPECT_EQ(count_holders(fuzzer), 0);
}

TEST(KnownFaults, MuteAFaultOfFoldingInEveryPassThatFolds) {
  CaseFuzzer fuzzer({.target = "spirv-opt -O", .workers = {.compilers = AnswerWithLibraries}});
  const Case reproducer = ReadCase("fuzzers/testdata/folded-minimum.textproto").value();
  ASSERT_THAT(reproducer.target(), HasSubstr("--simplify-instructions"));
  const std::string input = WithTarget(reproducer.SerializeAsString(), "spirv-opt --ccp");
  const auto name_in = [&](KnownFaults& known) {
    return known.Identify(Parsed(input), fuzzer.Test(input)).name;
  };
  ASSERT_TRUE(fuzzer.Test(input).finding);
  KnownFaults known(fuzzer);
  EXPECT_EQ(name_in(known), std::nullopt);
  known.Add("shipped", reproducer);
  EXPECT_EQ(name_in(known), "shipped");
}

TEST(ExtraTime, HoldsAlarmsBackOnlyWhileCompilersAnswer) {
  static volatile std::sig_atomic_t has_rung = 0;
  struct sigaction counting = {};
  counting.sa_sigaction = [](int, siginfo_t*, void*) { has_rung = 1; };
  counting.sa_flags = SA_SIGINFO;
  struct sigaction before = {};
  sigaction(SIGALRM, &counting, &before);
  CaseFuzzer fuzzer(
      {.target = "spirv-opt -O", .workers = Guarded({.compilers = AnswerWithPlantedFault})});
  {
    const ExtraTime extra_time;
    fuzzer.Test(WithTarget(fuzzer.Mutate("", kLimit, 1), "spirv-opt --vector-dce"));
    std::raise(SIGALRM);
    EXPECT_EQ(has_rung, 0);
    std::raise(SIGALRM);
    EXPECT_EQ(has_rung, 1);
  }
  sigaction(SIGALRM, &before, nullptr);
}

TEST(KnownFaults, TellCrashesApartByTheirPlace) {
  CaseFuzzer fuzzer(
      {.target = "spirv-opt -O", .workers = Guarded({.compilers = AnswerWithPlantedFault})});
  KnownFaults known(fuzzer);
  std::vector<Case> reproducers;
  EXPECT_THAT(NewFaults(fuzzer, known, "--strip-debug", reproducers),
              testing::AllOf(testing::SizeIs(2), testing::Each(HasSubstr("crash"))));
  ASSERT_FALSE(reproducers.empty());
  EXPECT_DEATH(
      {
        const Unguarded unguarded;
        fuzzer.Replay(reproducers[0]);
      },
      "");
}

TEST(Findings, ClusterFuzzCanTellThemApart) {
  const std::string text = ReportText({"spirv-opt --ccp: wrong result", "detail", "spirv-opt -O"});
  EXPECT_THAT(text,
              ContainsRegex("^ASSERTION FAILED: FuzzerHash=[a-z]{10} spirv-opt --ccp: wrong"));
  EXPECT_THAT(text, ContainsRegex("\nDEDUP_TOKEN: [a-z]{10}\n"));
  EXPECT_THAT(text, HasSubstr("-t 'spirv-opt -O'"));
  const std::string head = text.substr(0, text.find(" spirv-opt"));
  EXPECT_THAT(ReportText({"spirv-opt --ccp: wrong result", "another detail"}), StartsWith(head));
  EXPECT_THAT(ReportText({"spirv-opt --ccp: invalid output"}), testing::Not(StartsWith(head)));
}

TEST(Findings, AreMutedOnlyForTheirVersion) {
  constexpr std::string_view kList = "# a: crash\r\nb: crash\r\nc: *\n\n[Tool v1]\nd: crash\n";
  const KnownSignatures first(kList, "Tool v1");
  EXPECT_TRUE(first.Contains("b: crash") && first.Contains("c: hang") &&
              first.Contains("d: crash"));
  EXPECT_FALSE(first.Contains("# a: crash") || first.Contains("b: crash: in F"));
  const KnownSignatures later(kList, "Tool v10");
  EXPECT_TRUE(later.Contains("b: crash"));
  EXPECT_FALSE(later.Contains("d: crash"));
}

}  // namespace
}  // namespace sieve
