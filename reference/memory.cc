// Loads, stores and pointers.

#include <algorithm>

#include "cases/scalars.h"
#include "cases/text.h"
#include "reference/lockstep.h"

namespace sieve::reference {
namespace {

constexpr Pointer kDealtWith = {.offset = 1};
// The offset of a pointer that has left a buffer with robust access.
constexpr uint32_t kOutside = UINT32_MAX;
// Robust access may take a load so near one that is out of range for out of range too.
constexpr uint64_t kRobustReach = 16;
constexpr std::string_view kOutOfRange = "index out of range";

// An untyped pointer takes its layout from the instruction that uses it.
Pointer PointerIn(const Evaluation& evaluation) {
  Pointer pointer = Pointer::From(evaluation.In(0));
  if (evaluation.step.words[0] != 0) pointer.layout = evaluation.step.words[0];
  return pointer;
}

}  // namespace

bool Machine::IsGuarded(const Pointer& pointer) const {
  const Binding* binding = program_.objects[pointer.object].binding;
  return is_robust_ && binding != nullptr && binding->kind() != Binding::PUSH_CONSTANTS &&
         program_.layouts[pointer.layout].kind != Layout::Kind::kDescriptorArray;
}

void Machine::OutOfRange(const Pointer& pointer, std::string_view rule) {
  const bool is_guarded = IsGuarded(pointer);
  ledger_.Report(is_guarded ? Problem::Kind::kOpenPath : Problem::Kind::kUndefinedBehaviour, rule,
                 is_guarded ? "robust buffer access allows several results" : "");
}

const Machine::Object* Machine::Resolve(const Scalar& scalar, uint64_t extent) {
  ledger_.Decide(scalar.note, "an address");
  const Pointer pointer = Pointer::From(scalar);
  const Object& object = objects_[pointer.object];
  if (pointer.object == Pointer::kNowhere) {
    if (pointer.offset == 0 && scalar.IsExact()) ledger_.Void("a null pointer is used");
  } else if (!object.storage) {
    ledger_.Void("a descriptor is used that is not bound");
  } else if (pointer.offset + extent > object.size) {
    OutOfRange(pointer, "an access passes the end of the buffer");
  } else {
    return &object;
  }
  return nullptr;
}

void Machine::Load(const Evaluation& evaluation) {
  if (HasBounds(evaluation.In(0).note)) return LoadFromSeveral(evaluation);
  const Pointer pointer = PointerIn(evaluation);
  Scalar* next = evaluation.registers + evaluation.step.result.at;
  if (pointer.object == Pointer::kRegisters) {
    ledger_.Decide(evaluation.In(0).note, "an address");
    if (pointer.offset + evaluation.TypeOut().size <= program_.registers.size()) {
      std::copy_n(evaluation.registers + pointer.offset, evaluation.CountOut(), next);
    }
    return;
  }
  // An image or a sampler is the number of its object.
  if (Word(*evaluation.TypeIn(0).declaration, 0) == spv::StorageClassUniformConstant) {
    for (uint32_t element = 0; element < evaluation.CountOut(); ++element) {
      const bool exists = element == 0 || element < program_.layouts[pointer.layout].count;
      next[element] = Pointer{0, exists ? pointer.object + element : 0}.ToScalar();
    }
    return;
  }
  const Layout& layout = program_.layouts[pointer.layout];
  if (layout.kind == Layout::Kind::kDescriptorArray)
    ledger_.Unsupported("an array of buffers is loaded");
  if (const uint64_t size = objects_[pointer.object].size;
      pointer.offset + layout.extent > size && IsGuarded(pointer)) {
    ledger_.Decide(evaluation.In(0).note, "an address");
    if (pointer.offset == kOutside || pointer.offset < size + kRobustReach) {
      ledger_.Report(Problem::Kind::kUnpromised,
                     "robust buffer access may also replace loads within 16 bytes of one that is "
                     "out of range");
    }
    std::fill_n(
        next, evaluation.CountOut(),
        Scalar{0, ledger_.Open("robust buffer access gives a load out of range any value")});
    return;
  }
  const Object* object = Resolve(evaluation.In(0), layout.extent);
  if (!object) {
    std::fill_n(next, evaluation.CountOut(),
                Scalar{0, ledger_.Undefined("a load is out of range")});
    return;
  }
  program_.layouts.ForEachScalar(pointer.layout, pointer.offset, [&](uint64_t at, uint32_t bytes) {
    Record(*object, at, bytes);
    *next++ = object->storage->Read(object->offset + at, bytes, ledger_);
  });
}

void Machine::Store(const Evaluation& evaluation) {
  const Pointer pointer = PointerIn(evaluation);
  const Scalar* next = evaluation.registers + evaluation.step.operands[1].at;
  const uint64_t count = evaluation.TypeIn(1).size;
  world_.expected.steps += count / 16;
  if (pointer.object == Pointer::kRegisters) {
    ledger_.Decide(evaluation.In(0).note, "an address");
    if (pointer.offset + count <= program_.registers.size()) {
      std::copy_n(next, count, evaluation.registers + pointer.offset);
    }
    return;
  }
  const Layout& layout = program_.layouts[pointer.layout];
  const Object* object = Resolve(evaluation.In(0), layout.extent);
  if (!object) return;
  // The gaps in a column of a row-major matrix hold the other columns.
  if (layout.bytes < layout.extent && layout.kind != Layout::Kind::kVector) {
    Claim(*object, pointer.offset, layout.extent);
    object->storage->Mark(object->offset + pointer.offset, layout.extent, Ledger::kPadding);
  }
  program_.layouts.ForEachScalar(pointer.layout, pointer.offset, [&](uint64_t at, uint32_t bytes) {
    Record(*object, at, bytes);
    if (object->resource && !next->IsExact()) ledger_.Stored(next->note);
    object->storage->Write(object->offset + at, bytes, *next++);
  });
}

bool Machine::Descend(Pointer& pointer, int64_t index) {
  const Layout& layout = program_.layouts[pointer.layout];
  uint64_t offset = pointer.offset;
  if (layout.kind == Layout::Kind::kStruct) {
    if (index < 0 || index >= std::ssize(layout.members)) return false;
    offset += layout.members[index].offset;
    pointer.layout = layout.members[index].layout;
  } else {
    if (index < 0 || index > INT32_MAX || (layout.count != 0 && index >= layout.count))
      return false;
    offset += index * layout.stride;
    pointer.layout = layout.element;
    const Object& object = objects_[pointer.object];
    if (layout.kind == Layout::Kind::kDescriptorArray) {
      pointer.object += index;
    } else if (layout.count == 0 && object.storage && offset >= object.size &&
               !IsGuarded(pointer)) {
      return false;
    }
  }
  pointer.offset = offset;
  return offset <= UINT32_MAX;
}

// With its calls inlined the pointer stays in a register. In memory, reading it whole after writing
// a field stalls the processor.
[[gnu::flatten]] void Machine::AccessChain(const Evaluation& evaluation) {
  const Step& step = evaluation.step;
  Pointer pointer = PointerIn(evaluation);
  const LayoutId declared = Pointer::From(evaluation.In(0)).layout;
  if (step.words[0] != 0 && program_.layouts[declared].kind == Layout::Kind::kDescriptorArray) {
    pointer.layout = declared;
  }
  NoteId note = HasBounds(evaluation.In(0).note) ? evaluation.In(0).note : 0;
  if (note == 0) ledger_.Decide(evaluation.In(0).note, "an address");
  if (pointer.object == Pointer::kNowhere && pointer.offset == 0)
    ledger_.Void("a null pointer is used");
  for (size_t operand = 1; operand < step.operands.size() && pointer.object != Pointer::kNowhere &&
                           pointer.offset != kOutside;
       ++operand) {
    if (!evaluation.In(operand).IsExact()) {
      note = std::max(note, NoteOfIndex(evaluation, operand, Pointer(pointer)));
    }
    const int64_t index = SignExtend(evaluation.In(operand).bits, evaluation.WidthIn(operand));
    bool is_inside = true;
    if (operand > 1 || step.words.size() == 1) {
      is_inside = Descend(pointer, index);
    } else if (index != 0) {
      const Object& object = objects_[pointer.object];
      const Layout& layout = program_.layouts[pointer.layout];
      // Workgroup memory without a layout of its own has ours.
      const bool is_explicit =
          step.words[1] != 0 && (object.resource || layout.bytes != layout.extent);
      const auto offset =
          pointer.offset + (__int128{index} * (is_explicit ? step.words[1] : layout.extent));
      is_inside = offset >= 0 && offset < object.size;
      pointer.offset = static_cast<uint32_t>(offset);
    }
    if (!is_inside && IsGuarded(pointer)) {
      pointer.offset = kOutside;
    } else if (!is_inside) {
      if (evaluation.In(operand).IsExact()) OutOfRange(pointer, kOutOfRange);
      pointer = kDealtWith;
    }
  }
  evaluation.Out() = {pointer.ToScalar().bits, note};
}

void Machine::ArrayLength(const Evaluation& evaluation) {
  const Pointer pointer = PointerIn(evaluation);
  evaluation.Out() = {};
  const Object* object = Resolve(evaluation.In(0), 0);
  if (!object) return;
  const Layout::Member& array = program_.layouts[pointer.layout].members[evaluation.step.words[1]];
  const uint64_t start = pointer.offset + array.offset;
  const uint64_t stride = std::max<uint64_t>(program_.layouts[array.layout].stride, 1);
  evaluation.Out().bits = (object->size - std::min(start, object->size)) / stride;
  if (start > object->size)
    evaluation.Out().note = ledger_.Open("a buffer ends before its array starts");
}

void Machine::ComparePointers(const Evaluation& evaluation) {
  const Pointer first = Pointer::From(evaluation.In(0));
  const Pointer second = Pointer::From(evaluation.In(1));
  const Object& a = objects_[first.object];
  const Object& b = objects_[second.object];
  const auto distance = static_cast<int64_t>(a.offset + first.offset - b.offset - second.offset);
  Scalar result = {0, ledger_.Taint(evaluation.In(0).note, evaluation.In(1).note)};
  if (evaluation.step.code != spv::OpPtrDiff) {
    const bool are_equal = a.storage == b.storage && distance == 0 &&
                           (a.storage != nullptr || first.object == second.object);
    result.bits = are_equal == (evaluation.step.code == spv::OpPtrEqual) ? 1 : 0;
  } else if (first.object != second.object || first.object == Pointer::kNowhere) {
    ledger_.Void("the difference of pointers into different objects");
  } else {
    const bool is_explicit = evaluation.step.words[0] != 0 && a.resource != nullptr;
    const uint64_t stride =
        is_explicit ? evaluation.step.words[0] : program_.layouts[first.layout].extent;
    result.bits =
        distance / std::max<int64_t>(stride, 1) & WidthMask(evaluation.TypeOut().shape.width);
  }
  evaluation.Out() = result;
}

void Machine::Claim(const Object& object, uint64_t offset, uint64_t bytes) {
  if (lockstep_) lockstep_->Claim(object, offset, bytes);
}

void Machine::ListAccess(const Object& object, uint64_t offset, uint64_t bytes) {
  if (!object.resource) return;
  std::vector<bool>& words = world_.is_accessed[object.storage - world_.storage.data()];
  offset += object.offset;
  for (uint64_t word = offset / 4; word * 4 < offset + bytes; ++word) words[word] = true;
}

void Machine::Record(const Object& object, uint64_t offset, uint64_t bytes) {
  if (!world_.is_accessed.empty()) ListAccess(object, offset, bytes);
  Claim(object, offset, bytes);
  if (!object.history || ledger_.is_speculating()) return;
  const uint32_t operation = ledger_.site.step->memory;
  const RaceDetector::Place place = {*object.history, object.memory, object.offset + offset, bytes};
  for (const Access& earlier : detector_->Record(current_->agent, operation, place).races) {
    ReportRace(object, offset, earlier, operation);
  }
  world_.expected.steps += detector_->TakeSteps();
}

}  // namespace sieve::reference
