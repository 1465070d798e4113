// Subgroup operations. Lanes meet as under maximal reconvergence; where the module was not
// promised that, the results are marked.

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "cases/scalars.h"
#include "reference/machine.h"
#include "reference/real.h"
#include "reference/unmodelled.h"

namespace sieve::reference {
namespace {

constexpr uint32_t kGlsl = Operation::kGlsl;
constexpr std::string_view kNoReconvergence = "lanes are not promised to reconverge";
constexpr std::string_view kInactive = "a subgroup operation reads an inactive lane";

// One lane's part in a subgroup operation.
class Lane {
 public:
  // `registers` has an entry for each lane, null if it is inactive.
  Lane(const Evaluation& evaluation, std::span<const Scalar* const> registers, uint32_t lane)
      : evaluation_(evaluation), ledger_(evaluation.ledger), registers_(registers), lane_(lane) {
    for (uint32_t other = 0; other < registers.size(); ++other) {
      if (registers[other]) active_.push_back(other);
    }
  }

  // clang-format off
  void Evaluate() const {
    const uint64_t size = registers_.size();
    switch (evaluation_.step.code) {
      case spv::OpGroupNonUniformElect: evaluation_.Out() = {lane_ == active_[0]}; return;
      case spv::OpGroupNonUniformAll: case spv::OpSubgroupAllKHR:
        return Reduce(spv::OpBitwiseAnd, ~0ULL);
      case spv::OpGroupNonUniformAny: case spv::OpSubgroupAnyKHR: return Reduce(spv::OpBitwiseOr, 0);
      case spv::OpGroupNonUniformAllEqual: case spv::OpSubgroupAllEqualKHR: return AllEqual();
      case spv::OpGroupNonUniformBroadcast: case spv::OpSubgroupReadInvocationKHR:
        return Read(Uniform(1));
      case spv::OpGroupNonUniformBroadcastFirst: case spv::OpSubgroupFirstInvocationKHR:
        return Read(active_[0]);
      case spv::OpGroupNonUniformBallot: case spv::OpSubgroupBallotKHR: return Ballot();
      case spv::OpGroupNonUniformInverseBallot:
        for (uint32_t word = 0; word < 4; ++word) Uniform(0, word);
        return ExtractBit({lane_});
      case spv::OpGroupNonUniformBallotBitExtract: return ExtractBit(evaluation_.In(1));
      case spv::OpGroupNonUniformBallotBitCount: case spv::OpGroupNonUniformBallotFindLSB:
      case spv::OpGroupNonUniformBallotFindMSB: return ScanBallot();
      case spv::OpGroupNonUniformShuffle: return Read(Index(1));
      case spv::OpGroupNonUniformShuffleXor: return Read(lane_ ^ Index(1));
      case spv::OpGroupNonUniformShuffleUp: return Read(lane_ - Index(1));
      case spv::OpGroupNonUniformShuffleDown: return Read(lane_ + Index(1));
      case spv::OpGroupNonUniformQuadBroadcast:
        return Read(Uniform(1) < 4 ? (lane_ & ~3U) + Uniform(1) : size);
      case spv::OpGroupNonUniformQuadSwap: return Read(lane_ ^ (Uniform(1) + 1));
      case spv::OpGroupNonUniformRotateKHR: {
        const uint64_t mask = ClusterSize(2) - 1;
        return Read(((lane_ + Uniform(1)) & mask) + (lane_ & ~mask));
      }
    }
    const uint64_t sign = 1ULL << (evaluation_.WidthIn(0) - 1);
    switch (evaluation_.step.code) {
      case spv::OpGroupNonUniformIAdd: return Reduce(spv::OpIAdd, 0);
      case spv::OpGroupNonUniformIMul: return Reduce(spv::OpIMul, 1);
      case spv::OpGroupNonUniformSMin: return Reduce(kGlsl + GLSLstd450SMin, sign - 1);
      case spv::OpGroupNonUniformUMin: return Reduce(kGlsl + GLSLstd450UMin, ~0ULL);
      case spv::OpGroupNonUniformSMax: return Reduce(kGlsl + GLSLstd450SMax, sign);
      case spv::OpGroupNonUniformUMax: return Reduce(kGlsl + GLSLstd450UMax, 0);
      case spv::OpGroupNonUniformBitwiseAnd: case spv::OpGroupNonUniformLogicalAnd:
        return Reduce(spv::OpBitwiseAnd, ~0ULL);
      case spv::OpGroupNonUniformBitwiseOr: case spv::OpGroupNonUniformLogicalOr:
        return Reduce(spv::OpBitwiseOr, 0);
      case spv::OpGroupNonUniformBitwiseXor: case spv::OpGroupNonUniformLogicalXor:
        return Reduce(spv::OpBitwiseXor, 0);
      case spv::OpGroupNonUniformFAdd: return ReduceFloats(&Arithmetic::Add, 0);
      case spv::OpGroupNonUniformFMul: return ReduceFloats(&Arithmetic::Multiply, 1);
      case spv::OpGroupNonUniformFMin: return ReduceFloats(&Arithmetic::Least, INFINITY);
      case spv::OpGroupNonUniformFMax: return ReduceFloats(&Arithmetic::Greatest, -INFINITY);
      default: ledger_.Unsupported(Unmodelled::Opcode(evaluation_.step.code).reason);
    }
  }
  // clang-format on

 private:
  const Scalar& Of(uint32_t lane, size_t operand, uint32_t component = 0) const {
    return registers_[lane][evaluation_.step.operands[operand].at + component];
  }

  uint64_t Index(size_t operand, uint32_t component = 0) const {
    ledger_.Decide(evaluation_.In(operand, component).note, "a lane");
    return evaluation_.In(operand, component).bits;
  }

  uint64_t Uniform(size_t operand, uint32_t component = 0) const {
    if (Index(operand, component) != Of(active_[0], operand, component).bits) {
      ledger_.Void("a subgroup operand is not uniform");
    }
    return Index(operand, component);
  }

  uint64_t ClusterSize(size_t operand) const {
    if (operand >= evaluation_.step.operands.size()) return registers_.size();
    const uint64_t size = Index(operand);
    if (std::has_single_bit(size) && size <= registers_.size()) return size;
    ledger_.Void("a cluster size is no power of two, or exceeds the subgroup");
    return registers_.size();
  }

  void Read(uint64_t source) const {
    const bool is_active = source < registers_.size() && registers_[source] != nullptr;
    for (uint32_t component = 0; component < evaluation_.CountOut(); ++component) {
      evaluation_.Out(component) =
          is_active ? Of(source, 0, component) : Scalar{0, ledger_.Undefined(kInactive)};
    }
  }

  // Whether the instruction's group operation includes the other lane.
  bool Includes(uint32_t other) const {
    switch (evaluation_.step.words.empty() ? 0 : evaluation_.step.words[0]) {
      case spv::GroupOperationReduce:
        return true;
      case spv::GroupOperationInclusiveScan:
        return other <= lane_;
      case spv::GroupOperationExclusiveScan:
        return other < lane_;
      case spv::GroupOperationClusteredReduce:
        return other / ClusterSize(1) == lane_ / ClusterSize(1);
      default:
        ledger_.Unsupported(
            Unmodelled::Enumerant("GroupOperation", evaluation_.step.words[0]).reason);
    }
  }

  void Reduce(uint32_t code, uint64_t identity) const {
    const uint32_t width = evaluation_.WidthIn(0);
    for (uint32_t component = 0; component < evaluation_.CountOut(); ++component) {
      Scalar total = {identity & WidthMask(width)};
      for (const uint32_t other : active_) {
        if (!Includes(other)) continue;
        const Scalar& next = Of(other, 0, component);
        total = {CombineIntegers(code, total.bits, next.bits, width),
                 ledger_.Taint(total.note, next.note)};
      }
      evaluation_.Out(component) = total;
    }
  }

  void ReduceFloats(Real (Arithmetic::*combine)(const Real&, const Real&) const,
                    double identity) const {
    const Arithmetic math(ledger_, evaluation_.WidthIn(0));
    for (uint32_t component = 0; component < evaluation_.CountOut(); ++component) {
      std::optional<Real> total;
      // Of the factors above one, which some order multiplies first.
      Real largest = Arithmetic::Leaf(1);
      for (const uint32_t other : active_) {
        if (!Includes(other)) continue;
        const Real next = math.Read(Of(other, 0, component));
        total = total ? (math.*combine)(*total, next) : next;
        if (combine == &Arithmetic::Multiply<> && std::abs(next.value) > 1)
          largest = math.Multiply(largest, next);
      }
      if (total && total->IsKnown() && total->IsFinite() &&
          !(largest.IsKnown() && largest.IsFinite()))
        total = math.Open(total->value, "a product overflows in another order");
      evaluation_.Out(component) = math.Write(total.value_or(Arithmetic::Leaf(identity)));
    }
  }

  void AllEqual() const {
    const Shape& shape = evaluation_.TypeIn(0).shape;
    Scalar result = {1};
    for (uint32_t component = 0; component < shape.count; ++component) {
      const Scalar& first = Of(active_[0], 0, component);
      for (const uint32_t other : active_) {
        Scalar next = Of(other, 0, component);
        bool is_equal = next.bits == first.bits;
        if (shape.kind == Shape::Kind::kFloat) {
          const Arithmetic math(ledger_, shape.width);
          const Real real = math.Read(next);
          is_equal = real.value == FloatValue(first.bits, shape.width);
          next.note = math.Decision(real.certainty == Certainty::kExact, {real});
        }
        result = {is_equal ? result.bits : 0, ledger_.Taint(result.note, next.note)};
      }
    }
    evaluation_.Out() = result;
  }

  void Ballot() const {
    std::fill_n(&evaluation_.Out(), evaluation_.CountOut(), Scalar());
    for (const uint32_t other : active_) {
      Scalar& word = evaluation_.Out(other / 32);
      word = {word.bits | (Of(other, 0).bits << (other % 32)),
              ledger_.Taint(word.note, Of(other, 0).note)};
    }
  }

  void ExtractBit(const Scalar& index) const {
    if (index.bits >= registers_.size()) {
      evaluation_.Out() = {0, ledger_.Undefined("a ballot has no such bit")};
      return;
    }
    const Scalar& word = evaluation_.In(0, index.bits / 32);
    evaluation_.Out() = {(word.bits >> (index.bits % 32)) & 1,
                         ledger_.Taint(word.note, index.note)};
  }

  void ScanBallot() const {
    std::vector<uint32_t> set;
    NoteId note = 0;
    for (uint32_t bit = 0; bit < registers_.size(); ++bit) {
      const Scalar& word = evaluation_.In(0, bit / 32);
      note = ledger_.Taint(note, word.note);
      if (((word.bits >> (bit % 32)) & 1) != 0 && Includes(bit)) set.push_back(bit);
    }
    if (evaluation_.step.code == spv::OpGroupNonUniformBallotBitCount) {
      evaluation_.Out() = {set.size(), note};
    } else if (set.empty()) {
      evaluation_.Out() = {0, ledger_.Undefined("a ballot has no bit set")};
    } else {
      evaluation_.Out() = {
          evaluation_.step.code == spv::OpGroupNonUniformBallotFindLSB ? set.front() : set.back(),
          note};
    }
  }

  const Evaluation& evaluation_;
  Ledger& ledger_;
  std::span<const Scalar* const> registers_;
  uint32_t lane_;
  std::vector<uint32_t> active_;
};

}  // namespace

NoteId Machine::ConvergenceNote(Group group, size_t lanes) {
  using enum Program::Reconvergence;
  if (!world_.options.subgroups_are_known)
    return ledger_.Open("the device's subgroups are not known");
  const auto agree = [&](uint64_t Invocation::* branches) {
    return std::ranges::all_of(
        group, [&](const Invocation* lane) { return lane->*branches == group[0]->*branches; });
  };
  const bool is_whole = group.size() == lanes;
  const bool is_promised =
      program_.reconvergence == kMaximal || (program_.reconvergence == kWholeSubgroups && is_whole);
  // Lanes that meet in a case of a switch or at a continue target often do not on a device.
  if (!agree(&Invocation::branches_since_merge)) return ledger_.Open(kNoReconvergence);
  if (is_promised || (is_whole && agree(&Invocation::branches))) return 0;
  ledger_.Assume(assumption::kReconvergence);
  ledger_.Report(Problem::Kind::kUnpromised,
                 agree(&Invocation::branches)
                     ? "lanes are not promised to stay together in divergent control flow"
                     : kNoReconvergence);
  return 0;
}

void Machine::Meet(Group group, size_t lanes) {
  Enter(*group[0]);
  const Step& step = *ledger_.site.step;
  if (step.code >= spv::OpCooperativeMatrixLoadKHR &&
      step.code <= spv::OpCooperativeMatrixMulAddKHR) {
    return MeetForMatrix(group);
  }
  if (step.code == spv::OpControlBarrier) {
    if (group.size() != lanes || !world_.options.subgroups_are_known) {
      ledger_.Report(Problem::Kind::kUnpromised, "a subgroup barrier may not hold all lanes");
    }
    return Synchronize(group, Scope::kSubgroup, group.size() == lanes);
  }
  const NoteId doubt = ConvergenceNote(group, lanes);
  std::vector<const Scalar*> registers(subgroup_size_);
  for (const Invocation* lane : group) registers[lane->index % subgroup_size_] = lane->registers;
  world_.expected.steps += group.size() * group.size() / 4;
  for (Invocation* lane : group) {
    Enter(*lane);
    const Evaluation evaluation = {step, lane->registers, ledger_, program_.api};
    Lane(evaluation, registers, lane->index % subgroup_size_).Evaluate();
    for (uint32_t component = 0; doubt != 0 && component < evaluation.CountOut(); ++component) {
      evaluation.Out(component).note = ledger_.Taint(doubt, evaluation.Out(component).note);
    }
  }
}

}  // namespace sieve::reference
