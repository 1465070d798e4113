// Infinities, NaN, zeros, small sets, and the modes that a module sets for its floats.

#include <bit>
#include <cfenv>

#include "cases/scalars.h"
#include "judge/test_support.h"
#include "oracles/outputs.h"

namespace sieve {
namespace {

constexpr uint32_t kOne = 0x3f800000;
constexpr uint32_t kInfinity = 0x7f800000;
constexpr uint32_t kMinusZero = 0x80000000;
// Three quarters of a unit in the last place of one.
constexpr uint32_t kNudge = 0x33c00000;

// `code` makes the 32 bits %r of the floats %a and %b.
struct Formula {
  std::string code;
  uint32_t a = 0;
  uint32_t b = 0;
  // An execution mode that has a capability of the same name, with its width.
  std::string mode;
  std::string decorations;
  std::string result_type = "f";
};

Subject Assembled(const Formula& formula) {
  const std::string capability = formula.mode.substr(0, formula.mode.find(' '));
  const bool is_default = capability == "FPFastMathDefault";
  return Prepared(ParseCase(
      Format(R"([compute shader spirv]
OpCapability Shader
OpCapability Float16
OpCapability BFloat16TypeKHR
OpCapability FloatControls2
OpCapability SignedZeroInfNanPreserve
OpCapability {}
OpExtension "SPV_KHR_float_controls"
OpExtension "SPV_KHR_float_controls2"
OpExtension "SPV_KHR_bfloat16"
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
{}
OpDecorate %S BufferBlock
OpMemberDecorate %S 0 Offset 0
OpMemberDecorate %S 1 Offset 4
OpMemberDecorate %S 2 Offset 8
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
{}
%void = OpTypeVoid
%fn = OpTypeFunction %void
%f = OpTypeFloat 32
%v2 = OpTypeVector %f 2
%h = OpTypeFloat 16
%bf = OpTypeFloat 16 BFloat16KHR
%u = OpTypeInt 32 0
%S = OpTypeStruct %f %f %{}
%pS = OpTypePointer Uniform %S
%pf = OpTypePointer Uniform %f
%pu = OpTypePointer Uniform %u
%data = OpVariable %pS Uniform
%c0 = OpConstant %u 0
%c1 = OpConstant %u 1
%c2 = OpConstant %u 2
%c3 = OpConstant %u 3
%zero = OpConstant %f 0
%large = OpConstant %f 0x1p+100
%scale = OpConstant %f 0x1p+21
%nan = OpConstant %f 0x1.8p+128
%main = OpFunction %void None %fn
%entry = OpLabel
%pa = OpAccessChain %pf %data %c0
%pb = OpAccessChain %pf %data %c1
%pr = OpAccessChain %p{} %data %c2
%a = OpLoad %f %pa
%b = OpLoad %f %pb
{}
OpStore %pr %r
OpReturn
OpFunctionEnd
[test]
ssbo 0:0 subdata uint 0 {} {} 77
compute 1 1 1
)",
             capability.empty() || is_default ? "Matrix" : capability,
             capability.empty()
                 ? ""
                 : Format("OpExecutionMode{} %main {}", is_default ? "Id" : "", formula.mode),
             formula.decorations, formula.result_type, formula.result_type, formula.code, formula.a,
             formula.b),
      "formula.vkscript"));
}

// The verdict on a driver that gives these bits.
std::string_view VerdictOn(const Formula& formula, uint32_t bits) {
  Subject subject = Assembled(formula);
  if (subject.obstacle()) throw std::runtime_error(subject.obstacle()->detail);
  Outputs outputs = subject.Expect().outputs;
  WriteBits(*outputs.mutable_snapshots(0)->mutable_resources(0), 8, 4, bits);
  return VerdictName(JudgeOutputs(subject.test_case(), subject.Expect(), outputs).verdict);
}

TEST(FloatModes, ARoundingModeLeavesOneNeighbour) {
  Formula sum = {"%r = OpFAdd %f %a %b", kOne, kNudge};
  EXPECT_EQ(VerdictOn(sum, kOne), "pass");
  EXPECT_EQ(VerdictOn(sum, kOne + 1), "pass");
  sum.mode = "RoundingModeRTE 32";
  EXPECT_EQ(VerdictOn(sum, kOne), "wrong-result");
  EXPECT_EQ(VerdictOn(sum, kOne + 1), "pass");
  sum.mode = "RoundingModeRTZ 32";
  EXPECT_EQ(VerdictOn(sum, kOne), "pass");
  EXPECT_EQ(VerdictOn(sum, kOne + 1), "wrong-result");
  // A compiler may still cancel the two.
  sum.code = "%s = OpFAdd %f %a %b\n%r = OpFSub %f %s %a";
  EXPECT_EQ(VerdictOn(sum, kNudge), "pass");
  sum.decorations = "OpDecorate %s NoContraction\nOpDecorate %r NoContraction";
  EXPECT_EQ(VerdictOn(sum, kNudge), "wrong-result");
}

TEST(FloatModes, RoundingToZeroAllowsWhatTheProcessorGives) {
  constexpr auto kEdges =
      std::to_array<float>({0.0F, -0.0F, 1.0F, -1.0F, 0x1p31F, -0x1p31F, 0x1.fffffep0F, 0x1p-100F,
                            -0x1p-100F, 0x1p-149F, 0x1.fffffep127F});
  Formula formula = {
      .mode = "RoundingModeRTZ 32\nOpExecutionMode %main SignedZeroInfNanPreserve 32",
      .decorations = "OpDecorate %r NoContraction"};
  for (const std::string_view operation : {"Add", "Sub", "Mul"}) {
    formula.code = Format("%r = OpF{} %f %a %b", operation);
    for (const volatile float a : kEdges) {
      for (const volatile float b : kEdges) {
        std::fesetround(FE_TOWARDZERO);
        const volatile float exact = operation == "Add"   ? a + b
                                     : operation == "Sub" ? a - b
                                                          : a * b;
        std::fesetround(FE_TONEAREST);
        formula.a = std::bit_cast<uint32_t>(+a);
        formula.b = std::bit_cast<uint32_t>(+b);
        EXPECT_THAT(VerdictOn(formula, std::bit_cast<uint32_t>(+exact)),
                    testing::AnyOf("pass", "inconclusive"))
            << operation << " of " << a << " and " << b;
      }
    }
  }
  formula.code = "%r = OpFSub %f %a %b";
  formula.a = formula.b = std::bit_cast<uint32_t>(-0x1p31F);
  EXPECT_EQ(VerdictOn(formula, kMinusZero), "wrong-result");
}

TEST(FloatModes, FastMathFlagsTakeThePlaceOfNoContraction) {
  Formula sum = {"%s = OpFAdd %f %a %b\n%r = OpFSub %f %s %a", kOne, kNudge};
  EXPECT_EQ(VerdictOn(sum, kOne), "suspect");
  sum.decorations = "OpDecorate %s FPFastMathMode NSZ\nOpDecorate %r FPFastMathMode NSZ";
  EXPECT_EQ(VerdictOn(sum, kOne), "wrong-result");
}

TEST(FloatModes, DenormalsAreKeptOrFlushedAsDeclared) {
  Formula product = {"%r = OpFMul %f %a %b", 6, kOne, "", "OpDecorate %r NoContraction"};
  EXPECT_EQ(VerdictOn(product, 6), "pass");
  EXPECT_EQ(VerdictOn(product, 0), "pass");
  product.mode = "DenormPreserve 32";
  EXPECT_EQ(VerdictOn(product, 6), "pass");
  EXPECT_EQ(VerdictOn(product, 0), "wrong-result");
  product.mode = "DenormFlushToZero 32";
  EXPECT_EQ(VerdictOn(product, 6), "wrong-result");
  EXPECT_EQ(VerdictOn(product, 0), "pass");
}

TEST(FloatModes, SpecialValuesAreLikelyUnlessTheyArePreserved) {
  Formula moved = {"%r = OpCopyObject %f %a", kMinusZero};
  Formula sum = {"%r = OpFAdd %f %a %b", kInfinity, kOne};
  const Formula nan = {"%r = OpCopyObject %f %a", kInfinity + 1};
  EXPECT_EQ(VerdictOn(moved, 0), "pass");
  EXPECT_EQ(VerdictOn(nan, 0x7fc00001), "pass");
  EXPECT_EQ(VerdictOn(nan, 0), "suspect");
  EXPECT_EQ(VerdictOn(sum, kInfinity), "pass");
  EXPECT_EQ(VerdictOn(sum, kOne), "suspect");
  EXPECT_THAT(JudgeCase(Assembled(sum).Expect()), Is("pass", "assumes infinities"));
  moved.mode = sum.mode = "SignedZeroInfNanPreserve 32";
  EXPECT_EQ(VerdictOn(moved, 0), "wrong-result");
  EXPECT_EQ(VerdictOn(sum, kOne), "wrong-result");
  sum.a = sum.b = kMinusZero;
  EXPECT_EQ(VerdictOn(sum, 0), "wrong-result");
}

TEST(FloatModes, PreservingNanDoesNotForbidCancelling) {
  const std::string mode = "SignedZeroInfNanPreserve 32";
  EXPECT_EQ(VerdictOn({"%r = OpFDiv %f %a %b", 0, 0, mode}, 0), "wrong-result");
  for (Formula formula :
       {Formula{"%r = OpFDiv %f %zero %a", 0, 0, mode}, Formula{"%r = OpFDiv %f %a %a", 0, 0, mode},
        Formula{"%r = OpFSub %f %a %a", kInfinity, 0, mode},
        Formula{"%twice = OpFAdd %f %a %a\n%r = OpFSub %f %a %twice", kInfinity, 0, mode}}) {
    EXPECT_EQ(VerdictOn(formula, 0), "inconclusive") << formula.code;
    formula.decorations = "OpDecorate %r NoContraction";
    EXPECT_EQ(VerdictOn(formula, 0), "wrong-result") << formula.code;
  }
}

TEST(FloatModes, ArithmeticOnAConstantNanIsOpenUnlessNanIsPreserved) {
  EXPECT_EQ(VerdictOn({"%minus = OpFNegate %f %nan\n%r = OpFSub %f %a %minus"}, 0), "inconclusive");
  EXPECT_EQ(VerdictOn({"%pair = OpCompositeConstruct %v2 %a %nan\n%r = OpDot %f %pair %pair"}, 0),
            "inconclusive");
  EXPECT_EQ(VerdictOn({"%huge = OpFMul %f %large %large\n%r = OpFSub %f %a %huge"}, 0),
            "inconclusive");
  Formula formula = {"%r = OpFSub %f %a %nan"};
  EXPECT_EQ(VerdictOn(formula, 0), "inconclusive");
  formula.mode = "SignedZeroInfNanPreserve 32";
  EXPECT_EQ(VerdictOn(formula, 0), "wrong-result");
}

TEST(FloatModes, AnInfinityThatFoldsFromConstantsIsAConstant) {
  constexpr std::string_view kUnpacked = R"(%bits = OpBitcast %u %{}
                                            %pair = OpExtInst %v2 %glsl UnpackHalf2x16 %bits
                                            %high = OpCompositeExtract %f %pair 1
                                            %r = OpFSub %f %high %b)";
  // The upper half of this float's bits spells an infinity.
  EXPECT_EQ(VerdictOn({Format(kUnpacked, "a"), 0x7c000000, kOne}, kOne), "suspect");
  const std::string folded = "%half = OpFMul %f %large %scale\n" + Format(kUnpacked, "half");
  EXPECT_EQ(VerdictOn({folded, 0, kOne}, kOne), "inconclusive");
  EXPECT_EQ(VerdictOn({"%huge = OpFNegate %f %large\n%r = OpFMul %f %huge %large"}, 0),
            "inconclusive");
}

TEST(FloatModes, AConstantInfinityIsOneInVariablesAndCalls) {
  const auto judged = [](const std::string& body) {
    return Judged(
        {body, "float Twice(float x) { return x + x; } void Get(out float x) { x = f[1]; }"});
  };
  EXPECT_THAT(judged("float big = 3e38; f[0] = Twice(big) - f[0];"),
              Is("inconclusive", "constant infinity"));
  EXPECT_THAT(judged("float big = 3e38; Get(big); f[0] = Twice(big + 3e38) - f[0];"),
              Is("pass", "infinities"));
}

TEST(FloatModes, TheFiniteTermsBesideAnInfinityMayOverflow) {
  const auto verdict = [](float term) {
    return VerdictOn(
        {"%s = OpFSub %f %a %b\n%r = OpFSub %f %b %s", kInfinity, std::bit_cast<uint32_t>(term)},
        0x7fc00000);
  };
  EXPECT_EQ(verdict(3e38F), "inconclusive");
  EXPECT_EQ(verdict(1e30F), "suspect");
}

TEST(FloatModes, TheLargestFactorsOfAProductMayMeetFirst) {
  const auto verdict = [](const std::string& code, float a) {
    return VerdictOn({code, std::bit_cast<uint32_t>(a), std::bit_cast<uint32_t>(8.0F)}, kInfinity);
  };
  const std::string square = "%q = OpFDiv %f %a %b\n%r = OpFMul %f %q %q";
  EXPECT_EQ(verdict(square, 0x1p64F), "inconclusive");
  EXPECT_EQ(verdict(square, 0x1p62F), "suspect");
  const std::string sum = "%s = OpFAdd %f %a %a\n%q = OpFDiv %f %s %b\n%r = OpFMul %f %q %a";
  EXPECT_EQ(verdict(sum, 0x1.8p63F), "inconclusive");
  EXPECT_EQ(verdict(sum, 0x1p62F), "suspect");
}

TEST(FloatModes, AQuotientOfQuotientsMayOverflowAsAProduct) {
  // a / (b / a), which is a * a / b.
  const auto verdict = [](float a) {
    return VerdictOn({"%q = OpFDiv %f %b %a\n%r = OpFDiv %f %a %q", std::bit_cast<uint32_t>(a),
                      std::bit_cast<uint32_t>(0x1p30F)},
                     kInfinity);
  };
  EXPECT_EQ(verdict(0x1p64F), "inconclusive");
  EXPECT_EQ(verdict(0x1p40F), "suspect");
  // It is large / b, by way of large * a.
  EXPECT_EQ(VerdictOn({"%q = OpFDiv %f %large %b\n%p = OpFDiv %f %a %q\n%r = OpFDiv %f %a %p",
                       std::bit_cast<uint32_t>(0x1p35F), std::bit_cast<uint32_t>(0x1p30F)},
                      kInfinity),
            "inconclusive");
}

TEST(FloatModes, AnInfinityMayBeDistributedOverASum) {
  constexpr uint32_t kMinusInfinity = 0xff800000;
  constexpr uint32_t kOne = 0x3f800000;
  constexpr uint32_t kNan = 0x7fc00000;
  EXPECT_EQ(
      VerdictOn({"%sum = OpFAdd %f %a %b\n%r = OpFMul %f %a %sum", kMinusInfinity, kOne}, kNan),
      "inconclusive");
  EXPECT_EQ(VerdictOn({"%r = OpFMul %f %a %b", kMinusInfinity, kOne}, kNan), "suspect");
}

TEST(FloatModes, QuantizingFlushesWhatIsTooSmallForAHalf) {
  const Formula tiny = {"%r = OpQuantizeToF16 %f %a", 0x38000000};
  EXPECT_EQ(VerdictOn(tiny, kMinusZero), "pass");
  EXPECT_EQ(VerdictOn(tiny, tiny.a), "wrong-result");
}

TEST(FloatModes, BrainFloatsHaveEightBits) {
  const Formula narrow = {"%n = OpFConvert %bf %a\n%r = OpFConvert %f %n", 0x71234567};
  EXPECT_EQ(VerdictOn(narrow, 0x71230000), "pass");
  EXPECT_EQ(VerdictOn(narrow, 0x71240000), "pass");
  EXPECT_EQ(VerdictOn(narrow, 0x71250000), "suspect");
}

TEST(FloatSets, ABoundThatReachesAnIntegerGivesItsFewValues) {
  // 6 / 3 may be just under 2.
  const Formula whole = {.code =
                             "%q = OpFDiv %f %a %b\n%n = OpConvertFToU %u %q\n"
                             "%r = OpIMul %u %n %c2",
                         .a = 0x40c00000,
                         .b = 0x40400000,
                         .result_type = "u"};
  EXPECT_EQ(VerdictOn(whole, 2), "pass");
  EXPECT_EQ(VerdictOn(whole, 4), "pass");
  EXPECT_EQ(VerdictOn(whole, 6), "wrong-result");
}

TEST(FloatSets, IntegersThatMaySpellASpecialValueDoNotSurviveAsFloats) {
  for (const std::string type : {"u", "f"}) {
    // 6 / 3 gives 1 or 2, so the float's bits are `most` or one less.
    const auto up_to = [&](uint32_t most) {
      return Formula{.code = Format(R"(%three = OpConvertUToF %f %c3
                                       %q = OpFDiv %f %a %three
                                       %n = OpConvertFToU %u %q
                                       %bits = OpBitcast %u %b
                                       %sum = OpISub %u %n %bits
                                       %float = OpBitcast %f %sum
                                       %r = {} %{} %float)",
                                    type == "u" ? "OpBitcast" : "OpCopyObject", type),
                     .a = 0x40c00000,
                     .b = 2 - most,
                     .result_type = type};
    };
    EXPECT_EQ(VerdictOn(up_to(0xffbfc000), 0xffffc000), "inconclusive") << type;
    EXPECT_EQ(VerdictOn(up_to(0x80000001), 0), "inconclusive") << type;
    EXPECT_EQ(VerdictOn(up_to(0xbfbfc000), 0xbfbfbfff), "pass") << type;
    EXPECT_EQ(VerdictOn(up_to(0xbfbfc000), 0xbfffc000), "wrong-result") << type;
  }
}

TEST(FloatSets, OnlyWhatDependsOnAStraddledChoiceIsLost) {
  const auto said = [](const std::string& body) {
    return JudgeCase(Prepared({"float x = f[6] / f[3] - 2.0; v[0] = 5; " + body}).Expect());
  };
  // Both arms give nearly the same.
  EXPECT_THAT(said("f[0] = x > 0.0 ? x : 0.0; f[1] = f[3] * 0.1;"), Is("pass", "12 of 12"));
  EXPECT_THAT(said("if (x < 0.0) x *= 0.1; f[0] = x + 1.0;"), Is("pass", "8 of 8"));
  EXPECT_THAT(said("if (x < 0.0) f[0] = 1.0 + x; else f[0] = 1.0;"), Is("pass", "8 of 8"));
  EXPECT_THAT(said("if (x < 0.0) v[1] = 7;"), Is("inconclusive", "compared 4 of 8"));
  EXPECT_THAT(said("v[1] = v[int(x + 9.0)];"), Is("inconclusive", "compared 4 of 8"));
  // An arm that may be undefined, and a store to an open place, leave nothing.
  EXPECT_EQ(said("if (x < 0.0) v[1] = 1 / (v[2] - 2);").compared, 0);
  EXPECT_THAT(said("if (x < 0.0) v[1] = 1 / (v[2] - 2);"), Is("inconclusive", ""));
  EXPECT_EQ(said("v[int(x + 9.0)] = 1;").compared, 0);
}

TEST(FloatSets, AStraddledChoiceThatBreaksFromItsHeaderLeavesNothing) {
  const Trial trial = Judged(Prepared(ParseCase(R"([compute shader spirv]
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %Data BufferBlock
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%entry = OpTypeFunction %void
%bool = OpTypeBool
%float = OpTypeFloat 32
%Data = OpTypeStruct %float
%pointer = OpTypePointer Uniform %Data
%data = OpVariable %pointer Uniform
%two = OpConstant %float 2
%three = OpConstant %float 3
%twos = OpConstantComposite %Data %two
%main = OpFunction %void None %entry
%start = OpLabel
OpBranch %loop
%loop = OpLabel
OpLoopMerge %end %again None
OpBranch %body
%body = OpLabel
%block = OpLoad %Data %data
%six = OpCompositeExtract %float %block 0
%quotient = OpFDiv %float %six %three
%is_less = OpFOrdLessThan %bool %quotient %two
OpSelectionMerge %stays None
OpBranchConditional %is_less %end %stays
%stays = OpLabel
OpStore %data %twos
OpBranch %end
%again = OpLabel
OpBranch %loop
%end = OpLabel
OpReturn
OpFunctionEnd
[test]
ssbo 0:0 subdata float 0 6
compute 1 1 1
)",
                                                "test.vkscript")));
  EXPECT_THAT(trial, Is("inconclusive", "rounding"));
  EXPECT_EQ(trial.compared, 0);
}

TEST(FloatSets, AStepOfZeroMayBeOneLessOne) {
  constexpr float kTerm = 0.110125445F;
  Subject subject = Prepared({Format("f[0] = step(f[2], f[1]) + {};", kTerm)});
  const std::vector<Uncertainty>& bounded = subject.Expect().uncertainties.back();
  ASSERT_EQ(bounded.size(), 1);
  EXPECT_TRUE(bounded[0].Holds(std::bit_cast<uint32_t>((1 + kTerm) - 1)));
  EXPECT_FALSE(bounded[0].Holds(std::bit_cast<uint32_t>(kTerm + 1e-5F)));
}

TEST(FloatSets, BoundsThatSayTooLittleAreNotCounted) {
  const std::string body =
      "float x = f[1] * 0.1; for (int k = 0; k < 12; ++k) x = 4 * x * (1 - x);";
  EXPECT_THAT(JudgeCase(Prepared({body + "f[0] = x;"}).Expect()), Is("inconclusive", "rounding"));
}

}  // namespace
}  // namespace sieve
