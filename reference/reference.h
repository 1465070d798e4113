// The CPU reference: computes a case's results, and whether the specifications fix them.

#ifndef REFERENCE_REFERENCE_H_
#define REFERENCE_REFERENCE_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "cases/case.pb.h"
#include "cases/limits.h"
#include "reference/race.h"

namespace sieve {

// How far the specifications fix one scalar, from most to least.
enum class Certainty : uint8_t {
  // These bits and no others.
  kExact,
  // A number within known bounds, which are the allowed set. The sign of a zero is open.
  kBounded,
  // A number whose bounds are only the likely set: within them is right, outside may be too.
  kEstimated,
  // Open to the implementation.
  kOpen,
  kUndefined,
  // Bytes between the members of a stored aggregate.
  kPadding,
};

// Bytes of a snapshot that are not exact. A number with bounds has an entry to itself.
struct Uncertainty {
  enum class Encoding : uint8_t { kFloat, kBrainFloat, kInteger };

  uint32_t resource;
  uint64_t offset;
  uint64_t size;
  Certainty certainty;
  // Of a float. Both are NaN if it may be any NaN.
  double lowest;
  double highest;
  Encoding encoding = Encoding::kFloat;
  // Whether the bounds say so little that the number does not count as compared.
  bool is_too_wide = false;
  // An integer is one of least_bits to least_bits + span, wrapping.
  uint64_t least_bits = 0;
  uint64_t span = 0;

  bool HasBounds() const {
    return certainty == Certainty::kBounded || certainty == Certainty::kEstimated;
  }
  // These are for a number with bounds.
  bool Holds(uint64_t bits) const;
  // The other must be of the same size and encoding; to be included, it must overlap.
  bool Overlaps(const Uncertainty& other) const;
  void Include(const Uncertainty& other);
  double ValueOf(uint64_t bits) const;
  std::string TextOf(uint64_t bits) const;
  // "1.5 to 1.75".
  std::string RangeText() const;
};

// Bytes of a snapshot that dispatches wrote.
struct WrittenRange {
  uint32_t resource;
  uint64_t offset;
  uint64_t size;
};

// Four bytes of a snapshot that are a word of an address. They are also listed as padding, since
// their bits depend on where a back end puts the target.
struct StoredAddress {
  uint32_t resource;
  uint64_t offset;
  uint32_t target;
  bool is_high_word;
};

// Why a case is not simply defined.
struct Problem {
  enum class Kind : uint8_t {
    // Voids the whole run.
    kUndefinedBehaviour,
    // Reached an output. Other bytes still count.
    kUndefinedOutput,
    // An open choice decided a branch or an address. No output counts.
    kOpenPath,
    // An open choice reached an output. Other bytes still count.
    kOpenOutput,
    // The outputs are what any likely implementation gives, but a difference proves nothing.
    kUnpromised,
    kStepLimit,
    kUnsupported,
  };

  Kind kind;
  // A short fixed phrase, such as "division by zero".
  std::string rule;
  // The rule, the instruction, its source line, the invocation and the operands' values.
  std::string detail;

  // Where the trouble starts: for an undefined or open value, the instruction that made it. Points
  // into the case that was run; null if there is no such instruction.
  const Instruction* instruction = nullptr;
  uint32_t module = 0;
  // Of a race: the other access, and the parts of the detail.
  const Instruction* other = nullptr;
  std::optional<Race> race;
  // The value did no harm until it decided a branch.
  bool is_at_branch = false;
};

// What one id held when a module ran.
struct Observation {
  // Its scalars at the first execution, in the order of a depth-first walk of its type.
  std::vector<uint64_t> first_value;
  // Whether every execution by every invocation gave that value.
  bool is_constant = true;
  // The least certain that any of its scalars ever was.
  Certainty certainty = Certainty::kExact;
};

// A dispatch that was too large to run whole.
struct WorkgroupSample {
  // Counts the case's dispatches from zero.
  uint32_t dispatch = 0;
  uint32_t run = 0;
  uint32_t all = 0;
  // The same for two samples of the same workgroups.
  uint64_t hash = 0;

  bool operator==(const WorkgroupSample&) const = default;
};

struct ReferenceOptions {
  // When a workgroup's invocations run together. A problem may then name another invocation.
  enum class Lockstep : uint8_t { kWhereItPays, kWherePossible, kNever };

  uint32_t subgroup_size = 8;
  // False if the device may pick another size, or assign lanes out of order. Whatever depends on
  // subgroups is then open.
  bool subgroups_are_known = true;
  // Whose precision rules apply, besides those of the module's own environment.
  Api api = VULKAN;
  // Below kMaxSteps it counts every step. From there on it counts only the steps of invocations
  // that run one by one, and a dispatch that would pass either limit is sampled.
  uint64_t step_limit = kMaxSteps;
  // Fills Expected::observations, at some cost.
  bool observe = false;
  // Shares a cooperative matrix's elements out among the lanes in a second way.
  bool other_matrix_mapping = false;
  Lockstep lockstep = Lockstep::kWhereItPays;
  // For invocations that run together. Work is counted, not timed; a unit takes about a nanosecond.
  uint64_t work_limit = 16'000'000'000;
  // Those of an earlier run, to take again.
  std::vector<WorkgroupSample> samples;
  // Fills Expected::accessed.
  bool lists_accesses = false;
  // Where the order of atomics may matter and there are too many orders to try all, some are tried.
  // That is slow, and never makes the case conclusive.
  bool samples_open_orders = true;
};

struct Expected {
  // One legal outcome: floats round to nearest, and invocations run in order.
  Outputs outputs;
  // For each snapshot, in order of resource and offset.
  std::vector<std::vector<Uncertainty>> uncertainties;

  // One for each pair that races, and at most one more for each instruction; the gravest first.
  // Empty if the case is defined and
  // conclusive. The run goes on past undefined behaviour where it can.
  std::vector<Problem> problems;
  // False if the run was given up; there are no outputs then.
  bool finished = false;

  uint64_t steps = 0;
  // The most loop iterations that one subgroup's invocations ran between them.
  uint64_t loop_iterations = 0;
  bool uses_subgroups = false;

  // For each module, by id: each value that was computed, and each label whose block ran.
  // Pointers and labels have no scalars.
  std::vector<std::unordered_map<uint32_t, Observation>> observations;

  // What the outputs rest on, in the words of reference/assumptions.h.
  std::set<std::string> assumes;

  // For each snapshot, what was written since the one before, in order of resource and offset.
  // Padding is left out.
  std::vector<std::vector<WrittenRange>> written;
  // Whether some instruction would write an output, if it ran.
  bool has_stores = false;
  // False if some check was left out or cut short.
  bool has_every_check = true;

  // For each snapshot; empty if no resource has an address.
  std::vector<std::vector<StoredAddress>> addresses;

  // What the workgroups outside these may write is open, and counts as written.
  std::vector<WorkgroupSample> samples;
  // As in ReferenceOptions::work_limit. Zero if all invocations ran one by one.
  uint64_t work = 0;
  // The words of resources that dispatches read or wrote, in order of resource and offset.
  std::vector<WrittenRange> accessed;

  bool IsConclusive() const { return problems.empty(); }
  // Whether the case was followed to its end, with every check on.
  bool IsComplete() const;
};

// The case must have passed CheckCase, and its modules must be compiled and valid.
Expected RunReference(const Case& test_case, const ReferenceOptions& options = {});

}  // namespace sieve

#endif  // REFERENCE_REFERENCE_H_
