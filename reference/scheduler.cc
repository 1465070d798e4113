// Decides which invocation runs: starts workgroups, lets invocations meet, and parks those that
// spin until what they wait for changes.

#include <algorithm>
#include <bit>
#include <ranges>

#include "cases/text.h"
#include "reference/crew.h"
#include "reference/machine.h"
#include "reference/rules.h"
#include "reference/workgroup_sample.h"

namespace sieve::reference {
namespace {

using enum Problem::Kind;

// What a schedule may hold without need: 64 MB of registers.
constexpr uint64_t kRegistersToSpare = kMaxRegisters / 8;
// A loop that counts its turns is taken to wait after so many polls that find nothing new.
constexpr uint32_t kPatience = 256;
// Of rounds in which every invocation spins.
constexpr uint32_t kStallsBeforeMoreWorkgroups = 3;
constexpr uint32_t kLongestPeriod = 4;

// Whether a state is worth comparing with an earlier one. The share of such counts falls to zero.
bool FollowsPowerOfTwo(uint64_t count) { return count - std::bit_floor(count) <= kLongestPeriod; }

}  // namespace

void Machine::RunWorkgroups(std::span<const uint32_t> suspects) {
  Schedule& schedule = world_.schedule;
  workgroup_order_ = schedule.WorkgroupOrder(workgroup_count_);
  const uint64_t window =
      std::clamp<uint64_t>(kRegistersToSpare / RegistersOfWorkgroup(), 1, schedule.window());
  if (window < workgroup_count_) schedule.LeaveGap();
  const bool may_sample = workgroup_count_ > 1 && window == 1 && workgroup_order_.empty() &&
                          MaySample(world_, program_);
  planned_ = workgroup_count_;
  steps_before_ = world_.expected.steps;
  while (true) {
    if (!ready_.empty()) {
      Invocation& next = *ready_.back();
      ready_.pop_back();
      Resume(next);
    } else if (started_ < planned_ && running_.size() < window) {
      if (may_sample && started_ != 0) PlanWorkgroups(suspects);
      if (started_ < planned_) StartWorkgroup();
    } else if (!paused_.empty()) {
      std::swap(paused_[schedule.Pick(paused_.size())], paused_.front());
      paused_.front()->has_paused = true;
      MakeReady(*paused_.front());
      paused_.pop_front();
    } else if (!running_.empty()) {
      Stall();
    } else {
      break;
    }
  }
  if (started_ < workgroup_count_) {
    RecordSample(world_, program_, std::span(workgroup_order_).first(started_), workgroup_count_);
  }
}

void Machine::PlanWorkgroups(std::span<const uint32_t> suspects) {
  const uint64_t steps = world_.expected.steps;
  const uint64_t mean = ((steps - steps_before_) / started_) + 1;
  Crew::ShowProgress(started_, planned_);
  if (end_of_sample_ != 0) {
    if (steps + (2 * mean) > end_of_sample_ || ledger_.IsVoid()) planned_ = started_;
    return;
  }
  const uint64_t left = world_.step_limit - std::min(steps, world_.step_limit);
  const std::optional<uint32_t> given = GivenSampleSize(world_);
  if (!given && (mean * (workgroup_count_ - started_) <= left || left < steps - steps_before_))
    return;
  end_of_sample_ = steps + ShareOf(left, world_);
  workgroup_order_.assign_range(std::views::iota(0U, started_));
  const uint64_t length = given.value_or(std::min<uint64_t>(started_ + (left / mean), UINT32_MAX));
  for (const uint32_t number : suspects) {
    if (!std::ranges::contains(workgroup_order_, number)) workgroup_order_.push_back(number);
  }
  for (const uint32_t number : SampleOrder(workgroups_, length)) {
    if (number >= started_ && !std::ranges::contains(suspects, number))
      workgroup_order_.push_back(number);
  }
  planned_ = workgroup_order_.size();
}

uint64_t Machine::RegistersOfWorkgroup() const {
  // An invocation's other state weighs about as much as 16 registers.
  return workgroup_size_ * (program_.registers.size() + 16);
}

void Machine::StartWorkgroup() {
  if (spare_workgroups_.empty()) {
    spare_workgroups_.push_back(&all_workgroups_.emplace_back());
    Workgroup& fresh = all_workgroups_.back();
    fresh.invocations.resize(workgroup_size_);
    fresh.shared.resize(shared_objects_.size());
    for (Shared& shared : fresh.shared)
      shared.history = History(program_.layouts.smallest_scalar());
  }
  Workgroup& workgroup = *running_.emplace_back(spare_workgroups_.back());
  spare_workgroups_.pop_back();
  const uint32_t number = workgroup_order_.empty() ? started_ : workgroup_order_[started_];
  ++started_;
  workgroup.first_invocation = number * workgroup_size_;
  workgroup.id = WorkgroupId(number);
  workgroup.barriers = workgroup.time_of_barrier = workgroup.at_barrier = workgroup.ended = 0;
  workgroup.subgroups.assign(SubgroupCount(), {});
  workgroup.order = world_.schedule.InvocationOrder(workgroup_size_, workgroup_count_);
  ResetShared(workgroup);
  for (uint32_t index = 0; index < workgroup_size_; ++index) {
    Invocation& invocation = workgroup.invocations[index];
    invocation.index = index;
    invocation.workgroup = &workgroup;
    invocation.subgroup = &workgroup.subgroups[index / subgroup_size_];
    invocation.next = 0;
    invocation.branches = invocation.branches_since_merge = 0;
    invocation.agent.Restart(workgroup.first_invocation + index);
    invocation.spin = {};
  }
  MakeAllReady(workgroup);
}

void Machine::ResetShared(Workgroup& workgroup) {
  for (size_t place = 0; place < shared_objects_.size(); ++place) {
    const Program::Object& declared = program_.objects[shared_objects_[place]];
    Shared& shared = workgroup.shared[place];
    shared.storage = Storage(std::string(declared.bytes, '\0'));
    shared.storage.Mark(0, declared.bytes, declared.first_note);
    shared.history.Clear();
    // Setting memory up is work too, and must count towards the limit.
    world_.expected.steps += declared.bytes / 64;
  }
  entered_ = nullptr;
}

void Machine::EndWorkgroup(Workgroup& workgroup) {
  for (const Subgroup& subgroup : workgroup.subgroups) {
    world_.expected.loop_iterations =
        std::max(world_.expected.loop_iterations, subgroup.loop_iterations);
  }
  detector_->ordering().EndWorkgroup(workgroup.first_invocation);
  for (const Shared& shared : workgroup.shared) {
    older_values_.erase(older_values_.lower_bound({&shared.storage, 0}),
                        older_values_.upper_bound({&shared.storage, UINT64_MAX}));
  }
  running_.erase(std::ranges::find(running_, &workgroup));
  spare_workgroups_.push_back(&workgroup);
}

void Machine::MakeReady(Invocation& invocation) {
  invocation.state = State::kReady;
  ++invocation.subgroup->ready;
  ready_.push_back(&invocation);
}

void Machine::MakeAllReady(Workgroup& workgroup) {
  for (uint32_t place = workgroup_size_; place-- > 0;) {
    MakeReady(workgroup.invocations[workgroup.order.empty() ? place : workgroup.order[place]]);
  }
}

// One that ends hands its registers on, so invocations that never wait all use the same.
void Machine::Start(Invocation& invocation) {
  if (spare_registers_.empty()) {
    if ((registers_.size() + 1) * program_.registers.size() > kMaxRegisters) {
      ledger_.site = {.module = program_.module};
      ledger_.Unsupported("too many invocations wait at once for the reference");
    }
    spare_registers_.push_back(registers_.emplace_back(program_.registers).data());
  }
  invocation.registers = spare_registers_.back();
  spare_registers_.pop_back();
  Enter(invocation);
  for (const Program::BuiltIn& built_in : program_.built_ins) SetBuiltIn(built_in);
}

void Machine::Resume(Invocation& invocation) {
  if (invocation.registers) {
    Enter(invocation);
  } else {
    Start(invocation);
  }
  invocation.state = Advance(invocation);
  Workgroup& workgroup = *invocation.workgroup;
  Subgroup& subgroup = *invocation.subgroup;
  // clang-format off
  switch (invocation.state) {
    case State::kPaused: paused_.push_back(&invocation); break;
    case State::kParked: parked_[invocation.spin.awaited].push_back(&invocation); break;
    case State::kMeeting: ++subgroup.meeting; break;
    case State::kAtBarrier: ++workgroup.at_barrier; break;
    // clang-format on
    default:
      spare_registers_.push_back(std::exchange(invocation.registers, nullptr));
      ++workgroup.ended;
      stalls_ = 0;
  }
  if (--subgroup.ready == 0 && subgroup.meeting != 0) {
    GatherLanes(workgroup, invocation.index / subgroup_size_, false);
  } else if (workgroup.ended == workgroup_size_) {
    EndWorkgroup(workgroup);
  } else if (workgroup.ended + workgroup.at_barrier == workgroup_size_) {
    PassBarrier(workgroup);
  }
}

std::strong_ordering Machine::Compare(const Invocation& first, const Invocation& second) {
  const auto moment = [](const Invocation& one, size_t depth) {
    return depth < one.frames.size()
               ? std::pair(one.frames[depth].place, one.frames[depth].iteration)
               : std::pair(one.next, 0U);
  };
  for (size_t depth = 0;; ++depth) {
    const auto order = moment(first, depth) <=> moment(second, depth);
    if (std::is_neq(order) || depth >= first.frames.size() || depth >= second.frames.size())
      return order;
  }
}

void Machine::GatherLanes(Workgroup& workgroup, uint32_t subgroup, bool leaves_spinners) {
  const uint32_t first = subgroup * subgroup_size_;
  const auto lanes = std::span(workgroup.invocations)
                         .subspan(first, std::min(subgroup_size_, workgroup_size_ - first));
  std::vector<Invocation*> group;
  group.reserve(lanes.size());
  for (Invocation& lane : lanes) {
    if (lane.state != State::kMeeting) continue;
    const auto order = group.empty() ? std::strong_ordering::equal : Compare(lane, *group[0]);
    if (std::is_lt(order)) group.clear();
    if (std::is_lteq(order)) group.push_back(&lane);
  }
  for (const Invocation& lane : lanes) {
    const bool may_come = (lane.state == State::kPaused || lane.state == State::kParked) &&
                          std::is_lteq(Compare(lane, *group[0]));
    if (!may_come) continue;
    // It may as well be in another branch, which need not go first.
    world_.schedule.LeaveGap();
    if (!leaves_spinners) return;
    Enter(*group[0]);
    ledger_.Report(kOpenPath,
                   "a subgroup operation would wait for a lane that spins until it ends");
  }
  Meet(group, lanes.size());
  workgroup.subgroups[subgroup].meeting -= group.size();
  if (!workgroup.order.empty()) {
    std::ranges::sort(group, {},
                      [&](const Invocation* lane) { return workgroup.order[lane->index]; });
  }
  for (Invocation* lane : group | std::views::reverse) {
    ++lane->next;
    MakeReady(*lane);
  }
}

void Machine::Synchronize(Group group, Scope execution, bool is_whole) {
  if (!finds_races_) return;
  agents_.clear();
  for (Invocation* invocation : group) agents_.push_back(&invocation->agent);
  const Step& step = program_.steps[group[0]->next];
  detector_->ordering().ControlBarrier(agents_, execution, is_whole,
                                       program_.memory_model.operations[step.memory].semantics);
}

void Machine::PassBarrier(Workgroup& workgroup) {
  Invocation& waiting =
      *std::ranges::find(workgroup.invocations, State::kAtBarrier, &Invocation::state);
  std::vector<Invocation*> all;
  all.reserve(workgroup_size_);
  for (Invocation& invocation : workgroup.invocations) {
    if (invocation.state == State::kEnded || std::is_neq(Compare(invocation, waiting))) {
      Enter(waiting);
      const auto [x, y, z] = LocalId(invocation.index);
      ledger_.GiveUp(kUndefinedBehaviour, "a workgroup barrier that not all invocations reach",
                     Format("invocation ({}, {}, {}) does not", x, y, z));
    }
    invocation.branches = invocation.branches_since_merge = 0;
    for (Frame& frame : invocation.frames) frame.branches = 0;
    all.push_back(&invocation);
  }
  Synchronize(all, Scope::kWorkgroup, true);
  ++workgroup.barriers;
  workgroup.time_of_barrier = detector_->ordering().now();
  workgroup.at_barrier = 0;
  for (Invocation& invocation : workgroup.invocations) ++invocation.next;
  MakeAllReady(workgroup);
}

uint64_t Machine::Fingerprint(const Invocation& invocation) {
  uint64_t hash = invocation.next;
  if (!invocation.registers) return hash;
  world_.expected.steps += program_.registers.size() / 16;
  for (const Scalar& scalar : std::span(invocation.registers, program_.registers.size())) {
    hash = Mix(hash, scalar.bits);
  }
  for (const Frame& frame : invocation.frames) hash = Mix(hash, frame.place);
  return hash;
}

bool Machine::Polls(const Location& location, uint64_t bits) {
  Spin& spin = current_->spin;
  std::vector<Poll>& polls = spin.polls;
  auto poll = std::ranges::find(polls, current_->next, &Poll::step);
  if (poll == polls.end()) poll = polls.insert(poll, {current_->next});
  spin.awaited = {};
  if (poll->location != location || poll->bits != bits) {
    *poll = {current_->next, location, bits};
    // A loop over several flags repeats no poll, nor does one that writes.
    if (++spin.all_polls % (4 * kPatience) != 0) return false;
    world_.schedule.LeaveGap();
    return true;
  }
  if (++poll->repeats <= kLongestPeriod && !poll->is_stuck) {
    const uint64_t state = Fingerprint(*current_);
    poll->is_stuck = std::exchange(poll->state, state) == state;
  }
  if (!poll->is_stuck) {
    if (poll->repeats % kPatience != 0) return false;
    world_.schedule.LeaveGap();
  }
  spin.awaited = location;
  return true;
}

// This finds the loops that spin on a plain load, which is a race once another invocation stores.
bool Machine::LoopsIdly() {
  Spin& spin = current_->spin;
  if (!FollowsPowerOfTwo(spin.iterations) && !spin.is_idle) return false;
  const uint64_t state = Fingerprint(*current_);
  spin.is_idle = std::exchange(spin.state, state) == state;
  spin.awaited = {};
  return spin.is_idle;
}

void Machine::Wake(const Location& location) {
  current_->spin.polls.clear();
  const auto found = parked_.find(location);
  if (found == parked_.end()) return;
  stalls_ = 0;
  const Site site = ledger_.site;
  for (Invocation* waiter : found->second | std::views::reverse) {
    const bool is_near = waiter->workgroup == current_->workgroup;
    // A driver that runs lanes together may turn the loop for as long as it lets any loop run.
    if (is_near) world_.expected.loop_iterations = kMaxSteps;
    ledger_.site = {.module = program_.module, .step = &program_.steps[waiter->next - 1]};
    ledger_.Assume(assumption::kForwardProgress);
    ledger_.Report(kUnpromised,
                   is_near ? "the shader needs forward progress between invocations: one spins"
                           : "the shader needs forward progress between workgroups: one spins");
    MakeReady(*waiter);
  }
  ledger_.site = site;
  parked_.erase(found);
}

bool Machine::IsDeadlocked() {
  if (stalls_ <= kLongestPeriod || !FollowsPowerOfTwo(stalls_)) return false;
  const std::hash<std::string> hash_of;
  uint64_t state = 0;
  for (const Storage& storage : world_.storage) state = Mix(state, hash_of(storage.bytes()));
  for (const Workgroup* workgroup : running_) {
    for (const Shared& shared : workgroup->shared)
      state = Mix(state, hash_of(shared.storage.bytes()));
    for (const Invocation& one : workgroup->invocations) state = Mix(state, Fingerprint(one));
  }
  if (!std::has_single_bit(stalls_)) return stalls_ > 2 * kLongestPeriod && state == stalled_state_;
  stalled_state_ = state;
  return false;
}

void Machine::Stall() {
  const uint64_t room = std::min<uint64_t>(kMaxRegisters / RegistersOfWorkgroup(),
                                           running_.size() + planned_ - started_);
  if (++stalls_ >= kStallsBeforeMoreWorkgroups && running_.size() < room) {
    stalls_ = 0;
    // The stack of ready invocations is kept in order of their start.
    const size_t wanted = std::min<size_t>(2 * running_.size(), room);
    while (running_.size() < wanted) {
      StartWorkgroup();
      std::ranges::rotate(ready_, ready_.end() - workgroup_size_);
    }
    return;
  }
  std::vector<Invocation*> spinners;
  for (const auto& [location, waiters] : parked_) spinners.append_range(waiters);
  // The map's order is that of addresses, which differs between runs.
  std::ranges::sort(spinners, std::greater(),
                    [](Invocation* one) { return one->agent.invocation; });
  if (!IsDeadlocked()) {
    parked_.clear();
    for (Invocation* spinner : spinners) MakeReady(*spinner);
    return;
  }
  stalls_ = 0;
  for (Workgroup* workgroup : running_) {
    for (uint32_t subgroup = 0; subgroup < workgroup->subgroups.size(); ++subgroup) {
      if (workgroup->subgroups[subgroup].meeting != 0 && started_ == planned_) {
        return GatherLanes(*workgroup, subgroup, true);
      }
    }
  }
  Enter(*spinners.back());
  ledger_.site.step = &program_.steps[current_->next - 1];
  ledger_.site.registers = nullptr;
  if (started_ == workgroup_count_) ledger_.GiveUp(kStepLimit, kSpinsForEver);
  ledger_.Assume(assumption::kForwardProgress);
  ledger_.GiveUp(kStepLimit,
                 "a loop spins for ever, or needs forward progress between more workgroups than "
                 "the reference can hold");
}

}  // namespace sieve::reference
