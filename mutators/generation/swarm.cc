#include "mutators/generation/swarm.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

namespace sieve {
namespace {

using enum Feature;

struct Odds {
  Feature feature;
  // Of being on, in a swarm of middling breadth.
  uint32_t percent;
};

constexpr Odds kOdds[] = {
    {kArithmetic, 90},    {kComposites, 40},      {kSelects, 25},         {kLocals, 40},
    {kPrivates, 20},      {kBuffers, 25},         {kBranches, 45},        {kSwitches, 28},
    {kLoops, 45},         {kJumps, 50},           {kCalls, 30},           {kSpecOperations, 12},
    {kBuiltIns, 8},       {kSharedMemory, 8},     {kAtomics, 10},         {kSubgroups, 10},
    {kImages, 7},         {kAggregates, 45},      {kMatrices, 25},        {kMixedSigns, 35},
    {kSpecConstants, 15}, {kSpecializations, 25}, {kNulls, 35},           {kUndefs, 15},
    {kEdgeFloats, 12},    {kNoContraction, 15},   {kRelaxedPrecision, 8}, {kWrapFlags, 8},
    {kHints, 50},         {kDebugInfo, 10},       {kOddBranches, 35},     {kOddLoops, 45},
    {kDeadBlocks, 20},    {kBlockOrder, 12},      {kPointerCopies, 25},   {kVariablePointers, 10},
    {kDeadValues, 20},    {kSweeps, 4},           {kAssignments, 4},
};

// A driver has much code for these. A compiler mostly passes them through, and some of its passes
// skip a module that has one, so they would only thin out the rest.
constexpr Odds kDriverOdds[] = {{kAddresses, 7},
                                {kDescriptorArrays, 5},
                                {kWideAtomics, 5},
                                {kSamplers, 5},
                                {kCooperativeMatrices, 4}};

// Features that passes need together, and that would seldom all be on by chance.
const std::vector<Feature> kThemes[] = {
    {kArithmetic},
    {kArithmetic, kSelects},
    {kComposites, kAggregates},
    {kComposites, kArithmetic, kNulls},
    {kLocals, kAggregates, kComposites},
    {kLocals, kAggregates, kBuffers},
    {kLocals, kPrivates, kCalls},
    {kLocals, kBranches, kLoops},
    {kDeepFlow, kAssignments, kLoops, kJumps},
    {kLoops, kHints},
    {kLoops, kHints, kBuffers, kLocals},
    {kLoops, kBranches},
    {kSweeps},
    {kLoops, kBranches, kJumps},
    {kLoops, kSwitches, kBranches, kJumps, kOddBranches},
    {kCalls, kJumps, kBranches, kLoops},
    {kBranches, kSwitches, kDeadBlocks, kJumps},
    {kDeepFlow, kLoops, kSwitches, kDeadBlocks, kJumps},
    {kSpecOperations, kSpecConstants},
};

bool NeedsFloats(const Operation& operation) {
  const bool is_matrix = operation.prototype.operands().back() == type_rules::kOwnRule &&
                         operation.code != spv::OpBitcast;
  return is_matrix ||
         std::ranges::contains(operation.prototype.all(), Shape::Kind::kFloat, &TypeRule::kind);
}

// Compilers have the most rules for plain arithmetic, and inexact results prove the least.
uint32_t WeightOf(const Operation& operation) {
  if (operation.code == spv::OpBitcast) return 30;
  if (operation.precision == Operation::Precision::kApproximate) {
    return operation.IsExtended() ? 1 : 6;
  }
  if (operation.capability != 0) return 1;
  const TypeRule result = operation.prototype.result();
  if (operation.IsExtended() || result == type_rules::kBool) return 3;
  const bool is_plain = operation.widths == Operation::Widths::kAny &&
                        (result == type_rules::kInt || result == type_rules::kUnsigned ||
                         result == type_rules::kFloat);
  return is_plain ? 16 : 6;
}

// Operations that one group of algebraic laws is about.
std::vector<uint32_t> DrawFamily(Random& random, bool is_float) {
  const auto glsl = [&](uint32_t first, uint32_t last) {
    return Operation::kGlsl + random.Between(first, last);
  };
  if (is_float && random.OneIn(6)) {
    return {spv::OpVectorTimesScalar,
            spv::OpVectorTimesMatrix,
            spv::OpMatrixTimesVector,
            spv::OpTranspose,
            spv::OpDot,
            random.Between(spv::OpMatrixTimesScalar, spv::OpOuterProduct)};
  }
  if (is_float && !random.OneIn(3))
    return {spv::OpFNegate, spv::OpFAdd, spv::OpFSub, spv::OpFMul, spv::OpFDiv};
  if (is_float) {
    return {spv::OpFNegate,
            Operation::kGlsl + GLSLstd450FAbs,
            Operation::kGlsl + GLSLstd450FMin,
            Operation::kGlsl + GLSLstd450FMax,
            Operation::kGlsl + GLSLstd450FClamp,
            Operation::kGlsl + GLSLstd450FMix,
            random.Between(spv::OpFOrdEqual, spv::OpFUnordGreaterThanEqual),
            random.Between(spv::OpFOrdLessThan, spv::OpFUnordGreaterThanEqual),
            spv::OpLogicalNot};
  }
  switch (random.Below(9) / 2) {
    case 0:
      return {spv::OpSNegate, spv::OpIAdd, spv::OpISub, spv::OpIMul};
    case 1:
      return {spv::OpSNegate, spv::OpIMul, spv::OpSDiv, spv::OpUDiv,
              random.Between(spv::OpUMod, spv::OpSMod)};
    case 2:
      return {spv::OpNot,
              spv::OpBitwiseAnd,
              spv::OpBitwiseOr,
              spv::OpBitwiseXor,
              spv::OpShiftLeftLogical,
              random.Between(spv::OpShiftRightLogical, spv::OpShiftRightArithmetic),
              random.Pick({spv::OpIAdd, spv::OpISub, spv::OpBitwiseAnd})};
    case 3:
      return {spv::OpSNegate,
              spv::OpISub,
              Operation::kGlsl + GLSLstd450SAbs,
              glsl(GLSLstd450UMin, GLSLstd450SMin),
              glsl(GLSLstd450UMax, GLSLstd450SMax),
              random.Between(spv::OpIEqual, spv::OpSLessThanEqual),
              spv::OpLogicalNot};
    default:
      return {spv::OpLogicalNot, spv::OpLogicalAnd, spv::OpLogicalOr,
              random.Between(spv::OpLogicalEqual, spv::OpLogicalNotEqual),
              random.Between(spv::OpIEqual, spv::OpSLessThanEqual)};
  }
}

void DrawOperations(Random& random, Swarm& swarm) {
  const bool has_floats = !swarm.float_widths.empty();
  const bool favours_floats = has_floats && random.Percent(60);
  const std::set<uint32_t>& avoided = swarm.profile->avoided_operations;
  std::vector<uint32_t> weights;
  for (const Operation& operation : Operations()) {
    const bool is_dot_product = operation.capability == spv::CapabilityDotProduct;
    const bool is_allowed = (has_floats || !NeedsFloats(operation)) &&
                            (operation.capability == 0 || swarm.Allows(operation.capability)) &&
                            !(is_dot_product && swarm.profile->KeepsToPlainGlsl()) &&
                            !avoided.contains(operation.code);
    const uint32_t factor = favours_floats && NeedsFloats(operation) ? 8 : 1;
    weights.push_back(is_allowed ? WeightOf(operation) * factor : 0);
  }
  const bool has_family = random.Percent(35);
  if (has_family) {
    for (const uint32_t code : DrawFamily(random, favours_floats)) {
      if (!avoided.contains(code)) swarm.operations.push_back(FindOperation(code));
    }
  }
  for (int left = has_family ? random.Pick({0, 1, 2}) : random.Pick({2, 3, 4, 5, 6, 8, 12, 20, 40});
       left > 0 || swarm.operations.empty(); --left) {
    const size_t row = random.Weighted(weights);
    swarm.operations.push_back(&Operations()[row]);
    // Neighbours in the table are kin, and rewrite rules pair an operation with its kin.
    const size_t neighbour = row + random.Below(7) - 3;
    if (neighbour < weights.size() && weights[neighbour] != 0 && random.OneIn(2)) {
      swarm.operations.push_back(&Operations()[neighbour]);
    }
  }
}

void DrawTypes(Random& random, Swarm& swarm) {
  const auto maybe_add = [&](std::vector<uint8_t>& widths, uint8_t width, uint32_t capability) {
    if (random.OneIn(swarm.profile->ends_in_driver ? 4 : 8) && swarm.Allows(capability))
      widths.insert(widths.end(), 3, width);
  };
  swarm.int_widths = {32};
  maybe_add(swarm.int_widths, 8, spv::CapabilityInt8);
  maybe_add(swarm.int_widths, 16, spv::CapabilityInt16);
  maybe_add(swarm.int_widths, 64, spv::CapabilityInt64);
  if (random.Percent(42)) {
    swarm.float_widths = {32};
    maybe_add(swarm.float_widths, 16, spv::CapabilityFloat16);
    maybe_add(swarm.float_widths, 64, spv::CapabilityFloat64);
  } else {
    swarm.Weight(kMatrices) = 0;
  }
  swarm.component_counts = {1};
  if (random.Percent(swarm.Has(kComposites) ? 85 : 40)) {
    for (uint32_t left = random.Between(1, 3); left > 0; --left) {
      swarm.component_counts.push_back(random.Between(2, 4));
    }
  }
  swarm.signed_percent = random.Pick({0, 50, 50, 100, 100});
}

void DrawInvocations(Random& random, Swarm& swarm) {
  swarm.input_sets = random.Between(4, 8);
  uint32_t size = 1;
  if (swarm.Has(kCooperativeMatrices)) {
    swarm.local_size[0] = swarm.profile->reference.subgroup_size;
    swarm.input_sets = 2;
    return;
  }
  if (swarm.Has(kSubgroups)) {
    size = std::max(swarm.profile->reference.subgroup_size, 8U) * (random.OneIn(6) ? 2 : 1);
  } else if (swarm.Has(kSharedMemory) ||
             random.Percent(swarm.Has(kAtomics) || swarm.profile->ends_in_driver ? 70 : 20)) {
    size = swarm.profile->ends_in_driver ? random.Pick({3, 4, 8, 8, 12, 20, 36})
                                         : random.Pick({2, 3, 4, 4, 6, 8});
  }
  swarm.local_size[0] = size;
  if (size % 2 == 0 && !swarm.Has(kSubgroups) && random.OneIn(4)) {
    swarm.local_size[0] /= 2;
    swarm.local_size[random.Between(1, 2)] = 2;
  }
  if (size <= 4 && random.OneIn(12)) swarm.workgroups = 2;
  if (swarm.Invocations() > 1) swarm.input_sets = swarm.Invocations() > 4 ? 2 : 3;
}

// Both are drawn last, as they overrule other features.
void DrawCommunication(Random& random, Swarm& swarm) {
  if (swarm.WorkgroupSize() < 2 || swarm.Has(kCooperativeMatrices) ||
      !random.OneIn(10 * swarm.DriverRarity())) {
    return;
  }
  swarm.Weight(kCommunication) = 1;
  // The orders of other atomics, and of other dispatches, would multiply those to be tried.
  swarm.Weight(kAtomics) = swarm.Weight(kWideAtomics) = 0;
  swarm.input_sets = 1;
  if (random.OneIn(3)) swarm.workgroups = 2;
}

void DrawReconvergence(Random& random, Swarm& swarm) {
  if (!swarm.Has(kSubgroups) || !swarm.profile->ReconvergesMaximally() ||
      !random.OneIn(3 * swarm.DriverRarity())) {
    return;
  }
  swarm.Weight(kMaximalReconvergence) = 1;
  swarm.Weight(kBranches) = std::max(swarm.Weight(kBranches), 2U);
  // The mode lets edges join only at merge blocks and the like, and leaves it open which lanes
  // share a case of a switch.
  swarm.Weight(kOddBranches) = swarm.Weight(kDeadBlocks) = swarm.Weight(kSwitches) = 0;
}

// Turns off the newer features that the targets lack, and what does not go with the others.
void FitNewerFeatures(Swarm& swarm) {
  const Profile& profile = *swarm.profile;
  for (const Feature feature :
       {kAddresses, kDescriptorArrays, kWideAtomics, kCooperativeMatrices}) {
    if (profile.KeepsToPlainGlsl() || swarm.spirv_minor < 3) swarm.Weight(feature) = 0;
  }
  if (!profile.Allows(spv::CapabilityPhysicalStorageBufferAddresses)) swarm.Weight(kAddresses) = 0;
  if (profile.matrix_shapes.empty() || !profile.reference.subgroups_are_known ||
      !profile.Allows(spv::CapabilityVulkanMemoryModel)) {
    swarm.Weight(kCooperativeMatrices) = 0;
  }
  if (!swarm.Has(kCooperativeMatrices)) return;
  // Matrices need the Vulkan memory model, and these are written for GLSL's.
  for (const Feature feature : {kSharedMemory, kAtomics, kWideAtomics, kImages}) {
    swarm.Weight(feature) = 0;
  }
  // From SPIR-V 1.6 on, a device may vary its subgroup size.
  swarm.spirv_minor = std::min(swarm.spirv_minor, 5U);
}

// Some faults need four constructs inside each other, which a mix of statements seldom has room
// for.
void MakeRoomForDeepFlow(Random& random, Swarm& swarm) {
  for (const Feature feature : {kLoops, kSwitches, kBranches}) swarm.Weight(feature) *= 4;
  swarm.max_depth = random.Between(2, 4) + (swarm.Has(kDeadBlocks) ? 1 : 0);
  swarm.statements_per_block = random.Between(1, 2);
  if (swarm.profile->instructions == 0) swarm.instructions = std::max(swarm.instructions, 400U);
}

}  // namespace

Swarm DrawSwarm(Random& random, const Profile& profile) {
  Swarm swarm;
  swarm.profile = &profile;
  const bool has_theme = random.Percent(60);
  const uint32_t breadth = has_theme ? random.Pick({30, 50, 80}) : random.Pick({60, 100, 130, 170});
  for (const auto [feature, percent] : kOdds) {
    if (random.Percent(percent * breadth / 100)) swarm.Weight(feature) = random.Pick({1, 2, 2, 5});
  }
  for (const auto [feature, percent] : kDriverOdds) {
    if (random.Percent(percent * breadth / 100) && random.OneIn(swarm.DriverRarity()))
      swarm.Weight(feature) = random.Pick({1, 2, 2, 5});
  }
  if (has_theme) {
    for (const Feature feature : random.Pick(kThemes)) swarm.Weight(feature) = random.Pick({3, 6});
  }
  const uint32_t most = std::min((profile.max_spirv_version >> 8) & 0xff, 6U);
  swarm.spirv_minor = std::min(random.Pick({0U, 1U, 3U, 3U, 3U, 3U, 3U, 4U, 4U, 5U, 5U, 6U}), most);
  if (!profile.reference.subgroups_are_known || most < 3 ||
      !profile.Allows(spv::CapabilityGroupNonUniform)) {
    swarm.Weight(kSubgroups) = 0;
  }
  // From SPIR-V 1.6 on, a device may vary its subgroup size.
  if (swarm.Has(kSubgroups)) swarm.spirv_minor = std::clamp(swarm.spirv_minor, 3U, 5U);
  if (profile.glsl_expressible || swarm.spirv_minor < 3 ||
      !profile.Allows(spv::CapabilityVariablePointersStorageBuffer)) {
    swarm.Weight(kVariablePointers) = 0;
  }
  FitNewerFeatures(swarm);
  swarm.instructions = profile.instructions != 0
                           ? profile.instructions
                           : random.Pick({80, 110, 140, 140, 180, 180, 250, 250, 400, 700});
  // SPIRV-Cross errs too often for large cases to show more than its first fault.
  if (profile.instructions == 0 && profile.ends_in_driver && !profile.glsl_expressible)
    swarm.instructions *= 2;
  swarm.constant_percent = random.Pick({15, 40, 60, 85});
  swarm.folded_percent = random.Pick({0, 0, 5, 10, 30, 90});
  swarm.small_percent = swarm.Has(kRelaxedPrecision) ? 97 : random.Pick({15, 40, 40, 80});
  if (swarm.small_percent < 50 && random.OneIn(3)) {
    using enum Domain::Favourite;
    swarm.favourite = random.Pick({kMinimum, kMinimum, kMaximum, kMinusOne});
  }
  swarm.max_depth = random.Between(1, 4);
  swarm.statements_per_block = random.Between(1, 4);
  if (swarm.Has(kDeepFlow)) MakeRoomForDeepFlow(random, swarm);
  DrawTypes(random, swarm);
  DrawOperations(random, swarm);
  DrawInvocations(random, swarm);
  DrawCommunication(random, swarm);
  DrawReconvergence(random, swarm);
  return swarm;
}

}  // namespace sieve
