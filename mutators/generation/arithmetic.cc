// Operations from the table, typed by their signatures.

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "mutators/generation/statements.h"
#include "mutators/types.h"

namespace sieve {
namespace {

constexpr uint32_t kGlsl = Operation::kGlsl;

Shape::Kind KindOf(char letter) {
  if (std::string_view("bBx").contains(letter)) return Shape::Kind::kBool;
  return std::string_view("fFghv234dWXM").contains(letter) ? Shape::Kind::kFloat
                                                           : Shape::Kind::kInt;
}

// The types of one use of an operation.
class Typing {
 public:
  // The first operand is to be of the wanted shape, if that is of the right kind.
  Typing(Generator& generator, const Operation& operation, Shape wanted)
      : generator_(generator), operation_(operation) {
    const std::string_view signature = operation.signature;
    const char first = signature[2] == '=' ? signature[0] : signature[2];
    lead_ = wanted.kind == KindOf(first) ? wanted : generator.RecentShape(KindOf(first));
    if (lead_.count == 1 && signature.find_first_of("vxy") != std::string_view::npos) {
      lead_.count = generator.random.Between(2, 4);
    }
    const bool has_carry = signature[0] == 'S' || signature[0] == 'T';
    if (operation.widths == Operation::Widths::kOnly32 ||
        (has_carry && generator.swarm.profile->glsl_expressible) ||
        (operation.widths == Operation::Widths::kUpTo32 && lead_.width > 32)) {
      lead_.width = 32;
    }
    width_ = first == 'j' || first == 'g' ? generator.DrawShape(KindOf(signature[0])).width
                                          : lead_.width;
    is_signed_ = IsInt(lead_) ? lead_.is_signed : generator.DrawShape(Shape::Kind::kInt).is_signed;
  }

  // Zero if the swarm has no such type.
  Id Result() {
    Builder& builder = generator_.builder;
    const char letter = operation_.ResultType();
    if (!std::string_view("STWX").contains(letter)) return result_ = TypeOf(letter, false);
    member_ = TypeOf(letter == 'S' ? 'u' : letter == 'T' ? 'i' : 'f', false);
    const Id second = letter == 'X' ? builder.TypeFor(WithCount(kIntShape, lead_.count)) : member_;
    return builder.Intern(spv::OpTypeStruct, 0, {member_, second});
  }

  Id Operand(size_t at) {
    const char letter = operation_.OperandTypes()[at];
    if (member_ != 0) return member_;
    return letter == '=' ? result_ : TypeOf(letter, at == 0);
  }

 private:
  Id TypeOf(char letter, bool is_lead) {
    Random& random = generator_.random;
    Shape shape = {KindOf(letter), width_, false, lead_.count};
    if (IsBool(shape)) shape.width = 1;
    if (IsInt(shape) && letter != 'u' && letter != 'U') {
      shape.is_signed = is_signed_ != (!is_lead && generator_.Sometimes(Feature::kMixedSigns, 3));
    }
    if (std::string_view("IFBJwd").contains(letter)) shape.count = 1;
    if (letter >= '2' && letter <= '4') shape.count = letter - '0';
    if (letter == 'P') shape = WithCount(kUintShape, 2);
    if (letter == 'w' || letter == 'J') shape.width = 32;
    if (letter == 'd') shape.width = 64;
    if (letter == 'j' || letter == 'g') {
      if (is_lead) shape.width = lead_.width;
      if (!is_lead && (IsFloat(lead_) || random.OneIn(4))) shape.width = 32;
    }
    if (letter == 'k' || letter == 'h' || letter == 'U') {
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
  const char letter = operation.OperandTypes()[at];
  if (letter == 'J') return Domain::Below(17);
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
                               KindOf(letter) == Shape::Kind::kFloat;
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
  if (operation == nullptr || operation->signature.contains('*') || generator.random.OneIn(3))
    return value;
  const std::vector<Id> operands = ValueOperands(definition);
  return generator.random.Pick(operands);
}

// Takes the `wanted` operands where their types fit. Returns zero if the result is of another
// statement's making, or if there is none.
Id AddOperation(Generator& generator, const Operation& operation, WordList wanted) {
  if (operation.signature.find_first_of("*M") != std::string_view::npos) {
    AddShapedOperation(generator, operation);
    return 0;
  }
  Random& random = generator.random;
  Builder& builder = generator.builder;
  const Id model = wanted.empty() ? 0 : wanted[0] != 0 ? wanted[0] : wanted.back();
  Typing typing(generator, operation, builder.ShapeOf(builder.TypeOf(model)));
  const Id type = typing.Result();
  if (type == 0) return 0;
  std::vector<Id> operands(operation.OperandTypes().size());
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

// Each link takes the last one's result in any place, and constants or that link's own operands in
// the others, as in 2 / (x * 3) or (x * y) / x. Rules that merge two operations look for these.
void AddFoldableChain(Generator& generator) {
  Random& random = generator.random;
  Builder& builder = generator.builder;
  Id last = 0;
  bool is_inexact = false;
  for (uint32_t left = random.Between(2, 3); left > 0; --left) {
    const Operation& operation = *random.Pick(generator.swarm.operations);
    if (operation.signature.find_first_of("*M") != std::string_view::npos) continue;
    // An inexact value must decide nothing.
    if (is_inexact && !IsPlainFloatArithmetic(operation)) return;
    Typing typing(generator, operation, builder.ShapeOf(builder.TypeOf(last)));
    const Id type = typing.Result();
    if (type == 0) continue;
    std::vector<Id> operands(operation.OperandTypes().size());
    const size_t chained = random.Below(std::min<size_t>(operands.size(), 2));
    for (size_t at = 0; at < operands.size(); ++at) {
      const Id needed = typing.Operand(at);
      const std::optional<Domain> domain =
          DomainOf(operation, at, builder.ShapeOf(type).width, at == chained);
      const Id offered = at == chained                  ? last
                         : last != 0 && random.OneIn(4) ? DrawKin(generator, last)
                                                        : 0;
      if (!domain && builder.TypeOf(offered) == needed) {
        operands[at] = generator.Use(offered);
      } else if (at == chained || random.OneIn(6)) {
        operands[at] = DrawOperand(generator, needed, domain, at == chained);
      } else {
        operands[at] = generator.Constant(needed, domain.value_or(generator.UsualDomain()));
      }
    }
    last = builder.EmitOperation(operation.code, type, operands);
    DecorateResult(generator, last);
    is_inexact |= IsApproximate(operation);
    generator.Offer(last, is_inexact ? Value::Kind::kInexact : Value::Kind::kData);
  }
}

// An operation on two values of that type; one of the swarm's if it has any.
const Operation& DrawJoin(Generator& generator, Id type) {
  Random& random = generator.random;
  const Shape shape = generator.builder.ShapeOf(type);
  for (int tries = 0; tries < 3; ++tries) {
    const Operation& drawn = *random.Pick(generator.swarm.operations);
    if (drawn.OperandTypes().size() == 2 && KindOf(drawn.signature[2]) == shape.kind) return drawn;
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
  if (random.OneIn(4)) return AddFoldableChain(generator);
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
