// Types, constants, variables and execution modes.

#include <algorithm>

#include "cases/case.h"
#include "cases/grammar.h"
#include "cases/opcode_classes.h"
#include "cases/operations.h"
#include "cases/scalars.h"
#include "cases/text.h"
#include "reference/decoder.h"
#include "reference/evaluate.h"

namespace sieve::reference {
namespace {

constexpr uint64_t kMaxSharedBytes = 16 << 20;

Id InitializerOf(const Instruction& variable) {
  return Word(variable, variable.opcode() == spv::OpVariable ? 1 : 2);
}

}  // namespace

Decoder::Decoder(const Case& test_case, const Pipeline& pipeline, const ReferenceOptions& options,
                 Ledger& ledger, Program& program)
    : test_case_(test_case),
      pipeline_(pipeline),
      module_(test_case.modules(static_cast<int>(pipeline.module()))),
      observes_(options.observe),
      subgroup_size_(pipeline.subgroup_sizing() == Pipeline::REQUIRED
                         ? pipeline.required_subgroup_size()
                         : options.subgroup_size),
      other_matrix_mapping_(options.other_matrix_mapping),
      index_(module_),
      ledger_(ledger),
      program_(program),
      descriptors_(FindDescriptors(index_)) {
  program.module = pipeline.module();
  program.api = std::max(options.api, module_.environment().api());
  Id largest = module_.id_bound();
  ForEachInstruction(module_,
                     [&](const Instruction& one) { largest = std::max(largest, one.result()); });
  entries_.resize(largest + 1);
  is_decorated_.resize(largest + 1);
  for (const Instruction& note : module_.preamble()) {
    if (note.opcode() == spv::OpName) continue;
    for (const Operand& operand : note.operands()) {
      if (operand.id() <= largest) is_decorated_[operand.id()] = true;
    }
  }
}

void Decoder::Decode() {
  ledger_.site = {.module = program_.module};
  const Instruction* entry = index_.FindEntryPoint(pipeline_.entry_point());
  if (!entry) ledger_.Unsupported("the module has no such compute entry point");
  for (const Function& function : module_.functions()) {
    ForEachInFunction(function, [&](const Instruction& instruction) {
      const uint32_t opcode = instruction.opcode();
      program_.has_meetings |=
          opcode == spv::OpControlBarrier ||
          (opcode >= spv::OpGroupNonUniformElect && opcode <= spv::OpGroupNonUniformQuadSwap) ||
          (opcode >= spv::OpSubgroupBallotKHR && opcode <= spv::OpSubgroupReadInvocationKHR);
      for (const Operand& operand : instruction.operands()) {
        if (operand.id() < entries_.size()) entries_[operand.id()].is_mentioned = true;
      }
    });
  }
  ReadFloatModes(Word(*entry, 1));
  program_.steps.reserve(2 * entries_.size());
  program_.registers.reserve(3 * entries_.size());
  uniform_indices_ = FindUniformIndices(index_, descriptors_, program_.api);
  // Constructs are tracked for meetings, and they tell dynamic instances apart.
  program_.has_meetings |= !uniform_indices_.empty();
  DeclareAddresses();
  for (const Instruction& instruction : module_.globals()) Declare(instruction);
  ledger_.site = {.module = program_.module};
  LoosenConstants();
  try {
    ReadExecutionModes(Word(*entry, 1));
    Prepare(Word(*entry, 1));
  } catch (const Unmodelled& unmodelled) {
    ledger_.Unsupported(unmodelled.reason);
  }
  // The entry function comes first, after the steps that set up Private variables. Calls add to
  // the list.
  for (size_t next = 0; next < functions_.size();) DecodeFunction(*functions_[next++]);
  for (const auto& [step, word, id] : targets_)
    program_.steps[step].words[word] = entries_[id].place;
  ledger_.site = {.module = program_.module};
  DecodeMemoryModel();
  CheckAliasing();
  if (program_.layouts.size() > Pointer::kMaxLayouts ||
      program_.objects.size() > Pointer::kMaxObjects) {
    ledger_.Unsupported(
        "the module has too many types, descriptors or addressed buffers for the reference");
  }
}

void Decoder::EnterDeclaration(const Instruction& instruction) {
  current_.code = OperationCode(index_, instruction);
  current_.instruction = &instruction;
  ledger_.site = {.module = program_.module, .step = &current_};
}

const char* Decoder::Keep(const Unmodelled& unmodelled) {
  return program_.reasons.insert(unmodelled.reason).first->c_str();
}

void Decoder::Declare(const Instruction& instruction) {
  if (instruction.result() == 0) return;
  EnterDeclaration(instruction);
  try {
    if (instruction.type() == 0) {
      DeclareType(instruction);
    } else if (instruction.opcode() == spv::OpVariable ||
               instruction.opcode() == spv::OpUntypedVariableKHR) {
      DeclareVariable(instruction);
    } else {
      DeclareConstant(instruction);
    }
  } catch (const Unmodelled& unmodelled) {
    entries_[instruction.result()] = {.unmodelled = Keep(unmodelled)};
  }
}

void Decoder::DeclareType(const Instruction& instruction) {
  const Id id = instruction.result();
  Type type = {&instruction, instruction.opcode(), 1, index_.ShapeOf(id)};
  switch (type.opcode) {
    case spv::OpTypeVoid:
      type.size = 0;
      break;
    case spv::OpTypeFloat:
      if (instruction.operands_size() > 1 && Word(instruction, 1) == spv::FPEncodingBFloat16KHR) {
        type.shape = kBrainFloatShape;
        break;
      }
      [[fallthrough]];
    case spv::OpTypeInt:
      // A second operand of a float names another encoding.
      if (type.shape.width < 8 ||
          (type.opcode == spv::OpTypeFloat && instruction.operands_size() > 1)) {
        throw Unmodelled::Of(index_, instruction);
      }
      break;
    case spv::OpTypeBool:
    case spv::OpTypeImage:
    case spv::OpTypeSampler:
      break;
    case spv::OpTypeSampledImage:
      type.element = &TypeOf(Word(instruction, 0));
      break;
    case spv::OpTypePointer:
    case spv::OpTypeUntypedPointerKHR:
      if (Word(instruction, 0) == spv::StorageClassPhysicalStorageBuffer) {
        return CompleteAddressType(instruction);
      }
      if (type.opcode == spv::OpTypePointer) type.element = &TypeOf(Word(instruction, 1));
      break;
    case spv::OpTypeVector:
    case spv::OpTypeMatrix:
    case spv::OpTypeArray:
    case spv::OpTypeRuntimeArray:
      type.element = &TypeOf(Word(instruction, 0));
      type.count = Word(instruction, 1);
      if (type.opcode == spv::OpTypeMatrix) type.shape = type.element->shape;
      if (type.opcode == spv::OpTypeVector && type.element->shape == kBrainFloatShape) {
        type.shape = kBrainFloatShape;
        type.shape.count = type.count;
      }
      if (type.opcode == spv::OpTypeArray) type.count = ConstantWord(type.count);
      if (type.opcode == spv::OpTypeArray && static_cast<int32_t>(type.count) <= 0) {
        ledger_.GiveUp(Problem::Kind::kUndefinedBehaviour, "an array's length is not positive");
      }
      type.size = std::min(type.count * type.element->size, kMaxRegisters);
      type.has_relaxed_member = type.element->has_relaxed_member;
      break;
    case spv::OpTypeStruct:
      type.size = 0;
      for (const Operand& operand : instruction.operands()) {
        const Type& member = TypeOf(operand.id());
        type.size = std::min(type.size + member.size, kMaxRegisters);
        type.has_relaxed_member |=
            member.has_relaxed_member ||
            index_.MemberDecoration(id, type.count, spv::DecorationRelaxedPrecision).has_value();
        type.members.push_back(&member);
        ++type.count;
      }
      break;
    case spv::OpTypeCooperativeMatrixKHR:
      DeclareMatrixType(type);
      break;
    case spv::OpTypeFunction:
      return;
    default:
      throw Unmodelled::Of(index_, instruction);
  }
  entries_[id].value.type = &program_.types.emplace_back(std::move(type));
}

void Decoder::DeclareConstant(const Instruction& instruction) {
  const Id id = instruction.result();
  const Value value = entries_[id].value = Allocate(TypeOf(instruction.type()));
  const auto scalars = std::span(program_.registers).subspan(value.at);
  if (instruction.opcode() == spv::OpConstantNull) return;
  if (instruction.opcode() == spv::OpUndef) {
    std::ranges::fill(scalars, Scalar{0, ledger_.Undefined("OpUndef is used")});
    return;
  }
  std::optional<uint64_t> bits = index_.ConstantBits(id);
  const bool is_literal =
      instruction.opcode() == spv::OpConstant || instruction.opcode() == spv::OpSpecConstant;
  if (is_literal && value.type->shape == kBrainFloatShape) bits = Word(instruction, 0);
  if (bits) {
    const std::optional<uint32_t> spec_id = DecorationOf(id, spv::DecorationSpecId);
    for (const Specialization& given : pipeline_.specializations()) {
      if (given.id() == spec_id)
        bits = value.type->shape.width == 1 ? given.bits() != 0 : given.bits();
    }
    scalars[0].bits = *bits & WidthMask(value.type->shape.width);
    return;
  }
  Instruction computation = instruction;
  if (instruction.opcode() == spv::OpSpecConstantOp) {
    computation.set_opcode(current_.code = Word(instruction, 0));
    computation.mutable_operands()->DeleteSubrange(0, 1);
  }
  const size_t first = program_.steps.size();
  if (!DecodeValue(computation)) throw Unmodelled::Of(index_, instruction);
  if (IsRelaxed(id)) Emit(Action::kRelax, value);
  for (Step& step : std::span(program_.steps).subspan(first)) {
    // No constant holds an address.
    if (step.action == Action::kAddressArithmetic) {
      step.action = step.code == spv::OpBitcast ? Action::kBitcast : Action::kInteger;
    }
    ledger_.site = {program_.module, &step, program_.registers.data()};
    Evaluate({step, program_.registers.data(), ledger_, program_.api});
  }
  program_.steps.resize(first);
}

const Type& Decoder::PointeeOf(const Instruction& variable) const {
  return variable.opcode() == spv::OpVariable ? *TypeOf(variable.type()).element
                                              : TypeOf(Word(variable, 1));
}

void Decoder::DeclareVariable(const Instruction& variable) {
  Entry& entry = entries_[variable.result()];
  if (!entry.is_mentioned) return;
  entry.value = Allocate(TypeOf(variable.type()));
  entry.root = variable.result();
  entry.points_to_relaxed = IsRelaxed(variable.result());
  entry.is_read_only = index_.Decoration(variable.result(), spv::DecorationNonWritable).has_value();
  const auto descriptor = std::ranges::find(descriptors_, variable.result(), &Descriptor::variable);
  const uint32_t storage_class = Word(variable, 0);
  Pointer pointer;
  if (storage_class == spv::StorageClassPrivate || storage_class == spv::StorageClassInput) {
    return DeclareInRegisters(variable);
  }
  if (storage_class == spv::StorageClassWorkgroup) {
    pointer = DeclareShared(variable);
  } else if (descriptor != descriptors_.end()) {
    pointer = DeclareDescriptor(*descriptor);
  } else if (const auto heap = index_.Decoration(variable.result(), spv::DecorationBuiltIn)) {
    throw Unmodelled::Enumerant("BuiltIn", *heap);
  } else {
    throw Unmodelled::Enumerant("StorageClass", storage_class);
  }
  program_.registers[entry.value.at] = pointer.ToScalar();
  if (variable.opcode() == spv::OpVariable && pointer.object != shared_blocks_) {
    program_.objects[pointer.object].smallest_scalar =
        program_.layouts.SmallestScalarIn(pointer.layout);
  }
}

void Decoder::DeclareInRegisters(const Instruction& variable) {
  const Type& type = PointeeOf(variable);
  const Value place = Allocate(type);
  const Pointer pointer = {place.at, Pointer::kRegisters, LayoutIn(spv::StorageClassPrivate, type)};
  program_.registers[ValueOf(variable.result()).at] = pointer.ToScalar();
  if (Word(variable, 0) == spv::StorageClassInput) {
    const auto built_in = index_.Decoration(variable.result(), spv::DecorationBuiltIn);
    if (!built_in) throw Unmodelled::Feature("an Input variable that is no built-in");
    program_.uses_subgroups |= IsSubgroupBuiltIn(*built_in);
    program_.built_ins.push_back({*built_in, place, &variable});
  } else if (InitializerOf(variable) != 0) {
    EmitCopy(place, ValueOf(InitializerOf(variable)));
  } else {
    Emit(Action::kUninitialized, place);
  }
}

Pointer Decoder::DeclareShared(const Instruction& variable) {
  const Type& type = PointeeOf(variable);
  const bool is_block = index_.Decoration(type.declaration->result(), spv::DecorationBlock) &&
                        index_.HasCapability(spv::CapabilityWorkgroupMemoryExplicitLayoutKHR);
  const LayoutId layout = program_.layouts.Of(
      type, is_block ? Layouts::Packing::kExplicit : Layouts::Packing::kNatural, index_);
  if (program_.layouts[layout].extent > kMaxSharedBytes) {
    throw Unmodelled::Feature(Format("a shared variable of over {} bytes", kMaxSharedBytes));
  }
  uint32_t number = is_block ? shared_blocks_ : 0;
  if (number == 0) {
    number = program_.objects.size();
    const NoteId note = ledger_.Undefined("shared memory is read before it is written");
    program_.objects.push_back({.variable = &variable, .first_note = note});
    if (is_block) shared_blocks_ = number;
  }
  Program::Object& object = program_.objects[number];
  object.bytes = std::max(object.bytes, program_.layouts[layout].extent);
  if (InitializerOf(variable) != 0) object.first_note = 0;
  return {0, number, layout};
}

Pointer Decoder::DeclareDescriptor(const Descriptor& descriptor) {
  const size_t first = program_.objects.size();
  program_.objects.emplace_back();
  for (const Binding& binding : pipeline_.bindings()) {
    const bool is_push = binding.kind() == Binding::PUSH_CONSTANTS;
    if (is_push != (descriptor.kind == Binding::PUSH_CONSTANTS)) continue;
    if (!is_push && (binding.set() != descriptor.set || binding.binding() != descriptor.binding)) {
      continue;
    }
    // GL numbers each kind of binding apart.
    const bool may_differ = program_.api == VULKAN && (descriptor.kind == Binding::SAMPLER ||
                                                       descriptor.kind == Binding::SAMPLED_IMAGE);
    if (binding.kind() != descriptor.kind && !may_differ) continue;
    if (binding.element() >= Pointer::kMaxObjects) {
      throw Unmodelled::Feature(Format("an array of over {} descriptors", Pointer::kMaxObjects));
    }
    program_.objects.resize(std::max(program_.objects.size(), first + binding.element() + 1));
    program_.objects[first + binding.element()].binding = &binding;
  }
  const Type& declared = PointeeOf(index_.Definition(descriptor.variable));
  LayoutId layout = LayoutIn(spv::StorageClassUniform, TypeOf(descriptor.type));
  if (&declared != &TypeOf(descriptor.type)) {
    const bool is_combined = declared.element->opcode == spv::OpTypeSampledImage;
    if (declared.element != &TypeOf(descriptor.type) && !is_combined) {
      throw Unmodelled::Feature("an array of arrays of descriptors");
    }
    const uint32_t bound = program_.objects.size() - first;
    layout = program_.layouts.DescriptorArray(
        layout, declared.count == 0 ? bound : std::min(bound, declared.count));
  }
  return {0, static_cast<uint32_t>(first), layout};
}

void Decoder::ReadExecutionModes(Id entry) {
  using enum Program::Reconvergence;
  for (const Instruction& mode : module_.preamble()) {
    const bool has_ids = mode.opcode() == spv::OpExecutionModeId;
    if ((mode.opcode() != spv::OpExecutionMode && !has_ids) || Word(mode, 0) != entry) continue;
    switch (Word(mode, 1)) {
      case spv::ExecutionModeLocalSize:
      case spv::ExecutionModeLocalSizeId:
        for (int axis = 0; axis < 3; ++axis) {
          const uint32_t word = Word(mode, 2 + axis);
          program_.workgroup_size[axis] = has_ids ? ConstantWord(word) : word;
        }
        break;
      case spv::ExecutionModeSubgroupUniformControlFlowKHR:
        program_.reconvergence = std::max(program_.reconvergence, kWholeSubgroups);
        break;
      case spv::ExecutionModeMaximallyReconvergesKHR:
        program_.reconvergence = kMaximal;
        break;
      // ReadFloatModes has these.
      case spv::ExecutionModeDenormFlushToZero:
      case spv::ExecutionModeRoundingModeRTZ:
      case spv::ExecutionModeDenormPreserve:
      case spv::ExecutionModeSignedZeroInfNanPreserve:
      case spv::ExecutionModeRoundingModeRTE:
      case spv::ExecutionModeFPFastMathDefault:
        break;
      default:
        throw Unmodelled::Enumerant("ExecutionMode", Word(mode, 1));
    }
  }
  for (const Instruction& global : module_.globals()) {
    if (index_.Decoration(global.result(), spv::DecorationBuiltIn) != spv::BuiltInWorkgroupSize ||
        global.opcode() == spv::OpVariable) {
      continue;
    }
    for (int axis = 0; axis < 3; ++axis) {
      program_.workgroup_size[axis] = program_.registers[ValueOf(global.result()).at + axis].bits;
    }
  }
}

const Type& Decoder::TypeOf(Id type) const { return *ValueOf(type).type; }

Value Decoder::ValueOf(Id id) const {
  if (id < entries_.size() && entries_[id].value.type) return entries_[id].value;
  if (id < entries_.size() && entries_[id].unmodelled) throw Unmodelled{entries_[id].unmodelled};
  throw Unmodelled::Of(index_, index_.Definition(id));
}

Value Decoder::Allocate(const Type& type) {
  const size_t at = program_.registers.size();
  if (at + type.size >= kMaxRegisters) {
    throw Unmodelled::Feature(Format("local and private values of over {} scalars", kMaxRegisters));
  }
  program_.registers.resize(at + type.size);
  return {static_cast<uint32_t>(at), &type};
}

LayoutId Decoder::LayoutIn(uint32_t storage_class, const Type& type) {
  const bool in_registers = storage_class == spv::StorageClassFunction ||
                            storage_class == spv::StorageClassPrivate ||
                            storage_class == spv::StorageClassInput;
  return program_.layouts.Of(
      type, in_registers ? Layouts::Packing::kRegisters : Layouts::Packing::kExplicit, index_);
}

uint32_t Decoder::ConstantWord(Id id) const {
  const Scalar& constant = program_.registers[ValueOf(id).at];
  if (!constant.IsExact()) throw Unmodelled{"a length, scope or size is not a defined constant"};
  return std::min<uint64_t>(constant.bits, ~0U);
}

bool Decoder::IsRelaxed(Id id) const {
  return DecorationOf(id, spv::DecorationRelaxedPrecision).has_value();
}

void Decode(const Case& test_case, const Pipeline& pipeline, const ReferenceOptions& options,
            Ledger& ledger, Program& program) {
  Decoder(test_case, pipeline, options, ledger, program).Decode();
}

}  // namespace sieve::reference
