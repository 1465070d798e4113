// Loads, stores and access chains whose pointers are exact, and stay within one object.

#include <algorithm>

#include "reference/lockstep.h"
#include "reference/vectorised.h"

namespace sieve::reference {
namespace {

constexpr size_t kMostPutOff = 512;
// So many notes can be looked through for what one lane's read of its own note costs.
constexpr uint64_t kNotesForRead = 8;

uint32_t Greatest(const Lanes& lanes, const uint32_t* words) {
  using Greater = decltype([](uint32_t first, uint32_t second) { return std::max(first, second); });
  return Vectorised<Greater>(
      lanes, [=, mask = lanes.mask.data()](size_t lane) { return mask[lane] & words[lane]; });
}

// The pointer that reaches farthest, if all are exact and differ only in their offsets.
std::optional<Pointer> Farthest(const LaneEvaluation& evaluation) {
  const uint32_t at = evaluation.At(0);
  LaneRegisters& registers = evaluation.registers;
  if (evaluation.step.words[0] != 0 || !registers.IsExact(at)) return std::nullopt;
  Pointer pointer = Pointer::From(registers.First(at));
  if (pointer.object == Pointer::kNowhere) return std::nullopt;
  if (registers.IsUniform(at)) return pointer;
  const Column& column = registers.ColumnOf(at);
  if (column.has_upper) return std::nullopt;
  pointer.offset = Greatest(evaluation.lanes, column.lower);
  return pointer;
}

template <uint32_t kSize>
void ReadBitsOfAll(std::string_view bytes, const uint32_t* offsets, const Lanes& lanes,
                   Column& out) {
  uint32_t* const lower = out.lower;
  out.has_upper = kSize > 4;
  for (const uint32_t lane : lanes.list) {
    const uint64_t bits = ReadBits(bytes, offsets[lane], kSize);
    lower[lane] = bits;
    if (kSize > 4) out.upper[lane] = bits >> 32;
  }
}

// Returns whether it leaves a lane.
template <uint32_t kSize>
bool ReadAll(Storage::Reader reader, uint64_t start, const uint32_t* offsets,
             const LaneEvaluation& evaluation, Column& out) {
  const auto [lower, upper, notes, reach, low, high] =
      std::tuple(out.lower, out.upper, out.notes, out.reach, out.low, out.high);
  bool leaves_some = false;
  NoteId all_notes = 0;
  for (const uint32_t lane : evaluation.lanes.list) {
    Scalar scalar;
    if (!reader.Read<kSize>(start + offsets[lane], scalar))
      evaluation.is_left[lane] = leaves_some = true;
    lower[lane] = scalar.bits;
    if (kSize > 4) upper[lane] = scalar.bits >> 32;
    all_notes |= notes[lane] = scalar.note;
    if (scalar.note == 0) continue;
    reach[lane] = scalar.reach;
    low[lane] = scalar.bounds.low;
    high[lane] = scalar.bounds.high;
  }
  out.has_upper = kSize > 4;
  out.has_notes = all_notes != 0;
  return leaves_some;
}

}  // namespace

bool Lockstep::IsInRegisters(const Step& step) const {
  return Pointer::From(registers_.First(step.operands[0].at)).object == Pointer::kRegisters;
}

bool Lockstep::MoveInRegisters(const Step& step) {
  const uint32_t at = step.operands[0].at;
  const bool stores = step.action == Action::kStore;
  const Value value = stores ? step.operands[1] : step.result;
  const auto place_in = [&](uint32_t lane) {
    const Pointer pointer = Pointer::From(registers_.Get(at, lane));
    if (pointer.object != Pointer::kRegisters ||
        pointer.offset + value.type->size > scratch_.size())
      throw GivenUp();
    return pointer.offset;
  };
  if (!registers_.IsExact(at)) {
    if (stores) throw GivenUp();
    return false;
  }
  if (stores) world_.expected.steps += value.type->size / 16 * active_.list.size();
  if (registers_.HasSameBits(at)) {
    const uint32_t place = place_in(active_.list[0]);
    for (uint32_t part = 0; part < value.type->size; ++part) {
      stores ? registers_.Copy(place + part, value.at + part)
             : registers_.Copy(value.at + part, place + part);
    }
    return true;
  }
  MakeResults(step.result);
  for (const uint32_t lane : active_.list) {
    const uint32_t place = place_in(lane);
    for (uint32_t part = 0; part < value.type->size; ++part) {
      stores ? registers_.PutInLane(place + part, lane, registers_.Get(value.at + part, lane))
             : results_[part]->Set(lane, registers_.Get(place + part, lane));
    }
  }
  work_ += 5 * value.type->size * active_.list.size();
  PutResults(step.result);
  return true;
}

// Where the greatest index is inside, all are.
LaneEvaluation::Left Lockstep::AccessChain(const LaneEvaluation& evaluation) {
  const Step& step = evaluation.step;
  std::optional<Pointer> farthest = Farthest(evaluation);
  if (!farthest || step.words.size() > 1) return Left::kAll;
  Column& out = *evaluation.results[0];
  // What is the same in all lanes, and what is not.
  uint32_t common = registers_.IsUniform(evaluation.At(0)) ? farthest->offset : 0;
  const uint32_t* varying =
      registers_.IsUniform(evaluation.At(0)) ? nullptr : evaluation.In(0).lower;
  for (size_t operand = 1; operand < step.operands.size(); ++operand) {
    const uint32_t at = evaluation.At(operand);
    const uint32_t width = step.operands[operand].type->shape.width;
    if (!registers_.IsExact(at)) return Left::kAll;
    const uint32_t before = farthest->offset;
    if (registers_.IsUniform(at)) {
      if (!machine_.Descend(*farthest, SignExtend(registers_.First(at).bits, width)))
        return Left::kAll;
      common += farthest->offset - before;
      continue;
    }
    const Layout& layout = program_.layouts[farthest->layout];
    const Column& indices = evaluation.In(operand);
    if (indices.has_upper || indices.only_upper != 0 || layout.kind > Layout::Kind::kArray ||
        !machine_.Descend(*farthest, SignExtend(Greatest(active_, indices.lower), width))) {
      return Left::kAll;
    }
    Vectorised(
        active_,
        [out = out.lower, indices = indices.lower, stride = static_cast<uint32_t>(layout.stride),
         earlier = varying ? varying : indices.lower, kept = varying ? ~0U : 0U](size_t lane) {
          out[lane] = (earlier[lane] & kept) + (indices[lane] * stride);
          return 0;
        });
    varying = out.lower;
  }
  if (common != 0 || varying != out.lower) {
    Vectorised(active_, [=, out = out.lower](size_t lane) {
      out[lane] = varying[lane] + common;
      return 0;
    });
  }
  out.only_upper = farthest->ToScalar().bits >> 32;
  return Left::kNone;
}

LaneEvaluation::Left Lockstep::Access(const LaneEvaluation& evaluation) {
  const Step& step = evaluation.step;
  const std::optional<Pointer> farthest = Farthest(evaluation);
  if (!farthest || world_.options.lists_accesses) return Left::kAll;
  const Machine::Object& object = machine_.objects_[farthest->object];
  const Layout& layout = program_.layouts[farthest->layout];
  const bool stores = step.action == Action::kStore;
  if (!object.storage || object.memory == MemoryClass::kImage ||
      layout.kind == Layout::Kind::kDescriptorArray ||
      farthest->offset + layout.extent > object.size || (stores && layout.bytes < layout.extent)) {
    return Left::kAll;
  }
  const uint32_t* offsets = evaluation.In(0).lower;
  const bool is_put_off =
      !stores && PutOffClaims(farthest->object, evaluation.In(0), farthest->layout);
  const bool has_no_notes = !stores && HasNoNotes(farthest->object);
  bool leaves_some = false;
  uint32_t component = 0;
  program_.layouts.ForEachScalar(farthest->layout, 0, [&](uint64_t at, uint32_t bytes) {
    if (!is_put_off) ClaimAll(farthest->object, offsets, at, bytes, stores);
    const uint64_t start = object.offset + at;
    if (!stores) {
      Column& out = *evaluation.results[component++];
      leaves_some |= WithConstantSize(bytes, [&]<uint32_t kSize> {
        if (!has_no_notes)
          return ReadAll<kSize>(Storage::Reader(*object.storage), start, offsets, evaluation, out);
        ReadBitsOfAll<kSize>(std::string_view(object.storage->bytes()).substr(start), offsets,
                             active_, out);
        return false;
      });
      return;
    }
    const Column& values = evaluation.In(1, component++);
    for (const uint32_t lane : active_.list) {
      const Scalar value = values.Get(lane);
      // The ledger wants to know where an open value is stored.
      if (object.resource && !value.IsExact() && !HasBounds(value.note))
        evaluation.is_left[lane] = leaves_some = true;
      object.storage->Write(start + offsets[lane], bytes, value);
    }
    work_ += kWorkOfStore * active_.list.size();
  });
  if (stores) world_.expected.steps += component / 16 * active_.list.size();
  return leaves_some ? Left::kSome : Left::kNone;
}

bool Lockstep::HasNoNotes(uint32_t object) {
  Shared& shared = shared_[object];
  if (shared.granules.empty()) return plan_.has_no_notes[object];
  // Between two writes, it is worth a look only once the reads have cost as much.
  const uint64_t bytes = machine_.objects_[object].size;
  if (const uint64_t before = std::exchange(shared.reads, shared.reads + active_.list.size());
      before * kNotesForRead <= bytes && shared.reads * kNotesForRead > bytes) {
    shared.has_no_notes = machine_.objects_[object].storage->HasNoNotes();
  }
  return shared.has_no_notes;
}

// Most reads are followed by a barrier before anything is written there, and then need no stamp.
bool Lockstep::PutOffClaims(uint32_t object, Column& offsets, LayoutId layout) {
  Shared& shared = shared_[object];
  if (shared.granules.empty() || shared.last_write >= unordered_[kShared] ||
      active_.list.size() != local_ids_.size() || shared.put_off.size() == kMostPutOff) {
    return false;
  }
  ++offsets.owners;
  shared.put_off.push_back({&offsets, layout, now_});
  return true;
}

void Lockstep::SettleClaims(Shared& shared, bool may_race) {
  for (const Shared::Read& read : shared.put_off) {
    if (may_race && read.time >= unordered_[kShared]) {
      program_.layouts.ForEachScalar(read.layout, 0, [&](uint64_t at, uint32_t bytes) {
        for (uint32_t lane = 0; lane < local_ids_.size(); ++lane) {
          AddStamp(shared, read.offsets->lower[lane] + at, bytes, now_ | lane, false);
        }
        work_ += 2 * local_ids_.size();
      });
    }
    registers_.Release(read.offsets);
  }
  shared.put_off.clear();
}

void Lockstep::BeginWrite(Shared& shared) {
  SettleClaims(shared, true);
  shared.last_write = now_;
  shared.reads = 0;
  shared.has_no_notes = false;
}

void Lockstep::AddStamp(Shared& shared, uint64_t offset, uint64_t bytes, Stamp own, bool writes) {
  for (uint64_t at = offset >> shared.shift; at <= (offset + bytes - 1) >> shared.shift; ++at) {
    if (!shared.granules[at].Add(own, writes, unordered_[kShared])) throw GivenUp();
  }
}

void Lockstep::ClaimAll(uint32_t object, const uint32_t* offsets, uint64_t more, uint32_t bytes,
                        bool writes) {
  Shared& shared = shared_[object];
  if (!shared.granules.empty()) {
    if (writes) BeginWrite(shared);
    for (const uint32_t lane : active_.list)
      AddStamp(shared, offsets[lane] + more, bytes, now_ | lane, writes);
    work_ += 2 * active_.list.size();
  } else if (plan_.claims_of[object]) {
    for (const uint32_t lane : active_.list)
      Claim(object, offsets[lane] + more, bytes, lane, writes);
    work_ += kWorkOfStore * active_.list.size();
  }
}

void Lockstep::Claim(uint32_t object, uint64_t offset, uint64_t bytes, uint32_t lane, bool writes) {
  const Machine::Object& place = machine_.objects_[object];
  if (Claims* claims = plan_.claims_of[object]) {
    rival_ = claims->Add(place.offset + offset, bytes, number_, now_ | lane, writes,
                         unordered_[static_cast<size_t>(place.memory)]);
    if (rival_) throw GivenUp();
  } else if (Shared& shared = shared_[object]; !shared.granules.empty()) {
    if (writes) BeginWrite(shared);
    AddStamp(shared, offset, bytes, now_ | lane, writes);
  }
}

void Lockstep::Claim(const Machine::Object& object, uint64_t offset, uint64_t bytes) {
  const Manner& manner = program_.memory_model.operations[world_.ledger.site.step->memory].manner;
  Claim(&object - machine_.objects_.data(), offset, bytes, accessor_, manner.writes);
}

}  // namespace sieve::reference
