#include "campaign/fitting.h"

#include <algorithm>

#include "cases/grammar.h"
#include "cases/operations.h"
#include "targets/devices.h"

namespace sieve {
namespace {

void Require(Profile& profile, std::function<bool(const Case&)> fits) {
  profile.fits = [earlier = std::move(profile.fits), fits = std::move(fits)](const Case& made) {
    return (!earlier || earlier(made)) && fits(made);
  };
}

// What the generator can leave out from the start, so that few cases need to be drawn again.
void NarrowChoices(Profile& profile, const Intake& intake) {
  uint32_t minor = (profile.max_spirv_version >> 8) & 0xff;
  while (minor > 0 && !intake.Takes(trait::OfVersion(minor))) --minor;
  profile.max_spirv_version = SpirvVersion(minor);
  std::set<uint32_t> capabilities;
  bool takes_all = true;
  for (const grammar::Entry& entry : grammar::OperandKind("Capability").entries) {
    const bool is_taken = intake.Takes(trait::OfCapability(entry.value));
    if (is_taken && profile.Allows(entry.value)) capabilities.insert(entry.value);
    takes_all &= is_taken;
  }
  if (!takes_all) profile.capabilities = std::move(capabilities);
  for (const Operation& operation : Operations()) {
    if (!intake.Takes(OperationName(operation.code)))
      profile.avoided_operations.insert(operation.code);
  }
}

}  // namespace

void Narrow(Profile& profile, const Intake& intake) {
  NarrowChoices(profile, intake);
  Require(profile, [intake](const Case& made) {
    return std::ranges::none_of(made.modules(), [&](const Module& module) {
      return intake.FirstRefused(module).has_value();
    });
  });
}

void FitToStages(Profile& profile, const Plan& plan, Workers& workers) {
  const Trait matrices = trait::OfCapability(spv::CapabilityCooperativeMatrixKHR);
  for (const Step& step : plan.steps) {
    const Stage stage = Dated(step.stage, workers);
    const Intake* intake = ToolOf(stage).IntakeOf(stage);
    // Releases from before mid-2023 cannot even parse cooperative matrices.
    if (intake == nullptr && !stage.program().empty()) profile.matrix_shapes.clear();
    if (intake == nullptr) continue;
    if (!intake->Takes(matrices)) profile.matrix_shapes.clear();
    NarrowChoices(profile, *intake);
    Require(profile, [stage](const Case& made) { return !WhyUnsupported(stage, made); });
  }
  profile.glsl_is_recent = profile.capabilities && profile.Allows(spv::CapabilityDotProduct);
}

}  // namespace sieve
