#include "reference/dispatch.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>

#include "reference/crew.h"
#include "reference/lockstep.h"
#include "reference/workgroup_sample.h"

namespace sieve::reference {
namespace {

// With fewer, a Machine is done before the lanes have paid for their setting up.
constexpr uint64_t kFewestInvocations = 128;
// The work of so many workgroups decides how many run. Meanwhile other threads run the rest of the
// smallest sample, which is only the pilots if workgroups are too long for that.
constexpr uint32_t kPilots = 3;
constexpr uint32_t kSmallestSample = 16;
// How many times its limit the work may be, for the smallest sample or after a wrong estimate.
constexpr uint64_t kOverdraft = 3;
// Of all threads together, which is 1 GB.
constexpr uint64_t kRegistersOfThreads = 2 * kMaxRegisters;

bool CastsFloats(const Step& step) {
  return (step.action == Action::kBitcast || step.action == Action::kAddressArithmetic) &&
         step.operands[0].type->shape.kind == Shape::Kind::kFloat;
}

// One try at a dispatch in lockstep. Threads take the workgroups by rank, and whatever they find is
// ordered by rank too, so that their number and their timing change nothing.
class Attempt {
 public:
  Attempt(World& world, const Program& program, const Pipeline& pipeline, const Dispatch& dispatch,
          uint32_t smallest_sample)
      : world_(world),
        program_(program),
        pipeline_(pipeline),
        dispatch_(dispatch),
        grid_{dispatch.x(), dispatch.y(), dispatch.z()},
        count_(grid_[0] * grid_[1] * grid_[2]),
        plan_(world, program),
        ledger_(world.ledger),
        head_(SampleOrder(grid_, smallest_sample)) {
    const uint64_t work_limit = world.options.work_limit;
    if (MaySample(world, program)) {
      limit_.work =
          (kOverdraft * work_limit) - std::min(kOverdraft * work_limit, world.expected.work);
      limit_of_one_.work = kOverdraft * work_limit / (head_.size() + 2);
    } else {
      limit_.steps = limit_of_one_.steps =
          world.step_limit - std::min(world.step_limit, world.expected.steps);
    }
  }

  // If it fails, the world is as it was.
  bool Run(uint32_t threads) {
    std::map<uint32_t, Storage> before;
    for (const auto& [resource, claims] : plan_.claims)
      before.emplace(resource, world_.storage[resource]);
    results_.resize(threads);
    Crew::Run(threads, [&](uint32_t thread) { Work(results_[thread], thread == 0); });
    if (!has_failed_ && !NeedsOrder()) {
      Commit();
      return true;
    }
    for (auto& [resource, storage] : before) world_.storage[resource] = std::move(storage);
    return false;
  }

  // After a failure on one thread: the workgroups that led to it.
  const std::vector<uint32_t>& suspects() const { return suspects_; }
  // After a failure on any number of threads.
  bool is_first_too_long() const { return is_first_too_long_; }

 private:
  struct Result {
    std::optional<World> world;
    Machine::ImageViews image_views;
  };

  void Work(Result& result, bool shows_progress) {
    World& own =
        result.world.emplace(world_.test_case, world_.options, world_.schedule, world_.contention,
                             world_.storage, world_.ledger.Fork(ledger_, ledger_mutex_));
    own.is_accessed = world_.is_accessed;
    Lockstep lockstep(own, program_, pipeline_, dispatch_, plan_);
    for (uint32_t rank = next_rank_++; IsPlanned(rank); rank = next_rank_++) {
      const std::optional<uint32_t> number = NumberAt(rank);
      if (!number) continue;
      own.ledger.rank = world_.ledger.rank + 1 + rank;
      try {
        const Lockstep::Cost cost = lockstep.Run(*number, limit_of_one_);
        steps_ += cost.steps;
        work_ += cost.work;
        if (steps_ > limit_.steps || work_ > limit_.work) throw GivenUp();
        if (rank < kPilots) AddPilot(cost.work);
        if (shows_progress && rank >= head_.size())
          Crew::ShowProgress(std::min(rank, count_), std::min<uint32_t>(ranks_, count_));
      } catch (const GivenUp&) {
        const std::scoped_lock lock(mutex_);
        suspects_ = {*number, lockstep.rival().value_or(*number)};
        is_first_too_long_ |= rank == 0 && lockstep.is_too_long();
        has_failed_ = true;
        is_planned_.notify_all();
      }
    }
    result.image_views = lockstep.machine().image_views();
  }

  bool IsPlanned(uint32_t rank) {
    if (rank >= head_.size() && ranks_ == 0) {
      std::unique_lock lock(mutex_);
      is_planned_.wait(lock, [&] { return ranks_ != 0 || has_failed_; });
    }
    return !has_failed_ && (rank < head_.size() || rank < ranks_);
  }

  // Without a sample, all workgroups follow the head in their own order, less those of the head.
  std::optional<uint32_t> NumberAt(uint32_t rank) const {
    if (rank < head_.size()) return head_[rank];
    if (!sample_.empty()) return sample_[rank];
    const uint32_t number = rank - head_.size();
    return std::ranges::contains(head_, number) ? std::nullopt : std::optional(number);
  }

  void AddPilot(uint64_t work) {
    const std::scoped_lock lock(mutex_);
    pilots_.push_back(work);
    if (pilots_.size() < std::min(kPilots, count_)) return;
    std::ranges::sort(pilots_);
    const uint64_t limit = world_.options.work_limit;
    const uint64_t affordable = ShareOf(limit - std::min(limit, world_.expected.work), world_) /
                                pilots_[pilots_.size() / 2];
    // All of them are worth a quarter more.
    const uint64_t wanted = GivenSampleSize(world_).value_or(
        affordable + (affordable / 4) >= count_ ? count_ : affordable);
    if (MaySample(world_, program_) && std::max<uint64_t>(wanted, head_.size()) < count_) {
      sample_ = SampleOrder(grid_, std::max<uint64_t>(wanted, head_.size()));
    }
    ranks_ = sample_.empty() ? head_.size() + count_ : sample_.size();
    is_planned_.notify_all();
  }

  // Two rules look at what earlier invocations did, wherever they were.
  bool NeedsOrder() const {
    std::map<Machine::ImageViews::key_type, std::pair<bool, bool>> outside;
    bool has_mixed_zeros = false;
    for (const Result& result : results_) {
      has_mixed_zeros |= result.world->ledger.has_mixed_zeros;
      for (const auto& [key, view] : result.image_views) {
        auto& [is_written, is_read] = outside[key];
        is_written |= view.was_written_outside;
        is_read |= view.was_read_outside;
        if (is_written && is_read) return true;
      }
    }
    return has_mixed_zeros && !world_.ledger.has_mixed_zeros &&
           std::ranges::any_of(program_.steps, CastsFloats);
  }

  void Commit() {
    Expected& expected = world_.expected;
    std::vector<Ledger*> forks;
    for (Result& result : results_) {
      World& own = *result.world;
      forks.push_back(&own.ledger);
      expected.loop_iterations = std::max(expected.loop_iterations, own.expected.loop_iterations);
      expected.has_every_check &= own.expected.has_every_check;
      world_.is_accessed = std::move(own.is_accessed);
    }
    ledger_.Absorb(forks);
    world_.ledger = std::move(ledger_);
    expected.steps += steps_;
    expected.work += work_;
    if (MaySample(world_, program_)) world_.step_limit += steps_;
    if (!sample_.empty()) RecordSample(world_, program_, sample_, count_);
  }

  World& world_;
  const Program& program_;
  const Pipeline& pipeline_;
  const Dispatch& dispatch_;
  const std::array<uint32_t, 3> grid_;
  const uint32_t count_;
  const LockstepPlan plan_;
  Lockstep::Cost limit_ = {UINT64_MAX, UINT64_MAX};
  Lockstep::Cost limit_of_one_ = limit_;

  Ledger ledger_;
  std::mutex ledger_mutex_;
  std::deque<Result> results_;

  // The smallest sample, which runs in any case.
  const std::vector<uint32_t> head_;
  std::atomic<uint32_t> next_rank_ = 0;
  std::atomic<uint64_t> steps_ = 0;
  std::atomic<uint64_t> work_ = 0;

  std::mutex mutex_;
  std::condition_variable is_planned_;
  std::vector<uint64_t> pilots_;
  // Zero until the pilots are done. From then on the sample, if there is one, stays as it is.
  std::atomic<uint32_t> ranks_ = 0;
  std::vector<uint32_t> sample_;
  std::atomic<bool> has_failed_ = false;
  bool is_first_too_long_ = false;
  std::vector<uint32_t> suspects_;
};

bool TriesLockstep(const World& world, const Program& program, const Machine& machine) {
  using enum ReferenceOptions::Lockstep;
  const uint64_t invocations = uint64_t{machine.workgroup_size()} * machine.workgroup_count();
  const uint64_t fewest = world.options.lockstep == kWherePossible ? 1 : kFewestInvocations;
  return world.options.lockstep != kNever && invocations >= fewest &&
         !world.unfit_for_lockstep.contains(&program) && LockstepPlan::Suits(program);
}

}  // namespace

void RunDispatch(World& world, const Program& program, const Pipeline& pipeline,
                 const Dispatch& dispatch) {
  Machine machine(world, program, pipeline, dispatch);
  std::vector<uint32_t> suspects;
  if (TriesLockstep(world, program, machine)) {
    const uint64_t room =
        kRegistersOfThreads / ((program.registers.size() + 1) * machine.workgroup_size());
    const uint32_t most =
        world.options.lists_accesses ? 1 : std::min(Crew::Size(), machine.workgroup_count());
    uint32_t threads = std::min<uint64_t>(most, room);
    for (uint32_t smallest_sample = kSmallestSample; true;) {
      Attempt attempt(world, program, pipeline, dispatch, smallest_sample);
      if (attempt.Run(threads)) return;
      if (attempt.is_first_too_long()) {
        if (std::min(smallest_sample, machine.workgroup_count()) <= kPilots) break;
        smallest_sample = kPilots;
      } else if (std::exchange(threads, 1) == 1) {
        // Which workgroups are to blame shows only on one thread.
        suspects = attempt.suspects();
        break;
      }
    }
    world.unfit_for_lockstep.insert(&program);
  }
  machine.Run(suspects);
}

}  // namespace sieve::reference
