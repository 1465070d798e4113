#include "targets/traits.h"

#include "targets/test_support.h"

namespace sieve {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::Not;

Traits TraitsOfGlsl(std::string_view declarations, std::string_view body) {
  return TraitsOf(Compiled(Format(R"(#version 450
      #extension GL_KHR_shader_subgroup_arithmetic : enable
      layout(binding = 0) buffer Data {{ int v; }};
      {} void main() {{ {} }})",
                                  declarations, body)));
}

TEST(Traits, NameWhatAModuleHas) {
  EXPECT_THAT(TraitsOfGlsl(R"(layout(constant_id = 0) const int k = 2;
                              layout(push_constant) uniform Given { int given[2]; };
                              layout(binding = 1) uniform sampler2D images[2];
                              shared int some[k + 1];)",
                           R"(v = subgroupInclusiveMin(abs(given[v])) + some[0];
                              v += textureSize(images[0], 0).x;)"),
              IsSupersetOf<Trait>({"SPIR-V 1.3", "Capability GroupNonUniformArithmetic", "SAbs",
                                   "OpGroupNonUniformSMin scan", "OpSpecConstantOp OpIAdd",
                                   "StorageClass Workgroup", "Dim 2D", trait::kSpecializedLength,
                                   trait::kPushConstantArray, trait::kDescriptorArray,
                                   trait::kCombinedSampler}));
}

TEST(Traits, TellFallingThroughFromSharingALabel) {
  const auto of_switch = [](std::string_view cases) {
    return TraitsOfGlsl("", Format("while (v < 9) switch (v) {{ {} }}", cases));
  };
  EXPECT_THAT(of_switch("case 0: ++v; case 1: ++v;"), Contains(trait::kFallThrough));
  EXPECT_THAT(of_switch("case 0: case 1: ++v; break; case 2: continue; default: return;"),
              Not(Contains(trait::kFallThrough)));
}

TEST(Intakes, KeepFromTintTheBuiltInsThatItLacks) {
  const Stage tint = MakeStage(*FindTool("tint"));
  const auto refused_for = [&](std::string_view built_in) {
    return ToolOf(tint).IntakeOf(tint)->FirstRefused(Compiled(Format(R"(#version 450
        #extension GL_KHR_shader_subgroup_basic : enable
        layout(binding = 0) buffer Data {{ uint v; }};
        void main() {{ v = {}; }})",
                                                                     built_in)));
  };
  EXPECT_EQ(refused_for("gl_NumSubgroups"), "BuiltIn NumSubgroups");
  EXPECT_EQ(refused_for("gl_SubgroupSize"), std::nullopt);
}

TEST(Releases, AreDatedAndARecentSpirvCrossTakesMore) {
  const auto year = [](std::string_view tool, std::string_view said) {
    return FindTool(tool)->ReleaseYear(said);
  };
  EXPECT_EQ(year("spirv-opt", "SPIRV-Tools v2023.1 unknown hash"), 2023);
  EXPECT_EQ(year("glslang", "Glslang Version: 11:12.0.0"), 2023);
  EXPECT_EQ(year("gl", "llvmpipe (LLVM 15.0.6, 256 bits), Mesa 22.3.6"), 2022);
  EXPECT_EQ(year("vulkan", "NVIDIA H200, NVIDIA 580.178.04"), 0);
  EXPECT_EQ(year("spirv-cross", "SPIRV-Cross, C interface 0.54.0"), 2023);
  EXPECT_FALSE(IsYearsOld(ReleaseYear(StageOf("spirv-opt"), SharedWorkers())));

  const auto takes_dot_products = [](std::string_view text, uint32_t release_year) {
    Stage stage = StageOf(text);
    stage.set_release_year(release_year);
    return ToolOf(stage).IntakeOf(stage)->Takes("Capability DotProduct");
  };
  const uint32_t recent = year("spirv-cross", "\t[--msl-emulate-reversed-depth-viewport]:");
  EXPECT_TRUE(takes_dot_products("spirv-cross -V", recent));
  EXPECT_FALSE(takes_dot_products("spirv-cross -V", 2023));
  EXPECT_FALSE(takes_dot_products("spirv-cross --es", recent));
}

}  // namespace
}  // namespace sieve
