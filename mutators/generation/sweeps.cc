// Regular loop nests over arrays, with affine subscripts and guards. Fusion, fission, peeling and
// dependence analysis give up on nearly every other loop.

#include <algorithm>

#include "cases/builder_parts.h"
#include "mutators/generation/flow.h"
#include "mutators/generation/statements.h"

namespace sieve {
namespace {

// Counts through low, low + stride and so on, or through the same numbers from the other end.
struct Range {
  int low;
  int stride;
  int trips;
  bool descends;
  bool includes_limit;

  int High() const { return low + (stride * (trips - 1)); }
};

class Sweeps {
 public:
  explicit Sweeps(Generator& generator)
      : generator_(generator),
        builder_(generator.builder),
        random_(generator.random),
        shape_(generator.DrawCountingShape()),
        type_(builder_.TypeFor(shape_)),
        tests_in_header_(random_.OneIn(3)) {}

  void Add() {
    lengths_ = random_.OneIn(3) ? std::vector{5, 5} : std::vector{random_.Pick({6, 9, 12})};
    Id array = type_;
    for (const int length : lengths_) array = builder_.ArrayType(array, length);
    for (uint32_t left = random_.Between(1, 3); left > 0; --left) {
      arrays_.push_back(builder_.LocalVariable(array, generator_.Constant(array)));
    }
    total_ = builder_.LocalVariable(type_);
    outside_ = generator_.Any(type_);
    builder_.Store(total_, outside_);
    hidden_one_ = generator_.Input(type_, Domain::Fixed(1), true);
    AddNeighbours(random_.Pick({1, 1, 2, 2, 3}));
    AddChecksum();
    generator_.frame.parents.clear();
    generator_.frame.may_have_diverged = true;
    generator_.Offer(builder_.Load(total_));
  }

 private:
  struct Counter {
    Id id;
    Range range;
  };

  Id Number(int value) { return builder_.Constant(type_, static_cast<uint64_t>(value)); }
  Id Emit(uint32_t opcode, Id left, Id right) {
    return builder_.Emit(opcode, type_, {left, right});
  }

  Id Test(Id counter, const Range& range) {
    // Each signed comparison follows the unsigned one.
    const uint32_t opcode =
        range.descends ? (range.includes_limit ? spv::OpUGreaterThanEqual : spv::OpUGreaterThan)
                       : (range.includes_limit ? spv::OpULessThanEqual : spv::OpULessThan);
    const int beyond = range.includes_limit ? 0 : 1;
    const Id limit = Number(range.descends ? range.low - beyond : range.High() + beyond);
    return builder_.Emit(opcode + (shape_.is_signed ? 1 : 0), builder_.BoolType(),
                         {counter, limit});
  }

  void ContinueIn(Id label) {
    builder_.Branch(label);
    builder_.StartBlock(label);
  }

  void AddCountedLoop(const Range& range, const std::function<void()>& add_body) {
    const Id preheader = builder_.CurrentLabel();
    const Id header = builder_.NewId();
    const Id body = builder_.NewId();
    const Id latch = builder_.NewId();
    const Id merge = builder_.NewId();
    ContinueIn(header);
    const Id counter =
        Emit(spv::OpPhi, Number(range.descends ? range.High() : range.low), preheader);
    Id test = tests_in_header_ ? Test(counter, range) : 0;
    builder_.LoopMerge(merge, latch, DrawLoopControl(generator_));
    if (test == 0) {
      ContinueIn(builder_.NewId());
      test = Test(counter, range);
    }
    builder_.BranchIf(test, body, merge);
    builder_.StartBlock(body);

    Frame& frame = generator_.frame;
    const uint32_t repeats = std::exchange(frame.repeats, frame.repeats * range.trips);
    frame.most_repeats = std::max(frame.most_repeats, frame.repeats);
    counters_.push_back({counter, range});
    add_body();
    counters_.pop_back();
    frame.repeats = repeats;

    ContinueIn(latch);
    const Id next = Emit(range.descends ? spv::OpISub : spv::OpIAdd, counter, Number(range.stride));
    AppendOperands(builder_.MutableDefinition(counter), {next, latch}, {});
    builder_.Branch(header);
    builder_.StartBlock(merge);
  }

  // Loops that count alike, with nothing between them.
  void AddNeighbours(uint32_t depth) {
    Range range = {.low = random_.Pick({0, 0, 0, 1, 2}),
                   .stride = random_.Pick({1, 1, 1, 1, 2}),
                   .trips = random_.Pick({2, 3, 3, 4, 5}),
                   .descends = random_.OneIn(5),
                   .includes_limit = random_.OneIn(4)};
    // An unsigned counter must not pass zero.
    if (range.descends && !shape_.is_signed) range.low += range.stride;
    if (generator_.frame.repeats * range.trips > kMostRepeats) return AddAssignment();
    for (int left = counters_.empty() ? random_.Pick({1, 2, 2, 3}) : random_.Pick({1, 1, 2});
         left > 0; --left) {
      AddCountedLoop(range, [&] {
        if (depth > 1 && !generator_.IsFull()) return AddNeighbours(depth - 1);
        for (uint32_t more = random_.Pick({1, 1, 2, 3}); more > 0; --more) {
          random_.OneIn(4) ? AddGuardedAssignment() : AddAssignment();
        }
      });
    }
  }

  // A sum of multiples of the counters, which stays at least zero and below the length.
  Id Affine(int length) {
    Id sum = 0;
    int least = 0;
    int most = 0;
    for (const auto& [counter, range] : counters_ | std::views::reverse) {
      const int factor = random_.Pick({1, 1, 1, 1, 1, -1, 2, 3});
      const auto [from, to] = std::minmax({factor * range.low, factor * range.High()});
      if ((most + to) - (least + from) >= length || random_.Percent(sum == 0 ? 20 : 60)) continue;
      least += from;
      most += to;
      if (factor == -1) {
        sum = Emit(spv::OpISub, sum == 0 ? Number(0) : sum, counter);
        continue;
      }
      const Id term = factor == 1 ? counter : Emit(spv::OpIMul, counter, Number(factor));
      sum = sum == 0 ? term : Emit(spv::OpIAdd, sum, term);
    }
    const bool is_within = least >= 0 && most < length;
    int offset = static_cast<int>(random_.Below(length - (most - least))) - least;
    if (sum == 0) return Number(offset);
    if (is_within && random_.OneIn(2)) return sum;
    if (random_.OneIn(6)) {
      sum = Emit(spv::OpIAdd, sum, hidden_one_);
      --offset;
    }
    return offset < 0 ? Emit(spv::OpISub, sum, Number(-offset))
                      : Emit(spv::OpIAdd, sum, Number(offset));
  }

  Id Place() {
    if (random_.OneIn(10)) return total_;
    std::vector<Id> subscripts;
    subscripts.reserve(lengths_.size());
    for (const int length : lengths_) subscripts.push_back(Affine(length));
    return builder_.AccessChain(random_.Pick(arrays_), subscripts);
  }

  void AddAssignment() {
    Id value = random_.OneIn(5) ? outside_ : builder_.Load(Place());
    if (!random_.OneIn(4)) {
      const Id other = random_.OneIn(3) ? builder_.Load(Place()) : Affine(kMostRepeats);
      value = Emit(random_.Pick({spv::OpIAdd, spv::OpISub, spv::OpBitwiseXor}), value, other);
    }
    builder_.Store(Place(), value);
  }

  // The guard holds only in some of the first or last iterations.
  void AddGuardedAssignment() {
    const Counter counter = random_.OneIn(4) ? random_.Pick(counters_) : counters_.back();
    std::array<Id, 2> sides = {random_.OneIn(4) ? Affine(lengths_[0]) : counter.id,
                               Number(static_cast<int>(random_.Below(counter.range.High() + 2)))};
    if (random_.OneIn(3)) std::swap(sides[0], sides[1]);
    const Id guard =
        builder_.Emit(DrawComparison(random_), builder_.BoolType(), {sides[0], sides[1]});
    const Id arm = builder_.NewId();
    const Id merge = builder_.NewId();
    builder_.SelectionMerge(merge);
    builder_.BranchIf(guard, arm, merge);
    builder_.StartBlock(arm);
    AddAssignment();
    ContinueIn(merge);
  }

  // Makes every element matter, and its place too.
  void AddChecksum() {
    if (counters_.size() < lengths_.size()) {
      return AddCountedLoop({0, 1, lengths_[counters_.size()], false, false},
                            [&] { AddChecksum(); });
    }
    const auto subscripts =
        counters_ | std::views::transform(&Counter::id) | std::ranges::to<std::vector>();
    Id sum = builder_.Load(total_);
    for (const Id array : arrays_) {
      const Id element = builder_.Load(builder_.AccessChain(array, subscripts));
      sum = Emit(spv::OpIAdd, Emit(spv::OpIMul, sum, Number(31)), element);
    }
    builder_.Store(total_, sum);
  }

  Generator& generator_;
  Builder& builder_;
  Random& random_;
  Shape shape_;
  Id type_;
  bool tests_in_header_;
  std::vector<int> lengths_;
  std::vector<Id> arrays_;
  // Outermost first.
  std::vector<Counter> counters_;
  Id total_ = 0;
  // Values from before the loops.
  Id outside_ = 0;
  Id hidden_one_ = 0;
};

}  // namespace

void AddSweeps(Generator& generator) {
  // The checksum alone may take half of the repeats.
  if (generator.frame.repeats <= 2) Sweeps(generator).Add();
}

}  // namespace sieve
