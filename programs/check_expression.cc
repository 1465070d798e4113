#include "programs/check_expression.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "cases/scalars.h"
#include "programs/operators.h"
#include "programs/precision.h"

namespace sieve::programs {
namespace {

using enum Constness;

bool IsLiteralBelow(const Expression& expression, uint64_t limit) {
  return expression.kind() == Expression::LITERAL && expression.bits() < limit &&
         (expression.type().base() == UINT ||
          SignExtend(expression.bits(), expression.type().width()) >= 0);
}

// Whether the form of an index keeps it in range, whatever is folded.
bool IsBounded(const Expression& index, uint32_t length) {
  if (IsConversion(index))
    return TypeOf(index.operands(0)).IsInteger() && IsBounded(index.operands(0), length);
  if (index.kind() != Expression::OPERATION) return IsLiteralBelow(index, length);
  const std::string& name = index.operation();
  const Expression& last = *index.operands().rbegin();
  if (name == "%")
    return index.type().base() == UINT && IsLiteralBelow(last, length + 1) && last.bits() != 0;
  if (name == "clamp")
    return IsLiteralBelow(index.operands(1), length) && IsLiteralBelow(last, length);
  return (name == "&" || (name == "min" && index.type().base() == UINT)) &&
         IsLiteralBelow(last, length);
}

bool IsWordOrBool(const Expression& expression) {
  const Type type = TypeOf(expression);
  return type.IsBasic() && type.base != FLOAT && type.width == 32;
}

// GLSL lists the operations that make a specialization constant of others.
bool KeepsSpecialized(const Expression& expression) {
  if (!IsWordOrBool(expression) || !std::ranges::all_of(expression.operands(), IsWordOrBool))
    return false;
  switch (expression.kind()) {
    case Expression::SWIZZLE:
    case Expression::AND:
    case Expression::OR:
    case Expression::SELECT:
      return true;
    case Expression::CONSTRUCT:
      return IsConversion(expression);
    case Expression::EQUAL:
    case Expression::NOT_EQUAL:
      return TypeOf(expression.operands(0)).IsScalar();
    case Expression::OPERATION:
      return std::isalpha(expression.operation()[0]) == 0 && expression.operation() != "~" &&
             (expression.operation() != "+" || expression.operands_size() == 2);
    default:
      return false;
  }
}

// Checks one node whose operands have been checked.
class NodeCheck {
 public:
  NodeCheck(const Expression& node, const Scope& scope, std::vector<Facts> operands)
      : node_(node),
        scope_(scope),
        program_(scope.program()),
        type_(TypeOf(node)),
        operands_(std::move(operands)) {
    for (const Facts& operand : operands_) {
      facts_.constness = std::max(facts_.constness, operand.constness);
      facts_.effects.Add(operand.effects);
    }
  }

  Result<Facts> Run() {
    if (!HasType(program_, type_) && type_ != Type()) return Error("a type is malformed");
    if (!UsesValuesAlone()) return Error("an operand is no value");
    if (!Fits()) return Error("an expression's operands do not fit it");
    if (!is_ordered_) return Error("GLSL leaves the order of an expression's effects open");
    if (IsEs(program_) && node_.kind() != Expression::COMMA &&
        WorkingPrecision(node_, scope_.symbols()) == Precision::kLow)
      return Error("the reference does not model lowp arithmetic");
    if (facts_.constness == kSpecialized && Count() != 0 && !KeepsSpecialized(node_))
      facts_.constness = kVariable;
    return facts_;
  }

 private:
  int Count() const { return node_.operands_size(); }
  Type Operand(int at) const { return TypeOf(node_.operands(at)); }
  bool Takes(std::initializer_list<Type> types) const {
    return std::ranges::equal(node_.operands(), types, {},
                              [](const Expression& operand) { return TypeOf(operand); });
  }

  bool UsesValuesAlone() const {
    for (int at = 0; at < Count(); ++at) {
      const bool takes_any_array =
          at == 0 && (node_.kind() == Expression::INDEX || node_.kind() == Expression::LENGTH);
      if (Operand(at).base == VOID ? node_.kind() != Expression::COMMA
                                   : !takes_any_array && !IsValue(node_.operands(at)))
        return false;
    }
    return true;
  }

  bool IsValue(const Expression& expression) const {
    return CountScalars(program_, TypeOf(expression)) <= kMostScalarsInValue &&
           !IsUnsized(expression);
  }

  bool IsUnsized(const Expression& expression) const {
    return expression.kind() == Expression::VARIABLE &&
           scope_.symbols().Find(expression).variable->is_unsized();
  }

  bool Fits() {
    switch (node_.kind()) {
      case Expression::LITERAL:
        return Count() == 0 && IsLiteral();
      case Expression::VARIABLE:
        return Count() == 0 && IsVariable();
      case Expression::MEMBER:
        return Count() == 1 && Operand(0).IsStruct() &&
               node_.target() < PartsOf(program_, Operand(0)).size() &&
               PartsOf(program_, Operand(0))[node_.target()] == type_;
      case Expression::INDEX:
        return Count() == 2 && IsIndex();
      case Expression::SWIZZLE:
        return Count() == 1 && IsSwizzle();
      case Expression::LENGTH:
        return Count() == 1 && IsLength();
      case Expression::CONSTRUCT:
        return Count() != 0 && IsConstructor();
      case Expression::OPERATION:
        return IsOperation();
      case Expression::CALL:
        return IsCall();
      case Expression::EQUAL:
      case Expression::NOT_EQUAL:
        NeedAnyOrder();
        return Count() == 2 && type_ == kBool && Operand(0) == Operand(1);
      case Expression::AND:
      case Expression::OR:
        return type_ == kBool && Takes({kBool, kBool});
      case Expression::SELECT:
        return Takes({kBool, type_, type_});
      case Expression::COMMA:
        facts_.constness = kVariable;
        return Count() == 2 && Operand(1) == type_;
      case Expression::ASSIGN:
        return Count() == 2 && IsAssignment();
      case Expression::PREFIX_STEP:
      case Expression::POSTFIX_STEP:
        return Takes({type_}) && type_.IsBasic() && type_.base != BOOL &&
               (node_.operation() == "+" || node_.operation() == "-") && Write(0);
      default:
        return false;
    }
  }

  bool IsLiteral() const {
    return type_.IsScalar() && node_.bits() <= WidthMask(type_.base == BOOL ? 1 : type_.width) &&
           (type_.base != FLOAT || std::isfinite(FloatValue(node_.bits(), type_.width)));
  }

  bool IsVariable() {
    const Scope::Name* name = scope_.FindVariable(node_.target());
    if (name == nullptr) return false;
    facts_.constness = name->constness;
    if (name->IsWritable() || name->buffer != nullptr) facts_.effects.reads.set(node_.target());
    return TypeOf(*name->variable) == type_;
  }

  bool IsIndex() {
    NeedAnyOrder();
    const Type whole = Operand(0);
    if (operands_[1].constness != kConstant) facts_.constness = kVariable;
    // A constant index out of range is an error even where it never runs.
    const bool may_be_folded =
        operands_[1].effects.reads.none() || node_.operands(1).kind() == Expression::COMMA;
    return !whole.IsScalar() && !whole.IsStruct() && whole.Element() == type_ &&
           (Operand(1) == kInt || Operand(1) == kUint) &&
           (!may_be_folded || IsBounded(node_.operands(1), whole.Length()));
  }

  bool IsSwizzle() const {
    const Type whole = Operand(0);
    return (whole.IsVector() || (whole.IsScalar() && !IsEs(program_))) &&
           type_ == whole.WithRows(type_.rows) && type_.rows == node_.components_size() &&
           std::ranges::max(node_.components()) < whole.rows;
  }

  bool IsLength() {
    const Type whole = Operand(0);
    // Whether the operand is evaluated is not settled.
    const bool has_effects = facts_.effects.writes.any();
    const bool is_named = node_.operands(0).kind() == Expression::VARIABLE;
    facts_ = {is_named && !IsUnsized(node_.operands(0)) ? kConstant : kVariable};
    return type_ == kInt && !has_effects &&
           (whole.IsArray() || (!IsEs(program_) && (whole.IsVector() || whole.IsMatrix())));
  }

  bool IsConstructor() {
    NeedAnyOrder();
    if (!CanName(type_, scope_)) return false;
    if (!type_.IsBasic()) {
      return std::ranges::equal(node_.operands(), PartsOf(program_, type_), {},
                                [](const Expression& operand) { return TypeOf(operand); });
    }
    if (Count() == 1 && (Operand(0).IsScalar() || (Operand(0).IsMatrix() && type_.IsMatrix())))
      return true;
    int missing = type_.rows * type_.columns;
    for (int at = 0; at < Count(); ++at) {
      const Type given = Operand(at);
      if (missing <= 0 || !given.IsBasic() || (given.IsMatrix() && type_.IsMatrix())) return false;
      missing -= given.rows * given.columns;
    }
    return missing <= 0;
  }

  bool IsOperation() {
    const std::optional<Overload> overload = OverloadOf(program_, node_);
    if (!overload) return false;
    const Operator& row = *overload->row;
    if (!row.IsFunction()) {
      NeedAnyOrder();
      return true;
    }
    if (facts_.constness != kConstant || !row.Has(Operator::kIsConstant))
      facts_.constness = kVariable;
    for (int at = 0; at < Count(); ++at) {
      if (row.Writes(at) && !Write(at)) return false;
    }
    if (!row.Has(Operator::kIsAtomic)) return true;
    const Scope::Name& memory = *scope_.FindVariable(RootOf(node_.operands(0)).target());
    return memory.IsMemory() && !memory.variable->is_mediump() && IsPlainPath(node_.operands(0));
  }

  static bool IsPlainPath(const Expression& place) {
    return !IsSelection(place) ||
           (place.kind() != Expression::SWIZZLE && IsPlainPath(place.operands(0)));
  }

  // Arguments are evaluated from left to right.
  bool IsCall() {
    const Effects* effects = scope_.EffectsOf(node_.target());
    if (effects == nullptr) return false;
    const Function& callee = scope_.symbols().Callee(node_);
    if (Read(callee.result()) != type_ || callee.parameters_size() != Count()) return false;
    const bool is_overloaded =
        std::ranges::count(program_.functions(), callee.name(), &Function::name) > 1;
    for (int at = 0; at < Count(); ++at) {
      const Variable& parameter = callee.parameters(at);
      const bool converts_back = parameter.kind() == Variable::OUT && !is_overloaded &&
                                 ConvertsImplicitly(program_, TypeOf(parameter), Operand(at));
      if ((TypeOf(parameter) != Operand(at) && !converts_back) ||
          (IsOutput(parameter) && !Write(at)))
        return false;
    }
    facts_.constness = kVariable;
    facts_.effects.Add(*effects);
    return true;
  }

  // The left side is evaluated before the right.
  bool IsAssignment() {
    if (Operand(0) != type_ || !Write(0)) return false;
    if (node_.operation().empty()) return Operand(1) == type_;
    const std::optional<Overload> overload = OverloadOf(program_, node_);
    return overload && !overload->row->IsFunction() && type_.base != BOOL;
  }

  // Returns whether the operand is an l-value. GLSL does not order the store against another to the
  // same variable within the node.
  bool Write(int at) {
    const Expression* place = &node_.operands(at);
    for (; IsSelection(*place); place = &place->operands(0)) {
      const auto& components = place->components();
      if (std::set(components.begin(), components.end()).size() != size_t(components.size()))
        return false;
    }
    if (place->kind() != Expression::VARIABLE ||
        !scope_.FindVariable(place->target())->IsWritable())
      return false;
    is_ordered_ &= !facts_.effects.writes.test(place->target());
    facts_.effects.writes.set(place->target());
    return true;
  }

  void NeedAnyOrder() {
    Effects earlier;
    for (const Facts& operand : operands_) {
      is_ordered_ &= !earlier.ConflictsWith(operand.effects);
      earlier.Add(operand.effects);
    }
  }

  const Expression& node_;
  const Scope& scope_;
  const Program& program_;
  const Type type_;
  const std::vector<Facts> operands_;
  Facts facts_;
  bool is_ordered_ = true;
};

}  // namespace

Result<Facts> CheckExpression(const Expression& expression, const Scope& scope) {
  std::vector<Facts> operands;
  for (const Expression& operand : expression.operands()) {
    Result<Facts> facts = CheckExpression(operand, scope);
    if (!facts) return facts;
    operands.push_back(*facts);
  }
  return NodeCheck(expression, scope, std::move(operands)).Run();
}

bool CanName(Type type, const Scope& scope) {
  return HasType(scope.program(), type) &&
         (type.base != STRUCT || !scope.Hides(StructureName(type.structure)));
}

}  // namespace sieve::programs
