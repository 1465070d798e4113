// Loops. Each has a counter that ends it after a few trips.

#include <algorithm>

#include "cases/builder_parts.h"
#include "mutators/generation/flow.h"
#include "mutators/generation/statements.h"

namespace sieve {
namespace {

bool Compare(uint32_t opcode, uint64_t left, uint64_t right, uint32_t width) {
  // From OpUGreaterThan on, unsigned and signed comparisons alternate.
  const bool is_signed = (opcode - spv::OpUGreaterThan) % 2 == 1;
  const auto order = is_signed ? SignExtend(left, width) <=> SignExtend(right, width)
                               : (left & WidthMask(width)) <=> (right & WidthMask(width));
  const bool less = std::is_lt(order);
  const bool more = std::is_gt(order);
  const std::array<bool, 10> answers = {!less && !more, less || more, more, more,  !less,
                                        !less,          less,         less, !more, !more};
  return answers[opcode - spv::OpIEqual];
}

// How many tests pass before one fails, after `skipped` steps; past `most` it stops counting.
uint32_t CountTrips(const Counting& counting, uint32_t skipped, uint32_t most) {
  const uint64_t step = counting.advance == spv::OpIAdd ? counting.step : -counting.step;
  uint32_t trips = 0;
  for (; trips <= most; ++trips) {
    uint64_t left = counting.start + ((trips + skipped) * step);
    uint64_t right = counting.limit;
    if (counting.limit_comes_first) std::swap(left, right);
    if (Compare(counting.comparison, left, right, counting.shape.width) == counting.exits_if_true) {
      break;
    }
  }
  return trips;
}

uint32_t FindBound(const Counting& counting) {
  constexpr uint64_t kLongestArray = 16;
  const uint64_t step = counting.advance == spv::OpIAdd ? counting.step : -counting.step;
  const uint64_t last = counting.start + (step * (std::max(counting.trips, 2U) - 2));
  const uint64_t most = std::max(counting.start, last);
  return most < kLongestArray ? most + 1 : 0;
}

Counting DrawCounting(Generator& generator, uint32_t most) {
  Random& random = generator.random;
  if (generator.last_counting && generator.last_counting->trips <= most && random.OneIn(3)) {
    return *generator.last_counting;
  }
  const Shape shape = generator.DrawCountingShape();
  const uint32_t wanted = std::min(random.Pick({1U, 2U, 2U, 3U, 3U, 4U, 4U, 5U, 7U}), most);
  for (int tries = generator.Sometimes(Feature::kOddLoops, 2) ? 12 : 0; tries > 0; --tries) {
    Counting odd = {shape, DrawBits(random, shape, {Domain::Kind::kUsual, 70})};
    odd.step = random.Pick({1, 1, 1, 2, 3, -1, -1, -2, 5});
    odd.advance = random.OneIn(3) ? spv::OpISub : spv::OpIAdd;
    odd.limit = odd.start + ((odd.advance == spv::OpIAdd ? odd.step : -odd.step) * wanted);
    odd.limit += random.Pick({0, 0, 1, -1});
    odd.comparison = DrawComparison(random);
    odd.limit_comes_first = random.OneIn(4);
    odd.exits_if_true = random.OneIn(4);
    const uint32_t trips = CountTrips(odd, 0, most);
    // Whichever value the loop's form tests, it ends.
    odd.trips = std::max(trips, CountTrips(odd, 1, most)) + 1;
    odd.bound = FindBound(odd);
    if (odd.trips <= most + 1 && (trips > 0 || random.OneIn(30))) return odd;
  }
  return {.shape = shape,
          .limit = wanted,
          .comparison = shape.is_signed ? spv::OpSLessThan : spv::OpULessThan,
          .trips = wanted,
          .bound = wanted};
}

class Loop {
 public:
  enum class Form : uint8_t {
    // Where the counter is tested.
    kTestInHeader,
    kTestAfterHeader,
    kTestInSelection,
    kTestInLatch,
    // The header is its own continue target.
    kOneBlock,
    // The body always leaves, so the continue target may be unreachable.
    kOneTrip,
  };

  // Nothing stands before a bare loop, and all its counting is done with constants and a phi.
  Loop(Generator& generator, Form form, const Counting& counting, bool is_bare)
      : generator_(generator),
        builder_(generator.builder),
        frame_(generator.frame),
        form_(form),
        counting_(counting),
        is_bare_(is_bare),
        type_(builder_.TypeFor(counting.shape)),

        merge_(NewLabel(generator)),
        continue_(NewLabel(generator)) {}

  void Add() {
    const Frame outer = {.exits = frame_.exits,
                         .repeats = frame_.repeats,
                         .counter = frame_.counter,
                         .invariant = frame_.invariant};
    OpenHeader();
    ++frame_.depth;
    frame_.repeats *= std::max(counting_.trips, 1U);
    frame_.most_repeats = std::max(frame_.most_repeats, frame_.repeats);
    frame_.may_have_diverged = true;
    frame_.exits = {};
    if (form_ == Form::kOneBlock) {
      AddOnlyBlock();
    } else {
      AddBody(outer.exits.may_return);
      AddContinueConstruct();
    }
    --frame_.depth;
    frame_.exits = outer.exits;
    frame_.repeats = outer.repeats;
    frame_.counter = outer.counter;
    frame_.invariant = outer.invariant;
    frame_.may_have_diverged = true;
    ArriveAtMerge(generator_, merge_);
    // A cycle of phis would look used.
    for (const Id phi : carried_) {
      if (frame_.is_open) generator_.AwaitUse(phi);
    }
  }

 private:
  // Returns the counter's first value.
  Id AddPreheader() {
    Random& random = generator_.random;
    Id start = builder_.Constant(type_, counting_.start);
    limit_ = builder_.Constant(type_, counting_.limit);
    if (is_bare_) return start;
    if (counting_.IsPlain() && random.OneIn(3)) {
      limit_ = generator_.Input(type_, Domain::Below(counting_.limit + 1), true);
    } else if (random.OneIn(4)) {
      limit_ = generator_.Known(type_, counting_.limit);
    }
    if (random.OneIn(8)) start = generator_.Known(type_, counting_.start);
    if (generator_.Sometimes(Feature::kBranches, 2))
      frame_.invariant = generator_.Input(builder_.BoolType(), {}, true);
    if (generator_.Sometimes(Feature::kLocals, 2)) {
      variable_ = builder_.LocalVariable(type_);
      builder_.Store(variable_, start);
    }
    return start;
  }

  void OpenHeader() {
    Random& random = generator_.random;
    const Id start = AddPreheader();
    std::vector<Id> initial(random.Pick({0, 1, 1, 1, 2, 2, 3}));
    for (size_t at = 0; at < initial.size(); ++at) {
      const Id type =
          at > 0 && random.OneIn(2) ? builder_.TypeOf(initial[0]) : generator_.DrawType();
      initial[at] = is_bare_ ? PhiOperand(generator_, frame_.scope, type) : generator_.Any(type);
    }
    std::vector<Id> parents = frame_.parents;
    // A block that is still empty may be the header, though it is a merge block or an arm too.
    if (builder_.place().position != 0 || parents.empty() || !generator_.Has(Feature::kOddLoops)) {
      parents = {builder_.CurrentLabel()};
      const Id header = builder_.NewId();
      builder_.Branch(header);
      builder_.StartBlock(header);
    }
    header_ = builder_.CurrentLabel();
    frame_.parents.clear();
    const auto add_phi = [&](Id value) {
      std::vector<Id> operands;
      for (const Id parent : parents) operands.insert(operands.end(), {value, parent});
      return builder_.Emit(spv::OpPhi, builder_.TypeOf(value), operands);
    };
    if (variable_ == 0) counter_ = add_phi(start);
    first_inside_ = frame_.scope.size();
    for (const Id value : initial) {
      carried_.push_back(generator_.Offer(add_phi(value)));
    }
    if (variable_ != 0 && form_ != Form::kTestAfterHeader) counter_ = builder_.Load(variable_);
    if (counter_ != 0) generator_.Use(generator_.Offer(counter_));
  }

  void EnterBody() {
    frame_.counter = {counter_, type_, counting_.shape, Value::Kind::kData,
                      tests_old_value_ ? 0 : counting_.bound};
  }

  Id Test(Id value) {
    const Id boolean = builder_.BoolType();
    return counting_.limit_comes_first
               ? builder_.Emit(counting_.comparison, boolean, {limit_, value})
               : builder_.Emit(counting_.comparison, boolean, {value, limit_});
  }

  void BranchOn(Id test, Label& stay, Label& leave) {
    JumpIf(generator_, test, counting_.exits_if_true ? leave : stay,
           counting_.exits_if_true ? stay : leave);
  }

  void AddBody(bool may_return) {
    if (generator_.Sometimes(Feature::kOddLoops, 4)) AddStraightStatement(generator_);
    Label body = NewLabel(generator_);
    const Id test = form_ == Form::kTestInHeader ? Test(counter_) : 0;
    builder_.LoopMerge(merge_.id, continue_.id, DrawLoopControl(generator_));
    if (form_ == Form::kTestInHeader) {
      // The header may lead straight to the continue construct.
      const bool is_empty = generator_.Sometimes(Feature::kOddLoops, 8);
      BranchOn(test, is_empty ? continue_ : body, merge_);
      if (is_empty) return;
    } else {
      Jump(generator_, body);
    }
    Arrive(generator_, body);
    if (form_ == Form::kTestAfterHeader || form_ == Form::kTestInSelection) AddTestBlock();
    tests_old_value_ = form_ == Form::kTestInLatch && generator_.random.OneIn(4);
    EnterBody();
    frame_.exits = {.loop_merge = &merge_, .loop_continue = &continue_, .may_return = may_return};
    if (generator_.Sometimes(Feature::kJumps, frame_.variables.empty() ? 10 : 2))
      AddLoopGuards(generator_);
    AddStatements(generator_);
    if (frame_.is_open && generator_.Sometimes(Feature::kJumps, 2)) AddConditionalJump(generator_);
    if (frame_.is_open && generator_.random.OneIn(2)) AddStatements(generator_);
    if (!frame_.is_open) return;
    if (form_ == Form::kOneTrip && may_return && frame_.depth > 1 &&
        generator_.Sometimes(Feature::kDeadBlocks, 2)) {
      Return(generator_);
    } else if (form_ == Form::kOneTrip) {
      Jump(generator_, merge_);
    } else if (generator_.Sometimes(Feature::kOddBranches, 8)) {
      JumpIf(generator_, DrawRareCondition(generator_), merge_, continue_);
    } else {
      Jump(generator_, continue_);
    }
  }

  void AddTestBlock() {
    if (counter_ == 0) counter_ = builder_.Load(variable_);
    const Id test = Test(counter_);
    Label rest = NewLabel(generator_);
    if (form_ == Form::kTestAfterHeader) {
      BranchOn(test, rest, merge_);
    } else {
      Label leave = NewLabel(generator_);
      builder_.SelectionMerge(rest.id);
      BranchOn(test, rest, leave);
      Arrive(generator_, leave);
      Jump(generator_, merge_);
    }
    Arrive(generator_, rest);
  }

  void AddContinueConstruct() {
    frame_.exits = {};
    if (!Arrive(generator_, continue_)) {
      for (const Id phi : carried_) AddBackEdge(phi, UnreachableValue(phi));
      if (variable_ == 0) AddBackEdge(counter_, UnreachableValue(counter_));
      builder_.Branch(header_);
      return;
    }
    if (generator_.Sometimes(Feature::kOddLoops, 3)) AddStatements(generator_);
    const Id next = Advance();
    if (form_ == Form::kTestInLatch || form_ == Form::kOneTrip) {
      CloseWithTest(Test(tests_old_value_ ? counter_ : next));
    } else {
      builder_.Branch(header_);
    }
  }

  void AddOnlyBlock() {
    EnterBody();
    for (uint32_t left = generator_.random.Between(1, 3); left > 0; --left)
      AddStraightStatement(generator_);
    const Id test = Test(Advance());
    builder_.LoopMerge(merge_.id, header_, DrawLoopControl(generator_));
    CloseWithTest(test);
  }

  void CloseWithTest(Id test) {
    Label header = {header_};
    BranchOn(test, header, merge_);
  }

  // Steps the counter, and gives every phi of the header its next value.
  Id Advance() {
    std::vector<Id> next_values;
    next_values.reserve(carried_.size());
    for (const Id phi : carried_) next_values.push_back(NextValue(phi));
    const Id current = variable_ != 0 ? builder_.Load(variable_) : counter_;
    const Id next = builder_.Emit(counting_.advance, type_,
                                  {current, builder_.Constant(type_, counting_.step)});
    if (variable_ != 0) {
      builder_.Store(variable_, next);
    } else {
      AddBackEdge(counter_, next);
    }
    for (size_t at = 0; at < carried_.size(); ++at) AddBackEdge(carried_[at], next_values[at]);
    if (generator_.random.OneIn(3)) generator_.Use(generator_.Offer(next));
    return next;
  }

  Id NextValue(Id phi) {
    Random& random = generator_.random;
    const Id type = builder_.TypeOf(phi);
    // Phis that take each other's values must all change at once.
    const Id other = random.Pick(carried_);
    if (other != phi && builder_.TypeOf(other) == type && random.OneIn(2)) return other;
    const Shape shape = builder_.ShapeOf(type);
    if ((!IsInt(shape) && !IsFloat(shape)) || random.OneIn(3)) {
      return PhiOperand(generator_, std::span(frame_.scope).subspan(first_inside_), type);
    }
    const uint32_t opcode =
        IsFloat(shape)
            ? random.Pick({spv::OpFAdd, spv::OpFSub})
            : random.Pick({spv::OpIAdd, spv::OpIAdd, spv::OpISub, spv::OpIMul, spv::OpBitwiseXor});
    const Id change = random.OneIn(4) ? generator_.Constant(type) : generator_.Recent(type);
    return generator_.Use(generator_.Compute(opcode, type, {phi, change}));
  }

  Id UnreachableValue(Id phi) {
    const Instruction& definition = builder_.Definition(phi);
    return generator_.random.OneIn(2) ? builder_.Undef(definition.type()) : Word(definition, 0);
  }

  void AddBackEdge(Id phi, Id value) {
    Instruction& definition = builder_.MutableDefinition(phi);
    AppendOperands(definition, {value, builder_.CurrentLabel()}, {});
    if (generator_.Sometimes(Feature::kOddLoops, 6)) {
      definition.mutable_operands()->SwapElements(0, definition.operands_size() - 2);
      definition.mutable_operands()->SwapElements(1, definition.operands_size() - 1);
    }
  }

  Generator& generator_;
  Builder& builder_;
  Frame& frame_;
  Form form_;
  Counting counting_;
  bool is_bare_;
  Id type_;
  Id header_ = 0;
  Label merge_;
  Label continue_;
  Id limit_ = 0;
  Id counter_ = 0;
  // Holds the counter, if no phi does.
  Id variable_ = 0;
  std::vector<Id> carried_;
  // The first value in scope that the loop defines.
  size_t first_inside_ = 0;
  bool tests_old_value_ = false;
};

}  // namespace

void AddLoop(Generator& generator) {
  using enum Loop::Form;
  const uint32_t most = kMostRepeats / generator.frame.repeats;
  if (most < 2) return;
  const Loop::Form form =
      generator.Sometimes(Feature::kOddLoops, 2)
          ? generator.random.Pick({kTestInSelection, kTestInLatch, kOneBlock, kOneTrip})
          : generator.random.Pick(
                {kTestInHeader, kTestAfterHeader, kTestAfterHeader, kTestInLatch});
  const Counting counting = DrawCounting(generator, std::min(most, 9U));
  if (generator.Sometimes(Feature::kLocals, 3)) {
    const Id element = generator.builder.TypeFor(generator.RecentShape(Shape::Kind::kOther));
    AddLocalVariable(generator, generator.builder.ArrayType(
                                    element, counting.trips + generator.random.Below(3)));
  }
  const bool has_twin = form <= kTestAfterHeader && generator.random.OneIn(4);
  const bool is_bare = has_twin || generator.random.OneIn(3);
  Loop(generator, form, counting, is_bare).Add();
  generator.last_counting = counting;
  if (has_twin && generator.frame.is_open) Loop(generator, form, counting, is_bare).Add();
}

}  // namespace sieve
