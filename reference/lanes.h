// The registers of a workgroup whose invocations run together. Here each invocation is a lane.

#ifndef REFERENCE_LANES_H_
#define REFERENCE_LANES_H_

#include <algorithm>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "reference/program.h"
#include "reference/real.h"

namespace sieve::reference {

// In rising order.
using LaneList = std::vector<uint16_t>;

LaneList FirstLanes(uint32_t count);

// Loops over lanes start and end at multiples of this.
inline constexpr uint32_t kLanesInVector = 8;

// The lanes that run the current step.
struct Lanes {
  LaneList list;
  // Around the list.
  uint32_t first = 0;
  uint32_t end = 0;
  // For each lane between those: all ones if it is in the list, else zero.
  std::vector<uint32_t> mask;
  // Whether all the others have ended.
  bool are_all = true;

  void Assign(LaneList lanes);
};

// One register in every lane, with an array for each part of a Scalar. Registers share a column
// until one of them changes, so a copy costs nothing.
struct Column {
  explicit Column(uint32_t lanes);

  uint64_t Bits(uint32_t lane) const {
    return lower[lane] | (uint64_t{has_upper ? upper[lane] : only_upper} << 32);
  }
  Scalar Get(uint32_t lane) const {
    if (!has_notes) return {Bits(lane)};
    return {Bits(lane), notes[lane], reach[lane], {low[lane], high[lane]}};
  }
  void Set(uint32_t lane, const Scalar& scalar) {
    lower[lane] = scalar.bits;
    if (!has_upper && scalar.bits >> 32 != only_upper) AddUpper();
    if (has_upper) upper[lane] = scalar.bits >> 32;
    if (!has_notes && scalar.note == 0) return;
    if (!has_notes) AddNotes();
    notes[lane] = scalar.note;
    reach[lane] = scalar.reach;
    low[lane] = scalar.bounds.low;
    high[lane] = scalar.bounds.high;
  }
  void AddUpper();
  void AddNotes();
  void Fill(const Scalar& scalar);
  void CopyFrom(const Column& other);
  // Takes the other's scalars where the mask is not zero.
  void Blend(Column& other, const Lanes& lanes, const uint32_t* mask);

  uint32_t size;
  uint32_t owners = 0;
  // If not, the upper half of each lane's bits is `only_upper`, as for pointers into one array.
  bool has_upper = false;
  // If not, every note is zero.
  bool has_notes = false;
  uint32_t only_upper = 0;

  std::vector<uint32_t> words;
  std::vector<uint64_t> ends;
  uint32_t* lower;
  uint32_t* upper;
  NoteId* notes;
  uint32_t* reach;
  uint64_t* low;
  uint64_t* high;
};

// For each register, whether it is only used in the block that sets it.
std::vector<uint8_t> FindTemporaries(const Program& program);

// A register that is the same in all lanes is held once, and is called uniform.
class LaneRegisters {
 public:
  // A change touches only the active lanes, but for a temporary. Those past the program's are zero.
  LaneRegisters(const Program& program, uint32_t count, std::span<const uint8_t> is_temporary,
                const Lanes& active);

  // As a workgroup starts.
  void Reset();

  bool IsUniform(uint32_t at) const { return slots_[at].is_uniform; }
  Scalar Get(uint32_t at, uint32_t lane) const {
    return IsUniform(at) ? uniform_[at] : slots_[at].column->Get(lane);
  }
  // Of the first active lane.
  Scalar First(uint32_t at) const { return Get(at, active_.list[0]); }
  // These two look at the active lanes.
  bool IsExact(uint32_t at) const;
  bool HasSameBits(uint32_t at) const;
  // Its scalars must not be changed.
  Column& ColumnOf(uint32_t at) { return slots_[at].column ? *slots_[at].column : Spread(at); }

  // Without notes or upper bits. It is the caller's until it is put somewhere.
  Column& Fresh();
  // For whoever counted itself among a column's owners.
  void Release(Column* column) {
    if (column && --column->owners == 0) spare_.push_back(column);
  }
  void Put(uint32_t at, Column& column);
  void Put(uint32_t at, const Scalar& scalar);
  void Copy(uint32_t to, uint32_t from) {
    IsUniform(from) ? Put(to, uniform_[from]) : Put(to, *slots_[from].column);
  }
  // For where no other lane's value matters.
  void PutInAll(uint32_t at, const Scalar& scalar);
  void PutInLane(uint32_t at, uint32_t lane, const Scalar& scalar) { Own(at).Set(lane, scalar); }

 private:
  struct Slot {
    // A uniform register has one only once it was asked for.
    Column* column = nullptr;
    bool is_uniform = true;
  };

  bool KeepsOthers(uint32_t at) const { return !active_.are_all && !is_temporary_[at]; }
  Column& Spread(uint32_t at);
  // A column that no other register has.
  Column& Own(uint32_t at);

  const Program& program_;
  const std::span<const uint8_t> is_temporary_;
  const Lanes& active_;
  std::vector<Slot> slots_;
  std::vector<Scalar> uniform_;
  std::deque<Column> columns_;
  std::vector<Column*> spare_;
};

bool AreIdentical(const Scalar& first, const Scalar& second);

// One step for all active lanes at once. It may leave lanes to the plain evaluator.
struct LaneEvaluation {
  enum class Left : uint8_t { kNone, kSome, kAll };

  const Step& step;
  LaneRegisters& registers;
  const Lanes& lanes;
  // A fresh column for each component.
  std::span<Column* const> results;
  // For each lane, zero. For kSome, it is set where a lane is left.
  uint32_t* is_left;

  // A scalar operand stands for each component.
  uint32_t At(size_t operand, uint32_t component = 0) const {
    const Value& value = step.operands[operand];
    return value.at + (value.type->size == 1 ? 0 : component);
  }
  Column& In(size_t operand, uint32_t component = 0) const {
    return registers.ColumnOf(At(operand, component));
  }
};

LaneEvaluation::Left EvaluateIntegers(const LaneEvaluation& evaluation);
LaneEvaluation::Left EvaluateSelects(const LaneEvaluation& evaluation);
// The ledger is left as it is.
LaneEvaluation::Left EvaluateFloats(const LaneEvaluation& evaluation, Ledger& ledger);

// A * B + C, each row by row, with a lane for each sum. Those that it leaves to the plain rules are
// open, or missing.
std::vector<Real> MultiplyMatrices(const std::array<std::vector<Real>, 3>& operands,
                                   uint32_t columns, const Shape& shape, Ledger& ledger);

}  // namespace sieve::reference

#endif  // REFERENCE_LANES_H_
