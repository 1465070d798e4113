#include "programs/generation/statements.h"

#include <algorithm>
#include <ranges>

#include "programs/generation/expressions.h"

namespace sieve::programs {
namespace {

using enum Feature;

constexpr int kDeepest = 3;

void AddExpression(Statements& list, Expression expression) {
  *list.Add() = MakeStatement(Statement::EXPRESSION, std::move(expression));
}

// Fills one list.
class Filler {
 public:
  Filler(Context& context, Statements& list, Surroundings around, int depth, bool may_hide = true)
      : context_(context),
        random_(context.random),
        list_(list),
        around_(around),
        depth_(depth),
        may_hide_(may_hide) {}

  void Fill(int count) {
    const bool may_nest = depth_ < kDeepest;
    const auto weight = [&](Feature feature, uint32_t usual) {
      return may_nest && context_.Has(feature) ? usual : 0;
    };
    const std::pair<void (Filler::*)(), uint32_t> ways[] = {
        {&Filler::AddDeclaration, 10},
        {&Filler::AddUpdate, 10},
        {&Filler::AddOutput, 6},
        {&Filler::AddCall, context_.Has(kFunctions) ? 5 : 0},
        {&Filler::AddJump, depth_ > 0 ? 4 : 0},
        {&Filler::AddIf, weight(kBranches, 4)},
        {&Filler::AddLoop, weight(kLoops, 3)},
        {&Filler::AddSwitch, weight(kSwitches, 2)},
        {&Filler::AddBlock, weight(kHiding, 1)},
    };
    std::array<uint32_t, std::size(ways)> weights = {};
    std::ranges::copy(ways | std::views::values, weights.begin());
    for (left_ = count; left_ > 0; --left_) (this->*ways[random_.Weighted(weights)].first)();
    for (const Variable* variable : declared_) Observe(context_, list_, Use(*variable));
  }

 private:
  int TakeShare() {
    const int share = static_cast<int>(random_.Between(1, std::clamp(left_, 1, 4)));
    left_ -= share;
    return share;
  }

  void FillNested(Statements& list, Surroundings around, bool may_hide = true) {
    context_.scope.Open();
    Filler(context_, list, around, depth_ + 1, may_hide).Fill(TakeShare());
    context_.scope.Close();
  }

  // The name of a variable, or in a nested scope that of a struct or a function.
  std::string DrawHiddenName() {
    const Program& program = context_.program;
    auto names = context_.scope.names();
    if (depth_ > 0 && random_.OneIn(5)) {
      return random_.OneIn(2) ? StructureName(random_.Below(program.structures_size() + 1))
                              : NameOf(random_.Pick(program.functions()));
    }
    if (names.empty()) return "";
    names = names.last(std::min<size_t>(names.size(), random_.Pick({2, 4, 100})));
    return random_.Pick(names).text;
  }

  // Null if it is not valid after all.
  const Variable* Declare(Statements& list, Variable variable) {
    Statement& statement = *list.Add() = MakeStatement(Statement::DECLARATION);
    *statement.mutable_variable() = std::move(variable);
    if (CheckDeclaration(statement.variable(), context_.scope)) return &statement.variable();
    list.RemoveLast();
    return nullptr;
  }

  void DeclareResult(Variable variable) {
    if (may_hide_ && context_.Uses(kHiding, 40)) {
      variable.set_hides(DrawHiddenName());
      if (context_.scope.IsInInnermost(variable.hides())) variable.clear_hides();
    }
    const Variable* declared = Declare(list_, std::move(variable));
    if (declared != nullptr && !random_.OneIn(5)) declared_.push_back(declared);
  }

  void AddDeclaration() {
    const Type type = DrawType(context_);
    Variable variable = context_.NewVariable(type);
    const bool is_constant = context_.Uses(kConstants, 40);
    std::optional<Expression> first =
        is_constant && IsEs(context_.program)
            ? DrawExpression(context_, type, Constness::kSpecialized)
            : DrawInitializer(context_, type, is_constant && !random_.OneIn(4));
    if (!first) return;
    if (is_constant || !random_.OneIn(10)) {
      variable.set_kind(is_constant ? Variable::CONSTANT : Variable::PLAIN);
      *variable.mutable_initializer() = *std::move(first);
      return DeclareResult(std::move(variable));
    }
    if (const Variable* declared = Declare(list_, std::move(variable))) {
      AddExpression(list_, Assign(Use(*declared), *std::move(first)));
      declared_.push_back(declared);
    }
  }

  void AddUpdate() {
    if (auto update = DrawUpdate(context_)) AddExpression(list_, *std::move(update));
  }

  void AddOutput() {
    const Type type = DrawType(context_);
    if (const auto value = DrawInitializer(context_, type, context_.Uses(kConstants, 40)))
      Observe(context_, list_, *value);
  }

  void AddCall() {
    const Function& callee = random_.Pick(context_.program.functions());
    if (context_.scope.EffectsOf(callee.id()) == nullptr) return;
    std::optional<Expression> call = DrawCall(context_, callee);
    if (!call) return;
    if (TypeOf(*call) == Type() || random_.OneIn(6)) return AddExpression(list_, *std::move(call));
    Variable result = context_.NewVariable(TypeOf(*call));
    *result.mutable_initializer() = *std::move(call);
    DeclareResult(std::move(result));
  }

  Statement* AddWithCondition(Statements& list, Statement::Kind kind) {
    std::optional<Expression> condition = DrawExpression(context_, kBool);
    return condition ? &(*list.Add() = MakeStatement(kind, *std::move(condition))) : nullptr;
  }

  void AddJump() {
    const Statement::Kind kind =
        random_.Pick({Statement::BREAK, Statement::CONTINUE, Statement::RETURN});
    Statement jump = MakeStatement(kind);
    if (kind == Statement::RETURN && around_.result != Type()) {
      std::optional<Expression> result = DrawExpression(context_, around_.result);
      if (!result) return;
      *jump.mutable_value() = *std::move(result);
    } else if (kind == Statement::BREAK      ? !around_.can_break
               : kind == Statement::CONTINUE ? !around_.can_continue
                                             : !random_.OneIn(8)) {
      return;
    }
    Statement* branch = random_.OneIn(5) ? nullptr : AddWithCondition(list_, Statement::IF);
    *(branch != nullptr ? branch->add_body() : list_.Add()) = std::move(jump);
  }

  void AddIf() {
    Statement* branch = AddWithCondition(list_, Statement::IF);
    if (branch == nullptr) return;
    FillNested(*branch->mutable_body(), around_);
    if (random_.OneIn(2)) FillNested(*branch->mutable_other(), around_);
  }

  void AddBlock() {
    FillNested(*(*list_.Add() = MakeStatement(Statement::BLOCK)).mutable_body(), around_);
  }

  void AddLoop() {
    const Statement::Kind kind =
        random_.Pick({Statement::FOR, Statement::FOR, Statement::WHILE, Statement::DO});
    const Type type = random_.Pick({kInt, kInt, kUint});
    Variable counter = context_.NewVariable(type);
    *counter.mutable_initializer() = Literal(type, 0);
    Expression step = Node(random_.Pick({Expression::PREFIX_STEP, Expression::POSTFIX_STEP}), type,
                           {Use(counter)});
    step.set_operation("+");
    const bool has_own_step = kind == Statement::FOR && !random_.OneIn(5);
    Expression goes_on = Operate(
        "<", kBool, {has_own_step ? Use(counter) : step, Literal(type, random_.Between(1, 4))});
    context_.counters.push_back(counter.id());

    if (kind != Statement::FOR) Declare(list_, counter);
    Statement& loop = *list_.Add() = MakeStatement(kind);
    context_.scope.Open();
    if (kind == Statement::FOR) Declare(*loop.mutable_other(), counter);
    if (auto more = random_.OneIn(4) ? DrawExpression(context_, kBool) : std::nullopt)
      goes_on = Node(Expression::AND, kBool, {goes_on, *more});
    if (auto more =
            has_own_step && context_.Uses(kEffects, 30) ? DrawUpdate(context_) : std::nullopt)
      step = Node(Expression::COMMA, type, {*more, step});
    if (has_own_step) *loop.mutable_step() = std::move(step);
    if (kind == Statement::FOR && random_.OneIn(5)) {
      Statement& exit = *loop.add_body() =
          MakeStatement(Statement::IF, Operate("!", kBool, {goes_on}));
      *exit.add_body() = MakeStatement(Statement::BREAK);
    } else {
      *loop.mutable_value() = std::move(goes_on);
    }
    Filler(context_, *loop.mutable_body(), {around_.result, true, true}, depth_ + 1)
        .Fill(TakeShare());
    context_.scope.Close();
  }

  void AddSwitch() {
    const Type type = random_.Pick({kInt, kInt, kUint});
    std::optional<Expression> selector = DrawExpression(context_, type);
    if (!selector) return;
    if (!random_.OneIn(4)) selector = Operate("&", type, {*selector, Literal(type, 3)});
    // Nothing stands for the default.
    std::vector<std::optional<uint64_t>> labels = {0, 1, 2, 3, std::nullopt, std::nullopt};
    labels.back() = DrawBits(context_, type) | 4;
    random_.Shuffle(labels);
    labels.resize(random_.Between(1, 5));
    Statement& statement = *list_.Add() = MakeStatement(Statement::SWITCH, *std::move(selector));
    for (const std::optional<uint64_t>& label : labels) {
      Statement& arm = *statement.add_body() = MakeStatement(Statement::CASE);
      if (label) *arm.mutable_value() = Literal(type, *label);
      if (!random_.OneIn(5))
        FillNested(*arm.mutable_body(), {around_.result, true, around_.can_continue}, false);
      if (random_.OneIn(2) || (&label == &labels.back() && arm.body().empty()))
        *arm.add_body() = MakeStatement(Statement::BREAK);
    }
  }

  Context& context_;
  Random& random_;
  Statements& list_;
  const Surroundings around_;
  const int depth_;
  const bool may_hide_;
  int left_ = 0;
  // To be observed at the end.
  std::vector<const Variable*> declared_;
};

}  // namespace

void AddStatements(Context& context, Statements& list, Surroundings around, int count) {
  Filler(context, list, around, around.can_break ? 1 : 0).Fill(count);
}

// No specification says which bits a buffer holds for `true`, so booleans leave as integers.
void Observe(Context& context, Statements& list, const Expression& value) {
  const Program& program = context.program;
  const Type type = TypeOf(value);
  const bool has_bool = HoldsBool(program, type);
  if (has_bool && type.IsBasic())
    return Observe(context, list, Convert(value, type.WithScalar(kInt)));
  if (has_bool) {
    const uint32_t count = PartsOf(program, type).size();
    const uint32_t first = context.random.Below(count);
    // Anything but a variable may have effects, and is evaluated once.
    const uint32_t taken = RootOf(value).kind() == Expression::VARIABLE ? std::min(count, 2U) : 1;
    for (uint32_t at = first; at < first + taken; ++at)
      Observe(context, list, PartOf(program, value, at % count));
    return;
  }
  Variable& output = *context.program.mutable_buffers(0)->add_members() = context.NewVariable(type);
  output.clear_is_mediump();
  AddExpression(list, Assign(Use(output), value));
}

}  // namespace sieve::programs
