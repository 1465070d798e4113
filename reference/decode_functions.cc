// Functions, blocks and the edges between them.

#include <algorithm>

#include "reference/decoder.h"

namespace sieve::reference {

void Decoder::Prepare(Id id) {
  const Function* function = index_.FindFunction(id);
  if (!function || function->blocks().empty()) throw Unmodelled{"a function has no body"};
  if (entries_[id].incoming.type) return;
  const Value result = Allocate(TypeOf(index_.TypeOf(id)));
  ForEachInFunction(*function, [&](const Instruction& instruction) {
    if (instruction.type() == 0 || instruction.result() == id) return;
    Entry& entry = entries_[instruction.result()];
    try {
      entry.value = Allocate(TypeOf(instruction.type()));
      if (instruction.opcode() == spv::OpPhi) entry.incoming = Allocate(*entry.value.type);
    } catch (const Unmodelled& unmodelled) {
      entry = {.unmodelled = Keep(unmodelled)};
    }
    entry.root = instruction.result();
    const Type* type = entry.value.type;
    entry.points_to_relaxed = type && type->opcode == spv::OpTypePointer && IsRelaxed(entry.root);
  });
  entries_[id].incoming = result;
  functions_.push_back(function);
}

void Decoder::DecodeFunction(const Function& function) {
  entries_[function.header(0).result()].place = program_.steps.size();
  current_.line = 0;
  for (const Instruction& parameter : function.header()) {
    EnterDeclaration(parameter);
    if (parameter.opcode() == spv::OpFunctionParameter) Finish(parameter.result());
  }
  const ControlFlow flow(function);
  // In this order, an earlier step is also an earlier moment, which the scheduler relies on.
  for (const int block : flow.StructuredOrder()) DecodeBlock(function, flow, block);
}

void Decoder::DecodeBlock(const Function& function, const ControlFlow& flow, int block) {
  const Block& code = function.blocks(block);
  const auto mark = [&](Action action, int header) {
    targets_.emplace_back(program_.steps.size(), 0, function.blocks(header).label());
    Emit(action).words = {0};
  };
  entries_[code.label()].place = program_.steps.size();
  for (int header = 0; program_.has_meetings && header < function.blocks_size(); ++header) {
    if (flow.MergeOf(header) == block) mark(Action::kMerge, header);
  }
  for (int header = flow.EnclosingHeader(block);
       program_.has_meetings && header != ControlFlow::kNone;
       header = flow.EnclosingHeader(header)) {
    if (flow.ContinueOf(header) == block) mark(Action::kContinue, header);
  }
  if (flow.ContinueOf(block) != ControlFlow::kNone) {
    mark(Action::kLoop, block);
  } else if (flow.MergeOf(block) != ControlFlow::kNone && program_.has_meetings) {
    mark(Action::kSelection, block);
  }
  Observe(code.label());
  for (const Instruction& instruction : code.instructions()) {
    EnterDeclaration(instruction);
    try {
      if (IsTerminator(instruction.opcode())) {
        DecodeTerminator(function, flow, code);
      } else {
        DecodeInstruction(instruction);
        Finish(instruction.result());
      }
    } catch (const Unmodelled& unmodelled) {
      Emit(Action::kUnsupported).reason = Keep(unmodelled);
    }
  }
}

void Decoder::DecodeTerminator(const Function& function, const ControlFlow& flow,
                               const Block& block) {
  const Instruction& last = *block.instructions().rbegin();
  if (last.opcode() == spv::OpReturnValue) {
    const Id id = function.header(0).result();
    EmitCopy(entries_[id].incoming, ValueOf(Word(last, 0)));
    if (IsRelaxed(id)) Emit(Action::kRelax, entries_[id].incoming);
  }
  const std::vector<Id> labels = BranchTargets(block);
  if (labels.empty()) {
    const bool returns = last.opcode() == spv::OpReturn || last.opcode() == spv::OpReturnValue;
    if (!returns && last.opcode() != spv::OpUnreachable) throw Unmodelled::Of(index_, last);
    Step& step = Emit(returns ? Action::kReturn : Action::kUndefined);
    if (!returns) step.reason = "OpUnreachable is executed";
    return;
  }
  // Values can be handed to the phis of every successor: only the one that runs takes them.
  for (const int successor : flow.Successors(flow.BlockOf(block.label()))) {
    for (const Instruction& phi : function.blocks(successor).instructions()) {
      for (int pair = 0; phi.opcode() == spv::OpPhi && pair < phi.operands_size(); pair += 2) {
        if (Word(phi, pair + 1) != block.label()) continue;
        const Value from = ValueOf(Word(phi, pair));
        if (entries_[phi.result()].incoming.type) EmitCopy(entries_[phi.result()].incoming, from);
      }
    }
  }
  const bool is_switch = last.opcode() == spv::OpSwitch;
  const std::vector<Value> chooser =
      last.opcode() == spv::OpBranch ? std::vector<Value>() : std::vector{ValueOf(Word(last, 0))};
  Step& step = Emit(chooser.empty() ? Action::kJump
                    : is_switch     ? Action::kSwitch
                                    : Action::kBranch);
  step.operands = chooser;
  const bool is_wide = is_switch && chooser[0].type->shape.width > 32;
  for (size_t target = 0; target < labels.size(); ++target) {
    if (is_switch && target > 0) {
      const int operand = 2 + static_cast<int>((target - 1) * (is_wide ? 3 : 2));
      step.words.push_back(Word(last, operand));
      step.words.push_back(is_wide ? Word(last, operand + 1) : 0);
    }
    targets_.emplace_back(program_.steps.size() - 1, step.words.size(), labels[target]);
    step.words.push_back(0);
  }
  const int own = flow.BlockOf(block.label());
  if (step.action == Action::kBranch && flow.MergeOf(own) != ControlFlow::kNone &&
      flow.ContinueOf(own) == ControlFlow::kNone) {
    targets_.emplace_back(program_.steps.size() - 1, step.words.size(),
                          function.blocks(flow.MergeOf(own)).label());
    step.words.push_back(0);
  }
}

void Decoder::DecodeCall(const Instruction& call) {
  const Id callee = Word(call, 0);
  Prepare(callee);
  int argument = 0;
  std::vector<Id> roots;
  for (const Instruction& parameter : index_.FindFunction(callee)->header()) {
    if (parameter.opcode() != spv::OpFunctionParameter) continue;
    const Id given = Word(call, ++argument);
    EmitCopy(ValueOf(parameter.result()), ValueOf(given));
    const Type& type = *ValueOf(given).type;
    if (type.opcode != spv::OpTypePointer ||
        Word(*type.declaration, 0) == spv::StorageClassUniformConstant ||
        index_.Decoration(parameter.result(), spv::DecorationAliased)) {
      continue;
    }
    const Id root = entries_[given].root;
    const bool is_global = index_.OpcodeOf(root) == spv::OpVariable &&
                           Word(index_.Definition(root), 0) != spv::StorageClassFunction;
    if (std::ranges::contains(roots, root) || (is_global && Mentions(callee, root))) {
      Emit(Action::kUnpromised).reason = "a parameter shares memory without Aliased";
    }
    entries_[parameter.result()].points_to_relaxed |= entries_[given].points_to_relaxed;
    roots.push_back(root);
  }
  targets_.emplace_back(program_.steps.size(), 0, callee);
  Emit(Action::kCall).words = {0};
  EmitCopy(ValueOf(call.result()), entries_[callee].incoming);
}

bool Decoder::Mentions(Id function, Id variable) const {
  std::vector<Id> called = {function};
  bool is_mentioned = false;
  for (size_t next = 0; next < called.size() && !is_mentioned; ++next) {
    ForEachInFunction(*index_.FindFunction(called[next]), [&](const Instruction& instruction) {
      is_mentioned |= std::ranges::contains(instruction.operands(), variable, &Operand::id);
      if (instruction.opcode() == spv::OpFunctionCall &&
          !std::ranges::contains(called, Word(instruction, 0))) {
        called.push_back(Word(instruction, 0));
      }
    });
  }
  return is_mentioned;
}

void Decoder::Observe(Id id) {
  if (!observes_) return;
  const Value value = entries_[id].value;
  const bool is_pointer = value.type && (value.type->opcode == spv::OpTypePointer ||
                                         value.type->opcode == spv::OpTypeUntypedPointerKHR);
  Emit(Action::kObserve, is_pointer ? Value() : value).words = {id};
}

void Decoder::Finish(Id result) {
  if (result == 0 || !entries_[result].value.type) return;
  if (IsRelaxed(result)) Emit(Action::kRelax, entries_[result].value);
  Observe(result);
}

}  // namespace sieve::reference
