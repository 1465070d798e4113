// The back ends, on the bundled software drivers.

#include <bit>
#include <chrono>
#include <numeric>

#include "targets/devices.h"
#include "targets/flags.h"
#include "targets/gl_lowering.h"
#include "targets/test_support.h"
#include "targets/tool.h"

namespace sieve {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;
using testing::UnorderedElementsAre;

constexpr std::string_view kVulkan = "vulkan:lavapipe";

Module Shader(std::string_view text) { return Compiled(Format("#version 450\n{}", text)); }

Words Counting(size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 0);
  return words;
}

// "spirv-gl" is GL's own SPIR-V path.
StageResult RunOn(std::string_view back_end, Case test_case) {
  Workers& workers = SharedWorkers();
  EXPECT_EQ(CheckCase(test_case).error_or(""), "");
  if (back_end.starts_with("vulkan")) return RunOnDevice(StageOf(back_end), test_case, workers);
  const DeviceInfo device =
      DescribeDevice(StageOf(back_end == "gles" ? "gles:llvmpipe" : "gl:llvmpipe"), workers)
          .value();
  test_case = LowerForGl(test_case).value();
  for (Module& module : *test_case.mutable_modules()) {
    if (back_end == "spirv-gl") LowerToFirstVersion(module);
    EXPECT_THAT(workers.Validate(module), Succeeds());
    if (back_end == "spirv-gl") continue;
    const StageResult glsl = workers.Compile(TranslatorTo(*TextFor(device)), SpirvArtifact(module));
    EXPECT_THAT(glsl, Succeeds());
    module = SourceModule(Source::GLSL, glsl.output().bytes());
  }
  return RunOnDevice(device.stage(), test_case, workers);
}

class BackEnds : public testing::TestWithParam<std::string_view> {
 protected:
  // The last contents of each resource.
  std::vector<Words> Results(const TestCase& test) const {
    const StageResult result = RunOn(GetParam(), test.test_case);
    EXPECT_THAT(result, Succeeds());
    std::vector<Words> contents(test.test_case.resources_size());
    for (const Snapshot& snapshot : result.outputs().snapshots()) {
      std::ranges::transform(snapshot.resources(), contents.begin(), WordsOf);
    }
    return contents;
  }
};
INSTANTIATE_TEST_SUITE_P(All, BackEnds, testing::Values(kVulkan, "gl", "gles", "spirv-gl"));

TEST_P(BackEnds, BindBuffersOfEveryKind) {
  TestCase test(Shader(R"(
      layout(constant_id = 7) const int k = 1;
      layout(constant_id = 8) const bool b = false;
      layout(push_constant) uniform Push { uint pushed; };
      layout(set = 0, binding = 0) buffer Out { uint v[]; };
      layout(set = 2, binding = 0) uniform Uniform { uint u; };
      layout(set = 0, binding = 5) buffer Many { uint m[]; } many[2];
      void main() {
        v[0] = pushed; v[1] = u; v[2] = many[0].m[0]; v[3] = many[1].m[0];
        v[4] = many[1].m.length(); v[5] = b ? -k : 0;
      })"));
  test.Bind(Binding::STORAGE_BUFFER, 0, Words(6));
  test.Bind(Binding::PUSH_CONSTANTS, 0, {11});
  test.Bind(Binding::UNIFORM_BUFFER, 0, {22}).set_set(2);
  test.Bind(Binding::STORAGE_BUFFER, 5, {33}).set_dynamic_offset(0);
  Binding& shifted = test.Bind(Binding::STORAGE_BUFFER, 5, Counting(200));
  shifted.set_element(1);
  shifted.set_offset(256);
  shifted.set_dynamic_offset(256);
  shifted.set_range(12);
  test.Bind(Binding::STORAGE_BUFFER, 9, {});
  for (const auto [id, bits] : {std::pair(7U, -5U), {8U, 1U}, {99U, 0U}}) {
    Specialization& specialization = *test.pipeline().add_specializations();
    specialization.set_id(id);
    specialization.set_bits(bits);
  }
  EXPECT_THAT(Results(test)[0], ElementsAre(11, 22, 33, 128, 3, 5));
}

TEST_P(BackEnds, BindImagesAndTexelBuffers) {
  TestCase test(Shader(R"(
      layout(binding = 0, r32ui) uniform uimage2DArray layers;
      layout(binding = 1, rgba8) uniform writeonly image3D colours;
      layout(binding = 2, r32i) uniform iimageBuffer texels;
      layout(binding = 3) uniform usamplerBuffer fetched;
      layout(binding = 4) uniform sampler2D sampled;
      void main() {
        imageStore(layers, ivec3(0, 0, 1), imageLoad(layers, ivec3(1, 1, 0)) + texelFetch(fetched, 1).y);
        imageStore(colours, ivec3(0, 0, 1), vec4(1, 0, 0, 1));
        imageStore(texels, 1, ivec4(textureLod(sampled, vec2(1.25, 0.5), 0).x));
      })"));
  test.Bind(Binding::STORAGE_IMAGE, 0, Counting(8), "R32_UINT");
  test.Shape(2, 2, 2, 2);
  test.Bind(Binding::STORAGE_IMAGE, 1, {0x01020304, 0}, "R8G8B8A8_UNORM");
  test.Shape(3, 1, 1, 2);
  test.Bind(Binding::STORAGE_TEXEL_BUFFER, 2, {5, 5}, "R32_SINT");
  test.Bind(Binding::UNIFORM_TEXEL_BUFFER, 3, {10, 20, 30, 40}, "R32G32_UINT");
  test.Bind(Binding::COMBINED_IMAGE_SAMPLER, 4, {0, std::bit_cast<uint32_t>(9.0F)}, "R32_SFLOAT")
      .set_clamped_axes(1);
  test.Shape(2, 2, 1, 1);
  const std::vector<Words> results = Results(test);
  EXPECT_THAT(results[0], ElementsAre(0, 1, 2, 3, 43, 5, 6, 7));
  EXPECT_THAT(results[1], ElementsAre(0x01020304, 0xff0000ff));
  EXPECT_THAT(results[2], ElementsAre(5, 9));
}

TEST_P(BackEnds, RunCommandsInOrder) {
  TestCase test(Shader("layout(binding = 0) buffer Data { uint a, b; }; void main() { a += b; }"));
  test.Bind(Binding::STORAGE_BUFFER, 0, {0, 1});
  test.test_case.add_resources()->set_contents(BytesOf({0, 0, 7}));
  Write& write = *test.test_case.add_commands()->mutable_write();
  write.set_offset(4);
  write.set_data(BytesOf({10}));
  for (int count = 0; count < 300; ++count) test.Launch();
  test.test_case.add_commands()->mutable_copy()->set_to(1);
  const StageResult result = RunOn(GetParam(), test.test_case);
  ASSERT_THAT(result, Succeeds());
  ASSERT_EQ(result.outputs().snapshots_size(), 3);
  EXPECT_THAT(WordsOf(result.outputs().snapshots(0).resources(0)), ElementsAre(1, 1));
  EXPECT_THAT(WordsOf(result.outputs().snapshots(2).resources(1)), ElementsAre(3001, 10, 7));
}

TEST_P(BackEnds, CallWhatPassesALimitUnsupported) {
  TestCase test(Shader(R"(
      layout(local_size_x_id = 0) in;
      layout(constant_id = 1) const int size = 4;
      shared uint memory[size];
      layout(binding = 0) buffer Data { uint v; };
      void main() { memory[v] = 1; v = memory[v + 1]; })"));
  test.Bind(Binding::STORAGE_BUFFER, 0, {0});
  Specialization& large = *test.pipeline().add_specializations();
  large.set_bits(100'000);
  for (const uint32_t id : {0, 1}) {
    large.set_id(id);
    EXPECT_THAT(RunOn(GetParam(), test.test_case), EndsAs(StageResult::UNSUPPORTED, "")) << id;
  }
  large.set_id(2);
  test.Launch().set_y(1 << 30);
  EXPECT_THAT(RunOn(GetParam(), test.test_case), EndsAs(StageResult::UNSUPPORTED, "1073741824"));
}

TEST(Vulkan, TellsHowLongTheDeviceWorkedOnEachCase) {
  TestCase test(Shader("layout(binding = 0) buffer Data { uint a; }; void main() { ++a; }"));
  test.Bind(Binding::STORAGE_BUFFER, 0, {0});
  for (int run = 0; run < 2; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const double seconds = RunOn(kVulkan, test.test_case).device_seconds();
    EXPECT_GT(seconds, 0);
    EXPECT_LT(std::chrono::duration<double>(seconds), std::chrono::steady_clock::now() - start);
  }
}

TEST(Vulkan, EnablesWhatIsNeededOrNamesIt) {
  TestCase test(Shader(R"(
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      #extension GL_EXT_shader_atomic_float : require
      #extension GL_KHR_memory_scope_semantics : require
      #pragma use_vulkan_memory_model
      layout(binding = 0, std430) buffer Data { float sum; u8vec4 bytes; int64_t wide; };
      void main() { atomicAdd(sum, 2.0); bytes += uint8_t(1); wide <<= 32; })"));
  test.Bind(Binding::STORAGE_BUFFER, 0, {0, 0, 3, 0});
  test.test_case.add_requirements("robustBufferAccess");
  test.test_case.add_requirements("SubgroupSupportedOperations.shuffleRelative");
  const StageResult result = RunOn(kVulkan, test.test_case);
  ASSERT_THAT(result, Succeeds());
  EXPECT_THAT(WordsOf(result.outputs().snapshots(0).resources(0)),
              ElementsAre(std::bit_cast<uint32_t>(2.0F), 0x01010101, 0, 3));
  test.test_case.add_requirements("VK_NV_cuda_kernel_launch");
  EXPECT_THAT(RunOn(kVulkan, test.test_case),
              EndsAs(StageResult::UNSUPPORTED, "VK_NV_cuda_kernel_launch"));
}

TEST(Vulkan, NeverRunsAShaderWithoutItsResources) {
  TestCase test(Shader("layout(binding = 3) buffer Data { uint v; }; void main() { v = 1; }"));
  test.Bind(Binding::UNIFORM_BUFFER, 3, {0});
  EXPECT_THAT(RunOn(kVulkan, test.test_case), EndsAs(StageResult::UNSUPPORTED, "0:3"));
  EXPECT_THAT(LowerForGl(test.test_case).error_or(""), HasSubstr("0:3"));
  const TestCase heap(Shader(R"(#extension GL_EXT_descriptor_heap : require
      layout(descriptor_heap) buffer Data { uint v; } all[];
      void main() { all[1].v = 1; })"));
  EXPECT_THAT(WhyUnsupported(StageOf("vulkan"), heap.test_case), Optional(HasSubstr("heap")));
}

TEST(Vulkan, ControlsTheSubgroupSize) {
  const DeviceInfo device = DescribeDevice(StageOf(kVulkan), SharedWorkers()).value();
  EXPECT_TRUE(device.subgroups_are_known());
  TestCase test(Shader(R"(#extension GL_KHR_shader_subgroup_arithmetic : require
      layout(local_size_x = 128) in;
      layout(binding = 0) buffer Data { uint v; };
      void main() { atomicMax(v, subgroupAdd(1)); })"));
  test.Bind(Binding::STORAGE_BUFFER, 0, {0});
  test.pipeline().set_subgroup_sizing(Pipeline::LARGEST);
  test.pipeline().set_full_subgroups(true);
  const StageResult result = RunOn(kVulkan, test.test_case);
  ASSERT_THAT(result, Succeeds());
  EXPECT_THAT(WordsOf(result.outputs().snapshots(0).resources(0)),
              ElementsAre(device.max_subgroup_size()));
  test.pipeline().set_subgroup_sizing(Pipeline::REQUIRED);
  test.pipeline().set_required_subgroup_size(128);
  EXPECT_THAT(RunOn(kVulkan, test.test_case), EndsAs(StageResult::UNSUPPORTED, "subgroups of 128"));
}

TEST(Vulkan, ReconvergesWhereOnlyTheStrongerPromiseIsOffered) {
  TestCase test(Shader(R"(#extension GL_KHR_shader_subgroup_arithmetic : require
      #extension GL_EXT_subgroup_uniform_control_flow : require
      layout(local_size_x = 4) in;
      layout(binding = 0) buffer Data { uint v[]; };
      void main() [[subgroup_uniform_control_flow]] {
        if (subgroupElect()) v[0] = 1;
        atomicMax(v[1], subgroupAdd(1));
      })"));
  test.Bind(Binding::STORAGE_BUFFER, 0, {0, 0});
  const StageResult result = RunOn(kVulkan, test.test_case);
  ASSERT_THAT(result, Succeeds());
  EXPECT_THAT(WordsOf(result.outputs().snapshots(0).resources(0)), ElementsAre(1, 4));
}

TEST(Vulkan, PrintsWithAndWithoutADescriptorHeap) {
  for (const char* heap : {"",
                           "#extension GL_EXT_descriptor_heap : require\n"
                           "layout(descriptor_heap) buffer Data { uint v; } all[];"}) {
    const TestCase test(Shader(Format(R"(#extension GL_EXT_debug_printf : require
        {}
        layout(local_size_x = 2) in;
        void main() {{ debugPrintfEXT("%u has %f", gl_LocalInvocationIndex, 0.5); }})",
                                      heap)));
    for (Workers plain; Workers* workers : {&plain, &SharedWorkers()}) {
      const StageResult result = RunOnDevice(StageOf(kVulkan), test.test_case, *workers);
      ASSERT_THAT(result, Succeeds());
      EXPECT_TRUE(result.outputs().printed_is_known());
      EXPECT_THAT(result.outputs().printed(),
                  UnorderedElementsAre("0 has 0.500000", "1 has 0.500000"));
    }
  }
}

TEST(Vulkan, HearsTheValidationLayer) {
  TestCase test(Shader("layout(binding = 0) buffer Data { uint v; }; void main() { v = 1; }"));
  test.Bind(Binding::STORAGE_BUFFER, 0, {0});
  // Without this capability the module is invalid, though the driver does not mind.
  Module& module = *test.test_case.mutable_modules(0);
  module.mutable_preamble(0)->mutable_operands(0)->set_literal(0);
  EXPECT_THAT(RunOn(kVulkan, test.test_case), EndsAs(StageResult::MISUSED, "VUID"));
}

TEST(Devices, AreListedAndSelected) {
  const DeviceList list = ListDevices(SharedWorkers());
  EXPECT_THAT(list.missing, testing::IsEmpty());
  for (const DeviceInfo& device : list.devices) {
    const DeviceInfo again =
        DescribeDevice(StageOf(StageText(device.stage())), SharedWorkers()).value();
    EXPECT_EQ(again.driver(), device.driver());
  }
  EXPECT_EQ(std::ranges::count_if(list.devices, &DeviceInfo::is_bundled), 3);
  EXPECT_THAT(DescribeDevice(StageOf("vulkan:abacus"), SharedWorkers()).error_or(""),
              HasSubstr("vulkan:lavapipe"));
}

TEST(Devices, IncludeSwiftShaderByManifest) {
  if (std::string_view(OLD_RELEASES).empty())
    GTEST_SKIP() << "Debian 12's Chromium is not available";
  const std::string swiftshader =
      "vulkan:" OLD_RELEASES "/usr/lib/chromium/vk_swiftshader_icd.json";
  EXPECT_EQ(DescribeDevice(StageOf(swiftshader), SharedWorkers()).value().subgroup_size(), 4U);
  TestCase test(Shader("layout(binding = 0) buffer Data { double v; }; void main() { v *= v; }"));
  test.Bind(Binding::STORAGE_BUFFER, 0, {0, 0});
  EXPECT_THAT(RunOn(swiftshader, test.test_case), EndsAs(StageResult::UNSUPPORTED, "Float64"));
}

TEST(Lowering, GivesEachEntryPointAModule) {
  TestCase test(Compiled(R"(
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %one "one"
      OpEntryPoint GLCompute %two "two"
      OpExecutionMode %one LocalSize 1 1 1
      OpExecutionMode %two LocalSize 2 1 1
      OpName %one "one"
      %void = OpTypeVoid
      %signature = OpTypeFunction %void
      %one = OpFunction %void None %signature
      %10 = OpLabel
      OpReturn
      OpFunctionEnd
      %two = OpFunction %void None %signature
      %20 = OpLabel
      OpReturn
      OpFunctionEnd)",
                         Source::ASSEMBLY));
  test.test_case.add_pipelines()->set_entry_point("two");
  test.test_case.add_pipelines()->set_entry_point("two");
  const Case split = SplitEntryPoints(test.test_case).value();
  ASSERT_EQ(split.modules_size(), 2);
  EXPECT_EQ(split.pipelines(2).module(), 1U);
  EXPECT_EQ(split.modules(1).functions(0).blocks(0).label(), 20U);
  for (const Module& module : split.modules())
    EXPECT_THAT(SharedWorkers().Validate(module), Succeeds());
}

}  // namespace
}  // namespace sieve
