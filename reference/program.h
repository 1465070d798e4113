// A pipeline, decoded once for all its dispatches.

#ifndef REFERENCE_PROGRAM_H_
#define REFERENCE_PROGRAM_H_

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <string>
#include <vector>

#include "reference/layout.h"
#include "reference/ledger.h"
#include "reference/memory_model.h"

namespace sieve::reference {

// Over all invocations that are alive at once: 512 MB.
inline constexpr uint64_t kMaxRegisters = 16 << 20;

struct Program {
  // What a pointer's object number stands for.
  struct Object {
    // Null for Workgroup memory, and for a descriptor that is not bound.
    const Binding* binding = nullptr;
    // These count only for Workgroup memory.
    const Instruction* variable = nullptr;
    uint64_t bytes = 0;
    NoteId first_note = 0;
    // Of a binding: whether some instruction may write to it.
    bool is_written = false;
    // In bytes, up to 4. Zero if pointers of any type may lead here.
    uint32_t smallest_scalar = 0;
  };

  struct BuiltIn {
    uint32_t which;
    Value place;
    const Instruction* variable;
  };

  // When invocations that took different branches are sure to meet again.
  enum class Reconvergence : uint8_t { kNever, kWholeSubgroups, kMaximal };

  uint32_t module = 0;
  Api api = VULKAN;
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  Reconvergence reconvergence = Reconvergence::kNever;
  // Whether invocations wait for each other, at a barrier or a subgroup operation.
  bool has_meetings = false;
  bool uses_subgroups = false;
  MemoryModel memory_model;

  std::deque<Type> types;
  Layouts layouts;
  // An invocation starts at the first. SPIR-V has no recursion, so each id has fixed registers.
  std::vector<Step> steps;
  // As an invocation starts: constants, and pointers to variables.
  std::vector<Scalar> registers;
  std::vector<Object> objects = std::vector<Object>(Pointer::kRegisters + 1);
  std::vector<BuiltIn> built_ins;
  // For each resource that has an address, its object; and the bindings that stand in for those.
  std::vector<uint32_t> addressed_objects;
  std::deque<Binding> address_bindings;
  // What the reasons of steps point into.
  std::set<std::string> reasons;

  // Whether a run without races may still show in which order its invocations went.
  bool DependsOnOrder() const {
    return std::ranges::any_of(steps, [](const Step& step) {
      return step.action == Action::kAtomic || step.action == Action::kPrint ||
             step.action == Action::kObserve;
    });
  }
};

// An instruction that is not modelled is reported only if it runs.
void Decode(const Case& test_case, const Pipeline& pipeline, const ReferenceOptions& options,
            Ledger& ledger, Program& program);

}  // namespace sieve::reference

#endif  // REFERENCE_PROGRAM_H_
