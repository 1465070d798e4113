#include "mutators/generation/generate.h"

#include "cases/case.h"
#include "mutators/annotations.h"
#include "mutators/block_order.h"
#include "mutators/generation/statements.h"

namespace sieve {
namespace {

// Some statements may add nothing, so size alone would not end the entry point.
constexpr uint32_t kMostStatementsPerInstruction = 4;

void AddExecutionMode(Builder& builder, Id entry, uint32_t mode, WordList operands = {}) {
  Instruction added =
      MakeInstruction(spv::OpExecutionMode, 0, 0, {IdOperand(entry), LiteralOperand(mode)});
  for (const uint32_t operand : operands) added.add_operands()->set_literal(operand);
  builder.AddToPreamble(std::move(added));
}

// Each mode lets the reference hold one width of floats to more.
void AddFloatControls(Generator& generator, Id entry) {
  struct Control {
    uint32_t capability;
    uint32_t mode;
  };
  const Swarm& swarm = generator.swarm;
  Random& random = generator.random;
  if (swarm.float_widths.empty() || swarm.profile->glsl_expressible ||
      !random.OneIn(6 * swarm.DriverRarity())) {
    return;
  }
  const uint32_t width = random.Pick(swarm.float_widths);
  // A width has one mode of each row at most.
  const std::vector<Control> rows[] = {
      {{spv::CapabilityRoundingModeRTE, spv::ExecutionModeRoundingModeRTE},
       {spv::CapabilityRoundingModeRTZ, spv::ExecutionModeRoundingModeRTZ}},
      {{spv::CapabilityDenormPreserve, spv::ExecutionModeDenormPreserve},
       {spv::CapabilityDenormFlushToZero, spv::ExecutionModeDenormFlushToZero}},
      {{spv::CapabilitySignedZeroInfNanPreserve, spv::ExecutionModeSignedZeroInfNanPreserve}}};
  for (const std::vector<Control>& row : rows) {
    const Control control = random.Pick(row);
    if (random.OneIn(3) || !swarm.Allows(control.capability)) continue;
    generator.builder.RequireExtension("SPV_KHR_float_controls");
    generator.builder.RequireCapability(control.capability);
    AddExecutionMode(generator.builder, entry, control.mode, {width});
  }
}

void StartEntryPoint(Generator& generator) {
  Builder& builder = generator.builder;
  const Swarm& swarm = generator.swarm;
  builder.RequireCapability(spv::CapabilityShader);
  builder.AddToPreamble(MakeInstruction(
      spv::OpMemoryModel, 0, 0,
      {LiteralOperand(spv::AddressingModelLogical), LiteralOperand(spv::MemoryModelGLSL450)}));
  const Id entry = builder.StartFunction(builder.VoidType(), {}).header(0).result();
  builder.AddToPreamble(MakeInstruction(
      spv::OpEntryPoint, 0, 0,
      {LiteralOperand(spv::ExecutionModelGLCompute), IdOperand(entry), TextOperand("main")}));
  const auto [x, y, z] = swarm.local_size;
  AddExecutionMode(builder, entry, spv::ExecutionModeLocalSize, {x, y, z});
  if (generator.Sometimes(Feature::kBuiltIns, 2)) {
    const Id vector = builder.TypeFor(WithCount(kUintShape, 3));
    const bool is_special = generator.Has(Feature::kSpecConstants);
    const Id first = is_special ? builder.SpecConstant(builder.UintType(), x) : builder.Uint(x);
    if (is_special) generator.harness->Expose(first, std::nullopt);
    const Id size =
        builder.Declare(is_special ? spv::OpSpecConstantComposite : spv::OpConstantComposite,
                        vector, {first, builder.Uint(y), builder.Uint(z)});
    builder.Decorate(size, spv::DecorationBuiltIn, {spv::BuiltInWorkgroupSize});
    generator.spec_results.push_back({size, vector, builder.ShapeOf(vector)});
  }
  if (swarm.Has(Feature::kMaximalReconvergence)) {
    builder.RequireExtension("SPV_KHR_maximal_reconvergence");
    AddExecutionMode(builder, entry, spv::ExecutionModeMaximallyReconvergesKHR);
    generator.reconvergence_is_promised = true;
  }
  // This needs a device extension, so it suits only targets that take everything.
  if (!generator.reconvergence_is_promised && !swarm.profile->capabilities &&
      !swarm.profile->glsl_expressible && generator.Sometimes(Feature::kSubgroups, 4)) {
    builder.RequireExtension("SPV_KHR_subgroup_uniform_control_flow");
    AddExecutionMode(builder, entry, spv::ExecutionModeSubgroupUniformControlFlowKHR);
    generator.reconvergence_is_promised = true;
  }
  AddFloatControls(generator, entry);
  EnterFunction(generator);
  generator.frame.in_lockstep =
      swarm.Has(Feature::kSubgroups) || swarm.Has(Feature::kSharedMemory) ||
      swarm.Has(Feature::kCommunication) || swarm.Has(Feature::kCooperativeMatrices);
}

}  // namespace

Case GenerateFromSwarm(Random& random, const Swarm& swarm) {
  Case made = NewCase();
  Module& module = *made.add_modules();
  module.set_version(SpirvVersion(swarm.spirv_minor));
  Builder builder(module);
  Harness harness(made, builder, random, swarm);
  Generator generator(builder, random, swarm, &harness);
  StartEntryPoint(generator);
  DeclareRegions(generator);
  // Declarations alone may fill a small case.
  generator.size_limit =
      std::max(generator.size_limit, generator.Size() + (swarm.instructions / 2));
  // Values should exist by then, and statements follow.
  uint32_t communicates_at = swarm.Has(Feature::kCommunication)
                                 ? generator.Size() + random.Below((swarm.instructions / 3) + 1)
                                 : UINT32_MAX;
  for (uint32_t left = kMostStatementsPerInstruction * swarm.instructions;
       left > 0 && generator.frame.is_open && !generator.IsFull(); --left) {
    if (generator.Size() >= communicates_at) {
      AddCommunication(generator);
      communicates_at = UINT32_MAX;
    }
    AddStatement(generator);
  }
  LeaveFunction(generator, true);
  generator.OutputLeftovers();
  harness.Finish();
  if (generator.addressed) PromiseAlignments(builder, random);
  if (generator.descriptor_array) MarkNonUniformPointers(builder);
  if (swarm.Has(Feature::kBlockOrder)) {
    for (Function& function : *module.mutable_functions()) ShuffleBlocks(function, random);
  }
  if (swarm.Has(Feature::kDebugInfo)) AddDebugInformation(builder, random);
  return made;
}

}  // namespace sieve
