#include "oracles/wide_numbers.h"

#include "judge/test_support.h"
#include "oracles/outputs.h"

namespace sieve {
namespace {

// Each of the eight sums has so many terms that its bounds are wider than a tenth of it.
const Shader kLongSums = {
    .body =
        "float16_t sum = float16_t(0); "
        "for (int k = 0; k < 300; ++k) sum += float16_t(v[k % 32] + i) / float16_t(v[31]); "
        "f[i] = float(sum);",
    .declarations = "#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require",
    .invocations = 8};

// As if a device gave the reference's own results, but for the last.
Judgement WithLastScaled(float factor) {
  Subject subject = Prepared(kLongSums);
  Outputs outputs = subject.Expect().outputs;
  std::string& bytes = *outputs.mutable_snapshots()->rbegin()->mutable_resources(0);
  float value = 0;
  std::memcpy(&value, &bytes[bytes.size() - sizeof(value)], sizeof(value));
  value *= factor;
  std::memcpy(&bytes[bytes.size() - sizeof(value)], &value, sizeof(value));
  return JudgeOutputs(subject.test_case(), subject.Expect(), outputs);
}

TEST(WideNumbers, CountOnlyIfAllAreNearTheReferencesOwn) {
  EXPECT_THAT(JudgeCase(Prepared(kLongSums).Expect()), Is("inconclusive", "rounding may move"));
  EXPECT_THAT(WithLastScaled(1.005), Is("pass", "compared 32 of 32"));
  EXPECT_THAT(WithLastScaled(1.02), Is("inconclusive", "compared 0 of 32"));
  EXPECT_THAT(WithLastScaled(2), Is("suspect", "byte 156"));
}

}  // namespace
}  // namespace sieve
