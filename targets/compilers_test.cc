#include "cases/index.h"
#include "targets/flags.h"
#include "targets/test_support.h"
#include "targets/tool.h"

namespace sieve {
namespace {

using testing::HasSubstr;
using testing::Optional;
using testing::StartsWith;

constexpr std::string_view kLoop = R"(#version 450
layout(binding = 0) buffer Data { int v[4]; };
int Twice(int x) { if (x < 0) return 0; return x + x; }
void main() { int a[2]; for (int i = 0; i < 2; ++i) a[i] = Twice(v[i]); v[3] = a[0] * a[1]; })";

constexpr std::string_view kEmpty = R"(
OpCapability Shader
{}
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" {}
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%pointer = OpTypePointer Private %bool
%private = OpVariable %pointer Private
%main = OpFunction %void None %signature
%entry = OpLabel
OpReturn
OpFunctionEnd)";

StageResult Compile(const std::string& stage, const Artifact& input) {
  return SharedWorkers().Compile(StageOf(stage), input);
}

// The parameter comes before a tool's name: nothing, or a folder.
class Tools : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "/usr/bin/") GTEST_SKIP() << "Debian 12's releases are not available";
  }
  std::string Tool(std::string_view text) const { return GetParam() + std::string(text); }
  std::string Glslang(std::string_view flags) const {
    return Tool(Format("glslangValidator {}", flags));
  }
};
INSTANTIATE_TEST_SUITE_P(BuiltInAndOld, Tools, testing::Values("", OLD_RELEASES "/usr/bin/"));

TEST_P(Tools, PassAShaderAlong) {
  const StageResult spirv = Compile(Glslang(""), SourceArtifact(Compiled(kLoop)));
  ASSERT_THAT(spirv, Succeeds());
  const StageResult optimized = Compile(Tool("spirv-opt -O"), spirv.output());
  ASSERT_THAT(optimized, Succeeds());
  EXPECT_LT(optimized.output().bytes().size(), spirv.output().bytes().size());
  EXPECT_THAT(Compile(Tool("spirv-val"), optimized.output()), Succeeds());
  for (const char* dialect : {"-V", "--version 450", "--es"}) {
    const StageResult glsl = Compile(Tool(Format("spirv-cross {}", dialect)), optimized.output());
    ASSERT_THAT(glsl, Succeeds());
    const StageResult again = Compile("glslang", glsl.output());
    ASSERT_THAT(again, Succeeds()) << dialect;
    EXPECT_THAT(SharedWorkers().Validate(again.output()), Succeeds());
  }
  EXPECT_THAT(Compile(Tool("spirv-cross --hlsl"), spirv.output()).output().bytes(),
              HasSubstr("numthreads"));
  EXPECT_THAT(Compile(Tool("spirv-cross --msl"), spirv.output()).output().bytes(),
              HasSubstr("kernel void"));
}

TEST_P(Tools, ExpandMacrosToTheSamePasses) {
  const Artifact input = SpirvArtifact(Compiled(kLoop));
  for (const char* macro : {"spirv-opt -O", "spirv-opt -Os --strip-debug"}) {
    Stage stage = StageOf(Tool(macro));
    const std::string whole = SharedWorkers().Compile(stage, input).output().bytes();
    const std::vector<std::string> flags = SharedWorkers().ExpandPasses(stage).value();
    EXPECT_GT(flags.size(), 20U);
    stage.mutable_flags()->Assign(flags.begin(), flags.end());
    const StageResult expanded = SharedWorkers().Compile(stage, input);
    ASSERT_THAT(expanded, Succeeds());
    EXPECT_EQ(expanded.output().bytes(), whole);
  }
}

TEST_P(Tools, CallWrongFlagsMisuse) {
  const Module module = Compiled(kLoop);
  for (const char* stage :
       {"spirv-opt --no-such", "spirv-opt -Q", "spirv-opt stray", "spirv-opt --loop-fission=x",
        "spirv-opt --target-env=mars", "spirv-val --no-such", "spirv-val stray",
        "spirv-val --target-env mars", "spirv-val --max-id-bound", "spirv-cross --no-such",
        "spirv-cross --version x"}) {
    EXPECT_THAT(Compile(Tool(stage), SpirvArtifact(module)), EndsAs(StageResult::MISUSED, ""))
        << stage;
  }
  for (const char* flags : {"--no-such", "--target-env mars"}) {
    EXPECT_THAT(Compile(Glslang(flags), SourceArtifact(module)), EndsAs(StageResult::MISUSED, ""))
        << flags;
  }
}

TEST_P(Tools, NameTheSourcesOwnLine) {
  Module module = SourceModule(Source::GLSL, "#version 450\nvoid main() {\n  nothing = 1;\n}\n");
  module.mutable_source()->set_path("script.amber");
  module.mutable_source()->set_line_offset(10);
  const StageResult result = Compile(Glslang(""), SourceArtifact(module));
  EXPECT_EQ(result.status(), StageResult::REFUSED);
  EXPECT_THAT(result.message(), StartsWith("script.amber:13: 'nothing'"));
}

TEST_P(Tools, HaveVersions) {
  EXPECT_THAT(SharedWorkers().Version(StageOf(Tool("spirv-opt"))), StartsWith("SPIRV-Tools v20"));
  EXPECT_THAT(SharedWorkers().Version(StageOf(Glslang(""))), HasSubstr("lang"));
}

TEST_P(Tools, AreUnsupportedIfTooOld) {
  const auto status = GetParam().empty() ? StageResult::OK : StageResult::UNSUPPORTED;
  const Artifact new_capability = SpirvArtifact(Compiled(
      Format(kEmpty, "OpCapability FloatControls2\nOpExtension \"SPV_KHR_float_controls2\"", ""),
      Source::ASSEMBLY));
  Artifact new_environment = SpirvArtifact(Compiled(kLoop));
  new_environment.mutable_environment()->set_vulkan_minor(4);
  for (const char* tool : {"spirv-opt -O", "spirv-val"}) {
    EXPECT_THAT(Compile(Tool(tool), new_capability), EndsAs(status, "")) << tool;
    EXPECT_THAT(Compile(Tool(tool), new_environment), EndsAs(status, "")) << tool;
  }
}

TEST(Source, GetsTheEnvironmentThatItNeeds) {
  const auto environment = [](const Module& module) {
    return EnvironmentName(module.environment());
  };
  EXPECT_EQ(environment(Compiled(kLoop)), "vulkan1.1");
  EXPECT_EQ(environment(Compiled(Format(kEmpty, "", "%private"), Source::ASSEMBLY)),
            "vulkan1.1spv1.4");
  EXPECT_EQ(environment(Compiled("; Version: 1.5" + Format(kEmpty, "", ""), Source::ASSEMBLY)),
            "vulkan1.2");
  for (const char* broadcast : {"subgroupBroadcast", "subgroupQuadBroadcast"}) {
    const std::string glsl = Format(R"(#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
layout(binding = 0) buffer B {{ uint value, index; }};
void main() {{ value = {}(value, index); }})",
                                    broadcast);
    EXPECT_EQ(environment(Compiled(glsl)), "vulkan1.2") << broadcast;
  }
}

TEST(Source, GetsAVersionLineAndKeepsItsLineNumbers) {
  Module module = SourceModule(Source::GLSL, "shared int x;\nvoid main() {\n  x = 1;\n}");
  module.mutable_source()->set_line_offset(100);
  ASSERT_THAT(CompileSource(module, SharedWorkers(), {.with_lines = true}), Succeeds());
  EXPECT_THAT(module.source().text(), StartsWith("#version 450\n"));
  const Instruction& line = module.functions(0).blocks(0).instructions(0);
  EXPECT_EQ(line.opcode(), spv::OpLine);
  EXPECT_EQ(Word(line, 1), 103U);
}

TEST(Source, ThatIsWrongIsRefused) {
  Module assembly = SourceModule(Source::ASSEMBLY, "OpCapability Shader\nOpNonsense\n");
  assembly.mutable_source()->set_path("a.spvasm");
  EXPECT_THAT(CompileSource(assembly, SharedWorkers()),
              EndsAs(StageResult::REFUSED, "a.spvasm:2: "));
  Module glsl = SourceModule(Source::GLSL, "#version 310 es\nvoid main() { double x; }");
  EXPECT_THAT(CompileSource(glsl, SharedWorkers()), EndsAs(StageResult::REFUSED, "double"));
}

TEST(Validator, RefusesGarbage) {
  Artifact garbage = SpirvArtifact(Compiled(kLoop));
  for (const std::string& bytes : {std::string(), std::string("text"), garbage.bytes() + "x",
                                   garbage.bytes().substr(0, 200)}) {
    garbage.set_bytes(bytes);
    EXPECT_THAT(SharedWorkers().Validate(garbage), EndsAs(StageResult::REFUSED, "error"));
  }
}

TEST(Support, KnowsWhatGlslCannotSay) {
  TestCase test(Compiled("#version 450\nshared int x; void main() { atomicMax(x, 1); }"));
  EXPECT_EQ(WhyUnsupported(StageOf("spirv-cross"), test.test_case), std::nullopt);
  ForEachInstruction(*test.test_case.mutable_modules(0), [](Instruction& instruction) {
    if (instruction.opcode() == spv::OpAtomicSMax) instruction.set_opcode(spv::OpAtomicUMax);
  });
  EXPECT_THAT(WhyUnsupported(StageOf("spirv-cross"), test.test_case),
              Optional(HasSubstr("signedness")));
}

TEST(Support, ExpectsNoDenormalDoubleToSurviveAsGlsl) {
  const auto why_not = [](std::string_view number) {
    const TestCase test(
        Compiled(Format("#version 450\nshared double x; void main() {{ x = {}lf; }}", number)));
    return WhyUnsupported(StageOf("spirv-cross"), test.test_case);
  };
  EXPECT_THAT(why_not("1e-300lf / 1e20"), Optional(HasSubstr("denormal")));
  EXPECT_EQ(why_not("1e-300"), std::nullopt);
}

TEST(Support, NamesWhatAStageDoesNotKeep) {
  TestCase precise(Compiled(R"(#version 450
      layout(constant_id = 0) const float k = 1;
      layout(binding = 0) buffer Data { float v; };
      void main() { precise float x = v * v + k; v = x; })"));
  const auto why = [&](const char* stage) {
    return WhyUnsupported(StageOf(stage), precise.test_case);
  };
  EXPECT_THAT(why("spirv-cross --es --version 310"), Optional(HasSubstr("precise")));
  EXPECT_EQ(why("spirv-cross --es --version 320"), std::nullopt);
  EXPECT_THAT(why("spirv-opt --relax-float-ops"), Optional(HasSubstr("meaning")));
  EXPECT_THAT(why("spirv-opt -O --target-env=vulkan1.0"), Optional(HasSubstr("SPIR-V 1.3")));
  EXPECT_EQ(why("spirv-opt --freeze-spec-const"), std::nullopt);
  precise.pipeline().add_specializations();
  EXPECT_THAT(why("spirv-opt --freeze-spec-const"), Optional(HasSubstr("specializations")));

  const TestCase pointers(
      Compiled(Format(kEmpty, "OpCapability VariablePointers", ""), Source::ASSEMBLY));
  EXPECT_THAT(WhyUnsupported(StageOf("spirv-cross -V"), pointers.test_case),
              Optional(HasSubstr("VariablePointers")));
  EXPECT_EQ(WhyUnsupported(StageOf("spirv-cross --msl"), pointers.test_case), std::nullopt);
}

}  // namespace
}  // namespace sieve
