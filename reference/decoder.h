// Turns a module into a Program. The decode_*.cc files each hold one part of this class.

#ifndef REFERENCE_DECODER_H_
#define REFERENCE_DECODER_H_

#include <map>
#include <span>
#include <unordered_map>

#include "cases/control_flow.h"
#include "cases/interface.h"
#include "reference/cooperative_matrices.h"
#include "reference/program.h"
#include "reference/uniformity.h"
#include "reference/unmodelled.h"

namespace sieve::reference {

class Decoder {
 public:
  Decoder(const Case& test_case, const Pipeline& pipeline, const ReferenceOptions& options,
          Ledger& ledger, Program& program);

  void Decode();

 private:
  // What is known of an id.
  struct Entry {
    // Of a type, only the type is set.
    Value value;
    // Why the id has no value, if not for what its own instruction is.
    const char* unmodelled = nullptr;
    // Of a pointer: its variable or parameter, and whether it points to a relaxed value.
    Id root = 0;
    bool points_to_relaxed = false;
    // Of a phi and a function: where its value is handed over.
    Value incoming;
    // Of a label and a function: its first step.
    uint32_t place = 0;
    bool is_mentioned = false;
    // Of a pointer or an image.
    bool is_read_only = false;
  };

  // What the entry point's execution modes say of the floats of one width.
  struct FloatControls {
    FloatModes modes;
    std::optional<uint32_t> fast_math;
  };

  // decode_floats.cc
  void ReadFloatModes(Id entry);
  FloatControls ControlsOf(const Shape& shape) const;
  void SetFloatModes(Step& step, const Instruction& instruction);
  bool IsConstantWithZero(Id id);
  // Whether a compiler can work the value out, or a part that it is constructed with.
  bool HoldsConstant(Id id) const;
  // For a value that is about to become an output.
  void EmitMoved(Value value);
  void LoosenConstants();

  // decode_declarations.cc
  void Declare(const Instruction& instruction);
  void DeclareType(const Instruction& instruction);
  void DeclareConstant(const Instruction& instruction);
  void DeclareVariable(const Instruction& variable);
  void DeclareInRegisters(const Instruction& variable);
  Pointer DeclareShared(const Instruction& variable);
  Pointer DeclareDescriptor(const Descriptor& descriptor);
  void ReadExecutionModes(Id entry);
  const Type& PointeeOf(const Instruction& variable) const;
  const Type& TypeOf(Id type) const;
  Value ValueOf(Id id) const;
  Value Allocate(const Type& type);
  LayoutId LayoutIn(uint32_t storage_class, const Type& type);
  uint32_t ConstantWord(Id id) const;
  // As the index has it, but most ids have none and need no search.
  std::optional<uint32_t> DecorationOf(Id id, uint32_t decoration) const {
    return id < is_decorated_.size() && is_decorated_[id] ? index_.Decoration(id, decoration)
                                                          : std::nullopt;
  }
  bool IsRelaxed(Id id) const;
  void EnterDeclaration(const Instruction& instruction);
  const char* Keep(const Unmodelled& unmodelled);

  // decode_functions.cc
  void Prepare(Id function);
  void DecodeFunction(const Function& function);
  void DecodeBlock(const Function& function, const ControlFlow& flow, int block);
  void DecodeTerminator(const Function& function, const ControlFlow& flow, const Block& block);
  void DecodeCall(const Instruction& call);
  bool Mentions(Id function, Id variable) const;
  void Observe(Id id);
  void Finish(Id result);

  // decode_memory_model.cc
  void DecodeMemoryModel();
  void MarkWritten(const Step& step);
  void CheckAliasing();

  // decode_instructions.cc
  void DecodeInstruction(const Instruction& instruction);
  // For the instructions that OpSpecConstantOp allows too. Returns false for others.
  bool DecodeValue(const Instruction& instruction);
  bool DecodeComposite(const Instruction& instruction);
  bool DecodeMemory(const Instruction& instruction);
  void DecodeAccessChain(const Instruction& instruction);
  void DecodeExtended(const Instruction& instruction);
  void DecodeSynchronization(const Instruction& instruction);
  void Load(Id pointer, Value result) { Load(pointer, PointerFor(pointer, *result.type), result); }
  void Store(Id pointer, Value value) { Store(pointer, PointerFor(pointer, *value.type), value); }
  // Through an ordinary pointer that was derived from the id.
  void Load(Id pointer, Value from, Value result);
  void Store(Id pointer, Value to, Value value);
  void EmitUniform(const UniformValue& uniform);
  // Its operands are the instruction's ids from `first` on, and its words the literals.
  Step& EmitWithOperands(Action action, const Instruction& instruction, int first);
  Step& Emit(Action action, Value result = {});
  void EmitCopy(Value to, Value from);

  // decode_read_only.cc
  void CheckReadOnly(const Instruction& instruction);
  bool EntersReadOnlyMember(const Instruction& chain) const;

  // decode_addresses.cc
  void DeclareAddresses();
  void CompleteAddressType(const Instruction& declaration);
  bool IsAddress(Id value) const;
  void DecodeAddressChain(const Instruction& chain, int base, bool has_element);
  // The pointer itself, or for a buffer address an ordinary one that new steps check and make.
  Value PointerFor(Id pointer, const Type& accessed);
  Value AccessAddress(Value address, LayoutId layout, uint32_t alignment);
  LayoutId LayoutAt(Id address, const Type& type);
  uint32_t AlignmentOf(Id address, const Type& accessed) const;

  // decode_matrices.cc
  void DeclareMatrixType(Type& type);
  // Returns false if the instruction is yet to be decoded as any other.
  bool DecodeMatrix(const Instruction& instruction);
  void DecodeMatrixAccess(const Instruction& access);
  bool EntersMatrix(const Instruction& instruction) const;
  void CheckSameShape(const Instruction& instruction) const;
  MatrixMapping MappingOf(const Instruction& type) const;

  const Case& test_case_;
  const Pipeline& pipeline_;
  const Module& module_;
  const bool observes_;
  const uint32_t subgroup_size_;
  const bool other_matrix_mapping_;
  const Index index_;
  // By id, once a float is computed.
  std::vector<bool> depends_on_inputs_;
  Ledger& ledger_;
  Program& program_;

  std::vector<Entry> entries_;
  std::vector<bool> is_decorated_;
  // For 16, 32 and 64 bits.
  std::array<FloatControls, 3> float_controls_;
  std::vector<Descriptor> descriptors_;
  UniformValues uniform_indices_;
  bool has_addresses_ = false;
  bool has_matrices_ = false;
  // Of the addresses that access chains give.
  std::unordered_map<Id, LayoutId> address_layouts_;
  // Of Workgroup blocks, which all share one place.
  uint32_t shared_blocks_ = 0;
  // In the order of their first call.
  std::vector<const Function*> functions_;
  // The step, the word and the id of each target that may not have a place yet.
  std::vector<std::tuple<size_t, size_t, Id>> targets_;
  // What is being decoded: each new step starts as a copy.
  Step current_;
};

}  // namespace sieve::reference

#endif  // REFERENCE_DECODER_H_
