// Plainer constants, and plainer forms of instructions.

#include "cases/builder_parts.h"
#include "cases/negation.h"
#include "cases/random.h"
#include "reducers/reductions.h"

namespace sieve::reducers {
namespace {

bool IsNumber(const Survey& survey, const Site& site) {
  const Shape shape = survey.ShapeOf(site->type());
  return site->opcode() == spv::OpConstant && shape.count == 1;
}

// Whether the operand chooses a struct's member, where another number would change the type.
bool ChoosesMember(const Survey& survey, const Instruction& chain, int operand) {
  if (!IsAccessChain(chain.opcode())) return false;
  Id type = survey.Pointee(survey.TypeOf(Word(chain, 0)));
  for (int at = 1; at < operand; ++at) {
    type = survey.MemberType(type, survey.ConstantBits(Word(chain, at)).value_or(0));
  }
  return survey.OpcodeOf(type) == spv::OpTypeStruct;
}

// Changes the uses in code. Those in other constants follow when these are replaced as a whole.
void UseInstead(const Survey& survey, Id constant, Id replacement, Draft& draft) {
  for (const Site* user : survey.UsersOf(constant)) {
    for (int at = 0; at < (*user)->operands_size() && user->IsInBlock(); ++at) {
      if ((*user)->operands(at).id() != constant || ChoosesMember(survey, **user, at)) continue;
      draft.At(*user).mutable_operands(at)->set_id(replacement);
    }
  }
}

Edits ConstantsTo(const Survey& survey, uint32_t value) {
  Edits edits;
  for (const Site& site : survey.sites()) {
    const bool is_built =
        site->opcode() == spv::OpConstantComposite || site->opcode() == spv::OpSpecConstantOp;
    if (!IsNumber(survey, site) && !is_built) continue;
    const Shape shape = survey.ShapeOf(site->type());
    if (value != 0 && shape.count == 0) continue;
    const uint64_t bits = shape.kind == Shape::Kind::kFloat ? FloatBits(value, shape.width) : value;
    edits.push_back({site.key, [&, bits](Draft& draft) {
                       const Id plain = bits == 0 ? draft.Zero(site->type())
                                                  : draft.builder().Constant(site->type(), bits);
                       if (plain != 0) UseInstead(survey, site->result(), plain, draft);
                     }});
  }
  return edits;
}

// Hints and optional operands start at this operand, if the instruction can have any.
std::optional<int> FirstHint(uint32_t opcode) {
  if (opcode == spv::OpSelectionMerge || opcode == spv::OpLoad) return 1;
  if (opcode == spv::OpLoopMerge || opcode == spv::OpStore) return 2;
  return opcode == spv::OpBranchConditional ? std::optional(3) : std::nullopt;
}

// Nothing if the instruction is as plain as it gets.
std::optional<Instruction> PlainForm(const Survey& survey, const Instruction& instruction) {
  Instruction plain = instruction;
  const uint32_t opcode = instruction.opcode();
  const Shape shape = survey.ShapeOf(instruction.type());
  const bool is_global = survey.SiteOf(instruction.result()) != nullptr &&
                         !survey.SiteOf(instruction.result())->IsInBlock();
  const bool is_special = opcode >= spv::OpSpecConstantTrue && opcode <= spv::OpSpecConstantOp;
  if (opcode == spv::OpSpecConstantComposite) {
    plain.set_opcode(spv::OpConstantComposite);
  } else if (is_global && (is_special || opcode == spv::OpUndef ||
                           (opcode == spv::OpConstantNull && shape.count == 1))) {
    const uint64_t bits = survey.FirstBits(instruction.result()).value_or(0);
    Fill(plain, spv::OpConstantNull, plain.type(), {}, {});
    if (shape.count == 1 && shape.kind == Shape::Kind::kBool) {
      plain.set_opcode(bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse);
    } else if (shape.count == 1) {
      plain.set_opcode(spv::OpConstant);
      AppendNumber(plain, shape, bits);
    }
  } else if (const Id negated = NegatedBy(survey, instruction); negated != 0) {
    Fill(plain, spv::OpSNegate, plain.type(), {negated}, {});
  } else if (opcode == spv::OpInBoundsAccessChain) {
    plain.set_opcode(spv::OpAccessChain);
  } else if (opcode == spv::OpFunction && Word(instruction, 0) != 0) {
    plain.mutable_operands(0)->set_literal(0);
  } else if (opcode == spv::OpVariable && instruction.operands_size() == 2) {
    plain.mutable_operands()->RemoveLast();
  } else if (const std::optional<int> first = FirstHint(opcode);
             first && Word(instruction, *first) != 0) {
    plain.mutable_operands()->DeleteSubrange(*first, plain.operands_size() - *first);
    if (opcode == spv::OpSelectionMerge || opcode == spv::OpLoopMerge)
      AppendOperands(plain, {}, {0});
  } else {
    return std::nullopt;
  }
  return plain;
}

}  // namespace

Edits ConstantsToZero(const Survey& survey) { return ConstantsTo(survey, 0); }
Edits ConstantsToOne(const Survey& survey) { return ConstantsTo(survey, 1); }

// One number takes the place of another, which saves a declaration.
Edits UseEarlierConstants(const Survey& survey) {
  constexpr size_t kMostNumbers = 6;
  std::vector<const Site*> numbers;
  for (const Site& site : survey.sites()) {
    if (IsNumber(survey, site) && survey.ConstantBits(site->result()) > 1U)
      numbers.push_back(&site);
  }
  Edits edits;
  if (numbers.size() > kMostNumbers) return edits;
  for (const Site* old : numbers) {
    for (const Site* other : numbers) {
      if (old == other || (*old)->type() != (*other)->type()) continue;
      edits.push_back({Mix(old->key, other->key), [&survey, old, other](Draft& draft) {
                         UseInstead(survey, (*old)->result(), (*other)->result(), draft);
                       }});
    }
  }
  return edits;
}

Edits PlainForms(const Survey& survey) {
  Edits edits;
  for (const Site& site : survey.sites()) {
    std::optional<Instruction> plain = PlainForm(survey, *site);
    if (!plain) continue;
    edits.push_back({site.key, [&site, plain = *std::move(plain)](Draft& draft) {
                       draft.At(site) = plain;
                       for (Instruction& decoration : *draft.module().mutable_preamble()) {
                         if (decoration.opcode() == spv::OpDecorate &&
                             Word(decoration, 0) == site->result() &&
                             Word(decoration, 1) == spv::DecorationSpecId) {
                           draft.Remove(decoration);
                         }
                       }
                     }});
  }
  return edits;
}

}  // namespace sieve::reducers
