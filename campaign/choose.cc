#include "campaign/choose.h"

#include <algorithm>
#include <array>

#include "targets/flags.h"

namespace sieve {
namespace {

struct Pass {
  std::string_view flag;
  uint32_t weight;
};

// Those that promise to keep a module's meaning and its interface, and that every release since
// 2023 has. The weights follow the size of each pass's code.
constexpr auto kPasses = std::to_array<Pass>({
    {"--ccp", 6},
    {"--cfg-cleanup", 2},
    {"--combine-access-chains", 3},
    {"--compact-ids", 1},
    {"--convert-local-access-chains", 4},
    {"--copy-propagate-arrays", 4},
    {"--eliminate-dead-branches", 5},
    {"--eliminate-dead-code-aggressive", 6},
    {"--eliminate-dead-const", 1},
    {"--eliminate-dead-functions", 1},
    {"--eliminate-dead-inserts", 3},
    {"--eliminate-dead-members", 3},
    {"--eliminate-dead-variables", 1},
    {"--eliminate-local-single-block", 3},
    {"--eliminate-local-single-store", 3},
    {"--code-sink", 3},
    {"--fix-func-call-param", 1},
    {"--flatten-decorations", 1},
    {"--fold-spec-const-op-composite", 3},
    {"--if-conversion", 4},
    {"--inline-entry-points-exhaustive", 5},
    {"--local-redundancy-elimination", 2},
    {"--loop-fission=8", 3},
    {"--loop-fusion=64", 5},
    {"--loop-invariant-code-motion", 3},
    {"--loop-peeling", 4},
    {"--loop-unroll", 5},
    {"--loop-unroll-partial=2", 2},
    {"--loop-unswitch", 3},
    {"--merge-blocks", 4},
    {"--merge-return", 5},
    {"--private-to-local", 3},
    {"--reduce-load-size", 2},
    {"--redundancy-elimination", 4},
    {"--remove-duplicates", 2},
    {"--scalar-replacement=100", 5},
    {"--simplify-instructions", 16},
    {"--ssa-rewrite", 6},
    {"--strength-reduction", 2},
    {"--unify-const", 2},
    {"--vector-dce", 4},
});

void ChoosePasses(Stage& stage, Random& random) {
  if (random.OneIn(4)) return stage.add_flags(random.OneIn(3) ? "-Os" : "-O");
  static const auto kWeights =
      kPasses | std::views::transform(&Pass::weight) | std::ranges::to<std::vector>();
  // Short lists let one pass be judged where another would fail first.
  for (uint32_t left = random.Pick({1, 1, 2, 2, 3, 4, 6, 10}); left > 0; --left) {
    stage.add_flags(std::string(kPasses[random.Weighted(kWeights)].flag));
  }
}

Stage ChooseDialect(const Stage* next, Random& random, Workers& workers, bool may_leave_glsl) {
  const auto dialect = [](std::initializer_list<std::string_view> flags) {
    return MakeStage(Stage::SPIRV_CROSS, flags);
  };
  if (next && (next->kind() == Stage::GL || next->kind() == Stage::GLES)) {
    const Result<DeviceInfo> device = workers.Describe(*next);
    return device ? SpirvCrossFor(*device) : dialect({});
  }
  if (!next && may_leave_glsl && random.OneIn(8))
    return dialect({random.Pick({"--hlsl", "--msl"})});
  if (!next && may_leave_glsl && random.OneIn(8)) return dialect({"--version", "450"});
  return dialect({"--vulkan-semantics", "--version", "450"});
}

}  // namespace

std::vector<Target> DefaultTargets(Workers& workers) {
  std::vector<Target> targets;
  for (const Stage::Kind kind :
       {Stage::REFERENCE, Stage::SPIRV_OPT, Stage::SPIRV_CROSS, Stage::GLSLANG, Stage::SPIRV_VAL}) {
    targets.push_back({{MakeStage(kind)}});
  }
  for (const DeviceInfo& device : workers.ListDevices().devices)
    targets.push_back({{device.stage()}});
  return targets;
}

Target ChooseFlags(Target target, Random& random, Workers& workers, bool may_leave_glsl) {
  for (size_t index = 0; index < target.stages.size(); ++index) {
    Stage& stage = target.stages[index];
    if (stage.kind() == Stage::SPIRV_OPT && std::ranges::none_of(OptimizerFlags(stage), IsPass)) {
      ChoosePasses(stage, random);
    } else if (stage.kind() == Stage::SPIRV_CROSS && stage.flags().empty()) {
      const Stage* next = index + 1 < target.stages.size() ? &target.stages[index + 1] : nullptr;
      *stage.mutable_flags() = ChooseDialect(next, random, workers, may_leave_glsl).flags();
    }
  }
  return target;
}

}  // namespace sieve
