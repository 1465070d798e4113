#include "cases/case.h"
#include "cases/instruction.h"
#include "formats/test_support.h"
#include "formats/write.h"

namespace sieve {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const std::string kVkScript = "[compute shader]\n#version 450\nvoid main() {}\n[test]\n";
const std::string kAmber =
    "#!amber\nSHADER compute shader GLSL\n#version 450\nvoid main() {}\nEND\n";

const std::string kEveryAmberPart = kAmber + R"(
DEVICE_FEATURE Float16Int8Features.shaderInt8
BUFFER words DATA_TYPE uint32 SIZE 128 SERIES_FROM 1 INC_BY 2
BUFFER reals DATA_TYPE float DATA 0.1 -0.0 1.0e999 1.0e-45 \
  16777216 END  # a comment
BUFFER copy DATA_TYPE float SIZE 5 FILL 2.5
BUFFER texels DATA_TYPE R8G8_UNORM DATA 1 2 3 4 END
IMAGE picture FORMAT R8G8B8A8_UNORM DIM_2D WIDTH 2 HEIGHT 2 FILL 0
SAMPLER point MAG_FILTER nearest
PIPELINE compute first
  ATTACH shader SPECIALIZE 3 AS float 1.0
  SUBGROUP shader
    FULLY_POPULATED on
    REQUIRED_SIZE 8
  END
  BIND BUFFER_ARRAY words words AS storage_dynamic DESCRIPTOR_SET 0 BINDING 0 OFFSET 0 256 \
    DESCRIPTOR_RANGE 16 -1
  BIND BUFFER picture AS storage_image DESCRIPTOR_SET 0 BINDING 1
  BIND BUFFER texels AS uniform_texel_buffer DESCRIPTOR_SET 0 BINDING 2
  BIND SAMPLER point DESCRIPTOR_SET 1 BINDING 0
  BIND BUFFER reals AS push_constant
END
DERIVE_PIPELINE second FROM first
  SHADER_OPTIMIZATION shader
    --ccp
  END
  BIND BUFFER copy AS push_constant
END
REPEAT 2
  RUN first 1 2 3
  COPY reals TO copy
END
RUN second 1 1 1
EXPECT words IDX 4 LT 4 0x10
EXPECT reals IDX 0 TOLERANCE 1% EQ 0.1
EXPECT copy RMSE_BUFFER reals TOLERANCE 0.5
)";

// Without what tells where its parts stood.
std::string Meaning(Case read) {
  read.clear_origin();
  read.clear_requirements();
  for (Command& command : *read.mutable_commands()) command.clear_line();
  for (Module& module : *read.mutable_modules()) {
    module.clear_name();
    module.mutable_source()->clear_line_offset();
  }
  return TextprotoText(read);
}

Case ThroughAmber(const Case& written) {
  const Result<std::string> text = AmberScriptText(written);
  EXPECT_TRUE(text) << text.error();
  return Parsed(text.value_or(""));
}

TEST(VkScript, AmberCountsElementsAndVkRunnerBytes) {
  const std::string script =
      kVkScript + "ssbo 1:2 16\ncompute 1 1 1\nprobe ssbo ivec2 1:2 8 == 1 -1";
  EXPECT_EQ(Parsed(script, "a.vkscript").resources(0).contents().size(), 128);
  EXPECT_EQ(Parsed(script, "a.shader_test").resources(0).contents().size(), 16);
  const Case read = Parsed(script);
  EXPECT_EQ(read.pipelines(0).bindings(0).set(), 1);
  EXPECT_EQ(read.commands(1).expect().probes(1).offset(), 12);
  EXPECT_EQ(read.commands(1).expect().probes(1).bits(), 0xffffffff);
  EXPECT_EQ(read.commands(1).line(), 7);
}

TEST(VkScript, LaysValuesOutAsItsDialectDoes) {
  const auto floats = [](const std::string& test) {
    return Numbers<float>(Parsed(kVkScript + test).resources(0));
  };
  EXPECT_THAT(floats("uniform ubo 0 float 0 1 2"), ElementsAre(1, 2));
  EXPECT_THAT(floats("ubo 0 subdata float 0 1 2"), ElementsAre(1, 0, 0, 0, 2));
  EXPECT_THAT(floats("uniform ubo 0 mat2 0 1 2 3 4"), ElementsAre(1, 2, 0, 0, 3, 4, 0, 0));
  EXPECT_THAT(floats("ssbo 0 subdata vec3 0 1 2 3 \\\n 4 5 6"),
              ElementsAre(1, 2, 3, 0, 4, 5, 6, 0));
  EXPECT_THAT(floats("ssbo layout std430 row_major\nssbo 0 subdata mat2x3 0 1 2 3 4 5 6"),
              ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(floats("push float 4 0x3f800000"), ElementsAre(0, 1));
}

TEST(VkScript, ToleranceCountsOnlyForFuzzyProbes) {
  const Case read = Parsed(kVkScript + "ssbo 0 2\ntolerance 1, 2%, 3, 4\n" +
                           "probe ssbo vec2 0 0 ~= 0 0\nprobe ssbo vec2 0 0 == 0 0");
  EXPECT_EQ(read.commands(0).expect().probes(1).tolerance(), 2);
  EXPECT_TRUE(read.commands(0).expect().probes(1).tolerance_is_percent());
  EXPECT_EQ(read.commands(1).expect().probes(1).tolerance(), 0);
}

TEST(VkScript, SetsAnEnvironmentOnlyIfOneIsImplied) {
  EXPECT_FALSE(Parsed(kVkScript).modules(0).has_environment());
  const auto under = [](const std::string& line) {
    return Parsed("[require]\n" + line + "\n" + kVkScript).modules(0).environment();
  };
  EXPECT_EQ(under("VK_KHR_spirv_1_4").spirv_version(), SpirvVersion(4));
  EXPECT_EQ(under("vulkan 1.2.0").vulkan_minor(), 2);
  EXPECT_EQ(under("GL ES >= 3.1").api(), OPENGL_ES);
}

TEST(AmberScript, ReadsEveryComputePart) {
  const Case read = Parsed(kEveryAmberPart);
  EXPECT_THAT(read.requirements(), ElementsAre("shaderInt8"));
  EXPECT_EQ(Numbers<uint32_t>(read.resources(0))[127], 255);
  EXPECT_THAT(Numbers<uint32_t>(read.resources(1)),
              ElementsAre(0x3dcccccd, 0x80000000, 0x7f800000, 1, 0x4b800000));
  EXPECT_EQ(read.resources(3).format(), "R8G8_UNORM");
  EXPECT_EQ(read.resources(4).image().height(), 2);
  const Pipeline& derived = read.pipelines(1);
  EXPECT_EQ(derived.specializations(0).bits(), 0x3f800000);
  EXPECT_EQ(derived.required_subgroup_size(), 8);
  EXPECT_EQ(derived.bindings(1).element(), 1);
  EXPECT_EQ(BoundRange(read, derived.bindings(1)).size, 256);
  ASSERT_EQ(derived.bindings_size(), 6);
  EXPECT_EQ(derived.bindings(5).resource(), 2);
  EXPECT_TRUE(read.modules(0).script_passes().empty());
  EXPECT_THAT(read.modules(derived.module()).script_passes(), ElementsAre("--ccp"));
  ASSERT_EQ(read.commands_size(), 8);
  EXPECT_EQ(read.commands(2).dispatch().z(), 3);
  EXPECT_EQ(read.commands(5).expect().comparison(), Expect::LESS);
}

TEST(AmberScript, LaysOutStructsAndCutsHalves) {
  const Case read = Parsed(kAmber + R"(
STRUCT inner
  vec3<int32> a
  int32 b
  int32 c OFFSET 20
END
BUFFER nested DATA_TYPE inner DATA 1 2 3 4 5 END
BUFFER padded DATA_TYPE int32[] STD140 DATA 1 2 END
BUFFER halves DATA_TYPE float16 DATA 1.0009 -2 END)");
  EXPECT_THAT(Numbers<int>(read.resources(0)), ElementsAre(1, 2, 3, 4, 0, 5, 0, 0));
  EXPECT_THAT(Numbers<int>(read.resources(1)), ElementsAre(1, 0, 0, 0, 2, 0, 0, 0));
  EXPECT_THAT(Numbers<uint16_t>(read.resources(2)), ElementsAre(0x3c00, 0xc000));
}

TEST(AmberScript, ExpectsColoursTexelByTexel) {
  const Case read = Parsed(kEveryAmberPart + "EXPECT picture IDX 1 0 SIZE 1 2 EQ_RGB 0 128 255");
  const Expect& expect = read.commands().rbegin()->expect();
  ASSERT_EQ(expect.probes_size(), 6);
  EXPECT_EQ(expect.probes(4).offset(), 13);
  EXPECT_EQ(expect.probes(4).bits(), 128);
}

TEST(AmberScript, ReadsFilesBesideIt) {
  Saved("shader.comp", "\xef\xbb\xbf#version 450\r\n");
  Saved("values.txt", "1 2\n3");
  Saved("values.bin", "abcd");
  const std::string path = Saved("script.amber", R"(#!amber
SHADER compute shader GLSL FILE shader.comp
BUFFER text DATA_TYPE int8 SIZE 3 FILE TEXT values.txt
BUFFER binary DATA_TYPE int8 SIZE 4 FILE BINARY values.bin)");
  const Case read = ReadCase(path).value();
  EXPECT_EQ(read.modules(0).source().text(), "#version 450\n");
  EXPECT_EQ(read.resources(0).contents(), "\1\2\3");
  EXPECT_EQ(read.resources(1).contents(), "abcd");
}

TEST(Scripts, NameWhatIsUnsupported) {
  EXPECT_EQ(Parsed("#!amber\nSHADER vertex v PASSTHROUGH").unsupported(), "a graphics pipeline");
  EXPECT_EQ(Parsed("#!amber\nSHADER compute c HLSL\nEND").unsupported(), "a shader in HLSL");
  EXPECT_EQ(Parsed("#!amber\nSHADER miss m GLSL\nEND").unsupported(), "ray tracing");
  EXPECT_EQ(Parsed("[fragment shader]\nvoid main() {}").unsupported(), "a graphics pipeline");
}

TEST(Scripts, ErrorsGiveLineAndCause) {
  EXPECT_EQ(ErrorOf(kVkScript + "ssbo 0 subdata int 0 1 \\\n 2x"),
            "case:6: expected an integer of 32 bits, not '2x'");
  EXPECT_EQ(ErrorOf(kVkScript + "compute 1 1"),
            "case:5: expected a number of workgroups, but the line ends");
  EXPECT_THAT(ErrorOf(kVkScript + "ssbo 0 1\nprobe ssbo int 0 4 == 0"),
              StartsWith("case:6: 4 bytes"));
  EXPECT_EQ(ErrorOf(kAmber + "RUN missing 1 1 1"), "case:6: there is no pipeline named 'missing'");
  EXPECT_EQ(ErrorOf(kAmber + "BUFFER b DATA_TYPE int8 DATA 256 END"),
            "case:6: expected an integer of 8 bits, not '256'");
  EXPECT_EQ(ErrorOf("#!amber\n\nSHADER compute s GLSL\nvoid"),
            "case:3: the file ends before this block's END");
}

TEST(Scripts, RefuseToPassTheLimits) {
  for (const std::string& script : {
           kVkScript + "ssbo 0 4000000000",
           kVkScript + "ssbo 0 subdata int 4000000000 1",
           kAmber + "BUFFER b DATA_TYPE mat4x4<double> SIZE 4000000000 FILL 1",
           kAmber + "IMAGE i FORMAT R8_UINT DIM_3D WIDTH 4194304 HEIGHT 4194304 DEPTH 1048576",
           kEveryAmberPart + "REPEAT 4000000000\nRUN first 1 1 1\nEND",
       }) {
    EXPECT_THAT(ErrorOf(script), HasSubstr("limit")) << script;
  }
}

TEST(Scripts, EveryTruncationReadsOrNamesALine) {
  for (size_t size = 0; size < kEveryAmberPart.size(); ++size) {
    const Result<Case> read = ParseCase(kEveryAmberPart.substr(0, size), "a.amber");
    if (!read) EXPECT_THAT(read.error(), testing::ContainsRegex("^a.amber:[0-9]+: "));
  }
}

TEST(Scripts, ReadTheSameHoweverTheyWereSaved) {
  const auto replaced = [](char from, std::string_view to) {
    std::string text;
    for (const char letter : kEveryAmberPart) text += letter == from ? to : std::string{letter};
    return text;
  };
  std::string utf16 = "\xff\xfe";
  for (const char letter : kEveryAmberPart) utf16 += {letter, '\0'};
  const std::string clean = Meaning(Parsed(kEveryAmberPart));
  for (const std::string& text : {replaced('\n', "\r\n"), replaced('\n', "\r"),
                                  replaced('\n', " \t\n"), utf16, "\xef\xbb\xbf" + kEveryAmberPart,
                                  "\n" + kEveryAmberPart +
                                      "# Gr\xfc\xdf"
                                      "e, \xe2\x82\xac"}) {
    EXPECT_EQ(Meaning(Parsed(text)), clean) << text;
  }
}

TEST(AmberWriter, ReadsBackAsTheSameCase) {
  const Case original = Parsed(kEveryAmberPart);
  EXPECT_EQ(Meaning(ThroughAmber(original)), Meaning(original));
}

TEST(AmberWriter, KeepsTheBitsOfNans) {
  const Case original = Parsed(kVkScript + "push float 0 0x7fc00123 0xffc00000 1.5");
  EXPECT_EQ(ThroughAmber(original).resources(0).contents(), original.resources(0).contents());
}

TEST(AmberWriter, TurnsAToleranceIntoARangeBesideIntegers) {
  const Case read = ThroughAmber(Parsed(
      kVkScript + "ssbo 0 8\ntolerance 1\nprobe ssbo int 0 0 == -1\nprobe ssbo float 0 4 ~= -3",
      "a.shader_test"));
  ASSERT_EQ(read.commands_size(), 3);
  EXPECT_EQ(read.commands(0).expect().probes(0).bits(), 0xffffffff);
  EXPECT_EQ(read.commands(1).expect().comparison(), Expect::LESS_OR_EQUAL);
  EXPECT_EQ(read.commands(1).expect().probes(0).bits(), std::bit_cast<uint32_t>(-4.0F));
  EXPECT_EQ(read.commands(2).expect().probes(0).bits(), std::bit_cast<uint32_t>(-2.0F));
}

TEST(AmberWriter, GivesEachWriteANewBuffer) {
  const std::string first = kVkScript + "ssbo 0 subdata int 0 1 2\ncompute 1 1 1\n";
  const Case read = ThroughAmber(
      Parsed(first + "ssbo 0 subdata int 0 3 4\ncompute 1 1 1\nprobe ssbo int 0 0 == 3"));
  EXPECT_THAT(Numbers<int>(read.resources(1)), ElementsAre(3, 4));
  EXPECT_EQ(read.pipelines(read.commands(1).dispatch().pipeline()).bindings(0).resource(), 1);
  EXPECT_EQ(read.commands(2).expect().resource(), 1);
  EXPECT_FALSE(AmberScriptText(Parsed(first + "ssbo 0 subdata int 4 3")));
}

TEST(ShaderTestWriter, SetsAndProbesOneWordALine) {
  const Case original = Parsed(kVkScript + "ssbo 3 subdata uint 0 0 4294967295\ncompute 2 1 1\n" +
                               "probe ssbo float 3 0 == 1.0");
  const std::string text = ShaderTestText(original).value();
  EXPECT_THAT(text, StartsWith("[require]\nGL >= 4.5\nGLSL >= 4.50\n"));
  EXPECT_THAT(text, testing::EndsWith("[test]\nssbo 3 8\nssbo 3 subdata int 4 -1\ncompute 2 1 1\n"
                                      "probe ssbo uint 3 0 == 1065353216\n"));
  EXPECT_EQ(Parsed(text, "a.shader_test").resources(0).contents(),
            original.resources(0).contents());
  EXPECT_FALSE(ShaderTestText(Parsed(kVkScript + "push int 0 1\ncompute 1 1 1")));
}

}  // namespace
}  // namespace sieve
