#include "reference/lockstep.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "cases/case.h"
#include "cases/random.h"

namespace sieve::reference {
namespace {

constexpr uint32_t kMaxLanes = 1024;
constexpr uint64_t kLongLoop = 1 << 14;
constexpr Stamp kTick = 1 << kLaneBits;

MemoryClass ClassOf(const Step& access) {
  if (access.action == Action::kImage) return MemoryClass::kImage;
  const bool is_shared =
      Word(*access.operands[0].type->declaration, 0) == spv::StorageClassWorkgroup;
  return is_shared ? MemoryClass::kShared : MemoryClass::kBuffer;
}

uint32_t GranuleOf(const Program& program, const Program::Object& object) {
  return object.smallest_scalar != 0 ? object.smallest_scalar : program.layouts.smallest_scalar();
}

uint32_t SizeOfWorkgroup(const Program& program) {
  return program.workgroup_size[0] * program.workgroup_size[1] * program.workgroup_size[2];
}

LaneList Joined(const LaneList& first, const LaneList& second) {
  LaneList both(first.size() + second.size());
  std::ranges::merge(first, second, both.begin());
  return both;
}

}  // namespace

bool LockstepPlan::Suits(const Program& program) {
  const uint32_t lanes = SizeOfWorkgroup(program);
  return lanes <= kMaxLanes && program.registers.size() * lanes <= kMaxRegisters &&
         !program.DependsOnOrder();
}

LockstepPlan::LockstepPlan(const World& world, const Program& program)
    : is_temporary(FindTemporaries(program)),
      has_subgroup_steps(std::ranges::contains(program.steps, Action::kSubgroup, &Step::action)),
      claims_of(program.objects.size()) {
  registers = program.registers.size() + (has_subgroup_steps ? 2 + program.steps.size() : 0);
  is_temporary.resize(registers);
  for (const MemoryOperation& operation : program.memory_model.operations) {
    const Manner& manner = operation.manner;
    if ((manner.reads || manner.writes) &&
        (manner.is_private || manner.scope < Scope::kWorkgroup)) {
      can_be_ordered[static_cast<size_t>(ClassOf(program.steps[operation.step]))] = false;
    }
  }
  for (const Program::Object& written : program.objects) {
    if (!written.is_written) continue;
    const uint32_t number = written.binding->resource();
    const Resource& resource = world.test_case.resources(static_cast<int>(number));
    const ByteRange range = BoundRange(world.test_case, *written.binding);
    uint32_t granule = 4;
    if (const auto format = FindTexelFormat(resource.format())) {
      granule = std::gcd<uint64_t>(std::gcd<uint64_t>(16, format->TexelBytes()), range.offset);
    }
    for (const Program::Object& one : program.objects) {
      if (one.is_written && one.binding->resource() == number &&
          one.binding->kind() == Binding::STORAGE_BUFFER) {
        granule = std::min(granule, GranuleOf(program, one));
      }
    }
    Claims& own = claims.try_emplace(number, resource.contents().size(), granule).first->second;
    for (size_t object = 0; object < program.objects.size(); ++object) {
      const Binding* other = program.objects[object].binding;
      if (!other || other->kind() == Binding::SAMPLER || other->resource() != number) continue;
      const ByteRange beside = BoundRange(world.test_case, *other);
      if (beside.offset < range.offset + range.size && range.offset < beside.offset + beside.size) {
        claims_of[object] = &own;
      }
    }
  }
  for (const Program::Object& object : program.objects) {
    const Binding* binding = object.binding;
    has_no_notes.push_back(binding && binding->kind() != Binding::SAMPLER &&
                           !claims.contains(binding->resource()) &&
                           world.storage[binding->resource()].HasNoNotes());
  }
}

Lockstep::Lockstep(World& world, const Program& program, const Pipeline& pipeline,
                   const Dispatch& dispatch, const LockstepPlan& plan)
    : world_(world),
      program_(program),
      plan_(plan),
      machine_(world, program, pipeline, dispatch),
      registers_(program, plan.registers, plan.is_temporary, active_),
      scratch_(program.registers),
      shared_(program.objects.size()) {
  const uint32_t size = machine_.workgroup_size_;
  machine_.lockstep_ = this;
  active_.mask.resize((size + kLanesInVector - 1) / kLanesInVector * kLanesInVector);
  is_left_.resize(active_.mask.size());
  for (uint32_t lane = 0; lane < size; ++lane) local_ids_.push_back(machine_.LocalId(lane));
  workgroup_.shared.resize(machine_.shared_objects_.size());
  for (const uint32_t object : machine_.shared_objects_) {
    shared_[object].shift = std::countr_zero(GranuleOf(program, program.objects[object]));
    shared_[object].granules.resize((program.objects[object].bytes >> shared_[object].shift) + 1);
  }
  lane_ = {.registers = scratch_.data(), .workgroup = &workgroup_};
}

void Lockstep::Start(uint32_t workgroup) {
  number_ = workgroup;
  workgroup_.id = machine_.WorkgroupId(workgroup);
  workgroup_.subgroups.assign(machine_.SubgroupCount(), {});
  machine_.ResetShared(workgroup_);
  for (Shared& shared : shared_) {
    SettleClaims(shared, false);
    std::ranges::fill(shared.granules, Stamps());
    shared.last_write = shared.reads = 0;
    shared.has_no_notes = false;
  }
  now_ = kTick;
  released_.fill(now_);
  unordered_.fill(now_);
  next_ = block_ = ended_ = lane_.next = 0;
  came_back_ = false;
  turns_ = 0;
  work_ = plan_.registers + (kWorkOfStep * local_ids_.size());
  calls_.assign(1, {});
  registers_.Reset();
  Activate(FirstLanes(local_ids_.size()));
  machine_.Enter(lane_);
  for (const Program::BuiltIn& built_in : program_.built_ins) SetBuiltIn(built_in);
}

void Lockstep::SetBuiltIn(const Program::BuiltIn& built_in) {
  const bool is_uniform =
      built_in.which == spv::BuiltInWorkgroupId || built_in.which == spv::BuiltInNumWorkgroups ||
      built_in.which == spv::BuiltInSubgroupSize || built_in.which == spv::BuiltInNumSubgroups;
  if (!is_uniform) MakeResults(built_in.place);
  for (uint32_t lane = 0; lane < (is_uniform ? 1 : local_ids_.size()); ++lane) {
    lane_.index = lane;
    world_.ledger.site.local = local_ids_[lane];
    machine_.SetBuiltIn(built_in);
    if (!is_uniform) TakeResults(built_in.place, lane, scratch_.data());
  }
  is_uniform ? PutUniformResults(built_in.place) : PutResults(built_in.place);
}

Lockstep::Cost Lockstep::Run(uint32_t workgroup, Cost limit) {
  uint64_t& steps = world_.expected.steps = 0;
  Start(workgroup);
  while (true) {
    const Step& step = program_.steps[next_++];
    world_.ledger.site.step = &step;
    steps += CostOf(step) * active_.list.size();
    work_ += kWorkOfStep;
    is_too_long_ = work_ > limit.work;
    if (steps > limit.steps || is_too_long_) throw GivenUp();
    // clang-format off
    switch (step.action) {
      case Action::kJump: Jump(step.words[0]); break;
      case Action::kBranch: case Action::kSwitch: Branch(step); break;
      case Action::kLoop: ++iterations_; CheckProgress(); [[fallthrough]];
      case Action::kSelection: case Action::kContinue: case Action::kMerge: Track(step); break;
      case Action::kFence: case Action::kBarrier: Synchronize(step); break;
      case Action::kSubgroup: Meet(step); break;
      // clang-format on
      case Action::kCall:
        if (plan_.has_subgroup_steps) registers_.Copy(BranchesAt(next_ - 1), BranchesSinceMerge());
        calls_.push_back({next_ - 1, waiting_.size()});
        next_ = block_ = step.words[0];
        break;
      case Action::kReturn:
        Return();
        if (calls_.empty()) return {steps, work_};
        break;
      default:
        Compute(step);
    }
  }
}

void Lockstep::CountIterations() {
  if (iterations_ == 0) return;
  const int shift = std::countr_zero(machine_.subgroup_size_);
  uint64_t& most = world_.expected.loop_iterations;
  for (const uint32_t lane : active_.list) {
    most = std::max(most, workgroup_.subgroups[lane >> shift].loop_iterations += iterations_);
  }
  iterations_ = 0;
}

void Lockstep::CheckProgress() {
  ++turns_;
  if (turns_ < kLongLoop || turns_ - std::bit_floor(turns_) > 1) return;
  uint64_t state = Mix(next_, active_.list.size());
  for (uint32_t at = 0; at < scratch_.size(); ++at) {
    if (plan_.is_temporary[at]) continue;
    for (const uint32_t lane :
         std::span(active_.list).first(registers_.IsUniform(at) ? 1 : active_.list.size())) {
      state = Mix(state, registers_.Get(at, lane).bits);
    }
  }
  if (std::exchange(state_, state) == state && !std::has_single_bit(turns_)) throw GivenUp();
}

void Lockstep::Activate(LaneList lanes) {
  work_ += 2 * lanes.size();
  active_.are_all = lanes.size() + ended_ == local_ids_.size();
  active_.Assign(std::move(lanes));
}

void Lockstep::Jump(uint32_t target) {
  if (waiting_.size() == calls_.back().outer || target < waiting_.back().next) {
    came_back_ = target < next_;
    next_ = block_ = target;
    return;
  }
  CountIterations();
  Wait(target, std::move(active_.list));
  Resume();
}

void Lockstep::Wait(uint32_t next, LaneList lanes) {
  const auto place = std::ranges::lower_bound(waiting_ | std::views::drop(calls_.back().outer),
                                              next, std::greater(), &Waiting::next);
  if (place != waiting_.end() && place->next == next) {
    place->lanes = Joined(place->lanes, lanes);
  } else {
    waiting_.insert(place, {next, std::move(lanes)});
  }
}

void Lockstep::Resume() {
  Waiting earliest = std::move(waiting_.back());
  waiting_.pop_back();
  came_back_ = earliest.next < next_;
  next_ = block_ = earliest.next;
  Activate(std::move(earliest.lanes));
}

uint32_t Lockstep::TargetOfInexact(const Step& step, uint32_t lane) {
  GatherLasting(lane);
  lane_.next = next_;
  machine_.Branch(Enter(step, lane));
  for (uint32_t at = 0; at < scratch_.size(); ++at) {
    if (!plan_.is_temporary[at] && !AreIdentical(scratch_[at], registers_.Get(at, lane))) {
      registers_.PutInLane(at, lane, scratch_[at]);
    }
  }
  return lane_.next;
}

void Lockstep::Branch(const Step& step) {
  const uint32_t at = step.operands[0].at;
  const bool is_exact = registers_.IsExact(at);
  const bool agree = registers_.HasSameBits(at);
  if (is_exact && agree) return Jump(TargetOf(step, registers_.First(at).bits));
  CountIterations();
  work_ += 4 * active_.list.size();
  std::vector<Waiting> ways;
  for (const uint32_t lane : active_.list) {
    const Scalar chooser = registers_.Get(at, lane);
    // The hashes only tell apart lanes that parted, so a branch that all take alike adds nothing.
    for (const uint32_t hash : {Branches(), BranchesSinceMerge()}) {
      if (agree || !plan_.has_subgroup_steps) break;
      const auto mixed = static_cast<uint32_t>(Mix(registers_.Get(hash, lane).bits, chooser.bits));
      registers_.PutInLane(hash, lane, {mixed});
    }
    const uint32_t target =
        chooser.IsExact() ? TargetOf(step, chooser.bits) : TargetOfInexact(step, lane);
    auto way = std::ranges::find(ways, target, &Waiting::next);
    if (way == ways.end()) {
      way = ways.insert(way, {target});
      way->lanes.reserve(active_.list.size());
    }
    way->lanes.push_back(lane);
  }
  for (Waiting& way : ways) Wait(way.next, std::move(way.lanes));
  Resume();
}

void Lockstep::Return() {
  CountIterations();
  Call& call = calls_.back();
  if (calls_.size() == 1) {
    ended_ += active_.list.size();
  } else {
    call.returned = Joined(call.returned, active_.list);
  }
  if (waiting_.size() > call.outer) return Resume();
  if (calls_.size() > 1) {
    next_ = call.place + 1;
    Activate(std::move(call.returned));
    if (plan_.has_subgroup_steps) registers_.Copy(BranchesSinceMerge(), BranchesAt(call.place));
  }
  calls_.pop_back();
}

void Lockstep::Track(const Step& step) {
  if (!plan_.has_subgroup_steps) return;
  const uint32_t header = step.words[0];
  const bool enters = header == block_ && !came_back_;
  if (step.action == Action::kSelection || (step.action == Action::kLoop && enters)) {
    registers_.Copy(BranchesAt(header), BranchesSinceMerge());
  } else if (step.action == Action::kMerge ||
             (step.action == Action::kContinue && !enters &&
              program_.reconvergence == Program::Reconvergence::kMaximal)) {
    registers_.Copy(BranchesSinceMerge(), BranchesAt(header));
  }
}

// Of Ordering's rules, these are the ones under which a barrier orders everything before it.
void Lockstep::Synchronize(const Step& step) {
  const bool is_whole = active_.list.size() == local_ids_.size();
  const bool is_barrier = step.action == Action::kBarrier;
  if ((is_barrier && !is_whole) || now_ >> kLaneBits == kLastTime) throw GivenUp();
  if (!is_whole) return;
  now_ += kTick;
  const Semantics& semantics = program_.memory_model.operations[step.memory].semantics;
  const bool acquires_all =
      program_.memory_model.is_legacy && (semantics.acquires || !semantics.releases);
  for (size_t memory = 0; memory < kMemoryClasses; ++memory) {
    const bool is_named = semantics.scope >= Scope::kWorkgroup && Has(semantics.classes, memory);
    if (is_named && semantics.releases && plan_.can_be_ordered[memory]) released_[memory] = now_;
    if (is_barrier && (acquires_all || (is_named && semantics.acquires)))
      unordered_[memory] = released_[memory];
  }
  for (const uint32_t object : machine_.shared_objects_) {
    if (unordered_[kShared] == now_) SettleClaims(shared_[object], false);
  }
  for (uint32_t at = Branches(); is_barrier && at < plan_.registers; ++at) {
    if (!registers_.IsUniform(at) || registers_.First(at).bits != 0) registers_.PutInAll(at, {});
  }
}

void Lockstep::Meet(const Step& step) {
  const uint32_t size = machine_.subgroup_size_;
  const size_t stride = scratch_.size();
  const size_t held = std::min<size_t>(size, local_ids_.size());
  subgroup_scratch_.resize(held * stride);
  workgroup_.invocations.resize(held);
  const uint64_t steps_before = world_.expected.steps;
  MakeResults(step.result);
  std::vector<Machine::Invocation*> group;
  for (auto rest = std::span(active_.list); !rest.empty(); rest = rest.subspan(group.size())) {
    const uint32_t first = rest[0] / size * size;
    group.clear();
    for (const uint32_t lane : rest) {
      if (lane >= first + size) break;
      Machine::Invocation& invocation = *group.emplace_back(&workgroup_.invocations[lane - first]);
      invocation.index = lane;
      invocation.registers = &subgroup_scratch_[(lane - first) * stride];
      invocation.next = next_ - 1;
      invocation.workgroup = &workgroup_;
      invocation.branches = registers_.Get(Branches(), lane).bits;
      invocation.branches_since_merge = registers_.Get(BranchesSinceMerge(), lane).bits;
      for (const Value& operand : step.operands) Gather(operand, lane, invocation.registers);
    }
    machine_.Meet(group, std::min<size_t>(size, local_ids_.size() - first));
    for (const Machine::Invocation* one : group)
      TakeResults(step.result, one->index, one->registers);
  }
  PutResults(step.result);
  machine_.Enter(lane_);
  work_ += (kWorkOfLane * active_.list.size()) +
           (3 * kWorkOfFloat * (world_.expected.steps - steps_before));
}

}  // namespace sieve::reference
