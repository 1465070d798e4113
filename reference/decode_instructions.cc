// The instructions inside a block.

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "cases/opcode_classes.h"
#include "reference/decoder.h"

namespace sieve::reference {
namespace {

constexpr uint32_t kGlsl = Operation::kGlsl;

// The part of a composite that an instruction's literals select.
Value PartOf(Value whole, const Instruction& instruction, int first) {
  for (int operand = first; operand < instruction.operands_size(); ++operand) {
    const uint32_t member = Word(instruction, operand);
    if (member >= whole.type->count) throw Unmodelled{"a composite has no such member"};
    whole = {static_cast<uint32_t>(whole.at + whole.type->OffsetOf(member)),
             &whole.type->Member(member)};
  }
  return whole;
}

uint32_t StorageClassOf(const Value& pointer) { return Word(*pointer.type->declaration, 0); }

bool IsAtomic(uint32_t opcode) {
  return (opcode >= spv::OpAtomicLoad && opcode <= spv::OpAtomicXor) ||
         opcode == spv::OpAtomicFAddEXT || opcode == spv::OpAtomicFMinEXT ||
         opcode == spv::OpAtomicFMaxEXT;
}

}  // namespace

Step& Decoder::Emit(Action action, Value result) {
  Step& step = program_.steps.emplace_back(current_);
  step.action = action;
  step.result = result;
  return step;
}

void Decoder::EmitCopy(Value to, Value from) {
  if (from.type->size == 0) return;
  Emit(Action::kCopy, to).words = {from.at, static_cast<uint32_t>(from.type->size)};
}

Step& Decoder::EmitWithOperands(Action action, const Instruction& instruction, int first) {
  std::vector<Value> operands;
  std::vector<uint32_t> words;
  operands.reserve(instruction.operands_size());
  for (const Operand& operand : instruction.operands() | std::views::drop(first)) {
    operand.has_id() ? operands.push_back(ValueOf(operand.id()))
                     : words.push_back(operand.literal());
  }
  Step& step = Emit(action, instruction.result() != 0 ? ValueOf(instruction.result()) : Value());
  step.operands = std::move(operands);
  step.words = std::move(words);
  return step;
}

bool Decoder::DecodeComposite(const Instruction& instruction) {
  std::vector<uint32_t> pieces;
  const auto add = [&](uint64_t at, uint64_t count) {
    if (pieces.empty()) pieces.reserve(size_t{2} * instruction.operands_size());
    pieces.push_back(at);
    pieces.push_back(count);
  };
  const auto operand = [&](int place) { return ValueOf(Word(instruction, place)); };
  switch (current_.code) {
    case spv::OpCopyObject:
      entries_[instruction.result()].root = entries_[Word(instruction, 0)].root;
      entries_[instruction.result()].points_to_relaxed =
          entries_[Word(instruction, 0)].points_to_relaxed;
      [[fallthrough]];
    case spv::OpCopyLogical:
    case spv::OpImage:
    case spv::OpExpectKHR:
    case spv::OpConvertPtrToU:
    case spv::OpConvertUToPtr:
    case spv::OpCompositeExtract: {
      const bool extracts = current_.code == spv::OpCompositeExtract;
      const Value part = extracts ? PartOf(operand(0), instruction, 1) : operand(0);
      add(part.at, part.type->size);
      break;
    }
    case spv::OpCompositeConstruct:
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite:
      for (int part = 0; part < instruction.operands_size(); ++part) {
        add(operand(part).at, operand(part).type->size);
      }
      break;
    case spv::OpCompositeConstructReplicateEXT:
    case spv::OpConstantCompositeReplicateEXT:
    case spv::OpSpecConstantCompositeReplicateEXT:
      for (uint32_t part = 0; part < TypeOf(instruction.type()).count; ++part) {
        add(operand(0).at, operand(0).type->size);
      }
      break;
    case spv::OpCompositeInsert: {
      const Value whole = operand(1);
      const Value part = PartOf(whole, instruction, 2);
      add(whole.at, part.at - whole.at);
      add(operand(0).at, part.type->size);
      add(part.at + part.type->size, whole.at + whole.type->size - part.at - part.type->size);
      break;
    }
    case spv::OpVectorShuffle:
      for (int place = 2; place < instruction.operands_size(); ++place) {
        const uint32_t component = Word(instruction, place);
        const uint32_t in_first = operand(0).type->count;
        if (component >= in_first + operand(1).type->count) {
          const Value none = Allocate(*operand(0).type->element);
          program_.registers[none.at].note = ledger_.Undefined("a shuffle component has no source");
          add(none.at, 1);
        } else {
          add(component < in_first ? operand(0).at + component
                                   : operand(1).at + component - in_first,
              1);
        }
      }
      break;
    case spv::OpTranspose: {
      const Value matrix = operand(0);
      const uint32_t rows = matrix.type->element->count;
      for (uint32_t entry = 0; entry < matrix.type->size; ++entry) {
        add(matrix.at + (entry % matrix.type->count * rows) + (entry / matrix.type->count), 1);
      }
      break;
    }
    default:
      return false;
  }
  const Value result = ValueOf(instruction.result());
  uint64_t size = 0;
  for (size_t piece = 1; piece < pieces.size(); piece += 2) size += pieces[piece];
  // Specialization can change an array's length after the module was validated.
  if (size != result.type->size) throw Unmodelled{"a composite does not fit its specialized type"};
  Emit(Action::kCopy, result).words = std::move(pieces);
  return true;
}

bool Decoder::DecodeValue(const Instruction& instruction) {
  if ((has_matrices_ && DecodeMatrix(instruction)) || DecodeComposite(instruction)) return true;
  const uint32_t code = current_.code;
  const int first = code >= kGlsl ? 2 : 0;
  if (code == spv::OpSelect || code == spv::OpVectorExtractDynamic ||
      code == spv::OpVectorInsertDynamic) {
    EmitWithOperands(code == spv::OpSelect ? Action::kSelect : Action::kDynamicComponent,
                     instruction, 0);
    return true;
  }
  const Operation* operation = FindOperation(code);
  if (!operation) return false;
  const Id id = instruction.result();
  const bool takes_floats =
      ValueOf(Word(instruction, first)).type->shape.kind == Shape::Kind::kFloat;
  const bool is_float = takes_floats || ValueOf(id).type->shape.kind == Shape::Kind::kFloat;
  const bool is_bitcast = code == spv::OpBitcast || code == kGlsl + GLSLstd450PackDouble2x32 ||
                          code == kGlsl + GLSLstd450UnpackDouble2x32;
  if (is_bitcast && (ValueOf(id).type->shape.width == 0 ||
                     ValueOf(Word(instruction, first)).type->shape.width == 0)) {
    throw Unmodelled::Feature("OpBitcast of a pointer that is no buffer address");
  }
  Step& step = EmitWithOperands(is_bitcast ? Action::kBitcast
                                : is_float ? Action::kFloat
                                           : Action::kInteger,
                                instruction, first);
  if (has_addresses_ && (code == spv::OpBitcast || step.action == Action::kInteger)) {
    step.action = Action::kAddressArithmetic;
  }
  step.operation = operation;
  step.is_relaxed = IsRelaxed(id) && (step.operands[0].type->shape.width == 32 ||
                                      step.result.type->shape.width == 32);
  if (is_float) {
    SetFloatModes(step, instruction);
    if (is_bitcast) step.modes = ControlsOf(step.operands[0].type->shape).modes;
  } else {
    step.allows_negative = (code == spv::OpSRem || code == spv::OpSMod) && program_.api == VULKAN &&
                           std::ranges::any_of(test_case_.requirements(), [](const auto& name) {
                             return name.ends_with("maintenance8");
                           });
    step.no_signed_wrap = DecorationOf(id, spv::DecorationNoSignedWrap).has_value();
    step.no_unsigned_wrap = DecorationOf(id, spv::DecorationNoUnsignedWrap).has_value();
  }
  return true;
}

void Decoder::EmitUniform(const UniformValue& uniform) {
  const Value value = ValueOf(uniform.value);
  Step& step = Emit(Action::kUniform);
  step.operands = {value};
  step.words = {uniform.scope, static_cast<uint32_t>(uniform.kind)};
  step.reason = uniform.rule;
}

void Decoder::Load(Id pointer, Value from, Value result) {
  const LayoutId layout = from.type->element ? 0 : LayoutIn(StorageClassOf(from), *result.type);
  Step& step = Emit(Action::kLoad, result);
  step.operands = {from};
  step.words = {layout};
  if (entries_[pointer].points_to_relaxed || result.type->has_relaxed_member) {
    Emit(Action::kRelax, result);
  }
}

void Decoder::Store(Id pointer, Value to, Value value) {
  if (entries_[pointer].points_to_relaxed || value.type->has_relaxed_member) {
    const Value relaxed = Allocate(*value.type);
    EmitCopy(relaxed, value);
    Emit(Action::kRelax, value = relaxed);
  }
  const uint32_t storage_class = StorageClassOf(to);
  if (storage_class != spv::StorageClassFunction && storage_class != spv::StorageClassPrivate &&
      storage_class != spv::StorageClassWorkgroup) {
    EmitMoved(value);
  }
  const LayoutId layout = to.type->element ? 0 : LayoutIn(StorageClassOf(to), *value.type);
  Step& step = Emit(Action::kStore);
  step.operands = {to, value};
  step.words = {layout};
}

void Decoder::DecodeAccessChain(const Instruction& instruction) {
  const uint32_t opcode = instruction.opcode();
  const bool is_untyped = opcode > spv::OpInBoundsPtrAccessChain;
  const bool has_element = opcode == spv::OpPtrAccessChain ||
                           opcode == spv::OpInBoundsPtrAccessChain ||
                           opcode == spv::OpUntypedPtrAccessChainKHR ||
                           opcode == spv::OpUntypedInBoundsPtrAccessChainKHR;
  const int base = is_untyped ? 1 : 0;
  const Value pointer = ValueOf(Word(instruction, base));
  const Type* type =
      &TypeOf(is_untyped ? Word(instruction, 0) : Word(*pointer.type->declaration, 1));
  const LayoutId layout = is_untyped ? LayoutIn(StorageClassOf(pointer), *type) : 0;
  Entry& entry = entries_[instruction.result()];
  entry.root = entries_[Word(instruction, base)].root;
  entry.points_to_relaxed |= entries_[Word(instruction, base)].points_to_relaxed;
  for (int operand = base + (has_element ? 2 : 1);
       type->has_relaxed_member && operand < instruction.operands_size(); ++operand) {
    const uint32_t member = type->element ? 0 : ConstantWord(Word(instruction, operand));
    entry.points_to_relaxed |=
        index_
            .MemberDecoration(type->declaration->result(), member, spv::DecorationRelaxedPrecision)
            .has_value();
    type = &type->Member(member);
  }
  if (IsAddress(Word(instruction, base))) return DecodeAddressChain(instruction, base, has_element);
  Step& step = EmitWithOperands(Action::kAccessChain, instruction, base);
  step.words = {layout};
  if (has_element) {
    step.words.push_back(
        index_.Decoration(pointer.type->declaration->result(), spv::DecorationArrayStride)
            .value_or(0));
  }
}

bool Decoder::DecodeMemory(const Instruction& instruction) {
  const Id first = Word(instruction, 0);
  switch (instruction.opcode()) {
    case spv::OpVariable:
    case spv::OpUntypedVariableKHR:
      DeclareInRegisters(instruction);
      return true;
    case spv::OpLoad:
      Load(first, ValueOf(instruction.result()));
      return true;
    case spv::OpStore:
      Store(first, ValueOf(Word(instruction, 1)));
      return true;
    case spv::OpCopyMemory: {
      const Type* type = ValueOf(first).type->element;
      const Value held = Allocate(type ? *type : *ValueOf(Word(instruction, 1)).type->element);
      Load(Word(instruction, 1), held);
      Store(first, held);
      return true;
    }
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain:
    case spv::OpUntypedAccessChainKHR:
    case spv::OpUntypedInBoundsAccessChainKHR:
    case spv::OpUntypedPtrAccessChainKHR:
    case spv::OpUntypedInBoundsPtrAccessChainKHR:
      DecodeAccessChain(instruction);
      return true;
    case spv::OpArrayLength:
      if (IsAddress(first)) throw Unmodelled::Feature("OpArrayLength through a buffer address");
      EmitWithOperands(Action::kArrayLength, instruction, 0).words = {0, Word(instruction, 1)};
      return true;
    case spv::OpUntypedArrayLengthKHR: {
      const LayoutId layout = LayoutIn(spv::StorageClassStorageBuffer, TypeOf(first));
      EmitWithOperands(Action::kArrayLength, instruction, 1).words = {layout, Word(instruction, 2)};
      return true;
    }
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
    case spv::OpPtrDiff:
      EmitWithOperands(Action::kComparePointers, instruction, 0).words = {
          index_.Decoration(index_.TypeOf(first), spv::DecorationArrayStride).value_or(0)};
      return true;
    case spv::OpImageTexelPointer: {
      const Type& texel = *TypeOf(instruction.type()).element;
      const LayoutId layout = LayoutIn(spv::StorageClassImage, texel);
      EmitWithOperands(Action::kImage, instruction, 0).words = {layout};
      return true;
    }
    case spv::OpSampledImage:
    case spv::OpImageSampleExplicitLod:
    case spv::OpImageSampleProjExplicitLod:
    case spv::OpImageGather:
    case spv::OpImageRead:
    case spv::OpImageWrite:
    case spv::OpImageFetch:
    case spv::OpImageQuerySize:
    case spv::OpImageQuerySizeLod:
    case spv::OpImageQueryLevels:
    case spv::OpImageQuerySamples:
      EmitWithOperands(Action::kImage, instruction, 0);
      return true;
    default:
      return false;
  }
}

void Decoder::DecodeExtended(const Instruction& instruction) {
  const std::string_view set = index_.ExtendedSet(instruction);
  if (set == "NonSemantic.DebugPrintf") {
    EmitWithOperands(Action::kPrint, instruction, 3).reason =
        index_.Definition(Word(instruction, 2)).operands(0).text().c_str();
    return;
  }
  if (set.starts_with("NonSemantic.") || set.contains("DebugInfo")) return;
  const bool is_modf = current_.code == kGlsl + GLSLstd450Modf;
  if (!is_modf && current_.code != kGlsl + GLSLstd450Frexp)
    throw Unmodelled::Of(index_, instruction);
  // These two are their struct forms, with the second member stored through a pointer.
  const Value x = ValueOf(Word(instruction, 2));
  const Type* second = ValueOf(Word(instruction, 3)).type->element;
  if (!second) throw Unmodelled::Feature("Modf or Frexp through an untyped pointer");
  const Value parts = Allocate(program_.types.emplace_back(Type{.opcode = spv::OpTypeStruct,
                                                                .size = 2 * x.type->size,
                                                                .count = 2,
                                                                .members = {x.type, second}}));
  Step& step = Emit(Action::kFloat, parts);
  step.operands = {x};
  step.is_relaxed = IsRelaxed(instruction.result());
  step.operation = FindOperation(kGlsl + (is_modf ? GLSLstd450ModfStruct : GLSLstd450FrexpStruct));
  EmitCopy(ValueOf(instruction.result()), {parts.at, x.type});
  Store(Word(instruction, 3), {static_cast<uint32_t>(parts.at + x.type->size), second});
}

void Decoder::DecodeSynchronization(const Instruction& instruction) {
  const uint32_t opcode = instruction.opcode();
  const auto constant = [&](int operand) { return ConstantWord(Word(instruction, operand)); };
  const auto semantics = [&](int operand) {
    // spirv-val lets these bits through, but they have no meaning.
    constexpr uint32_t kReserved = 0xffff0021;
    if ((constant(operand) & kReserved) != 0)
      throw Unmodelled{"the memory semantics have a reserved bit"};
    return constant(operand);
  };
  if (IsAtomic(opcode)) {
    const bool compares = opcode == spv::OpAtomicCompareExchange;
    const std::vector<uint32_t> words = {constant(1), semantics(2), semantics(compares ? 3 : 2)};
    const Id type =
        opcode == spv::OpAtomicStore ? index_.TypeOf(Word(instruction, 3)) : instruction.type();
    if (TypeOf(type).size != 1)
      throw Unmodelled::Feature("atomics on vectors (SPV_NV_shader_atomic_fp16_vector)");
    const Value pointer = PointerFor(Word(instruction, 0), TypeOf(type));
    Step& step = EmitWithOperands(Action::kAtomic, instruction, compares ? 4 : 3);
    step.operands.insert(step.operands.begin(), pointer);
    step.words = words;
  } else if (opcode == spv::OpMemoryBarrier) {
    const std::vector<uint32_t> words = {constant(0), semantics(1)};
    Emit(Action::kFence).words = words;
  } else if (opcode == spv::OpControlBarrier) {
    const std::vector<uint32_t> words = {constant(1), semantics(2)};
    const bool is_subgroup = constant(0) == spv::ScopeSubgroup;
    program_.uses_subgroups |= is_subgroup;
    Emit(is_subgroup ? Action::kSubgroup : Action::kBarrier).words = words;
  } else {
    const bool has_scope =
        (opcode >= spv::OpGroupNonUniformElect && opcode <= spv::OpGroupNonUniformQuadSwap) ||
        opcode == spv::OpGroupNonUniformRotateKHR;
    if (!has_scope &&
        (opcode < spv::OpSubgroupBallotKHR || opcode > spv::OpSubgroupReadInvocationKHR)) {
      throw Unmodelled::Of(index_, instruction);
    }
    program_.uses_subgroups = true;
    EmitWithOperands(Action::kSubgroup, instruction, has_scope ? 1 : 0);
  }
}

void Decoder::DecodeInstruction(const Instruction& instruction) {
  if (const auto found = uniform_indices_.find(&instruction); found != uniform_indices_.end()) {
    for (const UniformValue& uniform : found->second) EmitUniform(uniform);
  }
  CheckReadOnly(instruction);
  if (DecodeValue(instruction) || DecodeMemory(instruction)) return;
  switch (instruction.opcode()) {
    case spv::OpLine:
      current_.line = Word(instruction, 1);
      return;
    case spv::OpNoLine:
      current_.line = 0;
      return;
    case spv::OpNop:
    case spv::OpSelectionMerge:
    case spv::OpLoopMerge:
      return;
    case spv::OpUndef:
      Emit(Action::kUninitialized, ValueOf(instruction.result()));
      return;
    case spv::OpPhi: {
      const Value result = ValueOf(instruction.result());
      return EmitCopy(result, entries_[instruction.result()].incoming);
    }
    case spv::OpFunctionCall:
      return DecodeCall(instruction);
    case spv::OpExtInst:
    case spv::OpExtInstWithForwardRefsKHR:
      return DecodeExtended(instruction);
    default:
      return DecodeSynchronization(instruction);
  }
}

}  // namespace sieve::reference
