#include <filesystem>
#include <set>

#include "cases/strings.h"
#include "formats/files.h"
#include "judge/test_support.h"
#include "targets/devices.h"
#include "triage/evidence.h"
#include "triage/isolate.h"
#include "triage/shrink.h"

namespace sieve {
namespace {

constexpr std::string_view kOldReleases = OLD_RELEASES;

using Row = std::vector<std::string>;

// The first column becomes the file's path.
std::vector<Row> RowsOf(std::string_view folder) {
  const std::string table = ReadFile(Format("judge/testdata/{}/index.tsv", folder)).value();
  std::vector<Row> rows;
  for (const std::string_view line : SplitAt(table, '\n') | std::views::drop(1)) {
    const std::vector<std::string_view> cells = SplitAt(line, '\t');
    Row& row = rows.emplace_back(cells.begin(), cells.end());
    row[0] = Format("judge/testdata/{}/{}", folder, row[0]);
  }
  return rows;
}

std::string OldTool(const std::string& name) {
  return Format("{}/usr/bin/{}", kOldReleases, name == "glslang" ? "glslangValidator" : name);
}

std::string ReducedSignature(const std::string& path, const std::string& target) {
  const Trial trial = Judged(Prepared(ReadCase(path)), target);
  if (!trial.fault) return "";
  const Fault reduced = Shrink(Isolate(*trial.fault, TestWorkers()), {&TestWorkers(), 1}, {});
  return SignatureOf(WholeFingerprintOf(reduced, TestWorkers()));
}

TEST(Judge, GivesTheDefinednessVerdicts) {
  for (const Row& row : RowsOf("definedness"))
    EXPECT_THAT(Judged(Prepared(ReadCase(row[0]))), Is(row[1], "")) << row[0];
}

TEST(Judge, FindsTheFaultsOfTheBuiltInCompilers) {
  for (const Row& row : RowsOf("faults")) {
    if (row[4] == "-") continue;
    EXPECT_THAT(Judged(Prepared(ReadCase(row[0])), row[1] + " " + row[2]), Is(row[4], ""))
        << row[0];
  }
}

TEST(Judge, FindsTheFaultsOfOldReleases) {
  if (kOldReleases.empty()) GTEST_SKIP() << "needs Debian 12's packages";
  for (const Row& row : RowsOf("faults")) {
    EXPECT_THAT(Judged(Prepared(ReadCase(row[0])), OldTool(row[1]) + " " + row[2]), Is(row[3], ""))
        << row[0];
  }
}

TEST(Judge, FindsTheFaultsHiddenInLargeCases) {
  for (const std::string path :
       {"reducers/testdata/lost-store.vkscript", "reducers/testdata/sdiv-int-min.vkscript",
        "judge/testdata/no-fault.vkscript"}) {
    const std::string verdict = path.contains("no-fault") ? "pass" : "wrong-result";
    EXPECT_THAT(Judged(Prepared(ReadCase(path)), "spirv-opt -O"), Is(verdict, "")) << path;
    EXPECT_THAT(Judged(Prepared(ReadCase(path)), "vulkan:lavapipe"), Is("pass", "")) << path;
  }
}

TEST(Judge, PassesAShaderThatIsNeverDispatched) {
  const std::string script =
      "[compute shader]\n#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}\n[test]\n";
  for (const std::string target : {"reference", "spirv-opt -O", "spirv-cross -V",
                                   "spirv-cross --hlsl", "vulkan:lavapipe", "gl", "gles"}) {
    EXPECT_THAT(Judged(Prepared(ParseCase(script, "test.vkscript")), target),
                Is("pass", "no output"))
        << target;
  }
}

TEST(Judge, DoesNotBlameATranslatorForWhatItsReaderGetsWrong) {
  EXPECT_THAT(Judged({"v[i] = subgroupAdd(v[i]);", "", 4}, "spirv-cross --hlsl"), Is("pass", ""));
  for (const std::string scan : {"subgroupExclusiveAdd", "subgroupInclusiveMul"}) {
    EXPECT_THAT(Judged({Format("v[i] = {}(v[i]);", scan), "", 4}, "spirv-cross --hlsl"),
                Is("unsupported", "scan"));
  }
}

TEST(Judge, LetsATranslatorChooseByAValueThatTheCaseLeftUndefined) {
  EXPECT_THAT(
      Judged(Prepared(ReadCase("judge/testdata/undefined-minimum.amber")), "spirv-cross -V"),
      Is("inconclusive", "decides a branch"));
}

TEST(Judge, AppliesItsRulesInOrder) {
  const std::string holds = "probe ssbo int 0:0 0 == 5";
  const std::string fails = "probe ssbo int 0:0 0 == 6";
  for (const std::string target : {"reference", "spirv-opt -O", "spirv-cross -V", "vulkan:lavapipe",
                                   "gl", "spirv-opt -Os | gles"}) {
    EXPECT_THAT(Judged({"v[0] = v[5];", "", 1, holds}, target), Is("pass", "")) << target;
    EXPECT_THAT(Judged({"v[0] = v[5];", "", 1, fails}, target),
                Is("bad-expectation", "expects 6, and got 5"))
        << target;
    EXPECT_THAT(Judged({"v[0] = 5;", "", 2}, target), Is("undefined", "data race")) << target;
    EXPECT_THAT(Judged({"v[0] = nothing;"}, target), Is("invalid-input", "test.vkscript:10"))
        << target;
  }
  // A script's word does not count on an undefined case.
  EXPECT_THAT(Judged({"v[0] = 5;", "", 2, holds}, "vulkan:lavapipe"),
              Is("undefined", "happen to hold"));
  EXPECT_THAT(Judged({"v[0] = 5;", "", 2, fails}, "vulkan:lavapipe"), Is("undefined", "expects 6"));
}

TEST(Judge, DoesNotBlameADriverForItsLoopBudget) {
  // Some releases of Mesa leave this loop early, and some finish it.
  const Shader shader = {"for (int k = 0; k < 70000 * v[1]; ++k) v[0] = v[0] * 3 + 1;"};
  for (const DeviceInfo& device : ListDevices(TestWorkers()).devices) {
    EXPECT_THAT(Judged(shader, StageText(device.stage())),
                testing::AnyOf(Is("unsupported", "leaves loops"), Is("pass", "")));
  }
}

TEST(Judge, HoldsGlToNoMoreThanGlslPromises) {
  EXPECT_THAT(Judged({"v[0] = int(int16_t(v[1]) + int16_t(v[2]));",
                      "#extension GL_EXT_shader_explicit_arithmetic_types : enable"},
                     "gl"),
              Is("unsupported", "16-bit"));
  Subject subject = Prepared({"f[0] = float(1.1lf * f[1]);"});
  EXPECT_EQ(subject.Expect({.api = OPENGL}).uncertainties.back()[0].certainty,
            Certainty::kEstimated);
  for (const std::string body :
       {"f[0] = 3e38;", "f[0] = 1e-40;", "f[0] = unpackUnorm4x8(v[3]).x;"}) {
    Subject loose = Prepared({body});
    EXPECT_EQ(loose.Expect({.api = OPENGL_ES}).uncertainties.back().at(0).certainty,
              Certainty::kEstimated)
        << body;
  }
  EXPECT_THAT(Judged({"v[0] = floatBitsToInt(vec3(0, -1, 0)[v[0]]);"}, "gl"), Is("pass", ""));
  Subject packing = Prepared({"v[0] = int(packUnorm4x8(vec4(f[1])));"});
  EXPECT_EQ(packing.Expect({.api = OPENGL_ES}).uncertainties.back().at(0).certainty,
            Certainty::kEstimated);
  EXPECT_THAT(Judged(Prepared(ParseCase("#version 450\n"
                                        "layout(binding = 0, r32i) uniform iimage1D line;\n"
                                        "void main() { imageStore(line, 1, ivec4(7)); }",
                                        "line.comp")),
                     "gles"),
              Is("unsupported", "1D"));
}

TEST(Judge, LetsAZeroHaveEitherSign) {
  for (const char* body :
       {"float x = 0; if (v[0] != 0) x = -x; v[1] = floatBitsToInt(x);", "f[1] = 0;"}) {
    Subject subject = Prepared({body});
    const Uncertainty zero = subject.Expect().uncertainties.back().at(0);
    EXPECT_TRUE(zero.Holds(0) && zero.Holds(0x80000000)) << body;
    EXPECT_FALSE(zero.Holds(0x3f800000)) << body;
  }
}

TEST(Judge, LeavesArithmeticOnAConstantInfinityOpen) {
  EXPECT_THAT(Judged({"f[0] = f[1] / (1.0 / 0.0);"}), Is("inconclusive", "constant infinity"));
  EXPECT_THAT(Judged({"f[0] = max(f[1], -1.0 / 0.0);"}), Is("pass", ""));
}

TEST(Judge, LetsAnUnusedConstantBeUndefined) {
  const std::string constants =
      "layout(constant_id = 0) const int kZero = 0; const int kBad = 1 / kZero;";
  EXPECT_THAT(Judged({"v[0] = kBad;", constants}), Is("undefined", ""));
  EXPECT_THAT(Judged({"v[2] = 1; if (v[1] == 0) v[0] = kBad;", constants}),
              Is("pass", "division by zero"));
}

TEST(Judge, BlamesGlslangForWhatItFoldsWrongly) {
  for (const auto& [name, target] : {std::pair("folded-abs", "spirv-cross -V"),
                                     {"folded-remainder", "spirv-cross --version 460"},
                                     {"folded-nested-array", "spirv-cross -V"},
                                     {"folded-private-array", "spirv-cross -V"}}) {
    const Trial trial = Judged(Prepared(ReadCase(Format("judge/testdata/{}.amber", name))), target);
    EXPECT_THAT(trial, Is("wrong-result", "")) << name;
    EXPECT_EQ(trial.fault.value().blamed.tool(), "glslang") << name;
  }
}

TEST(Judge, TellsASlowStageFromOneThatHangs) {
  Workers hasty({.compiler_seconds = 0.3});
  Subject subject = Prepared({"v[0] = 1;"});

  const auto after = [&](std::string_view seconds) {
    const std::string target = Format("/bin/sh -c 'sleep {}; cp $0 $1' {{in}} {{out}}", seconds);
    return JudgeThoroughly(subject, ParseTarget(target).value(), hasty);
  };
  EXPECT_THAT(after("0.7"), Is("pass", "slow"));
  EXPECT_THAT(after("100"), Is("hang", ""));
}

TEST(Judge, BlamesTheFirstStageThatGoesWrong) {
  const Trial trial =
      Judged(Prepared(ReadCase("judge/testdata/faults/spirv-opt-negate-sdiv-int-min.vkscript")),
             "spirv-opt --compact-ids | spirv-opt -O | vulkan:lavapipe");
  EXPECT_THAT(trial, Is("wrong-result", ""));
  EXPECT_EQ(TargetText(trial.fault.value().culprits), "spirv-opt -O");
}

TEST(Triage, NamesAnOddConstantThatTheCompilerMadeItself) {
  EXPECT_EQ(ReducedSignature("judge/testdata/made-null-component.amber",
                             "spirv-opt --simplify-instructions"),
            "spirv-opt --simplify-instructions: wrong result for a vector constant with a null "
            "component");
}

TEST(Triage, BlamesEachFaultOnItsPassWithASignatureOfItsOwn) {
  std::set<std::string> signatures;
  for (const Row& row : RowsOf("faults")) {
    if (row[1] != "spirv-opt" || (row[4] == "pass" && kOldReleases.empty())) continue;
    const std::string signature =
        ReducedSignature(row[0], (row[4] == "pass" ? OldTool(row[1]) : row[1]) + " -O");
    if (signature.empty()) continue;
    const std::string pass = row[2] == "-O" ? "--loop-unroll" : row[2].substr(row[2].rfind("--"));
    EXPECT_THAT(signature, testing::StartsWith(Format("spirv-opt {}:", pass))) << row[0];
    EXPECT_TRUE(signatures.insert(signature).second) << signature;
  }
  EXPECT_THAT(
      signatures,
      testing::Contains("spirv-opt --simplify-instructions: wrong result for OpSNegate of OpSDiv"));
  EXPECT_GE(signatures.size(), 6U);
}

}  // namespace
}  // namespace sieve
