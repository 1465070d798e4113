#include "reference/cooperative_matrices.h"

#include <algorithm>

#include "cases/scalars.h"
#include "cases/text.h"
#include "reference/lanes.h"
#include "reference/machine.h"
#include "reference/real.h"

namespace sieve::reference {
namespace {

using Wide = __int128;

constexpr uint64_t kMostAlignment = 16;

// A * B + C, with each matrix row by row.
struct Product {
  uint32_t rows;
  uint32_t columns;
  uint32_t inner;
  std::array<std::vector<Scalar>, 3> operands;
};

std::vector<Scalar> MultiplyFloats(const Evaluation& evaluation, const Product& product,
                                   bool uses_lanes) {
  // The precision within is open too, but no device has less than its result.
  const Arithmetic math(evaluation.ledger, evaluation.TypeOut().shape);
  std::array<std::vector<Real>, 3> reals;
  for (size_t operand = 0; operand < reals.size(); ++operand) {
    const Arithmetic own(evaluation.ledger, evaluation.TypeIn(operand).shape);
    const bool converts = evaluation.TypeIn(operand).shape != evaluation.TypeOut().shape;
    reals[operand].reserve(product.operands[operand].size());
    for (const Scalar& scalar : product.operands[operand]) {
      reals[operand].push_back(converts ? math.Convert(own.Read(scalar)) : own.Read(scalar));
    }
  }
  const auto& [a, b, c] = reals;
  const std::vector<Real> sums =
      uses_lanes
          ? MultiplyMatrices(reals, product.columns, evaluation.TypeOut().shape, evaluation.ledger)
          : std::vector<Real>();
  std::vector<Scalar> result;
  for (uint32_t element = 0; element < c.size(); ++element) {
    if (!sums.empty() && sums[element].IsKnown()) {
      result.push_back(math.Write(sums[element]));
      continue;
    }
    const uint32_t row = element / product.columns;
    const uint32_t column = element % product.columns;
    Real sum = c[element];
    for (uint32_t term = 0; term < product.inner; ++term) {
      sum = math.Add(sum, math.Multiply(a[(row * product.inner) + term],
                                        b[(term * product.columns) + column]));
    }
    result.push_back(math.Write(sum));
  }
  return result;
}

std::vector<Scalar> MultiplyIntegers(const Evaluation& evaluation, const Product& product,
                                     uint32_t flags) {
  Ledger& ledger = evaluation.ledger;
  const uint32_t width = evaluation.TypeOut().shape.width;
  // The masks of A, B and C are the three lowest bits.
  const auto value = [&](size_t operand, uint32_t element, NoteId& note) {
    const Scalar& scalar = product.operands[operand][element];
    note = ledger.Taint(note, scalar.note);
    return (flags >> operand & 1) != 0 ? Wide{SignExtend(scalar.bits, evaluation.WidthIn(operand))}
                                       : Wide{scalar.bits};
  };
  const bool saturates = (flags & spv::CooperativeMatrixOperandsSaturatingAccumulationKHRMask) != 0;
  const bool is_signed =
      (flags & spv::CooperativeMatrixOperandsMatrixResultSignedComponentsKHRMask) != 0;
  const Wide most = WidthMask(is_signed ? width - 1 : width);
  const Wide least = is_signed ? -most - 1 : 0;
  std::vector<Scalar> result;
  for (uint32_t element = 0; element < product.rows * product.columns; ++element) {
    Scalar sum;
    // The products may be summed in any order, so the two signs are kept apart.
    std::array<long double, 2> by_sign = {};
    for (uint32_t term = 0; term < product.inner; ++term) {
      const Wide a = value(0, (element / product.columns * product.inner) + term, sum.note);
      const Wide b = value(1, (term * product.columns) + (element % product.columns), sum.note);
      sum.bits += static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
      by_sign[(a < 0) == (b < 0) ? 1 : 0] +=
          static_cast<long double>(a) * static_cast<long double>(b);
    }
    Wide total = value(2, element, sum.note) +
                 (is_signed ? Wide{SignExtend(sum.bits, width)} : sum.bits & WidthMask(width));
    if (saturates) {
      total = std::clamp(total, least, most);
      if (by_sign[0] < static_cast<long double>(least) ||
          by_sign[1] > static_cast<long double>(most)) {
        sum.note = ledger.Undefined("a saturating matrix product overflows before it is added");
      }
    }
    result.push_back({static_cast<uint64_t>(total) & WidthMask(width), sum.note});
  }
  return result;
}

}  // namespace

void Machine::MatrixElement(const Evaluation& evaluation) {
  const std::vector<uint32_t>& words = evaluation.step.words;
  const uint32_t rows = words[kRowsWord];
  const uint32_t columns = words[kColumnsWord];
  const MatrixMapping mapping(rows * columns, subgroup_size_, world_.options.other_matrix_mapping);
  const uint32_t lane = current_->index % subgroup_size_;
  const bool stores = evaluation.step.code == spv::OpCooperativeMatrixStoreKHR;
  const bool is_column_major = words[kIsColumnMajorWord] != 0;
  const bool is_address = evaluation.TypeIn(0).shape.width != 0;
  const Scalar& start = evaluation.In(0);
  const Scalar& given = evaluation.In(1);
  const int64_t units = evaluation.TypeIn(1).shape.is_signed
                            ? SignExtend(given.bits, evaluation.WidthIn(1))
                            : static_cast<int64_t>(given.bits);
  const uint64_t stride = std::min<uint64_t>(units, UINT32_MAX) * words[kUnitBytesWord];
  Pointer pointer = Pointer::From(start);
  if (words[kComponentWord] == 0) {
    ledger_.Decide(given.note, "an address");
    const uint64_t line = uint64_t{is_column_major ? rows : columns} * words[kComponentBytesWord];
    const uint64_t alignment = std::bit_floor(std::min(line, kMostAlignment));
    const uint64_t place = is_address ? start.bits : pointer.offset;
    if (units < (stores ? 1 : 0)) {
      ledger_.Void("a cooperative matrix's stride is negative, or zero in a store");
    } else if ((is_address || pointer.object != Pointer::kNowhere) &&
               (place | stride) % alignment != 0) {
      ledger_.Void("a cooperative matrix's start or stride is not aligned",
                   Format("both must be multiples of {} bytes", alignment));
    }
  }
  const uint32_t element = mapping.ElementAt(lane, words[kComponentWord]);
  const uint64_t major = is_column_major ? element % columns : element / columns;
  const uint64_t minor = is_column_major ? element / columns : element % columns;
  const uint64_t offset = (major * stride) + (minor * words[kComponentBytesWord]);
  if (is_address) {
    evaluation.Out() = {start.bits + offset, start.note};
  } else if (pointer.object == Pointer::kNowhere) {
    evaluation.Out() = start;
  } else {
    pointer.offset = std::min<uint64_t>(pointer.offset + offset, UINT32_MAX);
    pointer.layout = words[kLayoutWord];
    evaluation.Out() = {pointer.ToScalar().bits, start.note};
  }
}

void Machine::MeetForMatrix(Group group) {
  const Step& step = *ledger_.site.step;
  const Evaluation evaluation = {step, group[0]->registers, ledger_, program_.api};
  if (group.size() != subgroup_size_) {
    ledger_.GiveUp(Problem::Kind::kUndefinedBehaviour,
                   "a cooperative matrix operation that not all lanes of the subgroup reach",
                   Format("{} do, and the subgroup size is {}", group.size(), subgroup_size_));
  }
  if (step.code != spv::OpCooperativeMatrixMulAddKHR) {
    for (const Value& operand : step.operands) {
      const auto bits_of = [&](const Invocation* lane) { return lane->registers[operand.at].bits; };
      if (std::ranges::count(group, bits_of(group[0]), bits_of) == std::ssize(group)) continue;
      ledger_.Void("a cooperative matrix's pointer or stride is not uniform");
    }
    return;
  }
  Product product = {step.words[0], step.words[1], step.words[2]};
  const std::array<uint32_t, 3> sizes = {product.rows * product.inner,
                                         product.inner * product.columns,
                                         product.rows * product.columns};
  const auto for_each_component = [&](uint32_t size, Value value, auto visit) {
    const MatrixMapping mapping(size, subgroup_size_, world_.options.other_matrix_mapping);
    for (const Invocation* invocation : group) {
      const uint32_t lane = invocation->index % subgroup_size_;
      for (uint32_t component = 0; component < mapping.length(); ++component) {
        visit(invocation->registers[value.at + component], mapping.ElementAt(lane, component),
              mapping.IsOwner(lane, component));
      }
    }
  };
  for (size_t operand = 0; operand < sizes.size(); ++operand) {
    product.operands[operand].resize(sizes[operand]);
    for_each_component(sizes[operand], step.operands[operand],
                       [&](const Scalar& held, uint32_t element, bool is_owner) {
                         if (is_owner) product.operands[operand][element] = held;
                       });
  }
  world_.expected.steps += uint64_t{sizes[2]} * product.inner;
  const std::vector<Scalar> result = step.result.type->shape.kind == Shape::Kind::kFloat
                                         ? MultiplyFloats(evaluation, product, lockstep_ != nullptr)
                                         : MultiplyIntegers(evaluation, product, step.words[3]);
  for_each_component(sizes[2], step.result,
                     [&](Scalar& held, uint32_t element, bool) { held = result[element]; });
}

void CompareMappings(const Expected& other, Expected& expected) {
  const auto same_bytes = [](const Snapshot& first, const Snapshot& second) {
    return std::ranges::equal(first.resources(), second.resources());
  };
  const auto voids_run = [](const Expected& run) {
    return std::ranges::contains(run.problems, Problem::Kind::kUndefinedBehaviour, &Problem::kind);
  };
  if (voids_run(expected) && voids_run(other)) return;
  if (!voids_run(expected) && !voids_run(other) && expected.finished == other.finished &&
      std::ranges::equal(expected.outputs.snapshots(), other.outputs.snapshots(), same_bytes)) {
    return;
  }
  constexpr char kRule[] = "the result depends on which lane holds which element of a matrix";
  std::erase_if(expected.problems, [](const Problem& problem) {
    return problem.kind == Problem::Kind::kUndefinedBehaviour;
  });
  expected.problems.insert(expected.problems.begin(), {Problem::Kind::kOpenPath, kRule, kRule});
}

}  // namespace sieve::reference
