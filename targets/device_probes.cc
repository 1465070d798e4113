#include "targets/device_probes.h"

#include <array>

#include "cases/case.h"
#include "cases/scalars.h"
#include "cases/text.h"
#include "targets/devices.h"
#include "targets/front_end.h"

namespace sieve {
namespace {

// Assembly, since a compiler of GLSL is slow to start. Each invocation stores its subgroup's size,
// that subgroup's number, and its own lane.
constexpr std::string_view kSubgroupProbe = R"(
  OpCapability Shader
  OpCapability GroupNonUniform
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main" %index_in %size_in %subgroup_in %lane_in
  OpExecutionMode %main LocalSize {} {} {}
  OpDecorate %index_in BuiltIn LocalInvocationIndex
  OpDecorate %size_in BuiltIn SubgroupSize
  OpDecorate %subgroup_in BuiltIn SubgroupId
  OpDecorate %lane_in BuiltIn SubgroupLocalInvocationId
  OpDecorate %records ArrayStride 16
  OpMemberDecorate %block 0 Offset 0
  OpDecorate %block Block
  OpDecorate %buffer DescriptorSet 0
  OpDecorate %buffer Binding 0
  %void = OpTypeVoid
  %signature = OpTypeFunction %void
  %uint = OpTypeInt 32 0
  %zero = OpConstant %uint 0
  %record = OpTypeVector %uint 4
  %records = OpTypeRuntimeArray %record
  %block = OpTypeStruct %records
  %block_pointer = OpTypePointer StorageBuffer %block
  %record_pointer = OpTypePointer StorageBuffer %record
  %input_pointer = OpTypePointer Input %uint
  %buffer = OpVariable %block_pointer StorageBuffer
  %index_in = OpVariable %input_pointer Input
  %size_in = OpVariable %input_pointer Input
  %subgroup_in = OpVariable %input_pointer Input
  %lane_in = OpVariable %input_pointer Input
  %main = OpFunction %void None %signature
  %entry = OpLabel
  %index = OpLoad %uint %index_in
  %size = OpLoad %uint %size_in
  %subgroup = OpLoad %uint %subgroup_in
  %lane = OpLoad %uint %lane_in
  %seen = OpCompositeConstruct %record %size %subgroup %lane %zero
  %place = OpAccessChain %record_pointer %buffer %zero %index
  OpStore %place %seen
  OpReturn
  OpFunctionEnd
)";
constexpr uint32_t kRecordBytes = 16;

constexpr std::string_view kStoreProbe = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main"
  OpExecutionMode %main LocalSize 1 1 1
  OpMemberDecorate %block 0 Offset 0
  OpDecorate %block Block
  OpDecorate %buffer DescriptorSet 0
  OpDecorate %buffer Binding 0
  %void = OpTypeVoid
  %signature = OpTypeFunction %void
  %uint = OpTypeInt 32 0
  %zero = OpConstant %uint 0
  %mark = OpConstant %uint 0x5a5a5a5a
  %block = OpTypeStruct %uint
  %block_pointer = OpTypePointer StorageBuffer %block
  %word_pointer = OpTypePointer StorageBuffer %uint
  %buffer = OpVariable %block_pointer StorageBuffer
  %main = OpFunction %void None %signature
  %entry = OpLabel
  %place = OpAccessChain %word_pointer %buffer %zero
  OpStore %place %mark
  OpReturn
  OpFunctionEnd
)";

// A row, and a box whose rows no subgroup size divides.
constexpr std::array<std::array<uint32_t, 3>, 2> kShapes = {{{128, 1, 1}, {5, 6, 3}}};

// Adds one workgroup of this shader, on a buffer of zeros.
void AddDispatch(Case& probe, const std::string& assembly, size_t bytes) {
  const uint32_t number = probe.modules_size();
  Source& source = *probe.add_modules()->mutable_source();
  source.set_language(Source::ASSEMBLY);
  source.set_text(assembly);
  probe.add_resources()->mutable_contents()->resize(bytes);
  Pipeline& pipeline = *probe.add_pipelines();
  pipeline.set_module(number);
  pipeline.add_bindings()->set_resource(number);
  Dispatch& dispatch = *probe.add_commands()->mutable_dispatch();
  dispatch.set_pipeline(number);
  dispatch.set_x(1);
  dispatch.set_y(1);
  dispatch.set_z(1);
}

// The buffers afterwards. Nothing if the probe did not run.
std::optional<Snapshot> Run(Case probe, const DeviceInfo& device, Workers& workers) {
  const std::optional<Dialect> text = TextFor(device);
  for (Module& module : *probe.mutable_modules()) {
    if (CompileSource(module, workers).status() != StageResult::OK) return std::nullopt;
    if (!text) continue;
    const StageResult glsl = workers.Compile(TranslatorTo(*text), SpirvArtifact(module));
    if (glsl.status() != StageResult::OK) return std::nullopt;
    module.Clear();
    SetSource(module, glsl.output());
  }
  const StageResult result = RunOnDevice(device.stage(), probe, workers);
  if (result.status() != StageResult::OK) return std::nullopt;
  return result.outputs().snapshots(0);
}

bool IsInOrder(std::string_view records, uint32_t size) {
  for (uint32_t index = 0; index < records.size() / kRecordBytes; ++index) {
    const auto field = [&](uint32_t at) {
      return ReadBits(records, index * kRecordBytes + 4 * at, 4);
    };
    if (field(0) != size || field(1) != index / size || field(2) != index % size) return false;
  }
  return true;
}

}  // namespace

bool SubgroupsAreKnown(const DeviceInfo& device, Workers& workers) {
  Case probe = NewCase();
  for (const auto [x, y, z] : kShapes)
    AddDispatch(probe, Format(kSubgroupProbe, x, y, z), x * y * z * kRecordBytes);
  const std::optional<Snapshot> after = Run(probe, device, workers);
  return after && std::ranges::all_of(after->resources(), [&](const auto& records) {
           return IsInOrder(records, device.subgroup_size());
         });
}

bool ExecutesNothing(const DeviceInfo& device, Workers& workers) {
  Case probe = NewCase();
  AddDispatch(probe, std::string(kStoreProbe), sizeof(uint32_t));
  const std::optional<Snapshot> after = Run(probe, device, workers);
  return after && ReadBits(after->resources(0), 0, sizeof(uint32_t)) == 0;
}

}  // namespace sieve
