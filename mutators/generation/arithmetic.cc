// Operations from the table, typed by their signatures.

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "mutators/generation/statements.h"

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
  Typing(Generator& generator, const Operation& operation)
      : generator_(generator), operation_(operation) {
    const std::string_view signature = operation.signature;
    const char first = signature[2] == '=' ? signature[0] : signature[2];
    lead_ = generator.RecentShape(KindOf(first));
    if (lead_.count == 1 && signature.find_first_of("vxy") != std::string_view::npos) {
      lead_.count = generator.random.Between(2, 4);
    }
    if (operation.widths == Operation::Widths::kOnly32 ||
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

// Under NoContraction, bounds carry through a chain; without it, rewrite rules still run.
std::optional<Value> FindInexact(Generator& generator, const Operation& operation, Id type) {
  const bool is_plain = operation.code == spv::OpFAdd || operation.code == spv::OpFSub ||
                        operation.code == spv::OpFMul || operation.code == spv::OpFNegate ||
                        operation.code == spv::OpFDiv;
  if (!is_plain || generator.random.OneIn(generator.Has(Feature::kNoContraction) ? 4 : 2))
    return std::nullopt;
  return generator.Find([&](const Value& value) {
    return value.kind == Value::Kind::kInexact && value.type == type && !generator.IsUsed(value.id);
  });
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

void AddOperation(Generator& generator, const Operation& operation) {
  if (operation.signature.find_first_of("*M") != std::string_view::npos) {
    AddShapedOperation(generator, operation);
    return;
  }
  Random& random = generator.random;
  Builder& builder = generator.builder;
  Typing typing(generator, operation);
  const Id type = typing.Result();
  if (type == 0) return;
  std::vector<Id> operands(operation.OperandTypes().size());
  const size_t chained = random.OneIn(3) ? random.Below(std::min<size_t>(operands.size(), 2)) : 0;
  bool is_inexact = IsApproximate(operation);
  for (size_t at = 0; at < operands.size(); ++at) {
    const Id wanted = typing.Operand(at);
    const std::optional<Domain> domain =
        DomainOf(operation, at, builder.ShapeOf(type).width, at == chained);
    if (at > 0 && !domain && builder.TypeOf(operands[at - 1]) == wanted && random.OneIn(12)) {
      operands[at] = operands[at - 1];
    } else if (const auto inexact = FindInexact(generator, operation, wanted)) {
      operands[at] = generator.Use(inexact->id);
      is_inexact = true;
    } else {
      operands[at] = DrawOperand(generator, wanted, domain, at == chained);
    }
  }
  const Id result = builder.EmitOperation(operation.code, type, operands);
  DecorateResult(generator, result);
  generator.Offer(result, is_inexact ? Value::Kind::kInexact : Value::Kind::kData);
}

void AddArithmetic(Generator& generator) {
  for (uint32_t left = generator.random.Between(1, 3); left > 0; --left) {
    AddOperation(generator, *generator.random.Pick(generator.swarm.operations));
  }
}

}  // namespace sieve
