// Atomic operations, and what their order leaves open.

#include "reference/atomics.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "reference/machine.h"
#include "reference/real.h"
#include "reference/rules.h"
#include "reference/sets.h"

namespace sieve::reference {
namespace {

constexpr uint32_t kGlsl = Operation::kGlsl;

// A place with more of either is read only at its latest value.
constexpr size_t kMaxWitnesses = 8;
constexpr size_t kMaxMessages = 16;

// Zero for an atomic that computes none.
uint32_t IntegerOperationOf(uint32_t opcode) {
  // clang-format off
  switch (opcode) {
    case spv::OpAtomicIIncrement: case spv::OpAtomicIDecrement:
    case spv::OpAtomicIAdd: case spv::OpAtomicISub: return spv::OpIAdd;
    case spv::OpAtomicSMin: return kGlsl + GLSLstd450SMin;
    case spv::OpAtomicUMin: return kGlsl + GLSLstd450UMin;
    case spv::OpAtomicSMax: return kGlsl + GLSLstd450SMax;
    case spv::OpAtomicUMax: return kGlsl + GLSLstd450UMax;
    case spv::OpAtomicAnd: return spv::OpBitwiseAnd;
    case spv::OpAtomicOr: return spv::OpBitwiseOr;
    case spv::OpAtomicXor: return spv::OpBitwiseXor;
    default: return 0;
  }
  // clang-format on
}

Scalar Updated(const Evaluation& evaluation, const Scalar& old, uint32_t width) {
  const uint32_t opcode = evaluation.step.code;
  Scalar value = evaluation.step.operands.size() > 1 ? evaluation.In(1) : Scalar{1};
  if (opcode == spv::OpAtomicISub || opcode == spv::OpAtomicIDecrement) value.bits = -value.bits;
  if (const uint32_t code = IntegerOperationOf(opcode)) {
    return {CombineIntegers(code, old.bits, value.bits, width),
            evaluation.ledger.Taint(old.note, value.note)};
  }
  if (opcode == spv::OpAtomicStore || opcode == spv::OpAtomicExchange) {
    const bool is_float = evaluation.TypeIn(1).shape.kind == Shape::Kind::kFloat;
    return is_float ? Arithmetic(evaluation.ledger, width).Moved(value) : value;
  }
  if (opcode == spv::OpAtomicCompareExchange) {
    Scalar chosen = old.bits == evaluation.In(2).bits ? value : old;
    const NoteId doubt = NoteOfEquality(old, evaluation.In(2), width, evaluation.ledger);
    if (doubt != 0) chosen.note = evaluation.ledger.Taint(doubt, chosen.note);
    return chosen;
  }
  const Arithmetic math(evaluation.ledger, width);
  const Real a = math.Read(old);
  const Real b = math.Read(value);
  return math.Write(opcode == spv::OpAtomicFAddEXT   ? math.Add(a, b)
                    : opcode == spv::OpAtomicFMinEXT ? math.Least(a, b)
                                                     : math.Greatest(a, b));
}

}  // namespace

uint8_t AtomicFamilyOf(uint32_t opcode) {
  constexpr std::array<uint32_t, 11> kFamilies = {
      spv::OpAtomicIAdd,    spv::OpAtomicSMin,    spv::OpAtomicUMin,   spv::OpAtomicSMax,
      spv::OpAtomicUMax,    spv::OpAtomicAnd,     spv::OpAtomicOr,     spv::OpAtomicXor,
      spv::OpAtomicFAddEXT, spv::OpAtomicFMinEXT, spv::OpAtomicFMaxEXT};
  if (IntegerOperationOf(opcode) == spv::OpIAdd) opcode = spv::OpAtomicIAdd;
  const auto found = std::ranges::find(kFamilies, opcode);
  return found == kFamilies.end() ? 0 : found - kFamilies.begin() + 1;
}

Contention::Place Machine::PlaceOf(const Object& object, uint64_t offset) const {
  // Both outlive this run, unlike the storage.
  const void* identity = object.resource;
  if (!identity) identity = program_.objects[&object - objects_.data()].variable;
  return {world_.dispatches, identity, object.offset + offset, current_->workgroup->barriers};
}

bool Machine::PausesAt(const Evaluation& evaluation) {
  if (std::exchange(current_->has_paused, false)) return false;
  if (!world_.schedule.is_exhaustive()) return world_.schedule.Pauses();
  const Pointer pointer = Pointer::From(evaluation.In(0));
  const auto rivalry = world_.contention.At(PlaceOf(objects_[pointer.object], pointer.offset));
  return rivalry && world_.contention.Matters(*rivalry);
}

const Machine::OlderValue* Machine::StaleValue(const Location& location) {
  const auto found = older_values_.find(location);
  if (found == older_values_.end()) return nullptr;
  const Agent& agent = current_->agent;
  const Event load = {agent.invocation, detector_->ordering().now(), kAllClasses, &agent.seen};
  const bool is_forbidden = std::ranges::any_of(
      found->second.witnesses, [&](const Event& witness) { return HappensBefore(witness, load); });
  return !is_forbidden && world_.schedule.ReadsStale() ? &found->second : nullptr;
}

void Machine::RecordAtomic(const Object& object, uint32_t offset, uint32_t operation,
                           const Scalar& old, const OlderValue* older) {
  const std::vector<MemoryOperation>& operations = program_.memory_model.operations;
  const Manner& manner = operations[operation].manner;
  const Workgroup& workgroup = *current_->workgroup;
  const RaceDetector::Place place = {*object.history, object.memory, object.offset + offset,
                                     manner.atomic_bytes};
  const Location location(object.storage, place.offset);
  if (world_.schedule.has_stale_reads() && manner.writes) {
    const Messages& messages = RaceDetector::MessagesAt(place);
    older_values_.erase(location);
    if (messages.size() <= kMaxMessages) older_values_[location] = {old, messages};
  }
  const RaceDetector::Findings& findings =
      detector_->RecordAtomic(current_->agent, operation, place, workgroup.time_of_barrier,
                              older ? &older->messages : nullptr);
  for (const Access& earlier : findings.races) ReportRace(object, offset, earlier, operation);
  for (const Access& rival : findings.rivals) {
    const Manner& other = operations[rival.operation].manner;
    Contention::Place contended = PlaceOf(object, offset);
    // A barrier without the right semantics leaves atomics unordered too.
    if (rival.invocation - workgroup.first_invocation >= workgroup_size_ ||
        rival.time < workgroup.time_of_barrier) {
      contended.barriers = Contention::kAcrossBarriers;
    }
    const bool commutes = manner.family != 0 && manner.family == other.family;
    world_.contention.Add(contended, {manner.writes && other.writes && !commutes,
                                      manner.is_result_used || other.is_result_used});
  }
  world_.expected.steps += detector_->TakeSteps();
  // A stale load counts too, so that a loop reads the old value only once.
  if (const auto found = older_values_.find(location); found != older_values_.end()) {
    std::vector<Event>& witnesses = found->second.witnesses;
    const uint32_t own = current_->agent.invocation;
    if (!std::ranges::contains(witnesses, own, &Event::invocation)) {
      witnesses.push_back({own, detector_->ordering().now() - 1, kAllClasses});
    }
    if (witnesses.size() > kMaxWitnesses) older_values_.erase(found);
  }
}

bool Machine::Atomic(const Evaluation& evaluation) {
  const Step& step = evaluation.step;
  const Manner& manner = program_.memory_model.operations[step.memory].manner;
  const uint32_t bytes = manner.atomic_bytes;
  const Object* object = Resolve(evaluation.In(0), bytes);
  if (!object) {
    if (manner.reads) evaluation.Out() = {0, ledger_.Undefined("an atomic is out of range")};
    return false;
  }
  const uint32_t offset = Pointer::From(evaluation.In(0)).offset;
  if (!world_.is_accessed.empty()) ListAccess(*object, offset, bytes);
  const Location location(object->storage, object->offset + offset);
  const OlderValue* older = manner.writes ? nullptr : StaleValue(location);
  Scalar old = older ? older->value : object->storage->Read(location.second, bytes, ledger_);
  Scalar updated = manner.writes ? Updated(evaluation, old, bytes * 8) : old;
  // A comparison that fails is a load, with semantics of its own.
  const bool fails = step.code == spv::OpAtomicCompareExchange && old.bits != evaluation.In(2).bits;
  if (object->history) RecordAtomic(*object, offset, step.memory + (fails ? 1 : 0), old, older);
  const std::optional<Contention::Rivalry> rivalry =
      world_.schedule.doubts() ? world_.contention.At(PlaceOf(*object, offset)) : std::nullopt;
  if (rivalry) {
    const NoteId open = ledger_.Open(kOrderOfAtomics);
    old.note = ledger_.Taint(old.note, open);
    if (rivalry->changes_total || step.code == spv::OpAtomicCompareExchange) {
      updated.note = ledger_.Taint(updated.note, open);
    }
  }
  if (manner.writes) object->storage->Write(location.second, bytes, updated);
  if (manner.reads) evaluation.Out() = old;
  if (updated.bits != old.bits) Wake(location);
  return manner.is_result_used && !older && Polls(location, old.bits);
}

}  // namespace sieve::reference
