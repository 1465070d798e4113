#include "programs/lowering/expressions.h"

#include <ranges>

#include "programs/precision.h"

namespace sieve::programs {

bool ExpressionLowering::HasEnded() const {
  const auto& instructions = builder_.place().block->instructions();
  return !instructions.empty() && IsTerminator(instructions.rbegin()->opcode());
}

void ExpressionLowering::FallTo(Id label) {
  if (!HasEnded()) builder_.Branch(label);
}

void ExpressionLowering::Choose(Id condition, const std::function<void()>& if_true,
                                const std::function<void()>& if_false) {
  const Id first = builder_.NewId();
  const Id second = builder_.NewId();
  const Id merge = builder_.NewId();
  builder_.SelectionMerge(merge);
  builder_.BranchIf(condition, first, second);
  builder_.StartBlock(first);
  if_true();
  FallTo(merge);
  builder_.StartBlock(second);
  if_false();
  FallTo(merge);
  builder_.StartBlock(merge);
}

// ---- References ----

Reference ExpressionLowering::Temporary(Type type) {
  return {builder_.LocalVariable(values_.TypeId(type)), type};
}

Reference ExpressionLowering::Step(const Reference& whole, Id index, Type part) {
  return {builder_.AccessChain(whole.pointer, {index}), part, whole.packing, whole.is_relaxed};
}

Reference ExpressionLowering::Locate(const Variable& variable) {
  Reference reference = {.pointer = pointers_.at(variable.id()),
                         .type = TypeOf(variable),
                         .is_relaxed = variable.is_mediump()};
  const Buffer* buffer = symbols_.variables.at(variable.id()).buffer;
  if (buffer == nullptr) return reference;
  reference.packing = PackingOf(*buffer, variable);
  const auto member = std::ranges::find(buffer->members(), variable.id(), &Variable::id);
  return Step(reference, builder_.Uint(member - buffer->members().begin()), reference.type);
}

Reference ExpressionLowering::Locate(const Expression& expression, bool is_relaxed) {
  const Type type = TypeOf(expression);
  if (expression.kind() == Expression::VARIABLE) return Locate(*symbols_.Find(expression).variable);
  if (!IsSelection(expression)) {
    Reference temporary = Temporary(type);
    Store(temporary, Evaluate(expression, is_relaxed));
    return temporary;
  }
  is_relaxed = IsRelaxed(expression, is_relaxed);
  Reference whole = Locate(expression.operands(0), is_relaxed);
  if (expression.kind() == Expression::MEMBER)
    return Step(whole, builder_.Uint(expression.target()), type);
  if (expression.kind() == Expression::INDEX) {
    Id index = Evaluate(expression.operands(1), is_relaxed).id;
    if (!whole.components.empty()) {
      std::vector<Value> components;
      components.reserve(whole.components.size());
      for (const uint32_t one : whole.components)
        components.push_back(values_.Constant(kUint, one));
      const Value table = values_.Construct(kUint.WithRows(components.size()), components);
      index = builder_.Emit(spv::OpVectorExtractDynamic, builder_.UintType(), {table.id, index});
    }
    return whole.type.IsScalar() ? Reference{whole.pointer, type, whole.packing, whole.is_relaxed}
                                 : Step(whole, index, type);
  }
  std::vector<uint32_t> chosen;
  for (const uint32_t one : expression.components())
    chosen.push_back(whole.components.empty() ? one : whole.components[one]);
  whole.components.clear();
  if (!type.IsScalar()) {
    whole.components = std::move(chosen);
    return whole;
  }
  return whole.type.IsScalar() ? whole : Step(whole, builder_.Uint(chosen[0]), type);
}

Value ExpressionLowering::Load(const Reference& reference) {
  const Id loaded = builder_.Load(reference.pointer);
  Value value = reference.packing ? values_.Unpack(loaded, reference.type, *reference.packing)
                                  : Value{loaded, reference.type};
  if (!reference.components.empty()) {
    std::vector<Value> components;
    components.reserve(reference.components.size());
    for (const uint32_t one : reference.components)
      components.push_back(value.type.IsScalar() ? value : values_.Part(value, one));
    value = values_.Construct(value.type.WithRows(components.size()), components);
  }
  return reference.is_relaxed ? values_.Relax(value) : value;
}

void ExpressionLowering::Store(const Reference& reference, Value value) {
  for (uint32_t at = 0; const uint32_t one : reference.components) {
    const Reference component = Step(reference, builder_.Uint(one), value.type.Scalar());
    Store(component, values_.Part(value, at++));
  }
  if (!reference.components.empty()) return;
  if (reference.is_relaxed) value = values_.Relax(value);
  builder_.Store(reference.pointer,
                 reference.packing ? values_.Pack(value, *reference.packing) : value.id);
}

void ExpressionLowering::Initialize(const Variable& variable) {
  const Type type = TypeOf(variable);
  const Value first = variable.kind() == Variable::SPECIALIZED && !variable.values().empty()
                          ? values_.Constant(type, variable.values(0))
                      : variable.has_initializer()
                          ? Evaluate(variable.initializer(), variable.is_mediump())
                          : Value{builder_.Undef(values_.TypeId(type)), type};
  Store(Locate(variable), first);
}

// ---- Values ----

bool ExpressionLowering::IsRelaxed(const Expression& expression, bool otherwise) const {
  const Precision precision = WorkingPrecision(expression, symbols_);
  return precision == Precision::kNone ? otherwise : precision != Precision::kHigh;
}

template <typename Computation>
auto ExpressionLowering::At(bool is_relaxed, std::vector<Value> operands, Computation compute) {
  for (Value& operand : operands) operand = is_relaxed ? values_.Relax(operand) : operand;
  values_.set_relaxed(is_relaxed);
  auto result = compute(operands);
  values_.set_relaxed(false);
  return result;
}

Value ExpressionLowering::Evaluate(const Expression& expression, bool is_relaxed) {
  const Id first = builder_.module().id_bound();
  is_relaxed = IsRelaxed(expression, is_relaxed);
  Value value = Compute(expression, is_relaxed);
  if (is_relaxed || (expression.kind() == Expression::OPERATION &&
                     PrecisionOf(expression, symbols_) == Precision::kMedium))
    value = values_.Relax(value);
  map_.origins.resize(builder_.module().id_bound());
  for (const Expression*& origin : map_.origins | std::views::drop(first)) {
    if (origin == nullptr) origin = &expression;
  }
  map_.results[&expression] = value.id;
  return value;
}

std::vector<Value> ExpressionLowering::EvaluateOperands(const Expression& expression,
                                                        bool is_relaxed) {
  std::vector<Value> operands;
  for (const Expression& operand : expression.operands())
    operands.push_back(Evaluate(operand, is_relaxed));
  return operands;
}

Value ExpressionLowering::Compute(const Expression& expression, bool is_relaxed) {
  const Type type = TypeOf(expression);
  switch (expression.kind()) {
    case Expression::LITERAL:
      return values_.Constant(type, expression.bits());
    case Expression::LENGTH:
      return values_.Constant(type, TypeOf(expression.operands(0)).Length());
    case Expression::CONSTRUCT:
      return At(is_relaxed, EvaluateOperands(expression, is_relaxed),
                [&](const auto& operands) { return values_.Construct(type, operands); });
    case Expression::OPERATION:
      return Operate(expression, is_relaxed);
    case Expression::CALL:
      return Call(expression);
    case Expression::EQUAL:
    case Expression::NOT_EQUAL: {
      const Value equal = At(is_relaxed, EvaluateOperands(expression, is_relaxed),
                             [&](const auto& both) { return values_.Equal(both[0], both[1]); });
      if (expression.kind() == Expression::EQUAL) return equal;
      return {builder_.Emit(spv::OpLogicalNot, builder_.BoolType(), {equal.id}), type};
    }
    case Expression::AND:
    case Expression::OR:
    case Expression::SELECT:
      return Select(expression, is_relaxed);
    case Expression::COMMA:
      return EvaluateOperands(expression, is_relaxed).back();
    case Expression::ASSIGN:
    case Expression::PREFIX_STEP:
    case Expression::POSTFIX_STEP:
      return Update(expression, is_relaxed);
    default:
      return Load(Locate(expression, is_relaxed));
  }
}

Value ExpressionLowering::Operate(const Expression& expression, bool is_relaxed) {
  const Overload overload = *OverloadOf(symbols_.program, expression);
  std::vector<Value> inputs;
  std::vector<Reference> outputs;
  for (int at = 0; const Expression& operand : expression.operands()) {
    if (overload.row->Writes(at++)) {
      outputs.push_back(Locate(operand, is_relaxed));
    } else {
      inputs.push_back(Evaluate(operand, is_relaxed));
    }
  }
  const bool is_atomic = overload.row->Has(Operator::kIsAtomic);
  if (is_atomic) inputs.insert(inputs.begin(), Load(outputs[0]));
  const std::vector<Value> results = At(is_relaxed, inputs, [&](const auto& operands) {
    return values_.Operate(overload, operands);
  });
  for (size_t at = results.size() - outputs.size(); const Reference& output : outputs) {
    Store(output, is_relaxed ? values_.Relax(results[at]) : results[at]);
    ++at;
  }
  return is_atomic ? inputs[0] : TypeOf(expression).base == VOID ? Value() : results[0];
}

// Each parameter is a pointer to a copy that only this call uses.
Value ExpressionLowering::Call(const Expression& call) {
  const Function& callee = symbols_.Callee(call);
  std::vector<Id> ids = {functions_.at(callee.id())};
  std::vector<std::pair<Reference, Reference>> copies_back;
  for (int at = 0; const Variable& parameter : callee.parameters()) {
    const Expression& argument = call.operands(at++);
    Reference copy = Temporary(TypeOf(parameter));
    copy.is_relaxed = parameter.is_mediump();
    ids.push_back(copy.pointer);
    if (!IsOutput(parameter)) {
      Store(copy, Evaluate(argument, copy.is_relaxed));
      continue;
    }
    const Reference place = Locate(argument, copy.is_relaxed);
    Store(copy, parameter.kind() == Variable::INOUT
                    ? Load(place)
                    : Value{builder_.Undef(values_.TypeId(copy.type)), copy.type});
    copies_back.emplace_back(copy, place);
  }
  const Type type = TypeOf(call);
  const Id result = builder_.Emit(spv::OpFunctionCall, values_.TypeId(type), ids);
  for (const auto& [copy, place] : copies_back) {
    const Value value = Load(copy);
    Store(place, value.type.IsBasic() ? values_.Convert(value, place.type) : value);
  }
  return {result, type};
}

Value ExpressionLowering::Select(const Expression& expression, bool is_relaxed) {
  const Reference result = Temporary(TypeOf(expression));
  const Value condition = Evaluate(expression.operands(0), is_relaxed);
  // Operand 0 stands for the condition itself, as a short circuit gives it.
  const auto giving = [&](int operand) {
    return [&, operand] {
      Store(result, operand == 0 ? condition : Evaluate(expression.operands(operand), is_relaxed));
    };
  };
  const Expression::Kind kind = expression.kind();
  Choose(condition.id, giving(kind == Expression::OR ? 0 : 1),
         giving(kind == Expression::OR    ? 1
                : kind == Expression::AND ? 0
                                          : 2));
  return Load(result);
}

// An assignment of any kind, an increment or a decrement.
Value ExpressionLowering::Update(const Expression& expression, bool is_relaxed) {
  const Type type = TypeOf(expression);
  const Reference place = Locate(expression.operands(0), is_relaxed);
  const bool is_step = expression.kind() != Expression::ASSIGN;
  Value value = is_step ? values_.One(type) : Evaluate(expression.operands(1), is_relaxed);
  Value before;
  if (!expression.operation().empty()) {
    const Overload overload = *OverloadOf(
        symbols_.program, is_step ? programs::Operate(expression.operation(), type,
                                                      {Literal(type, 0), Literal(type, 0)})
                                  : expression);
    before = Load(place);
    value = At(is_relaxed, {before, value},
               [&](const auto& operands) { return values_.Operate(overload, operands)[0]; });
  }
  Store(place, value);
  return expression.kind() == Expression::POSTFIX_STEP ? before : value;
}

}  // namespace sieve::programs
