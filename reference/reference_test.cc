#include "cases/builder.h"
#include "cases/instruction.h"
#include "cases/interface.h"
#include "corpus/seeds.h"
#include "judge/test_support.h"

namespace sieve {
namespace {

TEST(Reference, NamesTheRuleThatAShaderBreaks) {
  const std::vector<std::pair<std::string, std::string>> bodies = {
      {"v[0] = v[7] / v[0];", "division by zero, or of the minimum by -1 at"},
      {"int unused = (v[1] << 31) / -v[1];", "with operands -2147483648, -1"},
      {"v[0] = -v[7] % v[2];", "remainder with a negative operand"},
      {"v[0] = v[1] << (v[16] * 2);", "shift by the width"},
      {"v[0] = int(f[2] * 2e9);", "float does not fit"},
      {"v[0] = clamp(v[1], v[5], v[2]);", "clamp with its minimum above"},
      {"f[0] = sqrt(-f[1]);", "outside the function's domain"},
      {"v[0] = v[v[16] * 2];", "index out of range"},
      {"v[0] = v[-v[1]];", "(line 10) in invocation (0, 0, 0)"},
      {"int x; v[0] = x & 0;", "read before it is written"},
      {"int x; if (x == 1) v[0] = v[0];", "decides a branch"},
      {"int x; v[x] = 1;", "decides an address"},
  };
  for (const auto& [body, words] : bodies)
    EXPECT_THAT(Judged({body}), Is("undefined", words)) << body;
}

TEST(Reference, LetsUndefinedValuesLieUnused) {
  for (const std::string body :
       {"int unused = v[1] << 40;", "ivec2 x; x.x = 3; ivec2 y = x + x; v[0] = y.x;",
        "int x; v[0] = x; v[0] = 3;", "int x; v[0] = mix(x, 3, v[1] == 1);"}) {
    EXPECT_THAT(Judged({body}), Is("pass", "")) << body;
  }
}

TEST(Reference, ComputesIntegers) {
  const std::vector<std::pair<std::string, int>> expressions = {
      {"(v[1] << 31) - v[1]", INT32_MAX},
      {"-v[7] / v[2]", -3},
      {"-v[8] >> v[1]", -4},
      {"abs(v[1] << 31)", INT32_MIN},
      {"bitfieldExtract(v[12], 2, v[2])", -1},
      {"bitfieldInsert(v[0], -1, v[4], 4)", 240},
      {"findMSB(-v[8])", 2},
      {"findLSB(v[0])", -1},
      {"bitfieldReverse(v[2])", 1 << 30},
      {"int(packUnorm4x8(vec4(f[1], 0, 0.2, 0)))", 0x3300ff},
  };
  for (const auto& [expression, value] : expressions) {
    const Shader shader = {.body = Format("v[31] = {};", expression),
                           .probes = Format("probe ssbo int 0:0 124 == {}", value)};
    EXPECT_THAT(Judged(shader), Is("pass", "")) << expression;
  }
}

TEST(Reference, LeavesOpenWhatFloatsLeaveOpen) {
  for (const std::string body : {"v[0] = int(f[6] / f[3]) * 1234567891;", "f[0] = f[0] / f[0];",
                                 "f[0] = f[2] / (f[1] - f[1]);", "f[0] = sin(f[7] * 1e9);",
                                 "v[0] = int(f[3] * 0.1 == 0.3);"}) {
    EXPECT_THAT(Judged({body}), Is("inconclusive", "")) << body;
  }
}

TEST(Reference, GivesEachFloatItsCertainty) {
  const std::vector<std::pair<std::string, Certainty>> bodies = {
      {"f[0] = (f[3] * 0.25 + f[7]) * f[5];", Certainty::kExact},
      {"f[0] = f[3] * 0.1;", Certainty::kBounded},
      {"precise float x = f[3] * 0.1 + f[1]; f[0] = x;", Certainty::kBounded},
      {"f[0] = f[3] * 0.1 + f[1];", Certainty::kEstimated},
      // Each step is exact, but adding the small term first would lose it.
      {"f[0] = (f[1] * 1e9 - 1e9) + f[1];", Certainty::kEstimated},
      {"f[0] = sin(f[1]);", Certainty::kBounded},
      {"f[0] = sin(f[7]);", Certainty::kEstimated},
  };
  for (const auto& [body, certainty] : bodies) {
    Subject subject = Prepared({body});
    const std::vector<Uncertainty>& found = subject.Expect().uncertainties.back();
    EXPECT_EQ(found.empty() ? Certainty::kExact : found[0].certainty, certainty) << body;
  }
}

TEST(Reference, FindsRaces) {
  const std::string shared = "shared int s[4];";
  EXPECT_THAT(Judged({"v[0] = 1;", "", 2}), Is("undefined", "is not ordered with the write"));
  EXPECT_THAT(Judged({"s[i] = i; v[i] = s[i ^ 1];", shared, 4}), Is("undefined", "data race"));
  EXPECT_THAT(Judged({"s[i] = i; barrier(); v[i] = s[i ^ 1];", shared, 4}), Is("pass", ""));
  // barrier() alone orders only shared memory.
  EXPECT_THAT(Judged({"v[i] = 1; barrier(); v[i + 8] = v[i ^ 1];", "", 4}),
              Is("undefined", "data race"));
  const std::string fenced = "v[i] = 1; memoryBarrierBuffer(); barrier(); v[i + 8] = v[i ^ 1];";
  EXPECT_THAT(Judged({fenced, "", 4}), Is("pass", ""));
  EXPECT_THAT(Judged({.body = fenced, .workgroups = 2}), Is("undefined", "of workgroup (1, 0, 0)"));
  EXPECT_THAT(Judged({"if (i < 2) barrier();", "", 4}),
              Is("undefined", "not all invocations reach"));
}

TEST(Reference, KnowsWhichAtomicsDependOnOrder) {
  EXPECT_THAT(Judged({"atomicAdd(v[0], i);", "", 4, "probe ssbo int 0:0 0 == 28", 2}),
              Is("pass", ""));
  EXPECT_THAT(Judged({"int old = atomicAdd(v[0], 1); if (i == 0) v[1] = old;", "", 4}),
              Is("inconclusive", "order of atomics"));
  EXPECT_THAT(Judged({"atomicExchange(v[0], i);", "", 4}), Is("inconclusive", "order of atomics"));
  EXPECT_THAT(Judged({"if (i == 0) atomicAdd(v[2], 1); else atomicMax(v[2], 3);", "", 2}),
              Is("inconclusive", ""));
  EXPECT_THAT(Judged({"if (i == 0) v[0] = 1; else atomicAdd(v[0], 1);", "", 2}),
              Is("undefined", "data race"));
}

TEST(Reference, ReconvergesOnlyWherePromised) {
  EXPECT_THAT(
      Judged({"v[i] = subgroupInclusiveAdd(i);", "", 16, "probe ssbo int 0:0 28 == 28 8 17"}),
      Is("pass", ""));
  const std::string body = "for (int k = 0; k < i; ++k) v[i + 8]++; v[i] = subgroupAdd(1);";
  EXPECT_THAT(Judged({body, "", 8, "probe ssbo int 0:0 0 == 8 8"}),
              Is("pass", "assumes reconvergence"));
  EXPECT_TRUE(
      Prepared({body, "void main() [[maximally_reconverges]];", 8}).Expect().IsConclusive());
  EXPECT_THAT(Judged({"switch (i) { case 0: case 1: v[i] = subgroupAdd(1); }", "", 8}),
              Is("inconclusive", "not promised to reconverge"));
  EXPECT_THAT(Judged({"v[i] = subgroupShuffle(i, 5);", "", 4}), Is("undefined", "inactive lane"));
}

TEST(Reference, RefusesAWriteToWhatIsNonWritable) {
  // The decoration goes on `v`, or on the whole buffer.
  const auto judged = [](const std::string& body, bool is_whole) {
    Case test_case = Prepared({body}).test_case();
    Builder builder(*test_case.mutable_modules(0));
    const Descriptor buffer = FindDescriptors(builder).at(0);
    is_whole ? builder.Decorate(buffer.variable, spv::DecorationNonWritable)
             : builder.DecorateMember(buffer.type, 0, spv::DecorationNonWritable);
    return Judged(Subject(test_case));
  };
  EXPECT_THAT(judged("v[1] = 5;", false), Is("undefined", "NonWritable"));
  EXPECT_THAT(judged("atomicAdd(v[1], 5);", false), Is("undefined", "NonWritable"));
  EXPECT_THAT(judged("f[0] = v[1];", true), Is("undefined", "NonWritable"));
  EXPECT_THAT(judged("f[0] = v[1]; if (v[0] != 0) v[1] = 5;", false), Is("pass", ""));
}

TEST(Reference, MultipliesASubgroupInAnyOrder) {
  EXPECT_THAT(Judged({"f[i] = subgroupMul(i * 1e9);", "", 8}),
              Is("inconclusive", "overflows in another order"));
  EXPECT_THAT(Judged({"f[i] = subgroupMul(i * 1e3);", "", 8}), Is("pass", ""));
}

TEST(Reference, LetsARobustLoadOutOfRangeLieUnused) {
  const auto judged = [](std::string_view body) {
    Case test_case = Prepared({std::string(body)}).test_case();
    test_case.add_requirements("robustBufferAccess");
    return Judged(Subject(test_case));
  };
  EXPECT_THAT(judged("int x = v[v[16] * 9]; v[0] = v[1] == 0 ? x : 5;"), Is("pass", "16 bytes"));
  EXPECT_THAT(judged("v[0] = v[v[16] * 9];"), Is("inconclusive", "any value"));
  EXPECT_THAT(judged("v[v[16] * 9] = 1;"), Is("inconclusive", "several results"));
}

TEST(Reference, DoubtsTwoViewsOfABufferOnlyIfOneIsWritten) {
  const std::string view = "layout(std430, binding = 0) buffer View { ivec4 w[8]; };";
  EXPECT_TRUE(Prepared({"int x = v[0] + w[1].x;", view}).Expect().IsConclusive());
  EXPECT_THAT(Judged({"v[0] = w[1].x;", view}), Is("pass", "without Aliased"));
}

TEST(Reference, StopsAtTheStepLimit) {
  Subject subject = Prepared({"while (v[1] == 1) v[0]++;"});
  subject.set_step_limit(10'000);
  EXPECT_THAT(Judged(std::move(subject)), Is("inconclusive", "limit of 10000 steps"));
}

TEST(Reference, SaysWhatItDoesNotModel) {
  const std::string_view sampling = R"(#version 450
layout(binding = 0) uniform sampler2DShadow picture;
layout(binding = 1) buffer Data { vec4 color; };
void main() { color.x = textureLod(picture, vec3(0.5), 0); })";
  EXPECT_THAT(Judged(Prepared(ParseCase(sampling, "sampling.comp"))),
              Is("unsupported", "OpImageSampleDrefExplicitLod"));
}

TEST(Reference, RefusesReservedMemorySemantics) {
  Case test_case = Prepared({"atomicAdd(v[0], 1);"}).test_case();
  ForEachInstruction(*test_case.mutable_modules(0), [](Instruction& instruction) {
    // The scope is the constant 1.
    if (instruction.opcode() == spv::OpAtomicIAdd)
      *instruction.mutable_operands(2) = instruction.operands(1);
  });
  EXPECT_THAT(Judged(Subject(test_case)), Is("unsupported", "reserved bit"));
}

TEST(Reference, AgreesWithADriverOnEverySeed) {
  for (const Case& seed : BuiltInSeeds()) {
    Subject subject = Prepared(seed);
    EXPECT_TRUE(subject.Expect().IsConclusive())
        << seed.origin().path() << subject.Expect().problems[0].detail;
    EXPECT_THAT(Judged(std::move(subject), "vulkan:lavapipe"), Is("pass", ""))
        << seed.origin().path();
  }
}

}  // namespace
}  // namespace sieve
