// Runs one dispatch. machine.cc holds control flow, and scheduler.cc decides who runs; memory.cc,
// atomics.cc, images.cc and subgroups.cc each hold the steps that they are named for.

#ifndef REFERENCE_MACHINE_H_
#define REFERENCE_MACHINE_H_

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "reference/evaluate.h"
#include "reference/program.h"
#include "reference/races.h"
#include "reference/schedule.h"
#include "reference/storage.h"
#include "reference/texels.h"
#include "reference/uniformity.h"

namespace sieve::reference {

// What outlives a dispatch.
struct World {
  const Case& test_case;
  const ReferenceOptions& options;
  Schedule& schedule;
  Contention& contention;
  // One for each resource.
  std::vector<Storage>& storage;
  Ledger ledger;
  Expected expected;
  // How many have run, and how many follow the current one.
  uint32_t dispatches = 0;
  uint32_t later_dispatches = 0;
  // The options' limit, and the steps that do not count towards it.
  uint64_t step_limit = options.step_limit;
  // Those that had to be run again one invocation at a time.
  std::set<const Program*> unfit_for_lockstep;
  // For each word of each resource, if the options ask for that.
  std::vector<std::vector<bool>> is_accessed;
};

class Lockstep;

// Where a branch or a switch leads.
uint32_t TargetOf(const Step& step, uint64_t chooser);

// What a step counts towards the limit. Large values cost more than one.
inline uint64_t CostOf(const Step& step) {
  return 1 + (step.result.type ? step.result.type->size / 16 : 0);
}

// Adds DebugPrintf's line to the outputs.
void Print(const Evaluation& evaluation, Outputs& outputs);

class Machine {
 public:
  // Gives up if the dispatch cannot run.
  Machine(World& world, const Program& program, const Pipeline& pipeline, const Dispatch& dispatch);

  // If it must sample the workgroups, it takes the suspects too.
  void Run(std::span<const uint32_t> suspects);

  uint32_t workgroup_size() const { return workgroup_size_; }
  uint32_t workgroup_count() const { return workgroup_count_; }
  // By binding and OpTypeImage.
  using ImageViews = std::map<std::pair<const Binding*, const Instruction*>, ImageView>;
  const ImageViews& image_views() const { return image_views_; }

 private:
  friend class Lockstep;

  // A call or a construct that an invocation is inside.
  struct Frame {
    enum class Kind : uint8_t { kCall, kLoop, kSelection };

    Kind kind;
    uint32_t place;
    uint32_t iteration = 0;
    // The invocation's `branches_since_merge` on entering.
    uint64_t branches = 0;
  };

  // Where an atomic acts.
  using Location = std::pair<const Storage*, uint64_t>;

  // What an invocation's atomic instruction read the last time.
  struct Poll {
    uint32_t step = 0;
    Location location;
    uint64_t bits = 0;
    uint32_t repeats = 0;
    // The invocation's fingerprint then, and whether it was the same the time before.
    uint64_t state = 0;
    bool is_stuck = false;
  };

  // What shows that an invocation only waits.
  struct Spin {
    std::vector<Poll> polls;
    uint32_t all_polls = 0;
    // Once it is parked: where a change wakes it. Null if it only lets others go first.
    Location awaited;
    // As for a poll, at the header of any loop.
    uint32_t iterations = 0;
    uint64_t state = 0;
    bool is_idle = false;
  };

  // kPaused is before an atomic, so that others may go first; kMeeting at a subgroup operation.
  enum class State : uint8_t { kReady, kPaused, kParked, kMeeting, kAtBarrier, kEnded };

  struct Subgroup {
    // How many lanes are in those states.
    uint32_t ready = 0;
    uint32_t meeting = 0;
    uint64_t loop_iterations = 0;
  };

  struct Workgroup;

  struct Invocation {
    uint32_t index = 0;
    Scalar* registers = nullptr;
    uint32_t next = 0;
    State state = State::kEnded;
    bool has_paused = false;
    Workgroup* workgroup = nullptr;
    Subgroup* subgroup = nullptr;
    std::vector<Frame> frames;
    // Hashes of the branches taken since the last workgroup barrier. The second leaves out those
    // inside constructs that have merged.
    uint64_t branches = 0;
    uint64_t branches_since_merge = 0;
    Agent agent;
    Spin spin;
  };

  // A Workgroup variable.
  struct Shared {
    Storage storage;
    History history;
  };

  struct Workgroup {
    std::array<uint32_t, 3> id = {};
    // As Grid numbers them.
    uint32_t first_invocation = 0;
    std::vector<Invocation> invocations;
    // In which they start, and leave a barrier. Empty for their own.
    std::vector<uint32_t> order;
    std::vector<Subgroup> subgroups;
    std::vector<Shared> shared;
    FirstValues first_values;
    uint32_t at_barrier = 0;
    uint32_t ended = 0;
    // How many it has passed, and when the last.
    uint32_t barriers = 0;
    uint32_t time_of_barrier = 0;
  };

  // What a location held before its latest atomic write.
  struct OlderValue {
    Scalar value;
    Messages messages;
    // That write, and the reads of it. Whoever comes after one of them cannot read this value.
    std::vector<Event> witnesses;
  };

  struct Object {
    // Null if nothing is bound.
    Storage* storage = nullptr;
    uint64_t offset = 0;
    uint64_t size = 0;
    MemoryClass memory = MemoryClass::kBuffer;
    const Resource* resource = nullptr;
    // Null if nothing can race there.
    History* history = nullptr;
  };

  using Group = std::span<Invocation* const>;

  // machine.cc
  void CheckSizes();
  // Until the invocation ends or must wait.
  State Advance(Invocation& invocation);
  // For the steps that neither branch nor wait.
  void Execute(const Evaluation& evaluation);
  NoteId UninitializedNote(const Step& step);
  void Branch(const Evaluation& evaluation);
  void Track(const Step& step);
  void Observe(const Evaluation& evaluation);
  void Enter(Invocation& invocation);
  std::array<uint32_t, 3> LocalId(uint32_t index) const;
  std::array<uint32_t, 3> WorkgroupId(uint32_t number) const;
  uint32_t SubgroupCount() const { return ((workgroup_size_ - 1) / subgroup_size_) + 1; }
  void PrepareHistories();

  // scheduler.cc
  void RunWorkgroups(std::span<const uint32_t> suspects);
  uint64_t RegistersOfWorkgroup() const;
  // Between two workgroups: turns to a sample if the rest would pass the limit, and ends one in
  // time.
  void PlanWorkgroups(std::span<const uint32_t> suspects);
  void StartWorkgroup();
  void ResetShared(Workgroup& workgroup);
  void EndWorkgroup(Workgroup& workgroup);
  void MakeReady(Invocation& invocation);
  void MakeAllReady(Workgroup& workgroup);
  void Start(Invocation& invocation);
  void Resume(Invocation& invocation);
  // Lets the earliest lanes meet, unless another may still join them.
  void GatherLanes(Workgroup& workgroup, uint32_t subgroup, bool leaves_spinners);
  void PassBarrier(Workgroup& workgroup);
  void Synchronize(Group group, Scope execution, bool is_whole);
  // Which of two waiting invocations comes first in the program's execution.
  static std::strong_ordering Compare(const Invocation& first, const Invocation& second);
  uint64_t Fingerprint(const Invocation& invocation);
  // These two say whether to park: after an atomic that read these bits, and at a loop's header.
  bool Polls(const Location& location, uint64_t bits);
  bool LoopsIdly();
  void Wake(const Location& location);
  // For when all that is left is parked.
  void Stall();
  bool IsDeadlocked();

  // built_ins.cc
  void SetBuiltIn(const Program::BuiltIn& built_in);

  // memory.cc
  void Load(const Evaluation& evaluation);
  void Store(const Evaluation& evaluation);
  void AccessChain(const Evaluation& evaluation);
  bool Descend(Pointer& pointer, int64_t index);
  void ArrayLength(const Evaluation& evaluation);
  void ComparePointers(const Evaluation& evaluation);
  // Null, after any report, if the bytes cannot be accessed.
  const Object* Resolve(const Scalar& pointer, uint64_t extent);
  // Whether robust buffer access covers it.
  bool IsGuarded(const Pointer& pointer) const;
  void OutOfRange(const Pointer& pointer, std::string_view rule);
  // The offset counts from the start of the object.
  void Record(const Object& object, uint64_t offset, uint64_t bytes);
  void ListAccess(const Object& object, uint64_t offset, uint64_t bytes);
  // Comes before a change to bytes that is no access of the shader's.
  void Claim(const Object& object, uint64_t offset, uint64_t bytes);

  // straddles.cc
  class Journal;
  // Whether the steps up to the merge only compute, load, store and branch forwards.
  bool IsPlainSelection(uint32_t first, uint32_t merge) const;
  void RunArm(uint32_t next, uint32_t merge, Journal& journal);
  // If rounding decides a plain selection, runs it up to its merge.
  bool RunsBothArms(const Evaluation& evaluation);
  // What an access chain's index adds to the note of its result.
  NoteId NoteOfIndex(const Evaluation& evaluation, size_t operand, const Pointer& base);
  void LoadFromSeveral(const Evaluation& evaluation);

  // race_report.cc
  void ReportRace(const Object& object, uint64_t offset, const Access& earlier, uint32_t operation);
  Race DescribeRace(const Object& object, uint64_t offset, const Access& earlier,
                    uint32_t operation) const;
  // The first operation that the source does not tell from this one.
  const Step& FirstAlike(uint32_t operation);

  // atomics.cc
  bool PausesAt(const Evaluation& evaluation);
  // Returns whether to park.
  bool Atomic(const Evaluation& evaluation);
  void RecordAtomic(const Object& object, uint32_t offset, uint32_t operation, const Scalar& old,
                    const OlderValue* older);
  const OlderValue* StaleValue(const Location& location);
  Contention::Place PlaceOf(const Object& object, uint64_t offset) const;

  // images.cc
  void ImageStep(const Evaluation& evaluation);
  void WriteImage(const Evaluation& evaluation, const Object& object, ImageView& view);
  // Reports what is wrong with the access, and gives what a read returns.
  Texel AccessOutside(const Evaluation& evaluation, ImageView& view, bool has_level);

  // cooperative_matrices.cc and uniformity.cc
  void MatrixElement(const Evaluation& evaluation);
  void MeetForMatrix(Group group);
  void CheckUniform(const Evaluation& evaluation);

  // subgroups.cc
  void Meet(Group group, size_t lanes);
  NoteId ConvergenceNote(Group group, size_t lanes);

  World& world_;
  Ledger& ledger_;
  const Program& program_;
  const Pipeline& pipeline_;
  const std::array<uint32_t, 3> workgroups_;
  uint32_t subgroup_size_;
  uint32_t workgroup_size_ = 1;
  uint32_t workgroup_count_ = 0;
  bool is_robust_;
  bool finds_races_ = false;

  std::vector<Object> objects_;
  ImageViews image_views_;
  // Those of them that are Workgroup variables, and whose memory they stand for now.
  std::vector<uint32_t> shared_objects_;
  const Workgroup* entered_ = nullptr;
  // For each step that is kUninitialized, once it has run.
  std::vector<NoteId> uninitialized_;
  Invocation* current_ = nullptr;
  // Set if the machine only serves that one, which then looks for races.
  Lockstep* lockstep_ = nullptr;

  std::optional<RaceDetector> detector_;
  std::map<const Storage*, History> histories_;
  std::map<Location, OlderValue> older_values_;
  std::vector<Agent*> agents_;
  // For the names in messages.
  std::optional<Index> index_;
  std::map<uint32_t, const Step*> first_alike_;

  // Workgroups and registers are used again once their owner has ended.
  std::deque<Workgroup> all_workgroups_;
  std::vector<Workgroup*> spare_workgroups_;
  std::vector<std::vector<Scalar>> registers_;
  std::vector<Scalar*> spare_registers_;
  std::vector<uint32_t> workgroup_order_;
  uint32_t started_ = 0;
  // Fewer than all, in a sample. That ends before the run's steps reach the second number.
  uint32_t planned_ = 0;
  uint64_t end_of_sample_ = 0;
  uint64_t steps_before_ = 0;
  std::vector<Workgroup*> running_;
  // The last runs next.
  std::vector<Invocation*> ready_;
  std::deque<Invocation*> paused_;
  std::map<Location, std::vector<Invocation*>> parked_;
  // Since the last sign of progress, and the fingerprint of everything at one of them.
  uint32_t stalls_ = 0;
  uint64_t stalled_state_ = 0;
};

}  // namespace sieve::reference

#endif  // REFERENCE_MACHINE_H_
