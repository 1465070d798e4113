// Operations from the table, typed by their prototypes.

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "mutators/generation/flow.h"
#include "mutators/generation/statements.h"
#include "mutators/types.h"

namespace sieve {
namespace {

constexpr uint32_t kGlsl = Operation::kGlsl;

// Where the table leaves the kind open, the operation is drawn with those on integers.
Shape::Kind KindOf(TypeRule rule) {
  return rule.kind != Shape::Kind::kOther ? rule.kind : Shape::Kind::kInt;
}

// Whether AddShapedOperation has to choose its types.
bool IsShaped(const Operation& operation) {
  return operation.prototype.Has(type_rules::kOwnRule) ||
         operation.prototype.Has(type_rules::kSquareMatrix);
}

// The types of one use of an operation.
class Typing {
 public:
  // The first operand is to be of the wanted shape, if that is of the right kind.
  Typing(Generator& generator, const Operation& operation, Shape wanted)
      : generator_(generator), operation_(operation) {
    const Prototype& prototype = operation.prototype;
    const TypeRule result = prototype.result();
    const TypeRule first =
        prototype.operands()[0] == type_rules::kSameAsResult ? result : prototype.operands()[0];
    lead_ = wanted.kind == KindOf(first) ? wanted : generator.RecentShape(KindOf(first));
    if (lead_.count == 1 && std::ranges::contains(prototype.all(), TypeRule::Count::kCommonAboveOne,
                                                  &TypeRule::count)) {
      lead_.count = generator.random.Between(2, 4);
    }
    const bool has_carry = result == type_rules::kUnsignedPair || result == type_rules::kIntPair;
    if (operation.widths == Operation::Widths::kOnly32 ||
        (has_carry && generator.swarm.profile->glsl_expressible) ||
        (operation.widths == Operation::Widths::kUpTo32 && lead_.width > 32)) {
      lead_.width = 32;
    }
    width_ = first.width == TypeRule::Width::kAny ? generator.DrawShape(KindOf(result)).width
                                                  : lead_.width;
    is_signed_ = IsInt(lead_) ? lead_.is_signed : generator.DrawShape(Shape::Kind::kInt).is_signed;
  }

  // Zero if the swarm has no such type.
  Id Result() {
    Builder& builder = generator_.builder;
    const TypeRule rule = operation_.prototype.result();
    if (!rule.IsStruct()) return result_ = TypeOf(rule, false);
    member_ = TypeOf(rule, false);
    const Id second = rule == type_rules::kFloatWithExponent
                          ? builder.TypeFor(WithCount(kIntShape, lead_.count))
                          : member_;
    return builder.Intern(spv::OpTypeStruct, 0, {member_, second});
  }

  Id Operand(size_t at) {
    const TypeRule rule = operation_.prototype.operands()[at];
    if (member_ != 0) return member_;
    return rule == type_rules::kSameAsResult ? result_ : TypeOf(rule, at == 0);
  }

 private:
  // For a struct, the type of its first member.
  Id TypeOf(TypeRule rule, bool is_lead) {
    Random& random = generator_.random;
    Shape shape = {KindOf(rule), width_, false, lead_.count};
    if (IsBool(shape)) shape.width = 1;
    if (IsInt(shape) && !rule.is_unsigned) {
      shape.is_signed = is_signed_ != (!is_lead && generator_.Sometimes(Feature::kMixedSigns, 3));
    }
    if (rule.FixedCount() != 0) shape.count = rule.FixedCount();
    if (rule == type_rules::kTwoWords) shape.is_signed = false;
    if (rule.width == TypeRule::Width::k32 || rule == type_rules::kAnyWidthIntScalar) {
      shape.width = 32;
    } else if (rule.width == TypeRule::Width::k64) {
      shape.width = 64;
    } else if (rule.width == TypeRule::Width::kAny) {
      if (is_lead) shape.width = lead_.width;
      if (!is_lead && (IsFloat(lead_) || random.OneIn(4))) shape.width = 32;
    } else if (rule.width == TypeRule::Width::kAnother) {
      shape.width = width_ != 32 && random.OneIn(2) ? 32 : generator_.DrawShape(shape.kind).width;
      if (shape.width == width_) return 0;
    }
    return generator_.builder.TypeFor(shape);
  }

  Generator& generator_;
  const Operation& operation_;
  Shape lead_;
  uint8_t width_;
  bool is_signed_;
  Id result_ = 0;
  Id member_ = 0;
};

// Where an operand of a partial operation is likely to be defined, if that is rare by chance.
std::optional<Domain> DomainOf(const Operation& operation, size_t at, uint32_t width,
                               bool continues_chain) {
  using enum Domain::Kind;
  const TypeRule rule = operation.prototype.operands()[at];
  if (rule == type_rules::kAnyWidthIntScalar) return Domain::Below(17);
  switch (operation.code) {
    case spv::OpShiftLeftLogical:
    case spv::OpShiftRightLogical:
    case spv::OpShiftRightArithmetic:
      return at == 1 ? std::optional(Domain::Below(width)) : std::nullopt;
    case kGlsl + GLSLstd450Ldexp:
      return at == 1 ? std::optional(Domain::Below(4)) : std::nullopt;
    case spv::OpFDiv:
    case spv::OpFRem:
    case spv::OpFMod:
      return at == 1 && !continues_chain ? std::optional(Domain{kPositive}) : std::nullopt;
    case kGlsl + GLSLstd450Acosh:
      return Domain{kAboveOne};
    case kGlsl + GLSLstd450SmoothStep:
      return Domain{at == 0 ? kFraction : kAboveOne};
    default:
      const bool is_function = operation.precision == Operation::Precision::kApproximate &&
                               KindOf(rule) == Shape::Kind::kFloat;
      return is_function ? std::optional(Domain{kFraction}) : std::nullopt;
  }
}

Id DrawOperand(Generator& generator, Id type, std::optional<Domain> domain, bool continues_chain) {
  if (!domain) return continues_chain ? generator.Recent(type) : generator.Any(type);
  if (domain->kind == Domain::Kind::kBelow) return generator.Below(type, domain->number);
  const Swarm& swarm = generator.swarm;
  return generator.random.Percent(continues_chain ? swarm.folded_percent : swarm.constant_percent)
             ? generator.Constant(type, *domain)
             : generator.Input(type, *domain);
}

bool IsApproximate(const Operation& operation) {
  return operation.precision == Operation::Precision::kApproximate;
}

bool IsPlainFloatArithmetic(const Operation& operation) {
  return operation.code == spv::OpFAdd || operation.code == spv::OpFSub ||
         operation.code == spv::OpFMul || operation.code == spv::OpFNegate ||
         operation.code == spv::OpFDiv;
}

// Under NoContraction, bounds carry through a chain; without it, rewrite rules still run.
std::optional<Value> FindInexact(Generator& generator, const Operation& operation, Id type) {
  if (!IsPlainFloatArithmetic(operation) ||
      generator.random.OneIn(generator.Has(Feature::kNoContraction) ? 4 : 2))
    return std::nullopt;
  return generator.Find([&](const Value& value) {
    return value.kind == Value::Kind::kInexact && value.type == type && !generator.IsUsed(value.id);
  });
}

std::vector<Id> ValueOperands(const Instruction& instruction) {
  std::vector<Id> operands;
  for (int at = instruction.opcode() == spv::OpExtInst ? 2 : 0; at < instruction.operands_size();
       ++at) {
    operands.push_back(Word(instruction, at));
  }
  return operands;
}

// An operand of the operation that made the value, as in (a - b) + b; or the value itself.
Id DrawKin(Generator& generator, Id value) {
  const Instruction& definition = generator.builder.Definition(value);
  const Operation* operation = FindOperation(OperationCode(generator.builder, definition));
  if (operation == nullptr || operation->prototype.Has(type_rules::kOwnRule) ||
      generator.random.OneIn(3))
    return value;
  const std::vector<Id> operands = ValueOperands(definition);
  return generator.random.Pick(operands);
}

// Takes the `wanted` operands where their types fit. Returns zero if the result is of another
// statement's making, or if there is none.
Id AddOperation(Generator& generator, const Operation& operation, WordList wanted) {
  if (IsShaped(operation)) {
    AddShapedOperation(generator, operation);
    return 0;
  }
  Random& random = generator.random;
  Builder& builder = generator.builder;
  const Id model = wanted.empty() ? 0 : wanted[0] != 0 ? wanted[0] : wanted.back();
  Typing typing(generator, operation, builder.ShapeOf(builder.TypeOf(model)));
  const Id type = typing.Result();
  if (type == 0) return 0;
  std::vector<Id> operands(operation.prototype.operands().size());
  const size_t chained = random.OneIn(3) ? random.Below(std::min<size_t>(operands.size(), 2)) : 0;
  bool is_inexact = IsApproximate(operation);
  for (size_t step = 0; step < operands.size(); ++step) {
    const size_t at = (chained + step) % operands.size();
    const Id needed = typing.Operand(at);
    const std::optional<Domain> domain =
        DomainOf(operation, at, builder.ShapeOf(type).width, at == chained);
    Id offered = at < wanted.size() ? wanted[at] : 0;
    if (offered == 0 && step > 0 && random.OneIn(5))
      offered = DrawKin(generator, operands[chained]);
    if (builder.TypeOf(offered) == needed && (!domain || IsConstant(builder, offered))) {
      operands[at] = generator.Use(offered);
    } else if (const auto inexact = FindInexact(generator, operation, needed)) {
      operands[at] = generator.Use(inexact->id);
      is_inexact = true;
    } else {
      operands[at] = DrawOperand(generator, needed, domain, at == chained && wanted.empty());
    }
  }
  const Id result = builder.EmitOperation(operation.code, type, operands);
  DecorateResult(generator, result);
  return generator.Offer(result, is_inexact ? Value::Kind::kInexact : Value::Kind::kData);
}

struct Link {
  Id id = 0;
  bool is_inexact = false;
};

// Takes the last link's result in any place. The others take `joined` where that fits, or else
// constants or the last link's own operands. Returns the last link if it adds none.
Link AddLink(Generator& generator, Link last, Link joined = {}) {
  Random& random = generator.random;
  Builder& builder = generator.builder;
  const Operation& operation = *random.Pick(generator.swarm.operations);
  const bool is_inexact = last.is_inexact || joined.is_inexact;
  // An inexact value must decide nothing.
  if (IsShaped(operation) || (is_inexact && !IsPlainFloatArithmetic(operation))) return last;
  Typing typing(generator, operation, builder.ShapeOf(builder.TypeOf(last.id)));
  const Id type = typing.Result();
  if (type == 0) return last;
  std::vector<Id> operands(operation.prototype.operands().size());
  const size_t chained = random.Below(std::min<size_t>(operands.size(), 2));
  for (size_t at = 0; at < operands.size(); ++at) {
    const Id needed = typing.Operand(at);
    const std::optional<Domain> domain =
        DomainOf(operation, at, builder.ShapeOf(type).width, at == chained || joined.id != 0);
    Id offered = at == chained ? last.id : joined.id;
    if (offered == 0 && last.id != 0 && random.OneIn(4)) offered = DrawKin(generator, last.id);
    if (!domain && builder.TypeOf(offered) == needed) {
      operands[at] = generator.Use(offered);
    } else if (at == chained || random.OneIn(6)) {
      operands[at] = DrawOperand(generator, needed, domain, at == chained);
    } else {
      operands[at] = generator.Constant(needed, domain.value_or(generator.UsualDomain()));
    }
  }
  const Link link = {builder.EmitOperation(operation.code, type, operands),
                     is_inexact || IsApproximate(operation)};
  DecorateResult(generator, link.id);
  generator.Offer(link.id, link.is_inexact ? Value::Kind::kInexact : Value::Kind::kData);
  return link;
}

// An input keeps the edge values that a computed value has lost. A choice of constants is no
// constant, but an operation can still be folded into it.
Id StartChain(Generator& generator) {
  const Operation& operation = *generator.random.Pick(generator.swarm.operations);
  const Shape shape = generator.RecentShape(KindOf(operation.prototype.operands()[0]));
  if (!generator.random.OneIn(5))
    return generator.Offer(
        generator.Input(generator.builder.TypeFor(shape), generator.UsualDomain()));
  const Id type = generator.builder.TypeFor(WithCount(shape, 1));
  return generator.Compute(
      spv::OpSelect, type,
      {DrawCondition(generator), generator.Constant(type), generator.Constant(type)});
}

// What rules that merge operations look for: 2 / (x * 3), (x * y) / x, or (x + 1) - (2 - y).
void AddFoldableChain(Generator& generator) {
  Random& random = generator.random;
  Builder& builder = generator.builder;
  Link last = {random.OneIn(2) ? StartChain(generator) : 0};
  for (uint32_t left = random.Between(2, 3); left > 0; --left) {
    Link joined;
    if (const Id type = builder.TypeOf(last.id);
        builder.ShapeOf(type).count != 0 && random.OneIn(5))
      joined =
          AddLink(generator, {generator.Offer(generator.Input(type, generator.UsualDomain()))});
    last = AddLink(generator, last, joined);
  }
}

// An operation on two values of that type; one of the swarm's if it has any.
const Operation& DrawJoin(Generator& generator, Id type) {
  Random& random = generator.random;
  const Shape shape = generator.builder.ShapeOf(type);
  for (int tries = 0; tries < 3; ++tries) {
    const Operation& drawn = *random.Pick(generator.swarm.operations);
    const std::span<const TypeRule> operands = drawn.prototype.operands();
    if (operands.size() == 2 && KindOf(operands[0]) == shape.kind) return drawn;
  }
  if (IsBool(shape)) return *FindOperation(random.Between(spv::OpLogicalEqual, spv::OpLogicalAnd));
  if (IsFloat(shape)) return *FindOperation(random.Pick({spv::OpFAdd, spv::OpFSub}));
  return *FindOperation(random.Pick(
      {spv::OpIAdd, spv::OpISub, spv::OpBitwiseOr, spv::OpBitwiseXor, spv::OpBitwiseAnd}));
}

}  // namespace

void DecorateResult(Generator& generator, Id result) {
  Builder& builder = generator.builder;
  const uint32_t opcode = builder.OpcodeOf(result);
  const Shape shape = builder.ShapeOf(builder.TypeOf(result));
  const bool is_arithmetic = opcode >= spv::OpSNegate && opcode <= spv::OpDot;
  if (is_arithmetic && !IsInt(shape) && generator.Has(Feature::kNoContraction) &&
      !generator.random.OneIn(8)) {
    builder.Decorate(result, spv::DecorationNoContraction);
  } else if (shape.width == 32 && opcode != spv::OpBitcast &&
             generator.Sometimes(Feature::kRelaxedPrecision, 2)) {
    builder.Decorate(result, spv::DecorationRelaxedPrecision);
  }
  const bool may_wrap = opcode == spv::OpIAdd || opcode == spv::OpISub || opcode == spv::OpIMul ||
                        opcode == spv::OpShiftLeftLogical || opcode == spv::OpSNegate;
  if (may_wrap && builder.HasVersion(4) && generator.Sometimes(Feature::kWrapFlags, 2)) {
    const bool is_signed = opcode == spv::OpSNegate || generator.random.OneIn(2);
    builder.Decorate(result,
                     is_signed ? spv::DecorationNoSignedWrap : spv::DecorationNoUnsignedWrap);
  }
}

void AddArithmetic(Generator& generator) {
  Random& random = generator.random;
  const auto draw = [&]() -> const Operation& { return *random.Pick(generator.swarm.operations); };
  if (random.OneIn(3)) return AddFoldableChain(generator);
  // Chains prefer recent values, so that few operations on composites would meet constants alone.
  if (random.Percent(5 + (generator.swarm.folded_percent / 3))) {
    generator.takes_constants = true;
    AddOperation(generator, draw(), {});
    generator.takes_constants = false;
    return;
  }
  if (!random.OneIn(5)) {
    for (uint32_t left = random.Between(1, 3); left > 0; --left)
      AddOperation(generator, draw(), {});
    return;
  }
  // A tree whose two branches are alike, as in a * b + a * c, or a < b && a < c.
  const Operation& branch = draw();
  const Id first = AddOperation(generator, branch, {});
  if (first == 0) return;
  const Instruction& definition = generator.builder.Definition(generator.Use(first));
  std::vector<Id> shared = ValueOperands(definition);
  random.Pick(shared) = 0;
  if (random.OneIn(3)) random.Shuffle(shared);
  generator.frame.scope.pop_back();
  const Id second = AddOperation(generator, random.OneIn(4) ? draw() : branch, shared);
  generator.Offer(first, IsApproximate(branch) ? Value::Kind::kInexact : Value::Kind::kData);
  if (!IsApproximate(branch))
    AddOperation(generator, DrawJoin(generator, definition.type()), {first, second});
}

}  // namespace sieve
