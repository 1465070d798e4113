#include "reference/machine.h"

#include <algorithm>
#include <numeric>

#include "cases/case.h"
#include "cases/random.h"
#include "cases/scalars.h"
#include "cases/texel_format.h"
#include "cases/text.h"
#include "reference/addresses.h"
#include "reference/rules.h"

namespace sieve::reference {
namespace {

using enum Problem::Kind;

// In iterations. Shorter loops are not searched for spinning.
constexpr uint32_t kLongLoop = 1024;

}  // namespace

Machine::Machine(World& world, const Program& program, const Pipeline& pipeline,
                 const Dispatch& dispatch)
    : world_(world),
      ledger_(world.ledger),
      program_(program),
      pipeline_(pipeline),
      workgroups_{dispatch.x(), dispatch.y(), dispatch.z()},
      subgroup_size_(pipeline.subgroup_sizing() == Pipeline::REQUIRED
                         ? pipeline.required_subgroup_size()
                         : world.options.subgroup_size),
      is_robust_(std::ranges::contains(world.test_case.requirements(), "robustBufferAccess")),
      uninitialized_(program.steps.size()) {
  for (const Program::Object& declared : program.objects) {
    Object& object = objects_.emplace_back();
    if (declared.variable) {
      object = {nullptr, 0, declared.bytes, MemoryClass::kShared};
      shared_objects_.push_back(objects_.size() - 1);
    } else if (declared.binding && declared.binding->kind() != Binding::SAMPLER) {
      const uint32_t index = declared.binding->resource();
      const ByteRange range = BoundRange(world.test_case, *declared.binding);
      const bool is_buffer = declared.binding->kind() <= Binding::UNIFORM_BUFFER;
      object = {&world.storage[index], range.offset, range.size,
                is_buffer ? MemoryClass::kBuffer : MemoryClass::kImage,
                &world.test_case.resources(static_cast<int>(index))};
    }
  }
  CheckSizes();
}

void Machine::CheckSizes() {
  ledger_.site = {.module = program_.module};
  const auto& [x, y, z] = program_.workgroup_size;
  const double size = 1.0 * x * y * z;
  const double invocations = size * workgroups_[0] * workgroups_[1] * workgroups_[2];
  if (size == 0) ledger_.GiveUp(kUndefinedBehaviour, "the workgroup size is zero");
  if (!std::has_single_bit(subgroup_size_) || subgroup_size_ > 128) {
    ledger_.Unsupported("a subgroup size must be a power of two up to 128");
  }
  if (pipeline_.full_subgroups() && x % subgroup_size_ != 0) {
    ledger_.Void(kFullSubgroupsDoNotFit);
  }
  const double alive = program_.has_meetings ? size : 1;
  if (size > 1 << 16 || alive * static_cast<double>(program_.registers.size()) > kMaxRegisters) {
    ledger_.Unsupported("the workgroup is too large for the reference");
  }
  if (invocations > static_cast<double>(std::min(world_.options.step_limit, kMaxSteps))) {
    ledger_.GiveUp(kStepLimit, "there are more invocations than the limit of steps");
  }
  workgroup_size_ = x * y * z;
  workgroup_count_ = workgroups_[0] * workgroups_[1] * workgroups_[2];
}

void Machine::Run(std::span<const uint32_t> suspects) {
  finds_races_ = workgroup_size_ * workgroup_count_ > 1;
  detector_.emplace(program_.memory_model, Grid{workgroup_size_, subgroup_size_});
  if (finds_races_) PrepareHistories();
  if (workgroup_count_ != 0) RunWorkgroups(suspects);
  if (detector_->ordering().rests_on_atomics()) world_.contention.AddSynchronization();
}

// Reads of what nothing writes need no record.
void Machine::PrepareHistories() {
  std::map<const Storage*, uint32_t> granules;
  for (size_t number = 0; number < objects_.size(); ++number) {
    const Object& object = objects_[number];
    if (!program_.objects[number].is_written || !object.resource) continue;
    const std::optional<TexelFormat> format = FindTexelFormat(object.resource->format());
    uint64_t bytes = object.resource->has_image() ? 16 : program_.layouts.smallest_scalar();
    if (format) bytes = std::gcd(bytes, std::gcd<uint64_t>(format->TexelBytes(), object.offset));
    granules[object.storage] = std::gcd<uint64_t>(granules[object.storage], bytes);
  }
  for (Object& object : objects_) {
    const auto found = granules.find(object.storage);
    if (found == granules.end()) continue;
    object.history = &histories_.try_emplace(object.storage, found->second).first->second;
  }
}

std::array<uint32_t, 3> Machine::WorkgroupId(uint32_t number) const {
  const auto& [x, y, z] = workgroups_;
  return {number % x, number / x % y, number / x / y};
}

std::array<uint32_t, 3> Machine::LocalId(uint32_t index) const {
  const auto& [x, y, z] = program_.workgroup_size;
  return {index % x, index / x % y, index / x / y};
}

void Machine::Enter(Invocation& invocation) {
  current_ = &invocation;
  ledger_.site.in_invocation = true;
  ledger_.site.local = LocalId(invocation.index);
  ledger_.site.registers = invocation.registers;
  ledger_.site.step = &program_.steps[invocation.next];
  Workgroup& workgroup = *invocation.workgroup;
  ledger_.site.workgroup = workgroup.id;
  if (std::exchange(entered_, &workgroup) == &workgroup) return;
  for (size_t place = 0; place < shared_objects_.size(); ++place) {
    Object& object = objects_[shared_objects_[place]];
    object.storage = &workgroup.shared[place].storage;
    if (finds_races_) object.history = &workgroup.shared[place].history;
  }
}

uint32_t TargetOf(const Step& step, uint64_t chooser) {
  const std::vector<uint32_t>& words = step.words;
  uint32_t target = words[step.action == Action::kBranch && chooser == 0 ? 1 : 0];
  for (size_t word = 1; word + 2 < words.size(); word += 3) {
    const uint64_t literal = words[word] | (uint64_t{words[word + 1]} << 32);
    if ((literal & WidthMask(step.operands[0].type->shape.width)) == chooser)
      target = words[word + 2];
  }
  return target;
}

void Machine::Branch(const Evaluation& evaluation) {
  const Scalar& chooser = evaluation.In(0);
  const bool has_merged = !chooser.IsExact() && RunsBothArms(evaluation);
  if (!has_merged) ledger_.Decide(chooser.note, Ledger::kBranch);
  current_->next = has_merged ? evaluation.step.words[2] : TargetOf(evaluation.step, chooser.bits);
  if (!program_.has_meetings) return;
  // Lanes with different selectors need not stay together, even in one case of a switch.
  current_->branches = Mix(current_->branches, chooser.bits);
  current_->branches_since_merge = Mix(current_->branches_since_merge, chooser.bits);
}

void Machine::Track(const Step& step) {
  std::vector<Frame>& frames = current_->frames;
  uint64_t& branches = current_->branches_since_merge;
  if (step.action == Action::kLoop) ++current_->subgroup->loop_iterations;
  if (!program_.has_meetings) return;
  auto frame = frames.rbegin();
  while (frame != frames.rend() && frame->kind != Frame::Kind::kCall &&
         frame->place != step.words[0]) {
    ++frame;
  }
  const bool is_inside = frame != frames.rend() && frame->kind != Frame::Kind::kCall;
  if (!is_inside) {
    if (step.action == Action::kMerge || step.action == Action::kContinue) return;
    const bool is_loop = step.action == Action::kLoop;
    frames.push_back(
        {is_loop ? Frame::Kind::kLoop : Frame::Kind::kSelection, step.words[0], 0, branches});
    return;
  }
  frames.erase(frame.base(), frames.end());
  if (step.action == Action::kLoop) ++frames.back().iteration;
  if (step.action == Action::kMerge ||
      (step.action == Action::kContinue &&
       program_.reconvergence == Program::Reconvergence::kMaximal)) {
    branches = frames.back().branches;
  }
  if (step.action == Action::kMerge) frames.pop_back();
}

void Machine::Observe(const Evaluation& evaluation) {
  const auto [found, is_new] =
      world_.expected.observations[program_.module].try_emplace(evaluation.step.words[0]);
  Observation& seen = found->second;
  for (uint32_t component = 0; evaluation.step.result.type && component < evaluation.CountOut();
       ++component) {
    const Scalar& scalar = evaluation.Out(component);
    if (is_new) seen.first_value.push_back(scalar.bits);
    seen.is_constant &=
        component < seen.first_value.size() && seen.first_value[component] == scalar.bits;
    seen.certainty = std::max(seen.certainty, ledger_.CertaintyOf(scalar.note));
  }
}

NoteId Machine::UninitializedNote(const Step& step) {
  NoteId& note = uninitialized_[&step - program_.steps.data()];
  if (note == 0) {
    note = ledger_.Undefined(step.code == spv::OpUndef ? "OpUndef is used"
                                                       : "a variable is read before it is written");
  }
  return note;
}

// Inlined into Advance, the two switches become one.
[[gnu::always_inline]] void Machine::Execute(const Evaluation& evaluation) {
  const Step& step = evaluation.step;
  // clang-format off
  switch (step.action) {
    case Action::kInteger: EvaluateInteger(evaluation); break;
    case Action::kLoad: Load(evaluation); break;
    case Action::kStore: Store(evaluation); break;
    case Action::kAccessChain: AccessChain(evaluation); break;
    case Action::kArrayLength: ArrayLength(evaluation); break;
    case Action::kComparePointers: ComparePointers(evaluation); break;
    case Action::kImage: ImageStep(evaluation); break;
    case Action::kAddressArithmetic: EvaluateAddressArithmetic(evaluation, world_.test_case); break;
    case Action::kAddressChain: EvaluateAddressChain(evaluation); break;
    case Action::kAddressAccess: EvaluateAddressAccess(evaluation, world_.test_case, program_); break;
    case Action::kMatrixElement: MatrixElement(evaluation); break;
    case Action::kUniform: CheckUniform(evaluation); break;
    case Action::kPrint: Print(evaluation, world_.expected.outputs); break;
    case Action::kObserve: Observe(evaluation); break;
    case Action::kUndefined: ledger_.GiveUp(kUndefinedBehaviour, step.reason);
    case Action::kUnpromised: ledger_.Report(kUnpromised, step.reason); break;
    case Action::kUnsupported: ledger_.Unsupported(step.reason);
    case Action::kUninitialized:
      std::fill_n(&evaluation.Out(), evaluation.CountOut(), Scalar{0, UninitializedNote(step)});
      break;
    default: Evaluate(evaluation);
  }
  // clang-format on
}

Machine::State Machine::Advance(Invocation& invocation) {
  uint64_t& steps = world_.expected.steps;
  while (true) {
    const Step& step = program_.steps[invocation.next++];
    ledger_.site.step = &step;
    const Evaluation evaluation = {step, invocation.registers, ledger_, program_.api};
    steps += CostOf(step);
    if (steps > world_.step_limit) {
      ledger_.site.registers = nullptr;
      ledger_.GiveUp(kStepLimit,
                     Format("the limit of {} steps was reached", world_.options.step_limit));
    }
    // clang-format off
    switch (step.action) {
      case Action::kJump: invocation.next = step.words[0]; break;
      case Action::kBranch: case Action::kSwitch: Branch(evaluation); break;
      case Action::kSelection: case Action::kContinue: case Action::kMerge: Track(step); break;
      case Action::kBarrier: --invocation.next; return State::kAtBarrier;
      case Action::kSubgroup: --invocation.next; return State::kMeeting;
      // clang-format on
      case Action::kAtomic:
        if (PausesAt(evaluation)) {
          --invocation.next;
          return State::kPaused;
        }
        if (Atomic(evaluation)) return State::kParked;
        break;
      case Action::kFence:
        detector_->ordering().MemoryBarrier(
            invocation.agent, program_.memory_model.operations[step.memory].semantics);
        break;
      case Action::kLoop:
        Track(step);
        if (++invocation.spin.iterations >= kLongLoop && LoopsIdly()) return State::kParked;
        break;
      case Action::kCall:
        invocation.frames.push_back(
            {Frame::Kind::kCall, invocation.next - 1, 0, invocation.branches_since_merge});
        invocation.next = step.words[0];
        break;
      case Action::kReturn: {
        std::vector<Frame>& frames = invocation.frames;
        while (!frames.empty() && frames.back().kind != Frame::Kind::kCall) frames.pop_back();
        if (frames.empty()) return State::kEnded;
        invocation.next = frames.back().place + 1;
        invocation.branches_since_merge = frames.back().branches;
        frames.pop_back();
        break;
      }
      default:
        Execute(evaluation);
    }
  }
}

}  // namespace sieve::reference
