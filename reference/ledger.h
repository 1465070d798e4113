// Keeps what is not certain about a run: the notes on values, and the problems.

#ifndef REFERENCE_LEDGER_H_
#define REFERENCE_LEDGER_H_

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "reference/address_notes.h"
#include "reference/assumptions.h"
#include "reference/bounds.h"
#include "reference/reference.h"
#include "reference/step.h"

namespace sieve::reference {

struct Note {
  Certainty certainty = Certainty::kExact;
  // Of a value with bounds.
  uint8_t width = 0;
  // Of an open or undefined value: its place among the causes.
  uint32_t cause = 0;
};

// What is being executed.
struct Site {
  uint32_t module = 0;
  const Step* step = nullptr;
  // Null while constants are evaluated.
  const Scalar* registers = nullptr;
  std::array<uint32_t, 3> workgroup = {};
  std::array<uint32_t, 3> local = {};
  bool in_invocation = false;
};

// Thrown to end a run, once the reason has been reported.
struct GivenUp {};

// "%12 = OpSDiv (line 7)".
std::string InstructionText(const Step& step);

// The gravest first.
void SortByGravity(std::vector<Problem>& problems);

class Ledger {
 public:
  static constexpr NoteId kPadding = 1;
  static constexpr std::string_view kBranch = "a branch";

  Ledger();

  Site site;

  // The id must not be negative.
  Note operator[](NoteId id) const {
    if (!HasBounds(id)) return notes_[id];
    return {BoundsNote::From(id).certainty(), static_cast<uint8_t>(BoundsNote::From(id).width())};
  }
  Certainty CertaintyOf(NoteId id) const {
    return HasExactBits(id) ? Certainty::kExact : (*this)[id].certainty;
  }

  // Notes for a value that the current instruction leaves open or undefined. Rules are literals.
  NoteId Open(std::string_view rule) { return Doubt(Certainty::kOpen, rule); }
  NoteId Undefined(std::string_view rule) { return Doubt(Certainty::kUndefined, rule); }

  bool IsOpenBy(NoteId note, std::string_view rule) const {
    return CertaintyOf(note) == Certainty::kOpen && causes_[notes_[note].cause].rule == rule;
  }

  // Runs a path that may not be taken, so that what goes wrong there is only an open choice.
  template <typename Path>
  void Speculate(Path run) {
    const bool was_open = std::exchange(path_is_open_, is_speculating_ = true);
    run();
    is_speculating_ = false;
    path_is_open_ =
        was_open || std::ranges::contains(problems_, Problem::Kind::kOpenPath, &Problem::kind);
  }
  bool is_speculating() const { return is_speculating_; }

  // Makes the notes of integers that hold addresses. They count as padding wherever bytes are
  // compared as they are.
  void AddAddressNotes(uint32_t resources);
  const AddressNotes& addresses() const { return addresses_; }

  // The note of an integer or boolean that depends on both values.
  NoteId Taint(NoteId first, NoteId second = 0) {
    return first <= 0 && second <= 0 ? 0 : TaintSlowly(first, second);
  }

  // Reports that a value decides something that must be certain, such as kBranch, if it is not.
  void Decide(NoteId note, std::string_view what) {
    if (!HasExactBits(note)) DecideSlowly(note, what);
  }
  // Remembers where an open or undefined value first left an invocation.
  void Stored(NoteId note);
  void ReachedOutput(NoteId note, std::string_view place);

  void Report(Problem::Kind kind, std::string_view rule, std::string_view more = {});
  // Whether no output counts any more.
  bool IsVoid() const {
    return path_is_open_ ||
           std::ranges::contains(problems_, Problem::Kind::kUndefinedBehaviour, &Problem::kind);
  }
  // Whether such a report on the current instruction would add nothing.
  bool HasReported(Problem::Kind kind) const;
  // Between the current instruction and another.
  void ReportRace(const Instruction* other, Race race);
  bool HasPair(const Instruction* other) const {
    return pairs_.contains(std::minmax(site.step->instruction, other));
  }
  size_t pairs() const { return pairs_.size(); }
  void Void(std::string_view rule, std::string_view more = {});
  [[noreturn]] void GiveUp(Problem::Kind kind, std::string_view rule, std::string_view more = {});
  [[noreturn]] void Unsupported(std::string_view what) {
    GiveUp(Problem::Kind::kUnsupported, what);
  }

  // Records that the outputs rest on something in reference/assumptions.h.
  void Assume(const char* assumption) { assumptions_.insert(assumption); }
  const std::set<const char*>& assumptions() const { return assumptions_; }

  // Whether zeros of both signs were compared. A compiler may then have taken one for the other.
  bool has_mixed_zeros = false;

  // The gravest first.
  std::vector<Problem> TakeProblems();

  // A copy for one of several threads. The forks take their notes from `common`, which starts as
  // another copy. A fork throws GivenUp for any problem but kUnpromised.
  Ledger Fork(Ledger& common, std::mutex& mutex) const;
  // For `common`, once the threads are done.
  void Absorb(std::span<Ledger* const> forks);
  // Where forks meet the same doubt or problem, the one at the lowest rank words it. It must not
  // fall.
  uint64_t rank = 0;

 private:
  struct Cause {
    std::string_view rule;
    std::string where;
    std::string stored;
    const Instruction* instruction;
    uint32_t module;
    uint64_t rank;
    uint64_t rank_of_store = UINT64_MAX;
  };

  NoteId Doubt(Certainty certainty, std::string_view rule);
  NoteId NoteFor(Certainty certainty, std::string_view rule, const Ledger& asker);
  NoteId TaintSlowly(NoteId first, NoteId second);
  void DecideSlowly(NoteId note, std::string_view what);
  // Null if the instruction already has a problem as grave.
  Problem* Add(Problem::Kind kind, const Instruction* instruction, uint32_t module);
  std::string SiteText() const;

  std::vector<Note> notes_;
  AddressNotes addresses_;
  std::vector<Cause> causes_;
  std::map<std::pair<const Instruction*, const char*>, NoteId> doubts_;
  std::vector<Problem> problems_;
  std::map<const Instruction*, size_t> problem_of_;
  std::set<std::pair<const Instruction*, const Instruction*>> pairs_;
  std::set<const char*> assumptions_;
  bool path_is_open_ = false;
  bool is_speculating_ = false;

  // Of a fork.
  Ledger* common_ = nullptr;
  std::mutex* mutex_ = nullptr;
  std::vector<uint64_t> problem_ranks_;
};

}  // namespace sieve::reference

#endif  // REFERENCE_LEDGER_H_
