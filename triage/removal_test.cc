#include "triage/removal.h"

#include "judge/test_support.h"
#include "mutators/make_case.h"

namespace sieve {
namespace {

TEST(Removal, LeavesNoSiteAndKeepsCasesValid) {
  std::set<std::string> seen;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Case made = GenerateCase(random, {.instructions = 150});
    const std::vector<Site> sites = SitesOf(made);
    const std::string before = RunReference(made).outputs.SerializeAsString();
    std::set<std::string_view> tried;
    for (const Site& site : sites) {
      const Condition condition = {site.kind, std::string(site.name)};
      if (!condition.IsRemovable() || !tried.insert(site.name).second ||
          (site.kind == Condition::Kind::kOperation && seen.contains(condition.name)))
        continue;
      Case changed = made;
      if (!RemoveConditions(changed, sites, {&condition, 1})) continue;
      seen.insert(condition.name);
      SCOPED_TRACE(Format("{} in case {}", site.name, seed));
      ASSERT_EQ(WhyInvalid(changed.modules(0), TestWorkers()), std::nullopt);
      if (site.kind == Condition::Kind::kOperation) continue;
      EXPECT_FALSE(Holds(SitesOf(changed), {condition}));
      if (site.function >= 0 && site.name != site::kUndefined)
        EXPECT_TRUE(RunReference(changed).outputs.SerializeAsString() == before);
    }
  }
  for (const std::string_view name :
       {site::kNullComponent, site::kNullComposite, site::kOwnContinue, site::kSharedHeader,
        site::kDeadContinue, site::kPhiAfterLoop, site::kOneTarget, site::kPointerCopy,
        site::kDontInline, site::kDynamicIndexing, site::kDeadCode, site::kDeadLoop,
        site::kVariablePointers, site::kBlockOrder, site::kConstantBranch, site::kControlHint})
    EXPECT_THAT(seen, testing::Contains(name));
}

TEST(Removal, KeepsTheMergeThatBreaksNeed) {
  Case test_case = Prepared(ParseCase(R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%bool = OpTypeBool
%flag = OpSpecConstantTrue %bool
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
%header = OpLabel
OpSelectionMerge %merge None
OpBranchConditional %flag %first %first
%first = OpLabel
OpBranchConditional %flag %second %merge
%second = OpLabel
OpBranchConditional %flag %merge %last
%last = OpLabel
OpBranch %merge
%merge = OpLabel
OpReturn
OpFunctionEnd)",
                                      "test.spvasm"))
                       .test_case();
  const Trigger one_target = {{Condition::Kind::kOddity, std::string(site::kOneTarget)}};
  ASSERT_EQ(WhyInvalid(test_case.modules(0), TestWorkers()), std::nullopt);
  ASSERT_TRUE(RemoveConditions(test_case, SitesOf(test_case), one_target));
  EXPECT_FALSE(Holds(SitesOf(test_case), one_target));
  EXPECT_EQ(WhyInvalid(test_case.modules(0), TestWorkers()), std::nullopt);
}

TEST(Removal, FixesOnlyTheSpecializationConstantsOfTheWorkgroupSize) {
  Case test_case = Prepared(ParseCase(R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpDecorate %size BuiltIn WorkgroupSize
OpDecorate %with_id SpecId 0
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%uvec3 = OpTypeVector %uint 3
%with_id = OpSpecConstant %uint 2
%without_id = OpSpecConstant %uint 3
%no_size = OpSpecConstant %uint 4
%size = OpSpecConstantComposite %uvec3 %with_id %without_id %with_id
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
%entry = OpLabel
OpReturn
OpFunctionEnd)",
                                      "test.spvasm"))
                       .test_case();
  const Trigger size = {{Condition::Kind::kOddity, std::string(site::kSpecializedSize)}};
  ASSERT_TRUE(RemoveConditions(test_case, SitesOf(test_case), size));
  EXPECT_FALSE(Holds(SitesOf(test_case), size));
  EXPECT_EQ(WhyInvalid(test_case.modules(0), TestWorkers()), std::nullopt);
  const auto& globals = test_case.modules(0).globals();
  EXPECT_EQ(std::ranges::count(globals, spv::OpSpecConstant, &Instruction::opcode), 1);
}

TEST(Sites, TakeEachWayToNegateForANegation) {
  const auto negates = [](const std::string& body) {
    return Holds(SitesOf(Prepared({body}).test_case()), {{.name = "OpSNegate"}});
  };
  EXPECT_TRUE(negates("v[0] = 0 - v[1];"));
  EXPECT_TRUE(negates("v[0] = v[1] * -1;"));
  EXPECT_FALSE(negates("v[0] = 1 - v[1] * 2;"));
}

TEST(Sites, TellABitcastThatChangesTheCountOfComponents) {
  const auto reshapes = [](const std::string& body) {
    const Shader shader = {body, "#extension GL_EXT_shader_explicit_arithmetic_types : require"};
    return Holds(SitesOf(Prepared(shader).test_case()), {{.name = std::string(site::kReshaping)}});
  };
  EXPECT_TRUE(reshapes("v[0] = unpack16(v[1]).y;"));
  EXPECT_FALSE(reshapes("v[0] = floatBitsToInt(f[1]);"));
}

TEST(Sites, TellADenormalInAnyProduct) {
  const auto has_denormal = [](const std::string& body) {
    return Holds(SitesOf(Prepared({body}).test_case()),
                 {{.name = "float multiplication",
                   .qualities = quality::kSomeConstant | quality::kDenormal}});
  };
  EXPECT_TRUE(has_denormal("f[0] *= 1e-44;"));
  EXPECT_TRUE(has_denormal("f[0] = (vec2(1e-44, 1) * f[0]).x;"));
  EXPECT_FALSE(has_denormal("f[0] *= 1e-37;"));
}

TEST(Sites, TellALoopVariableAtTheMaximum) {
  const auto is_at_maximum = [](const std::string& start) {
    const Case test_case = Prepared(ParseCase(Format(R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 1
%start = OpConstant %int {}
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
%entry = OpLabel
OpBranch %loop
%loop = OpLabel
%value = OpPhi %int %start %entry %next %loop
%next = OpNot %int %value
%again = OpIEqual %bool %value %start
OpLoopMerge %end %loop None
OpBranchConditional %again %loop %end
%end = OpLabel
OpReturn
OpFunctionEnd)",
                                                     start),
                                              "test.spvasm"))
                               .test_case();
    const Expected observed = RunReference(test_case, {.observe = true});
    return Holds(SitesOf(test_case, &observed),
                 {{Condition::Kind::kShape, std::string(site::kLoopAtMaximum)}});
  };
  EXPECT_TRUE(is_at_maximum("2147483647"));
  EXPECT_TRUE(is_at_maximum("-2147483648"));
  EXPECT_FALSE(is_at_maximum("5"));
}

TEST(Sites, TellACounterThatWraps) {
  const Trigger wrapping = {{Condition::Kind::kOddity, std::string(site::kWrappingCounter)}};
  const auto wraps = [&](const std::string& loop) {
    Case test_case = Prepared({loop + " f[0] += 1;"}).test_case();
    const std::string before = RunReference(test_case).outputs.SerializeAsString();
    const bool had_site = RemoveConditions(test_case, SitesOf(test_case), wrapping);
    EXPECT_FALSE(Holds(SitesOf(test_case), wrapping)) << loop;
    EXPECT_EQ(WhyInvalid(test_case.modules(0), TestWorkers()), std::nullopt) << loop;
    EXPECT_TRUE(RunReference(test_case).outputs.SerializeAsString() == before) << loop;
    return had_site;
  };
  EXPECT_TRUE(wraps("for (uint k = 3; k < 9; k -= 2)"));
  EXPECT_TRUE(wraps("for (uint k = -3; 9 < k; ++k)"));
  EXPECT_TRUE(wraps("for (uint k = 9; k >= 3; k += -1)"));
  EXPECT_TRUE(wraps("for (int k = 4; k < 8; k += 0x7ffffffc)"));
  EXPECT_FALSE(wraps("for (uint k = 9; k >= 3; k -= 1)"));
  EXPECT_FALSE(wraps("for (uint k = 3; k < 9; k += 2)"));
  EXPECT_FALSE(wraps("for (int k = 9; k >= 0; k += -1)"));
  EXPECT_FALSE(wraps("for (int k = 0; 9 > k; ++k)"));
}

}  // namespace
}  // namespace sieve
