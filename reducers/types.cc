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

void Retype(const Survey& survey, const Site& type, Shape plain, Draft& draft) {
  const Shape old = survey.ShapeOf(type->result());
  const bool is_float = old.kind == Shape::Kind::kFloat;
  draft.At(type).mutable_operands(0)->set_literal(plain.width);
  if (!is_float) draft.At(type).mutable_operands(1)->set_literal(plain.is_signed ? 1 : 0);
  // The builder sees the new type.
  const auto width_of = [&](Id of) { return draft.builder().ShapeOf(of).width; };
  std::map<Signature, Id> declared;
  for (const Site& site : survey.sites()) {
    Instruction& instruction = draft.At(site);
    const uint32_t opcode = site->opcode();
    if (site->type() == type->result() &&
        (opcode == spv::OpConstant || opcode == spv::OpSpecConstant)) {
      uint64_t bits = survey.ConstantBits(site->result()).value_or(0);
      if (old.is_signed) bits = SignExtend(bits, old.width);
      instruction.clear_operands();
      AppendNumber(instruction, plain,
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
  for (const Site& site : survey.sites()) {
    const Shape old = survey.ShapeOf(site->result());
    const bool is_number = site->opcode() == spv::OpTypeFloat ||
                           (site->opcode() == spv::OpTypeInt && site->operands_size() == 2);
    if (!is_number || old.count != 1) continue;
    const Shape plain = {old.kind, 32, old.is_signed && old.width != 32, 1};
    if (plain == old) continue;
    edits.push_back({site.key, [&, plain](Draft& draft) { Retype(survey, site, plain, draft); }});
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
