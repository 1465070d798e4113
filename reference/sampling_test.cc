#include "cases/case.h"
#include "cases/images.h"
#include "cases/random.h"
#include "cases/scalars.h"
#include "cases/texel_format.h"
#include "formats/write.h"
#include "judge/test_support.h"
#include "targets/devices.h"

namespace sieve {
namespace {

constexpr uint32_t kInvocations = 64;

// The image's texels hold 1, 2, 3 and so on. The shader writes `vec4 c`.
Subject Scripted(std::string_view image, std::string_view sampler, std::string_view statement,
                 std::string_view expected, std::string_view type = "sampler2D") {
  return Prepared(ParseCase(Format(R"(#!amber
SHADER compute shader GLSL
#version 450
layout(binding = 0) uniform {} t;
layout(binding = 1) buffer Data {{ vec4 c; }};
void main() {{ {} }}
END
IMAGE picture {}
SAMPLER picker {}
BUFFER data DATA_TYPE float SIZE 4 FILL -1
PIPELINE compute pipeline
  ATTACH shader
  BIND BUFFER picture AS combined_image_sampler SAMPLER picker DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 1
END
RUN pipeline 1 1 1
EXPECT data IDX 0 TOLERANCE 0.001 EQ {}
)",
                                   type, statement, image, sampler, expected),
                            "test.amber"));
}

constexpr std::string_view kGrid = "DATA_TYPE float DIM_2D WIDTH 4 HEIGHT 4 SERIES_FROM 1 INC_BY 1";

TEST(Sampling, WrapsAsEachAddressModeSays) {
  const std::string_view row = R"(c = vec4(textureLod(t, vec2(-0.375, 0.125), 0).x,
      textureLod(t, vec2(0.625, 0.125), 0).x, textureLod(t, vec2(1.125, 0.125), 0).x,
      textureLodOffset(t, vec2(1.375, 0.125), 0, ivec2(1, 0)).x);)";
  for (const auto& [mode, expected] : {std::pair("repeat", "3 3 1 3"),
                                       {"mirrored_repeat", "2 3 4 2"},
                                       {"clamp_to_edge", "1 3 4 4"},
                                       {"clamp_to_border", "0 3 0 0"},
                                       {"mirror_clamp_to_edge", "2 3 4 4"}}) {
    EXPECT_THAT(Judged(Scripted(kGrid, Format("ADDRESS_MODE_U {}", mode), row, expected),
                       "vulkan:lavapipe"),
                Is("pass", ""))
        << mode;
  }
}

// NVIDIA's devices read -3/127 as -774/32767.
TEST(Sampling, AllowsASignedByteToBeWidenedToSixteenBits) {
  const Expected expected = RunReference(Scripted("FORMAT R8_SNORM DIM_2D WIDTH 1 HEIGHT 1 FILL -3",
                                                  "", "c = textureGather(t, vec2(0.5));", "0")
                                             .test_case());
  ASSERT_FALSE(expected.uncertainties.at(0).empty());
  const Uncertainty& texel = expected.uncertainties[0][0];
  EXPECT_GE(texel.highest, -774.0 / 32767);
  EXPECT_LT(texel.highest - texel.lowest, 0.05 / 127);
}

// As NVIDIA's devices do. Both scripts blend 0 with 0.25.
TEST(Sampling, MayBlendAtTheExponentOfATexelThatIsZero) {
  const auto lowest = [](uint32_t exponent_of_zero) {
    const std::string image =
        Format("FORMAT E5B9G9R9_UFLOAT_PACK32 DIM_2D WIDTH 2 HEIGHT 1 DATA {} {} END",
               exponent_of_zero << 27, (14U << 27) | 256);
    const Subject blend =
        Scripted(image, "MAG_FILTER linear", "c = textureLod(t, vec2(0.5), 0);", "0");
    return RunReference(blend.test_case()).uncertainties.at(0).at(0).lowest;
  };
  EXPECT_GT(lowest(0), 0.08);
  EXPECT_LT(lowest(24), 0.01);
}

TEST(Sampling, BlendsGathersAndChoosesLevels) {
  EXPECT_THAT(Judged(Scripted(kGrid, "MAG_FILTER linear", "c = textureLod(t, vec2(0.25, 0.5), 0);",
                              "7.5 0 0 1")),
              Is("pass", ""));
  EXPECT_THAT(Judged(Scripted(kGrid, "", "c = textureGather(t, vec2(0.25, 0.5));", "9 10 6 5")),
              Is("pass", ""));
  EXPECT_THAT(Judged(Scripted(kGrid,
                              "UNNORMALIZED_COORDS ADDRESS_MODE_U clamp_to_edge ADDRESS_MODE_V "
                              "clamp_to_border BORDER_COLOR float_opaque_white",
                              "c = vec4(textureLod(t, vec2(2.5, 1.5), 0).xy, "
                              "textureLod(t, vec2(2.5, 4.5), 0).xy);",
                              "7 0 1 0")),
              Is("pass", ""));
  EXPECT_THAT(Judged(Scripted(Format("MIP_LEVELS 3 {}", kGrid), "",
                              "c = vec4(textureLod(t, vec2(0.8), 2).x, texelFetch(t, ivec2(0), "
                              "2).x, textureQueryLevels(t), textureSize(t, 1).y);",
                              "4 1 3 2"),
                     "vulkan:lavapipe"),
              Is("pass", ""));
}

TEST(Sampling, FindsWhatIsUndefined) {
  const std::string_view integers = "DATA_TYPE int32 DIM_2D WIDTH 2 HEIGHT 2 FILL 1";
  const std::string_view outside = "c = textureLod(t, vec2(1.25), 0);";
  EXPECT_THAT(Judged(Scripted(integers, "MAG_FILTER linear", outside, "1", "isampler2D")),
              Is("undefined", "linear filter"));
  EXPECT_THAT(
      Judged(Scripted(integers, "ADDRESS_MODE_U clamp_to_border", outside, "0", "isampler2D")),
      Is("undefined", "border colour"));
  EXPECT_THAT(Judged(Scripted(kGrid, "", "c = vec4(1); texelFetch(t, ivec2(4, 0), 0);", "1")),
              Is("undefined", "outside the image"));
  EXPECT_THAT(Judged(Scripted(integers, "", outside, "1", "isampler2D")), Is("pass", ""));
  EXPECT_THAT(Judged(Scripted(integers, "", outside, "1", "usampler2D")),
              Is("undefined", "another type than its format's"));
}

TEST(Sampling, KeepsTheMeaningOfClampedAxes) {
  Case stored = Scripted(kGrid, "", "c.x = textureLod(t, vec2(1.125), 0).x;", "4").test_case();
  Binding& binding = *stored.mutable_pipelines(0)->mutable_bindings(0);
  binding.clear_sampler();
  binding.set_clamped_axes(1);
  EXPECT_THAT(Judged(Subject(stored), "vulkan:lavapipe"), Is("pass", ""));
  EXPECT_THAT(Judged(Prepared(ParseCase(*AmberScriptText(stored), "test.amber"))), Is("pass", ""));
}

Subject TexelBufferScript(std::string_view feature, std::string_view statement) {
  return Prepared(ParseCase(Format(R"(#!amber
{}
SHADER compute shader GLSL
#version 450
layout(binding = 0, r32ui) uniform uimageBuffer t;
void main() {{ {} }}
END
BUFFER texels DATA_TYPE R32_UINT DATA 5 6 7 8 END
PIPELINE compute pipeline
  ATTACH shader
  BIND BUFFER texels AS storage_texel_buffer DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline 1 1 1
)",
                                   feature, statement),
                            "test.amber"));
}

TEST(TexelBuffers, AccessesOutsideAreChecked) {
  const std::string_view read = "imageLoad(t, 4); imageStore(t, 0, uvec4(1));";
  for (const std::string_view access :
       {read, std::string_view("imageStore(t, 4, uvec4(1));"), {"imageAtomicAdd(t, -1, 1u);"}}) {
    EXPECT_THAT(Judged(TexelBufferScript("", access)), Is("undefined", "outside the texel buffer"));
  }
  const std::string_view robust = "DEVICE_FEATURE robustBufferAccess";
  EXPECT_THAT(Judged(TexelBufferScript(robust, read)), Is("pass", ""));
  EXPECT_THAT(Judged(TexelBufferScript(robust, "imageStore(t, 0, imageLoad(t, 4));")),
              Is("inconclusive", "robust"));
}

// ---- Random samplers, against real drivers ----

struct Kind {
  std::string_view name;
  uint32_t dimensions;
  uint32_t layers;
  std::string_view coordinate;
  // Empty for a cube.
  std::string_view offset;
  std::string_view gradient;
};

constexpr auto kKinds = std::to_array<Kind>({
    {"1D", 1, 1, "p.x", "-2", "p.y / 4"},
    {"2D", 2, 1, "p.xy", "ivec2(3, -1)", "p.yz / 4"},
    {"2D", 2, 1, "p.xy", "ivec2(-1, 1)", "p.zx"},
    {"2DArray", 2, 3, "vec3(p.xy, p.z * 2)", "ivec2(1, -2)", "p.zx / 8"},
    {"3D", 3, 1, "p.xyz", "ivec3(1, 0, -1)", "p.yzx / 4"},
    {"Cube", 2, 6, "p.xyz - 0.5", "", "p.yzx"},
});

constexpr auto kFormats = std::to_array<std::string_view>({"R8G8B8A8_UNORM",
                                                           "B8G8R8A8_UNORM",
                                                           "R8G8B8A8_SRGB",
                                                           "B8G8R8A8_SRGB",
                                                           "R8G8_SNORM",
                                                           "R8_UNORM",
                                                           "R16G16_UNORM",
                                                           "R16G16B16A16_SFLOAT",
                                                           "R32_SFLOAT",
                                                           "R32G32B32A32_SFLOAT",
                                                           "R8G8B8A8_UINT",
                                                           "R16G16_SINT",
                                                           "R32_UINT",
                                                           "A2B10G10R10_UNORM_PACK32",
                                                           "A2R10G10B10_UNORM_PACK32",
                                                           "A2B10G10R10_UINT_PACK32",
                                                           "A8B8G8R8_SNORM_PACK32",
                                                           "B10G11R11_UFLOAT_PACK32",
                                                           "E5B9G9R9_UFLOAT_PACK32",
                                                           "R5G6B5_UNORM_PACK16",
                                                           "A1R5G5B5_UNORM_PACK16",
                                                           "B4G4R4A4_UNORM_PACK16"});

std::string DrawLookup(const Kind& kind, Random& random) {
  const std::string_view at = kind.coordinate;
  std::vector<std::string> lookups = {
      Format("textureLod(t, {}, p.w)", at), Format("textureLod(t, {}, 0)", at),
      Format("textureGrad(t, {0}, {1}, {1} / 2)", at, kind.gradient)};
  if (!kind.offset.empty())
    lookups.push_back(Format("textureLodOffset(t, {}, p.w, {})", at, kind.offset));
  if (kind.name == "2D") lookups.emplace_back("textureProjLod(t, vec3(p.xy, 1.5), p.w)");
  if (kind.dimensions == 2)
    lookups.push_back(Format("textureGather(t, {}, {})", at, random.Below(4)));
  if (kind.dimensions == 2 && !kind.offset.empty()) {
    lookups.push_back(Format("textureGatherOffset(t, {}, {})", at, kind.offset));
    lookups.push_back(Format(
        "textureGatherOffsets(t, {}, ivec2[](ivec2(0), ivec2(1, 2), ivec2(-2, 0), ivec2(0, -1)))",
        at));
  }
  return random.Pick(lookups);
}

Sampler DrawSampler(const TexelFormat& format, Random& random) {
  const auto filter = [&] {
    return format.IsInteger() || random.OneIn(2) ? Sampler::NEAREST : Sampler::LINEAR;
  };
  const auto mode = [&] { return static_cast<Sampler::AddressMode>(random.Below(5)); };
  Sampler sampler;
  sampler.set_mag_filter(filter());
  sampler.set_min_filter(filter());
  sampler.set_mipmap_filter(filter());
  sampler.set_address_u(mode());
  sampler.set_address_v(mode());
  sampler.set_address_w(mode());
  sampler.set_border_color(
      static_cast<Sampler::BorderColor>((2 * random.Below(3)) + (format.IsInteger() ? 1 : 0)));
  sampler.set_min_lod(random.OneIn(4) ? 0.75 : 0);
  sampler.set_max_lod(random.Pick({1.0F, 1.25F, 1000.0F}));
  sampler.set_lod_bias(random.OneIn(4) ? -0.5 : 0);
  return sampler;
}

Resource DrawImage(const Kind& kind, const TexelFormat& format, Random& random) {
  const auto size = [&] { return random.Pick({4U, 8U, 16U, 5U, 6U, 13U}); };
  Resource resource;
  resource.set_format(format.Name());
  Image& image = *resource.mutable_image();
  image.set_dimensions(kind.dimensions);
  image.set_width(size());
  image.set_height(kind.dimensions == 1 ? 1 : kind.layers == 6 ? image.width() : size());
  image.set_depth(kind.dimensions == 3 ? size() : kind.layers);
  image.set_levels(random.OneIn(2) ? 1 : 3);
  std::string& bytes = *resource.mutable_contents();
  bytes.resize(TexelCount(image) * format.TexelBytes());
  for (size_t offset = 0; offset < bytes.size(); offset += format.channel_bytes) {
    uint64_t bits = random.Bits();
    if (format.encoding == TexelFormat::Encoding::kFloat) {
      bits = FloatBits((random.Below(2000) / 100.0) - 5, format.channel_bytes * 8);
    }
    // No exponent is all ones.
    if (format.encoding == TexelFormat::Encoding::kUfloat) bits &= ~0x80200400ULL;
    WriteBits(bytes, offset, format.channel_bytes, bits);
  }
  return resource;
}

Case DrawCase(Random& random) {
  const Kind& kind = random.Pick(kKinds);
  const TexelFormat format = *FindTexelFormat(random.Pick(kFormats));
  const std::string_view prefix = !format.IsInteger()                               ? ""
                                  : format.encoding == TexelFormat::Encoding::kSint ? "i"
                                                                                    : "u";
  Case drawn = Prepared(ParseCase(Format(R"(#version 450
layout(local_size_x = {0}) in;
layout(binding = 0) uniform {1}sampler{2} t;
layout(binding = 1) buffer Places {{ vec4 places[{0}]; }};
layout(binding = 2) buffer Colours {{ {1}vec4 colours[{0}]; }};
void main() {{
  vec4 p = places[gl_LocalInvocationIndex];
  colours[gl_LocalInvocationIndex] = {3};
}})",
                                         kInvocations, prefix, kind.name, DrawLookup(kind, random)),
                                  "sampling.comp"))
                   .test_case();
  drawn.clear_resources();
  Pipeline& pipeline = *drawn.mutable_pipelines(0);
  pipeline.clear_bindings();
  for (uint32_t number = 0; number < 3; ++number) {
    Binding& binding = *pipeline.add_bindings();
    binding.set_binding(number);
    binding.set_resource(number);
    drawn.add_resources()->mutable_contents()->resize(size_t{kInvocations} * 16);
  }
  *drawn.mutable_resources(0) = DrawImage(kind, format, random);
  Binding& image = *pipeline.mutable_bindings(0);
  image.set_kind(Binding::COMBINED_IMAGE_SAMPLER);
  *image.mutable_sampler() = DrawSampler(format, random);
  image.set_base_level(drawn.resources(0).image().levels() > 1 && random.OneIn(4) ? 1 : 0);
  for (uint32_t nth = 0; nth < 4 * kInvocations; ++nth) {
    // Edges and centres of texels, or anywhere.
    const uint32_t steps = nth < kInvocations ? 16 : 9973;
    const double place =
        (1.0 * random.Below(uint64_t{3} * steps) / steps) - (nth % 4 == 3 ? 0.5 : 1);
    WriteBits(*drawn.mutable_resources(1)->mutable_contents(), uint64_t{4} * nth, 4,
              FloatBits(place, 32));
  }
  return drawn;
}

// SwiftShader departs from Vulkan's formulas at the edges of cubes, in gathers that mirror once,
// and in offsets where it blends two levels.
bool SwiftShaderErrs(const Case& drawn) {
  const std::string& glsl = drawn.modules(0).source().text();
  const Sampler& sampler = drawn.pipelines(0).bindings(0).sampler();
  return glsl.contains("Cube") ||
         (glsl.contains("Gather") &&
          std::ranges::contains(AddressModes(sampler), Sampler::MIRROR_CLAMP_TO_EDGE)) ||
         (glsl.contains("Offset") && sampler.mipmap_filter() == Sampler::LINEAR);
}

struct Tally {
  int values = 0;
  int bounded = 0;
};

// The first value outside its bounds, in words.
std::string Stray(const Expected& expected, const std::string& actual, Tally& tally) {
  const std::string& own = expected.outputs.snapshots(0).resources(2);
  for (uint64_t offset = 0; offset < own.size(); offset += 4) {
    const auto doubt = std::ranges::find_if(expected.uncertainties[0], [&](const Uncertainty& one) {
      return one.resource == 2 && one.offset <= offset && offset < one.offset + one.size;
    });
    const bool is_exact = doubt == expected.uncertainties[0].end();
    ++tally.values;
    if (!is_exact && doubt->certainty >= Certainty::kOpen) continue;
    ++tally.bounded;
    const uint64_t bits = ReadBits(actual, offset, 4);
    const double value = FloatValue(bits, 32);
    if (bits == ReadBits(own, offset, 4)) continue;
    if (is_exact)
      return Format("value {}: {:#x} for {:#x}", offset / 4, bits, ReadBits(own, offset, 4));
    if (!(value >= doubt->lowest && value <= doubt->highest)) {
      return Format("value {}: {} is not in {}..{}", offset / 4, value, doubt->lowest,
                    doubt->highest);
    }
  }
  return "";
}

void ExpectWithinTheBounds(const std::string& target, bool (*errs)(const Case&)) {
  Tally tally;
  constexpr int kCases = 40;
  for (int seed = 0; seed < kCases; ++seed) {
    Random random(seed);
    const Case drawn = DrawCase(random);
    ASSERT_TRUE(CheckCase(drawn));
    if (errs(drawn)) continue;
    const Expected expected = RunReference(drawn);
    ASSERT_TRUE(expected.finished) << seed << expected.problems[0].detail;
    const StageResult result = RunOnDevice(ParseTarget(target)->stages[0], drawn, TestWorkers());
    if (result.status() == StageResult::UNSUPPORTED) continue;
    ASSERT_EQ(result.status(), StageResult::OK) << seed << result.message();
    EXPECT_EQ(Stray(expected, result.outputs().snapshots(0).resources(2), tally), "") << seed;
  }
  EXPECT_GT(tally.values, kCases * kInvocations * 2);
  EXPECT_GT(tally.bounded, tally.values * 9 / 10);
}

TEST(Sampling, LavapipeStaysWithinTheBounds) {
  ExpectWithinTheBounds("vulkan:lavapipe", [](const Case&) { return false; });
}

TEST(Sampling, SwiftShaderStaysWithinTheBounds) {
  if (std::string_view(OLD_RELEASES).empty())
    GTEST_SKIP() << "Debian 12's Chromium is not available";
  ExpectWithinTheBounds("vulkan:" OLD_RELEASES "/usr/lib/chromium/vk_swiftshader_icd.json",
                        SwiftShaderErrs);
}

}  // namespace
}  // namespace sieve
