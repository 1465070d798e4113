#include "reference/dependence.h"

#include <algorithm>

namespace sieve::reference {
namespace {

class Flows {
 public:
  explicit Flows(const Index& index) : index_(index) {}

  void Note(const Instruction& instruction, Id function) {
    const uint32_t opcode = instruction.opcode();
    if (opcode == spv::OpReturnValue) flows_.emplace_back(Word(instruction, 0), function);
    if (opcode == spv::OpStore || opcode == spv::OpCopyMemory)
      flows_.emplace_back(Word(instruction, 1), Word(instruction, 0));
    if (opcode == spv::OpFunctionCall) NoteArguments(instruction);
    if (instruction.result() == 0) return;
    if (IsOutside(instruction.type())) sources_.push_back(instruction.result());
    // Modf and Frexp write through a pointer.
    const bool writes = opcode == spv::OpExtInst || IsPointer(instruction.type());
    for (const Operand& operand : instruction.operands()) {
      if (operand.has_id()) Join(operand.id(), instruction.result(), writes);
    }
  }

  std::vector<bool> Reached() && {
    std::ranges::sort(flows_);
    std::vector<bool> is_reached(index_.module().id_bound());
    while (!sources_.empty()) {
      const Id id = sources_.back();
      sources_.pop_back();
      if (id >= is_reached.size() || is_reached[id]) continue;
      is_reached[id] = true;
      for (const Flow& flow : std::ranges::equal_range(flows_, id, {}, &Flow::first))
        sources_.push_back(flow.second);
    }
    return is_reached;
  }

 private:
  using Flow = std::pair<Id, Id>;

  bool IsPointer(Id type) const {
    return index_.OpcodeOf(type) == spv::OpTypePointer ||
           index_.OpcodeOf(type) == spv::OpTypeUntypedPointerKHR;
  }

  bool IsOutside(Id type) const {
    if (!IsPointer(type)) return false;
    const uint32_t storage = Word(index_.Definition(type), 0);
    return storage != spv::StorageClassFunction && storage != spv::StorageClassPrivate;
  }

  // What is written through a pointer that came from another reaches that one too.
  void Join(Id from, Id to, bool writes) {
    flows_.emplace_back(from, to);
    if (writes && IsPointer(index_.TypeOf(from))) flows_.emplace_back(to, from);
  }

  void NoteArguments(const Instruction& call) {
    const Function* callee = index_.FindFunction(Word(call, 0));
    if (callee == nullptr) return;
    for (int argument = 0; const Instruction& parameter : callee->header()) {
      if (parameter.opcode() == spv::OpFunctionParameter)
        Join(Word(call, ++argument), parameter.result(), /*writes=*/true);
    }
  }

  const Index& index_;
  std::vector<Flow> flows_;
  std::vector<Id> sources_;
};

}  // namespace

std::vector<bool> DependsOnInputs(const Index& index) {
  Flows flows(index);
  for (const Instruction& global : index.module().globals()) {
    if (global.opcode() == spv::OpVariable || global.opcode() == spv::OpUntypedVariableKHR)
      flows.Note(global, 0);
  }
  for (const Function& function : index.module().functions()) {
    ForEachInFunction(function, [&](const Instruction& instruction) {
      flows.Note(instruction, function.header(0).result());
    });
  }
  return std::move(flows).Reached();
}

}  // namespace sieve::reference
