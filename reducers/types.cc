// Plainer scalar types, and one declaration for each type and constant.

#include <map>

#include "cases/builder_parts.h"
#include "reducers/reductions.h"

namespace sieve::reducers {
namespace {

// Structs, arrays and pointers can differ in their decorations alone.
bool IsToldByOperands(uint32_t opcode) {
  constexpr uint32_t kOpcodes[] = {spv::OpTypeInt,      spv::OpTypeFloat,     spv::OpTypeVector,
                                   spv::OpTypeMatrix,   spv::OpTypeFunction,  spv::OpConstant,
                                   spv::OpConstantTrue, spv::OpConstantFalse, spv::OpConstantNull};
  return std::ranges::contains(kOpcodes, opcode);
}

using Signature = std::vector<uint32_t>;

template <typename Resolver>
Signature SignatureOf(const Instruction& global, Resolver resolve) {
  Signature signature = {global.opcode(), resolve(global.type())};
  for (const Operand& operand : global.operands()) {
    signature.push_back(operand.has_id() ? resolve(operand.id()) : operand.literal());
  }
  return signature;
}

// Signed and unsigned integers of one width mix in one operation, so they change together.
void Retype(const Survey& survey, Shape family, Draft& draft) {
  const bool is_float = family.kind == Shape::Kind::kFloat;
  const auto belongs = [&](Id type) {
    const Shape shape = survey.ShapeOf(type);
    return shape.kind == family.kind && shape.width == family.width && shape.count == 1;
  };
  for (Instruction& type : *draft.module().mutable_globals()) {
    if (!belongs(type.result()) || type.opcode() == spv::OpTypeVector) continue;
    const uint32_t is_signed = family.width != 32 ? Word(type, 1) : 0;
    Fill(type, type.opcode(), 0, {}, {32});
    if (!is_float) AppendOperands(type, {}, {is_signed});
  }
  // The builder sees the new type.
  const auto width_of = [&](Id of) { return draft.builder().ShapeOf(of).width; };
  std::map<Signature, Id> declared;
  for (const Site& site : survey.sites()) {
    Instruction& instruction = draft.At(site);
    const uint32_t opcode = site->opcode();
    if (belongs(site->type()) && (opcode == spv::OpConstant || opcode == spv::OpSpecConstant)) {
      const Shape old = survey.ShapeOf(site->type());
      uint64_t bits = survey.ConstantBits(site->result()).value_or(0);
      if (old.is_signed) bits = SignExtend(bits, old.width);
      instruction.clear_operands();
      AppendNumber(instruction, {old.kind, 32, old.is_signed, 1},
                   is_float ? FloatBits(FloatValue(bits, old.width), 32) : bits);
    }
    const bool converts =
        opcode == spv::OpUConvert || opcode == spv::OpSConvert || opcode == spv::OpFConvert;
    if (converts && width_of(site->type()) == width_of(survey.TypeOf(Word(*site, 0)))) {
      instruction.set_opcode(spv::OpBitcast);
    }
    if (!IsToldByOperands(opcode)) continue;
    const auto resolve = [&](Id id) { return draft.Resolve(id); };
    const auto [first, is_new] =
        declared.emplace(SignatureOf(instruction, resolve), site->result());
    if (!is_new) draft.Rename(site->result(), first->second);
  }
}

}  // namespace

// Towards 32 bits, and then towards unsigned.
Edits PlainScalarTypes(const Survey& survey) {
  Edits edits;
  for (const Instruction& global : survey.module().globals()) {
    const Shape shape = survey.ShapeOf(global.result());
    const bool is_plain =
        shape.kind == Shape::Kind::kBool || (shape.width == 32 && !shape.is_signed);
    if (shape.count != 1 || is_plain) continue;
    edits.push_back(
        {global.result(), [&survey, shape](Draft& draft) { Retype(survey, shape, draft); }});
  }
  return edits;
}

Edits JoinDuplicates(const Survey& survey) {
  std::map<Signature, Id> declared;
  Edits edits;
  for (const Site& site : survey.sites()) {
    const bool is_global =
        site.function == ControlFlow::kNone && site.ordinal >= survey.module().preamble_size();
    if (!is_global || site->result() == 0 || site->opcode() == spv::OpVariable) continue;
    const auto [first, is_new] =
        declared.emplace(SignatureOf(*site, std::identity()), site->result());
    if (is_new) continue;
    edits.push_back({site.key, [&site, first = first->second](Draft& draft) {
                       draft.Rename(site->result(), first);
                     }});
  }
  return edits;
}

}  // namespace sieve::reducers
