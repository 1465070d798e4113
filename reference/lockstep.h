// Runs a workgroup's invocations together, a step at a time. lockstep.cc holds control flow,
// lockstep_values.cc the steps that give values, and lockstep_memory.cc those on pointers.
//
// It only confirms that all is well. What it has no loop for, a Machine does for each lane. At a
// problem graver than kUnpromised, or at what may be a race, it throws GivenUp, and the dispatch is
// run again one invocation at a time.

#ifndef REFERENCE_LOCKSTEP_H_
#define REFERENCE_LOCKSTEP_H_

#include <map>
#include <optional>
#include <vector>

#include "reference/claims.h"
#include "reference/lanes.h"
#include "reference/machine.h"

namespace sieve::reference {

// What all threads of a dispatch share.
struct LockstepPlan {
  LockstepPlan(const World& world, const Program& program);

  static bool Suits(const Program& program);

  // The program's, and then those for the hashes of branches.
  uint32_t registers;
  std::vector<uint8_t> is_temporary;
  bool has_subgroup_steps = false;
  // For each MemoryClass: whether a barrier can order all accesses to it.
  std::array<bool, kMemoryClasses> can_be_ordered = {true, true, true};
  // By resource. For each object, null unless it is bound and something may write there.
  std::map<uint32_t, Claims> claims;
  std::vector<Claims*> claims_of;
  // For each object: whether it is bound, nothing writes its resource, and that has no notes.
  std::vector<bool> has_no_notes;
};

class Lockstep {
 public:
  struct Cost {
    uint64_t steps = 0;
    uint64_t work = 0;
  };

  // The world is this thread's own, but for its storage.
  Lockstep(World& world, const Program& program, const Pipeline& pipeline, const Dispatch& dispatch,
           const LockstepPlan& plan);

  Cost Run(uint32_t workgroup, Cost limit);

  // After GivenUp: whether that was for the limit of work.
  bool is_too_long() const { return is_too_long_; }
  // After GivenUp: another workgroup that may race with that one.
  std::optional<uint32_t> rival() const { return rival_; }
  const Machine& machine() const { return machine_; }

  // For the machine, before it accesses an object for the current lane or lanes.
  void Claim(const Machine::Object& object, uint64_t offset, uint64_t bytes);

 private:
  using Left = LaneEvaluation::Left;

  // In units of ReferenceOptions::work_limit: for all lanes, for one that the machine runs, and for
  // one in a loop.
  static constexpr uint64_t kWorkOfStep = 20;
  static constexpr uint64_t kWorkOfLane = 60;
  static constexpr uint64_t kWorkOfFloat = 13;
  static constexpr uint64_t kWorkOfStore = 10;

  static constexpr auto kShared = static_cast<size_t>(MemoryClass::kShared);

  // Lanes that took another way. Those with the earliest step go first, so they meet at merges.
  struct Waiting {
    uint32_t next;
    LaneList lanes;
  };

  struct Call {
    uint32_t place;
    // So many of `waiting_` belong to callers.
    size_t outer;
    LaneList returned;
  };

  // Of a Workgroup variable.
  struct Shared {
    // By all lanes, and not yet in the stamps.
    struct Read {
      Column* offsets;
      LayoutId layout;
      Stamp time;
    };

    uint32_t shift = 0;
    std::vector<Stamps> granules;
    std::vector<Read> put_off;
    Stamp last_write = 0;
    // Since that write.
    uint64_t reads = 0;
    bool has_no_notes = false;
  };

  // lockstep.cc
  void Start(uint32_t workgroup);
  void SetBuiltIn(const Program::BuiltIn& built_in);
  void Activate(LaneList lanes);
  void CountIterations();
  // Leaves a loop that comes back to the same state to the machine, which knows about waiting.
  void CheckProgress();
  void Jump(uint32_t target);
  void Wait(uint32_t next, LaneList lanes);
  void Resume();
  void Branch(const Step& step);
  uint32_t TargetOfInexact(const Step& step, uint32_t lane);
  void Return();
  void Track(const Step& step);
  // As Invocation has them; and the second as it was on entering the construct or call at a step.
  uint32_t Branches() const { return program_.registers.size(); }
  uint32_t BranchesSinceMerge() const { return Branches() + 1; }
  uint32_t BranchesAt(uint32_t place) const { return Branches() + 2 + place; }
  void Synchronize(const Step& step);
  void Meet(const Step& step);

  // lockstep_values.cc
  void Compute(const Step& step);
  // For the steps that only move registers. Returns false for others.
  bool Move(const Step& step);
  bool IsUniform(const Step& step) const;
  Left ComputeTogether(const LaneEvaluation& evaluation);
  // Gives the machine the step's operands in that lane.
  Evaluation Enter(const Step& step, uint32_t lane);
  void Gather(Value value, uint32_t lane, Scalar* registers) const;
  // All that a later block, or a pointer, can reach.
  void GatherLasting(uint32_t lane);
  void MakeResults(Value result);
  void TakeResults(Value result, uint32_t lane, const Scalar* registers);
  void PutResults(Value result);
  void PutUniformResults(Value result);

  // lockstep_memory.cc
  bool IsInRegisters(const Step& step) const;
  // Leaves only a load whose pointer is not exact.
  bool MoveInRegisters(const Step& step);
  Left AccessChain(const LaneEvaluation& evaluation);
  Left Access(const LaneEvaluation& evaluation);
  bool HasNoNotes(uint32_t object);
  bool PutOffClaims(uint32_t object, Column& offsets, LayoutId layout);
  void SettleClaims(Shared& shared, bool may_race);
  void BeginWrite(Shared& shared);
  void AddStamp(Shared& shared, uint64_t offset, uint64_t bytes, Stamp own, bool writes);
  // For each active lane, at its offset and so many bytes more.
  void ClaimAll(uint32_t object, const uint32_t* offsets, uint64_t more, uint32_t bytes,
                bool writes);
  void Claim(uint32_t object, uint64_t offset, uint64_t bytes, uint32_t lane, bool writes);

  World& world_;
  const Program& program_;
  const LockstepPlan& plan_;
  Machine machine_;
  Machine::Workgroup workgroup_;
  std::vector<std::array<uint32_t, 3>> local_ids_;

  Lanes active_;
  LaneRegisters registers_;
  uint32_t next_ = 0;
  // The first step of the current block, and whether a back edge led there.
  uint32_t block_ = 0;
  bool came_back_ = false;
  // In each call, the earliest is last.
  std::vector<Waiting> waiting_;
  std::vector<Call> calls_;
  uint32_t ended_ = 0;
  uint64_t work_ = 0;
  bool is_too_long_ = false;
  // How often a loop's header was reached, and a fingerprint of the registers at one of those
  // times.
  uint64_t turns_ = 0;
  uint64_t state_ = 0;
  // Of the active lanes, since they last changed.
  uint64_t iterations_ = 0;

  // The machine's registers: of one lane, and of each in a subgroup.
  Machine::Invocation lane_;
  std::vector<Scalar> scratch_;
  std::vector<Scalar> subgroup_scratch_;
  // A lane, or kSeveralLanes.
  uint32_t accessor_ = 0;
  std::vector<Column*> results_;
  std::vector<uint32_t> is_left_;

  uint32_t number_ = 0;
  // These are stamps of lane zero. For each class, accesses before the second have been released by
  // all lanes, and those before the third happen before all that is to come.
  Stamp now_ = 0;
  std::array<Stamp, kMemoryClasses> released_ = {};
  std::array<Stamp, kMemoryClasses> unordered_ = {};
  // By object.
  std::vector<Shared> shared_;
  std::optional<uint32_t> rival_;
};

}  // namespace sieve::reference

#endif  // REFERENCE_LOCKSTEP_H_
