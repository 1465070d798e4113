// The steps that neither branch nor wait: by a loop over lanes if there is one, and else by the
// machine, once if the operands are uniform.

#include <algorithm>

#include "reference/lockstep.h"

namespace sieve::reference {
namespace {

uint32_t SizeOf(Value value) { return value.type ? value.type->size : 0; }

bool ChangesInPlace(const Step& step) {
  return step.action == Action::kRelax || step.action == Action::kMoved;
}

// Whether the machine asks which lane it runs, or writes to memory.
bool DependsOnLane(const Step& step) {
  return step.action == Action::kStore || step.action == Action::kMatrixElement ||
         step.code == spv::OpImageWrite;
}

}  // namespace

void Lockstep::Gather(Value value, uint32_t lane, Scalar* registers) const {
  for (uint32_t at = value.at; at < value.at + SizeOf(value); ++at)
    registers[at] = registers_.Get(at, lane);
}

void Lockstep::GatherLasting(uint32_t lane) {
  for (uint32_t at = 0; at < scratch_.size(); ++at) {
    scratch_[at] = plan_.is_temporary[at] ? Scalar() : registers_.Get(at, lane);
  }
  work_ += kWorkOfLane + (5 * scratch_.size());
}

Evaluation Lockstep::Enter(const Step& step, uint32_t lane) {
  lane_.index = accessor_ = lane;
  world_.ledger.site.local = local_ids_[lane];
  for (const Value& operand : step.operands) Gather(operand, lane, scratch_.data());
  if (ChangesInPlace(step)) Gather(step.result, lane, scratch_.data());
  return {step, scratch_.data(), world_.ledger, program_.api};
}

void Lockstep::MakeResults(Value result) {
  results_.resize(SizeOf(result));
  for (Column*& column : results_) column = &registers_.Fresh();
}

void Lockstep::TakeResults(Value result, uint32_t lane, const Scalar* registers) {
  for (uint32_t at = result.at; Column* column : results_) column->Set(lane, registers[at++]);
}

void Lockstep::PutResults(Value result) {
  for (uint32_t at = result.at; Column* column : results_) registers_.Put(at++, *column);
}

void Lockstep::PutUniformResults(Value result) {
  for (uint32_t at = result.at; at < result.at + SizeOf(result); ++at)
    registers_.Put(at, scratch_[at]);
}

bool Lockstep::IsUniform(const Step& step) const {
  const auto is_uniform = [&](Value value) {
    for (uint32_t at = value.at; at < value.at + SizeOf(value); ++at) {
      if (!registers_.IsUniform(at)) return false;
    }
    return true;
  };
  return std::ranges::all_of(step.operands, is_uniform) &&
         (!ChangesInPlace(step) || is_uniform(step.result));
}

bool Lockstep::Move(const Step& step) {
  uint32_t to = step.result.at;
  const auto copy = [&](uint32_t from, uint32_t count) {
    while (count-- > 0) registers_.Copy(to++, from++);
    return true;
  };
  switch (step.action) {
    case Action::kCopy:
      for (size_t piece = 0; piece < step.words.size(); piece += 2)
        copy(step.words[piece], step.words[piece + 1]);
      return true;
    case Action::kLoad:
    case Action::kStore:
      return IsInRegisters(step) && MoveInRegisters(step);
    case Action::kUninitialized: {
      world_.ledger.site.local = local_ids_[active_.list[0]];
      const Scalar undefined = {0, machine_.UninitializedNote(step)};
      // No other lane is in this function, or has anything else there.
      while (to < step.result.at + SizeOf(step.result)) registers_.PutInAll(to++, undefined);
      return true;
    }
    case Action::kUniform:
      if (!registers_.HasSameBits(step.operands[0].at)) throw GivenUp();
      return true;
    case Action::kBitcast:
    case Action::kAddressArithmetic: {
      const Value& from = step.operands[0];
      const Shape& shape = step.result.type->shape;
      // The bits of a float may be open, and an address is lost in one.
      const bool is_copy = step.code == spv::OpBitcast && from.type->shape.width == shape.width &&
                           from.type->shape.kind != Shape::Kind::kFloat &&
                           (step.action == Action::kBitcast || shape.kind != Shape::Kind::kFloat);
      return is_copy && copy(from.at, from.type->size);
    }
    default:
      return false;
  }
}

LaneEvaluation::Left Lockstep::ComputeTogether(const LaneEvaluation& evaluation) {
  const Step& step = evaluation.step;
  const uint64_t scalars = (active_.end - active_.first) * std::max<uint64_t>(results_.size(), 1);
  work_ += scalars / 4;
  switch (step.action) {
    case Action::kInteger:
    case Action::kAddressArithmetic:
      return step.code == spv::OpBitcast ? Left::kAll : EvaluateIntegers(evaluation);
    case Action::kSelect:
      return EvaluateSelects(evaluation);
    case Action::kFloat:
      work_ += scalars * kWorkOfFloat *
               (step.code == spv::OpDot ? 2 * step.operands[0].type->size
                                        : step.operands.size() / 3 + 1);
      return EvaluateFloats(evaluation, world_.ledger);
    case Action::kAccessChain:
      return AccessChain(evaluation);
    case Action::kLoad:
    case Action::kStore:
      work_ += 2 * scalars;
      return Access(evaluation);
    default:
      return Left::kAll;
  }
}

void Lockstep::Compute(const Step& step) {
  if (Move(step)) return;
  const bool follows_pointer =
      (step.action == Action::kLoad || step.action == Action::kStore) && IsInRegisters(step);
  if (!follows_pointer && !DependsOnLane(step) && IsUniform(step)) {
    const Evaluation evaluation = Enter(step, active_.list[0]);
    if (active_.list.size() > 1) accessor_ = kSeveralLanes;
    machine_.Execute(evaluation);
    work_ += kWorkOfLane / 2;
    return PutUniformResults(step.result);
  }
  MakeResults(step.result);
  const Left left = ComputeTogether({step, registers_, active_, results_, is_left_.data()});
  for (const uint32_t lane : left == Left::kNone ? std::span<uint16_t>() : active_.list) {
    if (std::exchange(is_left_[lane], 0) == 0 && left == Left::kSome) continue;
    if (follows_pointer) GatherLasting(lane);
    machine_.Execute(Enter(step, lane));
    for (uint32_t at = step.result.at; Column* column : results_) {
      if (left == Left::kAll && lane == active_.list[0])
        column->only_upper = scratch_[at].bits >> 32;
      column->Set(lane, scratch_[at++]);
    }
    work_ += kWorkOfLane * std::max<uint64_t>(results_.size(), 1);
  }
  PutResults(step.result);
}

}  // namespace sieve::reference
