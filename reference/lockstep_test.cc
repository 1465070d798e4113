// Lockstep and threads change no result; and a sample blames only what it ran.

#include <cmath>

#include "cases/random.h"
#include "cases/scalars.h"
#include "corpus/seeds.h"
#include "judge/test_support.h"
#include "mutators/make_case.h"
#include "oracles/outputs.h"
#include "reference/crew.h"
#include "reference/same_run_test.h"
#include "reference/vectorised.h"
#include "reference/workgroup_sample.h"

namespace sieve {
namespace {

using enum ReferenceOptions::Lockstep;
using testing::Contains;
using testing::IsEmpty;
using testing::IsSupersetOf;

// All but the bytes. Two runs in lockstep also agree in their words and their counts.
std::vector<std::string> Summary(const Expected& run, bool is_literal) {
  std::vector<std::string> lines;
  lines.reserve(run.problems.size());
  for (const Problem& problem : run.problems) {
    lines.push_back(Format("{} {} {} {}", static_cast<int>(problem.kind), problem.rule,
                           static_cast<const void*>(problem.instruction),
                           is_literal ? problem.detail : ""));
  }
  if (!is_literal) std::ranges::sort(lines);
  lines.push_back(Format("{} {} {} {} {}", run.finished, run.has_every_check, run.uses_subgroups,
                         run.loop_iterations, Join(run.assumes, ", ")));
  if (is_literal) lines.push_back(Format("{} steps, {} work", run.steps, run.work));
  for (const WorkgroupSample& sample : run.samples)
    lines.push_back(Format("{} {}", sample.run, sample.hash));
  for (const WrittenRange& range : run.written | std::views::join) {
    lines.push_back(Format("{} {} {}", range.resource, range.offset, range.size));
  }
  for (const Uncertainty& one : run.uncertainties | std::views::join) {
    lines.push_back(Format("{} {} {} {} {:a} {:a} {} {} {}", one.resource, one.offset, one.size,
                           static_cast<int>(one.certainty), one.lowest, one.highest,
                           one.is_too_wide, one.least_bits, one.span));
  }
  return lines;
}

void ExpectSame(const Expected& first, const Expected& second, bool is_literal) {
  const std::vector<std::string> ours = Summary(first, is_literal);
  const std::vector<std::string> theirs = Summary(second, is_literal);
  const auto [one, other] = std::ranges::mismatch(ours, theirs);
  EXPECT_EQ(one != ours.end() ? *one : "", other != theirs.end() ? *other : "");
  EXPECT_TRUE(first.outputs.SerializeAsString() == second.outputs.SerializeAsString());
}

Expected OnThreads(const Case& test_case, const ReferenceOptions& options) {
  const Crew crew(3);
#ifdef __x86_64__
  // The loops for any processor get their turn here.
  const bool had_avx2 = std::exchange(reference::uses_avx2, false);
  Expected run = RunReference(test_case, options);
  reference::uses_avx2 = had_avx2;
  return run;
#else
  return RunReference(test_case, options);
#endif
}

// The body has `i` and `t`, its global and local index, and 64 invocations in a workgroup. Each
// buffer has 4,096 words, and the first starts with their indices. `then` is a second shader.
Case Kernel(std::string_view body, std::string_view declarations = "",
            std::string_view grid = "5 1 1", std::string_view then = "") {
  const auto shader = [&](std::string_view name, std::string_view text) {
    return Format(R"(SHADER compute {0} GLSL TARGET_ENV spv1.3
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_memory_scope_semantics : enable
#extension GL_EXT_spirv_intrinsics : enable
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X {{ uint x[]; }};
layout(binding = 1) buffer Y {{ uint y[]; }};
layout(binding = 2) buffer F {{ float f[]; }};
{1}
void main() {{
  uint t = gl_LocalInvocationIndex, i = (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * 64 + t;
  {2}
}}
END
PIPELINE compute run_{0}
ATTACH {0}
BIND BUFFER x AS storage DESCRIPTOR_SET 0 BINDING 0
BIND BUFFER y AS storage DESCRIPTOR_SET 0 BINDING 1
BIND BUFFER f AS storage DESCRIPTOR_SET 0 BINDING 2
END
)",
                  name, declarations, text);
  };
  Subject subject = Prepared(ParseCase(
      Format(
          "#!amber\nBUFFER x DATA_TYPE uint32 SIZE 4096 SERIES_FROM 0 INC_BY 1\n"
          "BUFFER y DATA_TYPE uint32 SIZE 4096 FILL 0\nBUFFER f DATA_TYPE float SIZE 4096 FILL 0\n"
          "{}{}RUN run_first {}\n{}",
          shader("first", body), then.empty() ? "" : shader("second", then), grid,
          then.empty() ? "" : "RUN run_second 1 1 1\n"),
      "kernel.amber"));
  if (subject.obstacle()) throw std::runtime_error(subject.obstacle()->detail);
  return std::move(subject).TakeCase();
}

TEST(Lockstep, AgreesOnGeneratedCasesAndSeeds) {
  int count = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    count += ExpectSameInLockstep(
        GenerateCase(random, {.ends_in_driver = seed % 2 == 0, .instructions = 250}),
        {.subgroup_size = 4U << (seed % 4)});
  }
  EXPECT_GT(count, 100);
  for (const Case& seed : BuiltInSeeds()) {
    SCOPED_TRACE(seed.origin().path());
    ExpectSameInLockstep(Prepared(seed).test_case());
  }
}

TEST(Lockstep, AgreesOnControlFlowAndMemory) {
  constexpr std::string_view kDeclarations = R"(
    shared uint tile[64];
    struct Padded { uint first; uvec4 second; };
    layout(binding = 1) buffer P { Padded padded[]; };
    uint Collatz(uint n) { for (uint k = 0; ; ++k) { if (n < 2) return k; n = n % 2 == 0 ? n / 2 : 3 * n + 1; } })";
  for (const std::string_view body : {
           "y[i] = Collatz(x[i]) + (t % 3 == 0 ? Collatz(t) : 7);",
           "if (t > 40) return; uint s = 0; do { if (++s % 5 == t % 5) continue; s += t; } while "
           "(s < 99); y[i] = s;",
           "switch (t % 5) { case 0: y[i] = 1; case 1: y[i] += 2; break; case 3: return; default: "
           "y[i] = 9; } f[i] = t;",
           "uint a[8]; for (uint k = 0; k < 8; ++k) a[(k + t) % 8] = k; y[i] = a[i % 7];",
           "uint a[2]; a[0] = t; y[i] = a[t / 63];",
           "tile[t] = i; barrier(); for (uint s = 32; s > 0; s /= 2) { if (t < s) tile[t] += "
           "tile[t + s]; barrier(); } y[i] = tile[0];",
           "if (t != 3) tile[t] = t; barrier(); y[i] = tile[63 - t];",
           "y[i] = t; memoryBarrierBuffer(); barrier(); f[i] = y[i ^ 1];",
           "y[i] = t % 3 == 0 ? subgroupAdd(t) : subgroupBallot(t > 9).x; y[i] += subgroupMax(i);",
           "for (uint k = 0; k < t % 4; ++k) y[i] += subgroupAdd(k); switch (t % 4) { case 0: case "
           "1: f[i] = subgroupAdd(1); }",
           "uint64_t w = uint64_t(i) << 30; y[i] = uint((w * w + w) >> 29) + uint(int8_t(i) / "
           "int8_t(3));",
           "y[i] = (int(t) - 3) % 5 + (1 << t);",
           "padded[i] = Padded(t, uvec4(i));",
           "float third = t / 3.0, v = 1.0; if (third * 3.0 > t) v = 2.0; f[i] = v;",
           "const float table[70] = "
           "float[70](0,1,2,3,4,5,6,7,8,9,0,1,2,3,4,5,6,7,8,9,0,1,2,3,4,5,6,7,8,9,0,1,2,3,4,5,6,7,"
           "8,9,"
           "0,1,2,3,4,5,6,7,8,9,0,1,2,3,4,5,6,7,8,9,0,1,2,3,4,5,6,7,8,9); f[i] = table[int(t / 3.0 "
           "* 3.0 + 1.0)];",
       }) {
    SCOPED_TRACE(body);
    EXPECT_TRUE(ExpectSameInLockstep(Kernel(body, kDeclarations)));
  }
}

TEST(Lockstep, LeavesEveryFaultToTheMachine) {
  for (const auto& [body, words] : std::to_array<std::pair<std::string_view, std::string_view>>({
           {"tile[t] = t; y[i] = tile[t ^ 1];", "data race"},
           {"tile[t] = t; barrier(); y[i] = tile[0]; if (t == 0) tile[0] = 1;", "data race"},
           {"tile[0] = 1; y[i] = 1;", "data race"},
           {"y[i] = t; barrier(); f[i] = y[i ^ 1];", "data race"},
           {"memoryBarrierBuffer(); y[i] = t; barrier(); f[i] = y[i ^ 1];", "data race"},
           {"y[i == 319 ? 0 : i] = t;", "data race"},
           {"f[i] = y[7]; if (i == 200) y[7] = 1;", "data race"},
           {"if (i != 300) barrier(); y[i] = 1;", "barrier"},
           {"y[i] = x[i * 13];", "out of range"},
           {"y[i] = 1 / (i - 257);", "zero"},
           {"uint u; if (i != 99) u = 1; if (u == 1) y[i] = 1;", "before it is written"},
       })) {
    SCOPED_TRACE(body);
    const Case test_case = Kernel(body, "shared uint tile[64];");
    EXPECT_FALSE(ExpectSameInLockstep(test_case));
    EXPECT_THAT(JudgeCase(RunReference(test_case)), Is("undefined", words));
  }
  const Case is_private = Kernel(
      "y[i] = t; controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, "
      "gl_SemanticsAcquireRelease); f[i] = y[i ^ 1];",
      "#pragma use_vulkan_memory_model");
  EXPECT_THAT(JudgeCase(RunReference(is_private)), Is("undefined", "private"));
}

// Each kind of number that the rules tell apart, in runs so that whole blocks of lanes are alike
// too.
uint64_t SeededFloat(Random& random, uint32_t kind, uint32_t width) {
  const double unit = (random.Below(2001) / 1e3) - 1;
  switch (kind) {
    case 0:
      return FloatBits(unit, width);
    case 1:
      return FloatBits(std::round(unit * 4), width);
    case 2:
      return FloatBits(std::round(unit * 3000) / 8, width);
    case 3:
      return FloatBits(std::ldexp(unit, static_cast<int>(random.Below(60)) - 30), width);
    case 4:
      return FloatBits(std::ldexp(unit, random.Pick({-140, -126, -63, -14, 8, 16, 64, 127})),
                       width);
    default:
      return random.Bits() & WidthMask(width);
  }
}

TEST(Lockstep, AgreesOnFloatsOfEveryKind) {
  constexpr std::string_view kBody = R"(
    T a = IN(x[i]), b = IN(x[i + 256]), c = IN(x[i + 512]), d = IN(x[i + 768]);
    T p = a * b, s = c + d, e = p + s;
    T all[16] = T[16](p, s, e, a - b, p * s, e * e, -e * c, fma(a, b, c), fma(e, p, s) - e, s - s, p * T(0) + a,
                      dot(V(a, b, c, d), V(e, s, p, a)), T(float16_t(e)), T(float16_t(a)) + T(int(x[i])),
                      T(x[i] >> t % 32) * T(int8_t(t * 9)), (V(a, p, s, e) * d).w);
    for (uint k = 0; k < 16; ++k) f[i * 16 + k] = float(all[k]);)";
  for (const uint32_t width : {32, 16}) {
    // RoundingModeRTE and DenormPreserve.
    for (const std::string& modes :
         {std::string(), Format("spirv_execution_mode(extensions = [\"SPV_KHR_float_controls\"], "
                                "capabilities = [4467], 4462, {0}); "
                                "spirv_execution_mode(capabilities = [4464], 4459, {0});",
                                width)}) {
      Case test_case = Kernel(
          kBody,
          modes + (width == 32 ? "\n#define T float\n#define V vec4\n#define IN uintBitsToFloat"
                               : "\n#define T float16_t\n#define V f16vec4\n#define IN(w) "
                                 "uint16BitsToFloat16(uint16_t(w))"),
          "4 1 1");
      for (uint64_t seed = 0; seed < 15; ++seed) {
        SCOPED_TRACE(Format("{} bits, seed {} {}", width, seed, modes));
        Random random(seed);
        for (uint32_t word = 0, kind = 0; word < 1024; ++word) {
          if (word % 64 == 0 || seed % 3 == 0) kind = random.Below(2 + (seed % 5));
          WriteBits(*test_case.mutable_resources(0)->mutable_contents(), 4 * word, 4,
                    SeededFloat(random, kind, width));
        }
        EXPECT_TRUE(ExpectSameInLockstep(test_case));
      }
    }
  }
}

TEST(Lockstep, AgreesOnCooperativeMatrices) {
  Case test_case = Kernel(
      R"(
    coopmat<float16_t, gl_ScopeSubgroup, 16, 8, gl_MatrixUseA> a;
    coopmat<float16_t, gl_ScopeSubgroup, 8, 12, gl_MatrixUseB> b;
    coopmat<float, gl_ScopeSubgroup, 16, 12, gl_MatrixUseAccumulator> c = coopmat<float, gl_ScopeSubgroup, 16, 12, gl_MatrixUseAccumulator>(0);
    for (uint k = 0; k < 2; ++k) {
      coopMatLoad(a, x, i / 32 * 64 + k * 256, 4, gl_CooperativeMatrixLayoutRowMajor);
      coopMatLoad(b, x, 512 + k * 128, 8, gl_CooperativeMatrixLayoutRowMajor);
      c = coopMatMulAdd(a, b, c);
    }
    coopMatStore(c, f, i / 32 * 256, 16, gl_CooperativeMatrixLayoutRowMajor);)",
      "#extension GL_KHR_cooperative_matrix : require\n#pragma use_vulkan_memory_model", "2 1 1");
  for (uint64_t seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    for (uint32_t half = 0; half < 2048; ++half) {
      const uint32_t kind = random.OneIn(100) ? random.Below(6) : seed % 4;
      WriteBits(*test_case.mutable_resources(0)->mutable_contents(), 2 * half, 2,
                SeededFloat(random, kind, 16));
    }
    EXPECT_TRUE(ExpectSameInLockstep(test_case, {.subgroup_size = 32}));
  }
}

TEST(Sample, StartsWithCornersAndGoesRoundTheEdges) {
  const std::vector<uint32_t> order = reference::SampleOrder({10, 8, 1}, 45);
  EXPECT_THAT(std::vector(order.begin(), order.begin() + 5), IsSupersetOf({0, 9, 70, 79}));
  for (uint32_t number = 0; number < 80; ++number) {
    if (number % 10 == 0 || number % 10 == 9 || number < 10 || number >= 70)
      EXPECT_THAT(order, Contains(number));
  }
  const std::vector<uint32_t> all = reference::SampleOrder({10, 8, 1}, 999);
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), 80);
  EXPECT_TRUE(std::ranges::equal(order, all | std::views::take(45)));
}

constexpr ReferenceOptions kLittleWork = {.work_limit = 1'500'000};
constexpr std::string_view kLongSum =
    "uint s = 1; for (uint k = 0; k < 150; ++k) s = s * 3 + x[i]; y[i] = s | 1;";

TEST(Sample, ComparesWhatItRanAndSaysHowMuch) {
  const Case test_case = Kernel(kLongSum, "", "8 8 1");
  const Expected sampled = RunReference(test_case, kLittleWork);
  ExpectSame(sampled, OnThreads(test_case, kLittleWork), true);
  ASSERT_EQ(sampled.samples.size(), 1);
  EXPECT_FALSE(sampled.IsComplete());

  Outputs right = RunReference(test_case).outputs;
  const Judgement judgement = JudgeOutputs(test_case, sampled, right);
  EXPECT_THAT(judgement,
              Is("inconclusive", Format("a sample, {} of 64 workgroups", sampled.samples[0].run)));
  EXPECT_EQ(judgement.compared, 256 * sampled.samples[0].run);
  EXPECT_EQ(judgement.written, 256 * 64);
  EXPECT_THAT(judgement.assumes, Contains("sampled workgroups"));

  right.mutable_snapshots(0)->mutable_resources(1)->back() ^= 1;
  EXPECT_THAT(JudgeOutputs(test_case, sampled, right), Is("suspect", "byte 16380"));
}

TEST(Sample, BlamesNothingThatALaterDispatchReadsFromTheRest) {
  for (const std::string_view then : {"f[t] = y[64 * t] & 255;", "f[t] = 1 / y[64 * t];",
                                      "if (y[64 * t] == 0) f[t * 999] = 1;"}) {
    const Case test_case = Kernel(kLongSum, "", "8 8 1", then);
    const Expected sampled = RunReference(test_case, kLittleWork);
    ASSERT_EQ(sampled.samples.size(), 1);
    EXPECT_THAT(HasOutputs(sampled)
                    ? JudgeOutputs(test_case, sampled, RunReference(test_case).outputs)
                    : JudgeCase(sampled),
                Is("inconclusive", "sample"));
  }
}

TEST(Sample, IsTakenAgainAfterACompiler) {
  const Case test_case = Kernel(kLongSum, "", "8 8 1");
  const Expected before = RunReference(test_case, kLittleWork);
  const auto judged = [&](std::string_view body) {
    return JudgeCompiled(
        test_case, before,
        RunReference(Kernel(body, "", "8 8 1"), OptionsAfterCompiling({}, before)));
  };
  EXPECT_THAT(judged(Format("{} y[i] += 0;", kLongSum)), Is("inconclusive", "nothing amiss"));
  EXPECT_THAT(judged(Format("{} y[i] += i / 4095;", kLongSum)), Is("suspect", "byte 16380"));
  EXPECT_THAT(JudgeCompiled(test_case, RunReference(test_case), before),
              Is("inconclusive", "sample"));
}

TEST(Sample, IsTheSameOneInvocationAtATime) {
  const Case test_case = Kernel(kLongSum, "", "8 8 1");
  const Expected together = RunReference(test_case, kLittleWork);
  ASSERT_EQ(together.samples.size(), 1);
  ExpectSame(together, RunReference(test_case, {.lockstep = kNever, .samples = together.samples}),
             false);
}

TEST(Sample, ShrinksToThreeWorkgroupsThatAreVeryLong) {
  const Case test_case = Kernel(kLongSum, "", "8 8 1");
  const ReferenceOptions options = {.work_limit = RunReference(test_case).work / 64 * 3};
  const Expected sampled = RunReference(test_case, options);
  ExpectSame(sampled, OnThreads(test_case, options), true);
  ASSERT_EQ(sampled.samples.size(), 1);
  EXPECT_EQ(sampled.samples[0].run, 3);
}

TEST(Lockstep, LeavesAnIdleLoopToTheMachineAtOnce) {
  EXPECT_THAT(JudgeCase(RunReference(Kernel("while (y[0] == 0) {} f[i] = 1;"))),
              Is("inconclusive", "never ends"));
}

TEST(Sample, IsNeverTakenOfAtomics) {
  EXPECT_THAT(
      RunReference(Kernel(Format("{} atomicAdd(y[4095], 0);", kLongSum), "", "63 1 1"), kLittleWork)
          .samples,
      IsEmpty());
}

}  // namespace

bool ExpectSameInLockstep(const Case& test_case, ReferenceOptions options) {
  options.lockstep = kNever;
  const Expected plain = RunReference(test_case, options);
  options.lockstep = kWherePossible;
  const Expected together = RunReference(test_case, options);
  ExpectSame(plain, together, false);
  ExpectSame(together, OnThreads(test_case, options), true);
  return together.work != 0;
}

}  // namespace sieve
