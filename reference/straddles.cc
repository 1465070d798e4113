// Branches and indices that rounding leaves open. Only what depends on them is lost.

#include <algorithm>
#include <ranges>
#include <set>

#include "cases/scalars.h"
#include "reference/machine.h"
#include "reference/rules.h"
#include "reference/sets.h"

namespace sieve::reference {
namespace {

// The note of a pointer to one of several elements. Only a load may use it.
const NoteId kOneOfSeveralPlaces =
    BoundsNote::Make(BoundsNote::Kind::kIntegers, 64, 64, Certainty::kEstimated).ToId();

}  // namespace

// What the arms of a selection wrote. A place is a register, or bytes of a storage.
class Machine::Journal {
 public:
  Journal(Scalar* registers, Ledger& ledger) : registers_(registers), ledger_(ledger) {}

  // Call these before the write.
  void AddRegisters(uint32_t at, const Type& type) {
    ForEachScalar(type, [&](const Shape& shape) { Add({nullptr, at++, 0}, shape); });
  }
  void AddBytes(Storage& storage, uint64_t offset, const Shape& shape) {
    Add({&storage, offset, shape.width / 8U}, shape);
  }

  // Keeps what the first arm left, and puts back what was there before.
  void Undo() {
    for (Entry& entry : entries_) entry.other = Read(entry.place);
    for (const Entry& entry : entries_ | std::views::reverse) Write(entry.place, entry.before);
  }

  // Leaves in each place what either arm may have left there.
  void Merge(NoteId chooser) {
    std::vector<Scalar> merged;
    merged.reserve(entries_.size());
    for (const Entry& entry : entries_) {
      merged.push_back(Either(Read(entry.place), entry.other, entry.shape, chooser, ledger_));
    }
    for (size_t index = 0; index < merged.size(); ++index) {
      Write(entries_[index].place, merged[index]);
    }
  }

 private:
  struct Place {
    Storage* storage;
    uint64_t offset;
    uint32_t size;

    auto operator<=>(const Place&) const = default;
  };

  struct Entry {
    Place place;
    Shape shape;
    Scalar before;
    Scalar other;
  };

  void Add(const Place& place, const Shape& shape) {
    if (places_.insert(place).second) entries_.push_back({place, shape, Read(place), Read(place)});
  }

  Scalar Read(const Place& place) const {
    return place.storage ? place.storage->Read(place.offset, place.size, ledger_)
                         : registers_[place.offset];
  }

  void Write(const Place& place, const Scalar& scalar) const {
    if (place.storage) {
      place.storage->Write(place.offset, place.size, scalar);
    } else {
      registers_[place.offset] = scalar;
    }
  }

  Scalar* registers_;
  Ledger& ledger_;
  std::set<Place> places_;
  std::vector<Entry> entries_;
};

bool Machine::IsPlainSelection(uint32_t first, uint32_t merge) const {
  constexpr uint32_t kMaxSteps = 1000;
  if (merge < first || merge - first > kMaxSteps) return false;
  // The header's own branch may leave too.
  for (uint32_t place = first - 1; place < merge; ++place) {
    const Step& step = program_.steps[place];
    const auto stays_inside = [&](uint32_t target) { return target > place && target <= merge; };
    const bool is_jump = step.action == Action::kJump || step.action == Action::kBranch;
    // Vectors have no padding, and all their scalars are alike.
    const bool is_plain_store =
        step.action == Action::kStore && step.operands[1].type->shape.width >= 1 &&
        step.operands[1].type->opcode != spv::OpTypeMatrix && step.words[0] == 0;
    const bool is_plain = step.action <= Action::kMoved || step.action == Action::kLoad ||
                          step.action == Action::kAccessChain ||
                          step.action == Action::kSelection || step.action == Action::kMerge;
    if (is_jump ? !std::ranges::all_of(step.words, stays_inside) : !is_plain && !is_plain_store) {
      return false;
    }
  }
  return true;
}

void Machine::RunArm(uint32_t next, uint32_t merge, Journal& journal) {
  while (next != merge) {
    const Step& step = program_.steps[next++];
    ledger_.site.step = &step;
    ++world_.expected.steps;
    const Evaluation evaluation = {step, current_->registers, ledger_, program_.api};
    if (step.result.type) journal.AddRegisters(step.result.at, *step.result.type);
    if (step.action == Action::kJump) {
      next = step.words[0];
    } else if (step.action == Action::kBranch) {
      ledger_.Decide(evaluation.In(0).note, Ledger::kBranch);
      next = step.words[evaluation.In(0).bits == 0 ? 1 : 0];
    } else if (step.action == Action::kStore) {
      const Pointer pointer = Pointer::From(evaluation.In(0));
      const Type& type = evaluation.TypeIn(1);
      const Object& object = objects_[pointer.object];
      if (pointer.object == Pointer::kRegisters) {
        journal.AddRegisters(pointer.offset, type);
      } else if (object.storage) {
        // The arm that may not run is not checked for races.
        world_.expected.has_every_check = false;
        program_.layouts.ForEachScalar(
            pointer.layout, pointer.offset, [&](uint64_t at, uint32_t bytes) {
              Shape shape = type.shape;
              shape.width = bytes * 8;
              if (at + bytes > object.size) return;
              Claim(object, at, bytes);
              journal.AddBytes(*object.storage, object.offset + at, shape);
            });
      }
      Store(evaluation);
    } else if (step.action == Action::kLoad) {
      Load(evaluation);
    } else if (step.action == Action::kAccessChain) {
      AccessChain(evaluation);
    } else if (step.action <= Action::kMoved) {
      Evaluate(evaluation);
    }
  }
}

bool Machine::RunsBothArms(const Evaluation& evaluation) {
  const std::vector<uint32_t>& words = evaluation.step.words;
  const Scalar chooser = evaluation.In(0);
  if (evaluation.step.action != Action::kBranch || words.size() < 3 || world_.options.observe ||
      !ledger_.IsOpenBy(chooser.note, kRoundingDecides) ||
      !IsPlainSelection(current_->next, words[2])) {
    return false;
  }
  Journal journal(current_->registers, ledger_);
  // The bounds may be wider than any implementation's, so this arm proves nothing.
  ledger_.Speculate([&] { RunArm(words[chooser.bits == 0 ? 0 : 1], words[2], journal); });
  journal.Undo();
  RunArm(words[chooser.bits == 0 ? 1 : 0], words[2], journal);
  journal.Merge(chooser.note);
  ledger_.site.step = &evaluation.step;
  return true;
}

NoteId Machine::NoteOfIndex(const Evaluation& evaluation, size_t operand, const Pointer& base) {
  const Scalar& index = evaluation.In(operand);
  const std::optional<Range> range = RangeOf(index, evaluation.WidthIn(operand));
  const auto is_inside = [&](uint64_t bits) {
    Pointer pointer = base;
    return Descend(pointer, SignExtend(bits, evaluation.WidthIn(operand))) &&
           pointer.object == base.object &&
           (pointer.object == Pointer::kRegisters ||
            pointer.offset + program_.layouts[pointer.layout].extent <= objects_[base.object].size);
  };
  const bool is_element = operand == 1 && evaluation.step.words.size() > 1;
  if (!is_element && range && is_inside(range->least) && is_inside(range->least + range->span)) {
    return HasExactBits(index.note) ? 0 : kOneOfSeveralPlaces;
  }
  ledger_.Decide(index.note, "an address");
  return 0;
}

void Machine::LoadFromSeveral(const Evaluation& evaluation) {
  NoteId& note = evaluation.registers[evaluation.step.operands[0].at].note;
  // Other bounds are those of an inexact integer that was made a pointer.
  if (note != kOneOfSeveralPlaces) ledger_.Decide(note, "an address");
  const NoteId kept = std::exchange(note, 0);
  Load(evaluation);
  note = kept;
  // Only this element was checked for races.
  world_.expected.has_every_check = false;
  const NoteId open = ledger_.Open("float rounding decides which element is loaded");
  for (uint32_t component = 0; component < evaluation.CountOut(); ++component) {
    evaluation.Out(component).note = ledger_.Taint(open, evaluation.Out(component).note);
  }
}

}  // namespace sieve::reference
