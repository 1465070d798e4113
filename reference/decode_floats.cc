// What the module says of its floats: rounding, denormals, fast math and constants.

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cmath>

#include "cases/opcode_classes.h"
#include "reference/decoder.h"
#include "reference/dependence.h"
#include "reference/real.h"

namespace sieve::reference {
namespace {

using Denormals = FloatModes::Denormals;
using Rounding = FloatModes::Rounding;

constexpr uint32_t kGlsl = Operation::kGlsl;
constexpr uint32_t kIgnoresSpecials = uint32_t{spv::FPFastMathModeNotNaNMask} |
                                      spv::FPFastMathModeNotInfMask | spv::FPFastMathModeNSZMask |
                                      spv::FPFastMathModeFastMask;
constexpr uint32_t kRearranges =
    uint32_t{spv::FPFastMathModeAllowRecipMask} | spv::FPFastMathModeAllowContractMask |
    spv::FPFastMathModeAllowReassocMask | spv::FPFastMathModeAllowTransformMask |
    spv::FPFastMathModeFastMask;

size_t PlaceOf(uint32_t width) { return width == 16 ? 0 : width == 32 ? 1 : 2; }

// clang-format off
bool IsCorrectlyRounded(uint32_t code) {
  switch (code) {
    case spv::OpFAdd: case spv::OpFSub: case spv::OpFMul: case spv::OpVectorTimesScalar:
    case spv::OpMatrixTimesScalar: case spv::OpFConvert: case spv::OpConvertSToF:
    case spv::OpConvertUToF: return true;
    default: return false;
  }
}

bool IsComparison(uint32_t code) {
  return code >= spv::OpFOrdEqual && code <= spv::OpFUnordGreaterThanEqual;
}

// These two leave out what Vulkan lists but is a formula, whose bounds are wider anyway.
bool RespectsSpecials(uint32_t code) {
  return IsCorrectlyRounded(code) || IsComparison(code) || code == spv::OpFNegate ||
         code == spv::OpFDiv || code == spv::OpIsNan || code == spv::OpIsInf;
}

bool PreservesDenormals(uint32_t code) {
  switch (code) {
    case spv::OpFNegate: case kGlsl + GLSLstd450FAbs: case kGlsl + GLSLstd450FSign:
    case kGlsl + GLSLstd450FMin: case kGlsl + GLSLstd450FMax: case kGlsl + GLSLstd450FClamp:
    case kGlsl + GLSLstd450NMin: case kGlsl + GLSLstd450NMax: case kGlsl + GLSLstd450NClamp:
      return true;
    default: return IsCorrectlyRounded(code) || IsComparison(code);
  }
}
// clang-format on

// As opposed to only moving them.
bool ComputesWithFloats(const Index& index) {
  const auto is_float = [&](Id type) {
    if (index.OpcodeOf(type) == spv::OpTypeMatrix) return true;
    return index.ShapeOf(type).kind == Shape::Kind::kFloat;
  };
  const auto holds_float = [&](const Operand& operand) {
    return is_float(index.TypeOf(operand.id()));
  };
  for (const Function& function : index.module().functions()) {
    for (const Block& block : function.blocks()) {
      for (const Instruction& instruction : block.instructions()) {
        const bool computes =
            instruction.opcode() == spv::OpExtInst || FindOperation(instruction.opcode());
        if (computes && (is_float(instruction.type()) ||
                         std::ranges::any_of(instruction.operands(), holds_float))) {
          return true;
        }
      }
    }
  }
  return false;
}

bool HoldsFloats(const Type& type) {
  if (type.count == 0) return type.shape.kind == Shape::Kind::kFloat;
  if (type.element) return HoldsFloats(*type.element);
  return std::ranges::any_of(type.members, [](const Type* one) { return HoldsFloats(*one); });
}

}  // namespace

void Decoder::ReadFloatModes(Id entry) {
  // GLSL has no such modes, so what was translated to it has lost them.
  if (program_.api != VULKAN) return;
  for (const Instruction& mode : module_.preamble()) {
    const bool has_ids = mode.opcode() == spv::OpExecutionModeId;
    if ((mode.opcode() != spv::OpExecutionMode && !has_ids) || Word(mode, 0) != entry) continue;
    const uint32_t width = has_ids ? index_.ShapeOf(Word(mode, 2)).width : Word(mode, 2);
    FloatControls& controls = float_controls_[PlaceOf(width)];
    // clang-format off
    switch (width == 0 ? spv::ExecutionModeMax : Word(mode, 1)) {
      case spv::ExecutionModeDenormPreserve: controls.modes.denormals = Denormals::kPreserve; break;
      case spv::ExecutionModeDenormFlushToZero: controls.modes.denormals = Denormals::kFlush; break;
      case spv::ExecutionModeRoundingModeRTE: controls.modes.rounding = Rounding::kToNearest; break;
      case spv::ExecutionModeRoundingModeRTZ: controls.modes.rounding = Rounding::kToZero; break;
      case spv::ExecutionModeSignedZeroInfNanPreserve: controls.modes.keeps_specials = true; break;
      case spv::ExecutionModeFPFastMathDefault:
        controls.fast_math = index_.ConstantBits(Word(mode, 3)).value_or(~0U);
        controls.modes.keeps_specials = (*controls.fast_math & kIgnoresSpecials) == 0;
        break;
      default: break;
    }
    // clang-format on
  }
}

Decoder::FloatControls Decoder::ControlsOf(const Shape& shape) const {
  const bool is_ieee = shape.kind == Shape::Kind::kFloat && !FloatFormat(shape).is_brain;
  return is_ieee ? float_controls_[PlaceOf(shape.width)] : FloatControls();
}

bool Decoder::IsConstantWithZero(Id id) {
  if (ClassOf(index_.OpcodeOf(id)) != OpcodeClass::kConstant) return false;
  const Value value = ValueOf(id);
  return std::ranges::any_of(
      std::span(program_.registers).subspan(value.at, value.type->size),
      [&](const Scalar& one) { return FloatFormat(value.type->shape).Value(one.bits) == 0; });
}

bool Decoder::HoldsConstant(Id id) const {
  const Instruction& source = index_.Definition(id);
  // A matrix is built of vectors, and they of scalars, so this ends soon.
  if (source.opcode() != spv::OpCompositeConstruct) return !depends_on_inputs_[id];
  return std::ranges::any_of(source.operands(),
                             [&](const Operand& part) { return HoldsConstant(part.id()); });
}

void Decoder::SetFloatModes(Step& step, const Instruction& instruction) {
  const Id id = instruction.result();
  const Shape& operand = step.operands[0].type->shape;
  const Shape& result = step.result.type->shape;
  const bool gives_float = result.kind == Shape::Kind::kFloat;
  const FloatControls own = ControlsOf(gives_float ? result : operand);
  const FloatControls taken = operand.kind == Shape::Kind::kFloat ? ControlsOf(operand) : own;
  std::optional<uint32_t> fast_math;
  if (own.fast_math && taken.fast_math) fast_math = *own.fast_math | *taken.fast_math;
  if (program_.api == VULKAN && index_.HasCapability(spv::CapabilityFloatControls2)) {
    if (const auto given = DecorationOf(id, spv::DecorationFPFastMathMode)) fast_math = given;
  }
  step.no_contraction = fast_math ? (*fast_math & kRearranges) == 0
                                  : DecorationOf(id, spv::DecorationNoContraction).has_value();
  const bool keeps_specials = RespectsSpecials(step.code) &&
                              (fast_math ? (*fast_math & kIgnoresSpecials) == 0
                                         : own.modes.keeps_specials && taken.modes.keeps_specials);
  const auto denormals = [&](const FloatControls& controls) {
    const bool is_exempt =
        controls.modes.denormals == Denormals::kPreserve && !PreservesDenormals(step.code);
    return is_exempt ? Denormals::kAny : controls.modes.denormals;
  };
  step.operand_modes = {Rounding::kAny, denormals(taken), keeps_specials};
  step.modes = {IsCorrectlyRounded(step.code) ? own.modes.rounding : Rounding::kAny, denormals(own),
                keeps_specials};
  const std::optional<uint32_t> rounding = DecorationOf(id, spv::DecorationFPRoundingMode);
  if (rounding && step.code == spv::OpFConvert && program_.api == VULKAN) {
    // In the order of spv::FPRoundingMode.
    constexpr std::array kRoundings = {Rounding::kToNearest, Rounding::kToZero, Rounding::kUp,
                                       Rounding::kDown};
    step.modes.rounding = kRoundings[*rounding % kRoundings.size()];
  }
  if (depends_on_inputs_.empty()) depends_on_inputs_ = DependsOnInputs(index_);
  const size_t first = instruction.opcode() == spv::OpExtInst ? 2 : 0;
  for (size_t at = 0; at < step.operands.size(); ++at) {
    if (HoldsConstant(Word(instruction, static_cast<int>(first + at))))
      step.constant_operands |= 1U << at;
  }
  step.has_only_constants = !depends_on_inputs_[id];
  // No mode that keeps NaN forbids the rearrangements that cancel x - x, x / x and 0 / x.
  const bool may_cancel = (step.code == spv::OpFSub || step.code == spv::OpFDiv) &&
                          !step.no_contraction &&
                          (Word(instruction, 0) == Word(instruction, 1) ||
                           (step.code == spv::OpFDiv && IsConstantWithZero(Word(instruction, 0))));
  step.modes.keeps_specials &= !may_cancel;
}

void Decoder::EmitMoved(Value value) {
  if (!HoldsFloats(*value.type)) return;
  Step& step = Emit(Action::kMoved, value);
  step.words = {0};
  for (const uint32_t width : {16, 32, 64}) {
    if (float_controls_[PlaceOf(width)].modes.keeps_specials) step.words[0] |= width;
  }
}

void Decoder::LoosenConstants() {
  std::vector<std::pair<Scalar*, Shape>> floats;
  for (const Instruction& global : module_.globals()) {
    const Value value = global.type() != 0 ? entries_[global.result()].value : Value();
    if (!value.type) continue;
    Scalar* next = program_.registers.data() + value.at;
    ForEachScalar(*value.type, [&](const Shape& shape) {
      if (shape.kind == Shape::Kind::kFloat && next->note == 0) floats.emplace_back(next, shape);
      ++next;
    });
  }
  const bool has_negative_zero = std::ranges::any_of(
      floats, [](const auto& one) { return one.first->bits == 1ULL << (one.second.width - 1); });
  // A compiler that ignores the sign of zero may take a constant zero for any other that it meets,
  // be it written or computed. GLSL does not even keep the sign through a choice between constants.
  const bool is_sign_open =
      program_.api != VULKAN || has_negative_zero || ComputesWithFloats(index_);
  for (const auto& [scalar, shape] : floats) {
    const Arithmetic math(ledger_, shape, false, false, ControlsOf(shape).modes);
    const double value = FloatFormat(shape).Value(scalar->bits);
    if (value == 0 && is_sign_open) *scalar = math.Write(Arithmetic::Leaf(value));
    // GLSL does not say how a decimal literal rounds, and lets one at either end of the range
    // become zero or infinity.
    const bool is_tiny = value != 0 && std::abs(value) < 0x1p-126;
    const bool is_huge = std::abs(value) > 0x1p127;
    if (program_.api == VULKAN || !std::isfinite(value) ||
        !(is_tiny || is_huge || value != static_cast<float>(value))) {
      continue;
    }
    const auto beside = [&](double factor) { return Arithmetic::Leaf(value * factor); };
    const Real around = Arithmetic::Either(beside(is_tiny ? 0 : 1 - math.epsilon()),
                                           beside(is_huge ? INFINITY : 1 + math.epsilon()));
    *scalar = math.Write(math.WithValue(Arithmetic::Estimate(around), value));
  }
}

}  // namespace sieve::reference
