#include "programs/generation/expressions.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "programs/check_expression.h"
#include "programs/generation/guards.h"
#include "programs/generation/places.h"

namespace sieve::programs {
namespace {

using enum Feature;
using Maybe = std::optional<Expression>;

// Makes one expression whose types fit. The order of its effects is left to the check.
class Maker {
 public:
  Maker(Context& context, Constness leaves, bool has_effects)
      : context_(context),
        random_(context.random),
        program_(context.program),
        leaves_(leaves),
        has_effects_(has_effects) {}

  Expression Draw(Type type, int depth) {
    for (int tries = depth > 0 ? 4 : 0; tries > 0; --tries) {
      if (Maybe inner = DrawInner(type, depth - 1)) return *std::move(inner);
    }
    Maybe place = random_.OneIn(4) ? Maybe() : Place(type, false, 0);
    return place ? *std::move(place) : DrawConstant(context_, type);
  }

  Maybe Update(Type type, int depth) {
    Maybe place = Place(type, true, depth);
    if (!place) return {};
    const bool is_number = type.IsBasic() && type.base != BOOL;
    if (is_number && random_.OneIn(4)) {
      Expression step = Node(random_.OneIn(2) ? Expression::PREFIX_STEP : Expression::POSTFIX_STEP,
                             type, {*place});
      step.set_operation(random_.Pick({"+", "-"}));
      return step;
    }
    const auto is_compound = [&](const Overload& overload) {
      return !overload.row->IsFunction() && overload.row->CountOperands() == 2 &&
             overload.OperandType(0) == type;
    };
    const std::optional<Overload> overload =
        is_number && random_.OneIn(2) ? DrawOverload(type, is_compound) : std::nullopt;
    Expression assignment =
        Assign(*std::move(place), overload ? Operand(*overload, 1, depth) : Draw(type, depth));
    if (overload) assignment.set_operation(std::string(overload->row->name));
    return assignment;
  }

  Maybe Operation(Type type, int depth) {
    const std::optional<Overload> overload = DrawOverload(type, [&](const Overload& one) {
      return CanWrite() || !(one.row->Writes(0) || one.row->Writes(one.row->CountOperands() - 1));
    });
    if (!overload) return {};
    Expression operation = Operate(overload->row->name, type, {});
    for (int at = 0; at < overload->row->CountOperands(); ++at) {
      Maybe operand = overload->row->Writes(at) ? Place(overload->OperandType(at), true, depth,
                                                        overload->row->Has(Operator::kIsAtomic))
                                                : Operand(*overload, at, depth);
      if (!operand) return {};
      *operation.add_operands() = *std::move(operand);
    }
    return operation;
  }

  Maybe Call(const Function& callee, int depth) {
    Expression call = Node(Expression::CALL, Read(callee.result()));
    call.set_target(callee.id());
    for (const Variable& parameter : callee.parameters()) {
      Type type = TypeOf(parameter);
      const Type wider = type.WithScalar(random_.Pick(context_.swarm.scalars));
      if (parameter.kind() == Variable::OUT && ConvertsImplicitly(program_, type, wider) &&
          context_.Uses(kConversions, 50))
        type = wider;
      Maybe argument = IsOutput(parameter)             ? Place(type, true, depth)
                       : context_.Uses(kOverloads, 40) ? Conversion(type, depth)
                                                       : Draw(type, depth);
      if (!argument && IsOutput(parameter)) return {};
      *call.add_operands() = argument ? *std::move(argument) : Draw(type, depth);
    }
    return call;
  }

 private:
  bool CanWrite() const { return has_effects_ && leaves_ == Constness::kVariable; }

  Maybe DrawInner(Type type, int depth) {
    const auto weight = [](bool is_possible, uint32_t usual) { return is_possible ? usual : 0; };
    const std::pair<Maybe (Maker::*)(Type, int), uint32_t> ways[] = {
        {&Maker::Operation, weight(type.IsBasic(), 20)},
        {&Maker::Conversion, weight(type.IsBasic(), context_.Has(kConversions) ? 10 : 1)},
        {&Maker::Constructor, weight(!type.IsScalar(), 6)},
        {&Maker::PartOfVariable, 6},
        {&Maker::PartOfValue, weight(context_.Has(kPartsOfValues), 10)},
        {&Maker::Select, context_.Has(kBranches) ? 5 : 1},
        {&Maker::Comparison, weight(type == kBool, 10)},
        {&Maker::ShortCircuit, weight(type == kBool, 8)},
        {&Maker::Length, weight(type == kInt && context_.Has(kArrays), 1)},
        {&Maker::Folded, weight(leaves_ == Constness::kVariable && context_.Has(kConstants), 4)},
        {&Maker::Update, weight(CanWrite(), 7)},
        {&Maker::Comma, weight(CanWrite(), 3)},
        {&Maker::AnyCall, weight(leaves_ == Constness::kVariable && context_.Has(kFunctions), 8)},
    };
    std::array<uint32_t, std::size(ways)> weights = {};
    std::ranges::copy(ways | std::views::values, weights.begin());
    return (this->*ways[random_.Weighted(weights)].first)(type, depth);
  }

  int Shallower(int depth) {
    return random_.OneIn(3) ? static_cast<int>(random_.Below(depth + 1)) : depth;
  }

  Route RouteTo(Type type, bool is_written, int depth) {
    Route route = {type, is_written};
    if (depth > 0) route.draw_integer = [=, this](Type index) { return Draw(index, depth - 1); };
    return route;
  }

  Maybe Place(Type type, bool is_written, int depth, bool is_memory = false) {
    const Route route = RouteTo(type, is_written, depth);
    std::vector<const Variable*> fitting;
    for (const Scope::Name& name : context_.scope.names()) {
      const uint32_t id = name.variable->id();
      if (name.constness <= leaves_ && (!is_memory || name.IsMemory()) &&
          (!is_written || (name.IsWritable() && !std::ranges::contains(context_.counters, id))) &&
          Reaches(program_, TypeOf(*name.variable), route) &&
          context_.scope.FindVariable(id) != nullptr)
        fitting.push_back(name.variable);
    }
    if (fitting.empty()) return {};
    // The order of effects shows only where one variable stands twice.
    if (!std::ranges::contains(fitting, last_used_) || !random_.OneIn(3))
      last_used_ = random_.Pick(fitting);
    return Descend(context_, Use(*last_used_), route);
  }

  Maybe PartOfVariable(Type type, int depth) { return Place(type, false, depth + 1); }

  Maybe PartOfValue(Type type, int depth) {
    const Route route = RouteTo(type, false, depth);
    for (int tries = 0; tries < 8; ++tries) {
      const Type whole = DrawType(context_);
      if (whole != type && Reaches(program_, whole, route))
        return Descend(context_, Draw(whole, depth + static_cast<int>(random_.Below(2))), route);
    }
    return {};
  }

  // One whose result has that type.
  template <typename Predicate>
  std::optional<Overload> DrawOverload(Type type, Predicate suits) {
    for (int tries = 0; tries < 40; ++tries) {
      Overload overload = {random_.Pick(context_.swarm.operators), type};
      if (overload.row->signature[0] != 'G') {
        overload.generic = DrawBasicType(context_);
        if (type.IsVector() && !overload.generic.IsMatrix()) overload.generic.rows = type.rows;
      }
      const Type other = random_.Pick(context_.swarm.scalars);
      overload.free = (other.IsInteger() ? other : kInt).WithRows(random_.Between(2, 4));
      if (overload.ResultType() == type && overload.Exists(program_) && suits(overload))
        return overload;
    }
    return {};
  }

  Expression Operand(const Overload& overload, int at, int depth) {
    const Type type = overload.OperandType(at);
    const Domain domain = overload.row->domains[at];
    if (domain != Domain::kAny && (type.IsMatrix() || random_.OneIn(2)))
      return DrawConstant(context_, type, domain, overload.generic.width);
    return Guard(random_, Draw(type, Shallower(depth)), domain, overload.generic.width);
  }

  // An operand of a constructor of that scalar.
  Expression Converted(Type from, Type to, int depth) {
    const bool must_be_positive = from.base == FLOAT && to.base == UINT && !from.IsMatrix();
    return Guard(random_, Draw(from, depth),
                 must_be_positive ? Domain::kNotNegative : Domain::kAny);
  }

  Maybe Conversion(Type type, int depth) {
    if (!type.IsBasic()) return {};
    Type from = type.WithScalar(random_.Pick(context_.swarm.scalars));
    if (!ConvertsImplicitly(program_, from, type))
      from = type.WithScalar(random_.Pick(context_.swarm.scalars));
    if (!HasType(program_, from)) return {};
    Expression conversion = Convert(Converted(from, type, depth), type);
    if (ConvertsImplicitly(program_, from, type) && !random_.OneIn(4))
      conversion.mutable_style()->set_spelling(Style::IMPLICIT);
    return conversion;
  }

  Maybe Constructor(Type type, int depth) {
    Expression constructor = Node(Expression::CONSTRUCT, type);
    if (!type.IsBasic() || random_.OneIn(4)) {
      for (const Type part : PartsOf(program_, type))
        *constructor.add_operands() = Draw(part, static_cast<int>(random_.Below(depth + 1)));
      return constructor;
    }
    for (int missing = type.rows * type.columns; missing > 0;) {
      Type given = DrawBasicType(context_);
      if (!context_.Has(kConversions) && !given.IsMatrix()) given = given.WithScalar(type);
      const bool is_first = constructor.operands().empty();
      const bool stands_alone = given.IsMatrix() && type.IsMatrix();
      if (stands_alone && !is_first) continue;
      *constructor.add_operands() = Converted(given, type, is_first ? depth : depth / 2);
      if (stands_alone || (is_first && given.IsScalar() && random_.OneIn(3))) break;
      missing -= given.rows * given.columns;
    }
    return constructor;
  }

  Expression Several(Expression::Kind kind, Type type, std::initializer_list<Type> operands,
                     int depth) {
    Expression node = Node(kind, type);
    for (const Type operand : operands) *node.add_operands() = Draw(operand, Shallower(depth));
    return node;
  }

  Maybe Select(Type type, int depth) {
    return Several(Expression::SELECT, type, {kBool, type, type}, depth);
  }

  Maybe Comparison(Type type, int depth) {
    const Type compared = DrawType(context_);
    const Expression::Kind kind = random_.Pick({Expression::EQUAL, Expression::NOT_EQUAL});
    Expression comparison = Several(kind, type, {compared, compared}, depth);
    // Two drawn aggregates are hardly ever equal.
    if (!compared.IsScalar() && random_.OneIn(3))
      *comparison.mutable_operands(1) = comparison.operands(0);
    return comparison;
  }

  Maybe ShortCircuit(Type type, int depth) {
    return Several(random_.Pick({Expression::AND, Expression::OR}), type, {kBool, kBool}, depth);
  }

  Maybe Length(Type type, int depth) {
    if (auto names = context_.scope.names(); !names.empty() && random_.OneIn(2)) {
      const Variable& named = *random_.Pick(names).variable;
      if (TypeOf(named).IsArray()) return Node(Expression::LENGTH, type, {Use(named)});
    }
    const Type whole = DrawType(context_);
    if (!whole.IsArray() && (IsEs(program_) || whole.IsScalar() || whole.IsStruct())) return {};
    return Node(Expression::LENGTH, type, {Maker(context_, leaves_, false).Draw(whole, depth)});
  }

  Maybe Folded(Type type, int depth) {
    const Constness leaves = random_.Pick({Constness::kConstant, Constness::kSpecialized});
    return Maker(context_, leaves, false).Draw(type, depth + 1);
  }

  Maybe Comma(Type type, int depth) {
    Maybe first = Update(DrawType(context_), depth);
    if (!first) return {};
    return Node(Expression::COMMA, type, {*std::move(first), Draw(type, depth)});
  }

  Maybe AnyCall(Type type, int depth) {
    std::vector<const Function*> fitting;
    for (const Function& function : program_.functions()) {
      if (Read(function.result()) == type && context_.scope.EffectsOf(function.id()) != nullptr)
        fitting.push_back(&function);
    }
    return fitting.empty() ? Maybe() : Call(*random_.Pick(fitting), depth);
  }

  Context& context_;
  Random& random_;
  const Program& program_;
  // The latest that the variables in it may be known.
  const Constness leaves_;
  const bool has_effects_;
  const Variable* last_used_ = nullptr;
};

// Later tries are shallower, and the last ones have no effects to clash.
template <typename Make>
Maybe FirstValid(Context& context, Constness leaves, Constness known, Make make) {
  constexpr int kTries = 8;
  for (int tried = 0; tried < kTries; ++tried) {
    Maker maker(context, leaves, context.Has(kEffects) && tried < kTries - 2);
    const int depth = static_cast<int>(context.random.Between(1, context.swarm.depth));
    Maybe made = make(maker, tried == kTries - 1 ? 0 : depth);
    if (!made) continue;
    const Result<Facts> facts = CheckExpression(*made, context.scope);
    if (facts && facts->constness <= known) return made;
  }
  return {};
}

}  // namespace

Maybe DrawExpression(Context& context, Type type, Constness known) {
  return FirstValid(context, known, known,
                    [&](Maker& maker, int depth) { return maker.Draw(type, depth); });
}

Maybe DrawInitializer(Context& context, Type type, bool is_folded) {
  return FirstValid(context, is_folded ? Constness::kSpecialized : Constness::kVariable,
                    Constness::kVariable,
                    [&](Maker& maker, int depth) { return maker.Draw(type, depth); });
}

Maybe DrawUpdate(Context& context) {
  return FirstValid(context, Constness::kVariable, Constness::kVariable,
                    [&](Maker& maker, int depth) {
                      return context.random.OneIn(12) ? maker.Operation({}, depth)
                                                      : maker.Update(DrawType(context), depth);
                    });
}

Maybe DrawCall(Context& context, const Function& callee) {
  return FirstValid(context, Constness::kVariable, Constness::kVariable,
                    [&](Maker& maker, int depth) { return maker.Call(callee, depth); });
}

}  // namespace sieve::programs
