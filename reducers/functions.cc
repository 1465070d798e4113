// Inlining functions and removing their parameters.

#include "cases/builder_parts.h"
#include "reducers/reductions.h"

namespace sieve::reducers {
namespace {

// The function's one return, if that stands outside every construct.
const Site* OnlyReturn(const Survey& survey, const Site& function) {
  const Site* found = nullptr;
  for (const Site& site : survey.sites().subspan(function.ordinal)) {
    if (site.function != function.function) break;
    if (site->opcode() != spv::OpReturn && site->opcode() != spv::OpReturnValue) continue;
    if (found != nullptr || !site.IsInBlock()) return nullptr;
    found = &site;
  }
  const bool is_nested =
      found != nullptr &&
      survey.FlowOf(found->function).EnclosingHeader(found->block) != ControlFlow::kNone;
  return is_nested ? nullptr : found;
}

// Moves the callee's blocks, so no id needs a new number.
void Inline(const Site& call, const Site& exit, Draft& draft) {
  Function& caller = draft.FunctionAt(call);
  Function& callee = draft.FunctionAt(exit);
  Block& block = *caller.mutable_blocks(call.block);
  Builder& builder = draft.builder();
  const auto& code = block.instructions();
  const auto position =
      std::find(code.pointer_begin(), code.pointer_end(), &draft.At(call)) - code.pointer_begin();
  builder.MoveTo({&caller, &block, static_cast<int>(position)});
  if (!builder.CanSplitBlock()) return;
  const Id rest = builder.SplitBlock().label();
  *block.add_instructions() =
      MakeInstruction(spv::OpBranch, 0, 0, {IdOperand(callee.blocks(0).label())});

  for (int at = 1; at < callee.header_size(); ++at) {
    draft.Replace(*callee.mutable_header(at), Word(*call, at));
  }
  if (exit->opcode() == spv::OpReturnValue) draft.Rename(call->result(), Word(*exit, 0));
  draft.Remove(draft.At(call));
  Fill(draft.At(exit), spv::OpBranch, 0, {rest}, {});
  for (Instruction& variable : *callee.mutable_blocks(0)->mutable_instructions()) {
    if (variable.opcode() != spv::OpVariable) continue;
    InsertAt(*caller.mutable_blocks(0)->mutable_instructions(), 0) = variable;
    variable.clear_result();
    draft.Remove(variable);
  }
  for (int at = 0; at < callee.blocks_size(); ++at) {
    InsertAt(*caller.mutable_blocks(), call.block + 1 + at).Swap(callee.mutable_blocks(at));
  }
}

void DropParameter(const Survey& survey, const Site& function, const Site& parameter,
                   Draft& draft) {
  const int place = parameter.ordinal - function.ordinal;
  std::vector<Id> types;
  for (const Operand& operand : survey.Definition(Word(*function, 1)).operands())
    types.push_back(operand.id());
  if (std::cmp_greater_equal(place, types.size()) || function->operands_size() < 2) return;
  types.erase(types.begin() + place);
  draft.At(function).mutable_operands(1)->set_id(
      draft.builder().Intern(spv::OpTypeFunction, 0, types));
  draft.Remove(draft.At(parameter));
  for (const Site* call : survey.UsersOf(function->result())) {
    if ((*call)->operands_size() > place)
      draft.At(*call).mutable_operands()->DeleteSubrange(place, 1);
  }
}

}  // namespace

// Of functions that are called once.
Edits InlineCalls(const Survey& survey) {
  Edits edits;
  for (const Site& site : survey.sites()) {
    if (site->opcode() != spv::OpFunction || site.function == ControlFlow::kNone) continue;
    const std::span<const Site* const> users = survey.UsersOf(site->result());
    if (users.size() != 1) continue;
    const Site* call = users[0];
    const Site* exit = OnlyReturn(survey, site);
    if (exit == nullptr || (*call)->opcode() != spv::OpFunctionCall || !call->IsInBlock() ||
        call->function == site.function)
      continue;
    edits.push_back({site.key, [call, exit](Draft& draft) { Inline(*call, *exit, draft); }});
  }
  return edits;
}

Edits DropParameters(const Survey& survey) {
  Edits edits;
  const Site* function = nullptr;
  for (const Site& site : survey.sites()) {
    if (site->opcode() == spv::OpFunction) function = &site;
    if (site->opcode() != spv::OpFunctionParameter || function == nullptr) continue;
    edits.push_back(
        {site.key, [&, function](Draft& draft) { DropParameter(survey, *function, site, draft); }});
  }
  return edits;
}

}  // namespace sieve::reducers
