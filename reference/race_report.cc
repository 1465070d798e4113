// Words a race: both accesses, and what would have ordered them.

#include <algorithm>

#include "cases/text.h"
#include "reference/machine.h"
#include "reference/provenance.h"
#include "reference/source_lines.h"

namespace sieve::reference {
namespace {

// Of pairs of instructions, in one run.
constexpr size_t kMaxRaces = 64;

std::string_view ScopeName(Scope scope) {
  constexpr std::array<std::string_view, 4> kNames = {"Invocation", "Subgroup", "Workgroup",
                                                      "Device"};
  return kNames[static_cast<size_t>(scope)];
}

std::string_view ClassName(MemoryClass memory) {
  constexpr std::array<std::string_view, kMemoryClasses> kNames = {"buffer", "shared", "image"};
  return kNames[static_cast<size_t>(memory)];
}

std::string_view KindName(const Manner& manner) {
  if (manner.IsAtomic()) return manner.writes ? "atomic write" : "atomic read";
  return manner.writes ? "write" : "read";
}

// " of 'tile'", or nothing.
std::string NameOf(const Index& index, const Program& program, const MemoryOperation& operation) {
  const Id accessed =
      AccessedId(*program.steps[operation.step].instruction, operation.manner.writes);
  const std::string name = SourceName(index, TraceAccess(index, accessed));
  return name.empty() ? name : Format(" of '{}'", name);
}

// Two accesses that race, as the later one's invocation knows them.
class Diagnosis {
 public:
  Diagnosis(const MemoryModel& model, const Ordering& ordering, const Agent& agent,
            MemoryClass memory, const Access& earlier, const Manner& later)
      : model_(model),
        ordering_(ordering),
        agent_(agent),
        memory_(memory),
        first_(model.operations[earlier.operation].manner),
        second_(later),
        earlier_{earlier.invocation, earlier.time, Only(memory)},
        later_{agent.invocation, ordering.now(), Only(memory), &agent.seen},
        distance_(ordering.grid().Distance(earlier.invocation, agent.invocation)) {}

  std::string Text(bool has_barrier_between) const {
    if (first_.IsAtomic() && second_.IsAtomic()) {
      if (first_.atomic_bytes != second_.atomic_bytes) return "the atomics differ in size";
      return Format("an atomic has {} scope, and these invocations need {}",
                    ScopeName(std::min(first_.scope, second_.scope)), ScopeName(distance_));
    }
    const bool is_ordered = HappensBefore(earlier_, later_);
    std::vector<std::string> missing = {is_ordered ? "" : MissingOrder(has_barrier_between),
                                        MissingCoherence(is_ordered)};
    std::erase(missing, "");
    return Join(missing, ", and ");
  }

 private:
  bool Knows(const Clocks& clocks, size_t memory) const {
    return clocks[memory].TimeOf(earlier_.invocation) >= earlier_.time;
  }

  std::string MissingOrder(bool has_barrier_between) const {
    const auto own = static_cast<size_t>(memory_);
    const std::string_view name = ClassName(memory_);
    // Subgroup scope would do only at this subgroup size.
    const std::string_view scope = ScopeName(std::max(distance_, Scope::kWorkgroup));
    if (std::ranges::any_of(agent_.offers,
                            [&](const auto& one) { return Knows(one.clocks, own); })) {
      return Format("an acquire of {} memory with {} scope is missing", name, scope);
    }
    bool orders_others = false;
    for (size_t other = 0; other < kMemoryClasses; ++other)
      orders_others |= Knows(agent_.seen, other);
    if (orders_others) {
      return Format("the {} between them does not name {} memory in its semantics",
                    has_barrier_between ? "barrier" : "synchronization", name);
    }
    if (has_barrier_between) {
      return Format("the barrier between them does not release {} memory with {} scope", name,
                    scope);
    }
    const Scope release = model_.widest_release[own];
    if (distance_ != Scope::kDevice) {
      if (release == Scope::kSubgroup && distance_ == Scope::kWorkgroup) {
        return "a workgroup barrier is missing: Subgroup scope orders nothing between subgroups";
      }
      return model_.widest_atomic == Scope::kInvocation
                 ? "a barrier is missing"
                 : "a barrier, or a release and an acquire, is missing";
    }
    if (model_.widest_atomic == Scope::kInvocation) {
      return "no barrier orders two workgroups: that takes a second dispatch, or atomics that "
             "release and acquire";
    }
    const Scope narrowest = std::min({release, model_.widest_acquire[own], model_.widest_atomic});
    if (narrowest != Scope::kInvocation && narrowest != Scope::kDevice) {
      return Format("{} scope orders nothing between workgroups, which need Device scope",
                    ScopeName(narrowest));
    }
    return Format("a release {}of {} memory with Device scope is missing",
                  model_.widest_acquire[own] == Scope::kDevice && release != Scope::kDevice
                      ? ""
                      : "and an acquire ",
                  name);
  }

  std::string MissingCoherence(bool is_ordered) const {
    if (first_.is_private || second_.is_private) {
      return Format("{} private: {} (coherent or nonprivate) is missing",
                    first_.is_private && second_.is_private ? "both accesses are"
                    : first_.is_private                     ? "the other access is"
                                                            : "this access is",
                    memory_ == MemoryClass::kImage ? "NonPrivateTexel" : "NonPrivatePointer");
    }
    if (!first_.writes) return "";
    const bool is_available = is_ordered
                                  ? ordering_.IsAvailable(earlier_, first_.scope, memory_, later_)
                                  : std::max(first_.scope, model_.widest_availability) >= distance_;
    if (is_available && (second_.writes || second_.scope >= distance_)) return "";
    if (model_.is_legacy) return "the memory is not declared coherent, which two workgroups need";
    if (!is_available) {
      return Format("the write is not made available with {} scope (coherent, or MakeAvailable)",
                    ScopeName(distance_));
    }
    if (!is_ordered) return "";
    return Format("the write is not made visible with {} scope (coherent, or MakeVisible)",
                  ScopeName(distance_));
  }

  const MemoryModel& model_;
  const Ordering& ordering_;
  const Agent& agent_;
  const MemoryClass memory_;
  const Manner& first_;
  const Manner& second_;
  const Event earlier_;
  const Event later_;
  const Scope distance_;
};

}  // namespace

const Step& Machine::FirstAlike(uint32_t operation) {
  const Step*& first = first_alike_[operation];
  if (first) return *first;
  if (!index_) index_.emplace(world_.test_case.modules(static_cast<int>(program_.module)));
  const std::vector<MemoryOperation>& all = program_.memory_model.operations;
  const MemoryOperation& own = all[operation];
  first = &program_.steps[own.step];
  if (first->line == 0) return *first;
  const std::string name = NameOf(*index_, program_, own);
  const auto alike = std::ranges::find_if(all, [&](const MemoryOperation& one) {
    return program_.steps[one.step].line == first->line && one.manner == own.manner &&
           NameOf(*index_, program_, one) == name;
  });
  return *(first = &program_.steps[alike->step]);
}

void Machine::ReportRace(const Object& object, uint64_t offset, const Access& earlier,
                         uint32_t operation) {
  // The ledger tells pairs apart by the current step and one more.
  const Instruction* other = FirstAlike(earlier.operation).instruction;
  const Step* current = std::exchange(ledger_.site.step, &FirstAlike(operation));
  if (ledger_.pairs() < kMaxRaces && !ledger_.HasPair(other)) {
    ledger_.ReportRace(other, DescribeRace(object, offset, earlier, operation));
  }
  ledger_.site.step = current;
}

Race Machine::DescribeRace(const Object& object, uint64_t offset, const Access& earlier,
                           uint32_t operation) const {
  const MemoryModel& model = program_.memory_model;
  const MemoryOperation& first = model.operations[earlier.operation];
  const MemoryOperation& second = model.operations[operation];
  const auto site_of = [&](const MemoryOperation& one, uint32_t invocation) {
    const auto [x, y, z] = LocalId(invocation % workgroup_size_);
    const auto [i, j, k] = WorkgroupId(invocation / workgroup_size_);
    const Step& step = program_.steps[one.step];
    return Race::Access{
        .action = Format("{}{}", KindName(one.manner), NameOf(*index_, program_, one)),
        .instruction = InstructionText(step),
        .invocation = Format("invocation ({}, {}, {}) of workgroup ({}, {}, {})", x, y, z, i, j, k),
        .line = step.line,
        .source = SourceLineOf(world_.test_case.modules(static_cast<int>(program_.module)),
                               *step.instruction)};
  };
  const Workgroup& workgroup = *current_->workgroup;
  const bool has_barrier_between =
      earlier.invocation - workgroup.first_invocation < workgroup_size_ &&
      earlier.time < workgroup.time_of_barrier;
  const Diagnosis diagnosis(model, detector_->ordering(), current_->agent, object.memory, earlier,
                            second.manner);
  return {.place = Format("byte {} of {}", object.offset + offset,
                          object.resource ? "'" + object.resource->name() + "'" : "shared memory"),
          .later = site_of(second, current_->agent.invocation),
          .earlier = site_of(first, earlier.invocation),
          .cause = diagnosis.Text(has_barrier_between)};
}

}  // namespace sieve::reference
