#include "reference/lanes.h"

#include <numeric>

#include "reference/vectorised.h"

namespace sieve::reference {
namespace {

// Arrays of a power of two would all fall into the same sets of the cache.
constexpr uint32_t kGap = 16;

template <typename Word>
void BlendWords(Word* to, const Word* from, const Lanes& lanes, const uint32_t* mask) {
  Vectorised(lanes, [=](size_t lane) {
    const Word own = to[lane];
    const Word other = from[lane];
    to[lane] = mask[lane] != 0 ? other : own;
    return 0;
  });
}

bool EndsBlock(Action action) {
  return action >= Action::kJump && action <= Action::kUndefined && action != Action::kCall;
}

}  // namespace

LaneList FirstLanes(uint32_t count) {
  LaneList lanes(count);
  std::ranges::iota(lanes, uint16_t{0});
  return lanes;
}

void Lanes::Assign(LaneList lanes) {
  list = std::move(lanes);
  first = list.front() / kLanesInVector * kLanesInVector;
  end = (list.back() / kLanesInVector + 1) * kLanesInVector;
  std::fill(mask.begin() + first, mask.begin() + end, 0);
  for (const uint32_t lane : list) mask[lane] = ~0U;
}

Column::Column(uint32_t lanes)
    : size(lanes),
      words(size_t{4} * (lanes + kGap)),
      ends(size_t{2} * (lanes + kGap)),
      lower(words.data()),
      upper(lower + lanes + kGap),
      notes(reinterpret_cast<NoteId*>(upper + lanes + kGap)),
      reach(upper + (size_t{2} * (lanes + kGap))),
      low(ends.data()),
      high(low + lanes + kGap) {}

void Column::AddUpper() {
  if (!std::exchange(has_upper, true)) std::fill_n(upper, size, uint32_t{only_upper});
}

void Column::AddNotes() {
  if (!std::exchange(has_notes, true)) std::fill_n(notes, size, 0);
}

void Column::Fill(const Scalar& scalar) {
  has_upper = false;
  only_upper = scalar.bits >> 32;
  std::fill_n(lower, size, static_cast<uint32_t>(scalar.bits));
  has_notes = scalar.note != 0;
  if (!has_notes) return;
  std::fill_n(notes, size, NoteId{scalar.note});
  std::fill_n(reach, size, uint32_t{scalar.reach});
  std::fill_n(low, size, uint64_t{scalar.bounds.low});
  std::fill_n(high, size, uint64_t{scalar.bounds.high});
}

void Column::CopyFrom(const Column& other) {
  has_upper = other.has_upper;
  has_notes = other.has_notes;
  only_upper = other.only_upper;
  std::copy_n(other.lower, size, lower);
  if (has_upper) std::copy_n(other.upper, size, upper);
  if (!has_notes) return;
  std::copy_n(other.notes, size, notes);
  std::copy_n(other.reach, size, reach);
  std::ranges::copy(other.ends, low);
}

void Column::Blend(Column& other, const Lanes& lanes, const uint32_t* mask) {
  BlendWords(lower, other.lower, lanes, mask);
  if (has_upper || other.has_upper || only_upper != other.only_upper) {
    AddUpper();
    if (!other.has_upper) std::fill_n(other.upper, size, uint32_t{other.only_upper});
    BlendWords(upper, other.upper, lanes, mask);
  }
  if (other.has_notes) {
    AddNotes();
    BlendWords(notes, other.notes, lanes, mask);
    BlendWords(reach, other.reach, lanes, mask);
    BlendWords(low, other.low, lanes, mask);
    BlendWords(high, other.high, lanes, mask);
  } else if (has_notes) {
    // They mostly go from a variable one arm at a time.
    has_notes =
        Vectorised(0, size, [=, notes = notes, first = lanes.first, end = lanes.end](size_t lane) {
          const bool is_taken = (mask[lane] != 0) & (lane >= first) & (lane < end);
          const NoteId own = notes[lane];
          return notes[lane] = is_taken ? 0 : own;
        }) != 0;
  }
}

std::vector<uint8_t> FindTemporaries(const Program& program) {
  constexpr uint32_t kLasting = UINT32_MAX;
  // The block that first sets each register, from one.
  std::vector<uint32_t> homes(program.registers.size());
  uint32_t block = 1;
  const auto mention = [&](uint32_t at, uint64_t count, bool sets) {
    for (uint32_t& home : std::span(homes).subspan(at, count)) {
      home = home == block || (home == 0 && sets) ? block : kLasting;
    }
  };
  for (const Step& step : program.steps) {
    for (const Value& operand : step.operands) mention(operand.at, operand.type->size, false);
    for (size_t piece = 0; step.action == Action::kCopy && piece < step.words.size(); piece += 2) {
      mention(step.words[piece], step.words[piece + 1], false);
    }
    // Pointers reach a variable unseen, and two steps change their result in place.
    const bool sets = step.code != spv::OpVariable && step.code != spv::OpUntypedVariableKHR &&
                      step.action != Action::kRelax && step.action != Action::kMoved;
    if (step.result.type) mention(step.result.at, step.result.type->size, sets);
    if (EndsBlock(step.action)) ++block;
  }
  std::vector<uint8_t> is_temporary(homes.size());
  std::ranges::transform(homes, is_temporary.begin(),
                         [](uint32_t home) { return home != 0 && home != kLasting; });
  return is_temporary;
}

bool AreIdentical(const Scalar& first, const Scalar& second) {
  return first.bits == second.bits && first.note == second.note &&
         (first.note == 0 ||
          (first.reach == second.reach && first.bounds.low == second.bounds.low &&
           first.bounds.high == second.bounds.high));
}

LaneRegisters::LaneRegisters(const Program& program, uint32_t count,
                             std::span<const uint8_t> is_temporary, const Lanes& active)
    : program_(program),
      is_temporary_(is_temporary),
      active_(active),
      slots_(count),
      uniform_(count) {}

void LaneRegisters::Reset() {
  for (Slot& slot : slots_) Release(std::exchange(slot, {}).column);
  std::fill(std::ranges::copy(program_.registers, uniform_.begin()).out, uniform_.end(), Scalar());
}

bool LaneRegisters::IsExact(uint32_t at) const {
  if (IsUniform(at)) return uniform_[at].IsExact();
  const Column& column = *slots_[at].column;
  return !column.has_notes ||
         Vectorised(active_, [notes = column.notes, mask = active_.mask.data()](size_t lane) {
           return mask[lane] & (notes[lane] > 0 ? 1 : 0);
         }) == 0;
}

bool LaneRegisters::HasSameBits(uint32_t at) const {
  if (IsUniform(at)) return true;
  const auto are_same = [&](const uint32_t* words) {
    const uint32_t first = words[active_.list.front()];
    return first == words[active_.list.back()] &&
           Vectorised(active_, [=, mask = active_.mask.data()](size_t lane) {
             return mask[lane] & (words[lane] ^ first);
           }) == 0;
  };
  const Column& column = *slots_[at].column;
  return are_same(column.lower) && (!column.has_upper || are_same(column.upper));
}

Column& LaneRegisters::Fresh() {
  if (spare_.empty()) return columns_.emplace_back(active_.mask.size());
  Column& column = *spare_.back();
  spare_.pop_back();
  column.has_upper = column.has_notes = false;
  column.only_upper = 0;
  return column;
}

Column& LaneRegisters::Spread(uint32_t at) {
  Column& column = *(slots_[at].column = &Fresh());
  column.owners = 1;
  column.Fill(uniform_[at]);
  return column;
}

Column& LaneRegisters::Own(uint32_t at) {
  Column& shared = ColumnOf(at);
  slots_[at].is_uniform = false;
  if (shared.owners == 1) return shared;
  Column& own = *(slots_[at].column = &Fresh());
  own.owners = 1;
  own.CopyFrom(shared);
  Release(&shared);
  return own;
}

void LaneRegisters::Put(uint32_t at, Column& column) {
  ++column.owners;
  if (KeepsOthers(at)) {
    Own(at).Blend(column, active_, active_.mask.data());
    Release(&column);
  } else {
    Release(std::exchange(slots_[at], {&column, false}).column);
  }
}

void LaneRegisters::Put(uint32_t at, const Scalar& scalar) {
  if (!KeepsOthers(at)) return PutInAll(at, scalar);
  if (IsUniform(at) && AreIdentical(uniform_[at], scalar)) return;
  Column& column = Fresh();
  column.Fill(scalar);
  Put(at, column);
}

void LaneRegisters::PutInAll(uint32_t at, const Scalar& scalar) {
  uniform_[at] = scalar;
  Release(std::exchange(slots_[at], {}).column);
}

}  // namespace sieve::reference
