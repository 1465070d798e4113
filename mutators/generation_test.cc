#include "cases/builder.h"
#include "cases/control_flow.h"
#include "cases/opcode_classes.h"
#include "cases/operations.h"
#include "mutators/features.h"
#include "mutators/test_support.h"
#include "reference/assumptions.h"
#include "reference/rules.h"

namespace sieve {
namespace {

TEST(Generation, CasesAreValidConclusiveAndLive) {
  constexpr int kCases = 1500;
  int conclusive = 0;
  Liveness total;
  for (int seed = 0; seed < kCases; ++seed) {
    const Case made = Generated(seed);
    ASSERT_EQ(Complaint(made), "") << "seed " << seed;
    conclusive += RunReference(made).IsConclusive() ? 1 : 0;
    Liveness live = LiveOperations(made);
    total.operations.merge(live.operations);
    total.blocks += live.blocks;
    total.blocks_run += live.blocks_run;
  }
  EXPECT_GE(conclusive, kCases * 95 / 100);
  EXPECT_GE(total.blocks_run, total.blocks * 70 / 100);
  EXPECT_GE(total.operations.size(), 250);
}

TEST(Generation, EqualSeedsGiveEqualCases) {
  EXPECT_EQ(Generated(5).SerializeAsString(), Generated(5).SerializeAsString());
  EXPECT_NE(Generated(5).SerializeAsString(), Generated(6).SerializeAsString());
}

TEST(Generation, KeepsWithinTheProfile) {
  const Profile profile = {
      .capabilities = std::set<uint32_t>{spv::CapabilityShader, spv::CapabilityInt16},
      .max_spirv_version = SpirvVersion(3)};
  std::set<uint32_t> capabilities;
  std::vector<std::shared_ptr<const Case>> corpus;
  for (int seed = 0; seed < 400; ++seed) {
    Random random(seed);
    corpus.push_back(std::make_shared<const Case>(MakeCase(random, profile, corpus).made));
    const Module& module = corpus.back()->modules(0);
    EXPECT_LE(module.version(), SpirvVersion(3));
    for (const Instruction& found : module.preamble()) {
      if (found.opcode() == spv::OpCapability) capabilities.insert(Word(found, 0));
    }
  }
  EXPECT_EQ(capabilities, *profile.capabilities);
}

TEST(Generation, DrawsAgainWhatTheTargetsDoNotTake) {
  const auto has = [](const Case& made, uint32_t opcode) {
    bool is_there = false;
    ForEachInstruction(made.modules(0),
                       [&](const Instruction& found) { is_there |= found.opcode() == opcode; });
    return is_there;
  };
  const Profile profile = {.avoided_operations = {spv::OpSDiv},
                           .fits = [&](const Case& made) { return !has(made, spv::OpLoopMerge); }};
  std::vector<std::shared_ptr<const Case>> corpus;
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    corpus.push_back(std::make_shared<const Case>(MakeCase(random, profile, corpus).made));
    EXPECT_FALSE(has(*corpus.back(), spv::OpLoopMerge) || has(*corpus.back(), spv::OpSDiv));
  }
}

TEST(Generation, CasesForGlslAndForDriversAreValidAndConclusive) {
  for (int seed = 0; seed < 300; ++seed) {
    const Case made = Generated(seed, {.glsl_expressible = seed % 2 == 0, .ends_in_driver = true});
    ASSERT_EQ(Complaint(made), "") << "seed " << seed;
    EXPECT_TRUE(RunReference(made).IsConclusive()) << "seed " << seed;
  }
}

// Its memory barriers and atomics order nothing.
Case WithoutOrder(Case made) {
  Builder builder(*made.mutable_modules(0));
  const Id relaxed = builder.Uint(0);
  const Id alone = builder.Uint(spv::ScopeInvocation);
  ForEachInstruction(builder.mutable_module(), [&](Instruction& found) {
    if (found.opcode() == spv::OpMemoryBarrier) found.mutable_operands(0)->set_id(alone);
    if (ClassOf(found.opcode()) == OpcodeClass::kAtomic) found.mutable_operands(2)->set_id(relaxed);
  });
  return made;
}

TEST(Generation, CommunicatesThroughFencesThatMatter) {
  int communicating = 0;
  int racing = 0;
  int reconverging = 0;
  for (int seed = 0; seed < 1000; ++seed) {
    const Case made = Generated(seed, {.ends_in_driver = true});
    const Index index(made.modules(0));
    const bool reconverges =
        index.FindExecutionMode(Word(*index.FindEntryPoint(""), 1),
                                spv::ExecutionModeMaximallyReconvergesKHR) != nullptr;
    const Expected expected = RunReference(made);
    reconverging += reconverges && expected.IsConclusive() && Complaint(made).empty() ? 1 : 0;
    if (!expected.assumes.contains(assumption::kAtomicOrder)) continue;
    ++communicating;
    EXPECT_TRUE(expected.IsConclusive()) << "seed " << seed << expected.problems[0].detail;
    racing +=
        std::ranges::contains(RunReference(WithoutOrder(made)).problems, kDataRace, &Problem::rule)
            ? 1
            : 0;
  }
  EXPECT_GE(reconverging, 10);
  EXPECT_GE(communicating, 30);
  EXPECT_GE(racing, communicating * 9 / 10);
}

TEST(Generation, DrawsNewerFeaturesOnlyForTargetsThatTakeThem) {
  const std::set<uint32_t> newer = {spv::CapabilityPhysicalStorageBufferAddresses,
                                    spv::CapabilityStorageBufferArrayNonUniformIndexing,
                                    spv::CapabilityInt64Atomics, spv::CapabilityAtomicFloat32AddEXT,
                                    spv::CapabilityCooperativeMatrixKHR};
  const auto drawn_for = [&](const Profile& profile, int cases = 400) {
    std::set<uint32_t> drawn;
    for (int seed = 0; seed < cases; ++seed) {
      const Case made = Generated(seed, profile);
      const Index index(made.modules(0));
      for (const uint32_t capability : newer) {
        if (!index.HasCapability(capability)) continue;
        drawn.insert(capability);
        EXPECT_EQ(Complaint(made), "") << "seed " << seed;
        EXPECT_TRUE(RunReference(made).IsConclusive()) << "seed " << seed;
      }
    }
    return drawn;
  };
  Profile profile = {.ends_in_driver = true,
                     .instructions = 120,
                     .matrix_shapes = {{16, 8, 16, FLOAT16, FLOAT16, FLOAT32},
                                       {8, 8, 32, INT8, UINT8, INT32, true}}};
  EXPECT_EQ(drawn_for(profile, 2500), newer);
  profile.glsl_expressible = true;
  EXPECT_THAT(drawn_for(profile), testing::IsEmpty());
  EXPECT_THAT(
      drawn_for({.ends_in_driver = true, .instructions = 120, .features = std::set<std::string>()}),
      testing::ElementsAre(spv::CapabilityStorageBufferArrayNonUniformIndexing,
                           spv::CapabilityPhysicalStorageBufferAddresses));
}

TEST(Generation, PutsConstructsInDeadCodeAndExpressionsInSelectors) {
  int dead_switches = 0;
  int expression_selectors = 0;
  for (int seed = 0; seed < 2000; ++seed) {
    const Case made = Generated(seed);
    const Index index(made.modules(0));
    for (const Function& function : made.modules(0).functions()) {
      const ControlFlow flow(function);
      for (int block = 0; block < function.blocks_size(); ++block) {
        const Instruction& last = *function.blocks(block).instructions().rbegin();
        if (last.opcode() != spv::OpSwitch) continue;
        dead_switches += flow.IsReachable(block) ? 0 : 1;
        expression_selectors += index.OpcodeOf(Word(last, 0)) == spv::OpSpecConstantOp ? 1 : 0;
      }
    }
  }
  EXPECT_GT(dead_switches, 0);
  EXPECT_GT(expression_selectors, 0);
}

TEST(Generation, AimsAtTheSizeAsked) {
  for (const uint32_t size : {200, 2000}) {
    size_t total = 0;
    for (int seed = 0; seed < 20; ++seed)
      total += CountInstructions(Generated(seed, {.instructions = size}).modules(0));
    EXPECT_NEAR(total / 20.0, size, size / 3.0);
  }
}

TEST(Features, TellOperationsAndConstantsButNotIdsOrInputs) {
  const auto features = [](std::string_view body, uint32_t input) {
    return FeaturesOf(CaseAround(body, input, 1));
  };
  const auto plain = features("%r = OpIAdd %uint %a %1u", 1);
  EXPECT_EQ(plain, features("%r = OpIAdd %uint %b %1u", 9));
  EXPECT_NE(plain, features("%r = OpISub %uint %a %1u", 1));
  EXPECT_NE(plain, features("%r = OpIAdd %uint %a %0u", 1));
}

TEST(Liveness, CountsOnlyWhatRanAndReachesAnOutput) {
  const Liveness live = LiveOperations(CaseAround(R"(
      %unused = OpIMul %uint %a %b
      %hidden = OpISub %uint %a %b
      OpStore %local %hidden
      %sum = OpIAdd %uint %a %b
      OpStore %out %sum
      %same = OpIEqual %bool %a %b
      OpSelectionMerge %end None
      OpBranchConditional %same %skipped %end
      %skipped = OpLabel
      %not = OpNot %uint %a
      OpStore %out %not
      OpBranch %end
      %end = OpLabel)",
                                                  1, 2));
  EXPECT_THAT(live.operations, testing::IsSupersetOf({spv::OpIAdd, spv::OpIEqual}));
  for (const uint32_t dead : {spv::OpIMul, spv::OpISub, spv::OpNot}) {
    EXPECT_FALSE(live.operations.contains(dead)) << OperationName(dead);
  }
  EXPECT_EQ(live.blocks, 3);
  EXPECT_EQ(live.blocks_run, 2);
}

}  // namespace
}  // namespace sieve
