// The one way to edit a module.

#ifndef CASES_BUILDER_H_
#define CASES_BUILDER_H_

#include <functional>
#include <initializer_list>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cases/index.h"

namespace sieve {

// Ids or literals as an argument: a vector, or a list in braces.
struct WordList : std::span<const uint32_t> {
  WordList() = default;
  WordList(std::initializer_list<uint32_t> words) : span(words.begin(), words.size()) {}
  WordList(const std::vector<uint32_t>& words) : span(words) {}
};

// A point in a function: before the instruction at `position`, or at the block's end.
struct Place {
  Function* function = nullptr;
  Block* block = nullptr;
  int position = 0;

  // There must be one.
  Instruction& instruction() const { return *block->mutable_instructions(position); }
};

// The first position after a block's phis and variables.
int FirstFreePosition(const Block& block);
// The position of its merge instruction, else of its terminator.
int LastFreePosition(const Block& block);
// Null if the function has no such block.
Block* FindBlock(Function& function, Id label);
// The block's place in the function, as ControlFlow counts. It must be there.
int BlockNumber(const Function& function, const Block& block);

// Edits a module in place, and is an index that follows those edits. References to instructions,
// blocks and functions stay good until they are removed. Operands may be changed directly, but for
// those of types, constants and decorations.
class Builder : public Index {
 public:
  // The module's version must be set.
  explicit Builder(Module& module);

  Module& mutable_module() { return *module_; }
  bool HasVersion(uint32_t minor) const { return module_->version() >= SpirvVersion(minor); }
  Id NewId();
  // The id must be defined by an instruction.
  Instruction& MutableDefinition(Id id);

  // ---- The preamble ----

  // Puts it at the end of its section.
  void AddToPreamble(Instruction instruction);
  // Adds the capability's extension too, if this version of SPIR-V needs one.
  void RequireCapability(uint32_t capability);
  void RequireExtension(std::string_view name);
  void Decorate(Id target, uint32_t decoration, WordList operands = {});
  void DecorateMember(Id type, uint32_t member, uint32_t decoration, WordList operands = {});
  // Returns whether it was there.
  bool RemoveDecoration(Id target, uint32_t decoration);

  // ---- Types, constants and variables ----

  // Appends a global. Its result is the given id, or else a new one.
  Id Declare(uint32_t opcode, Id type, WordList ids, WordList literals = {}, Id result = 0);
  Id Declare(Instruction instruction);
  // As Declare, unless there is an equal global without decorations.
  Id Intern(uint32_t opcode, Id type, WordList ids, WordList literals = {});

  Id VoidType() { return Intern(spv::OpTypeVoid, 0, {}); }
  Id BoolType() { return Intern(spv::OpTypeBool, 0, {}); }
  Id UintType() { return TypeFor({Shape::Kind::kInt, 32, false, 1}); }
  // Requires the capability of its width.
  Id TypeFor(Shape shape);
  Id MatrixType(Id column, uint32_t columns);
  Id ArrayType(Id element, uint32_t length);
  Id PointerType(uint32_t storage, Id pointee);

  // Of a scalar type, or of a vector type with these bits in every component.
  Id Constant(Id type, uint64_t bits);
  Id Uint(uint32_t value) { return Constant(UintType(), value); }
  Id Bool(bool value) { return Constant(BoolType(), value ? 1 : 0); }
  Id Null(Id type) { return Intern(spv::OpConstantNull, type, {}); }
  Id Undef(Id type) { return Intern(spv::OpUndef, type, {}); }
  // Of a scalar type. Has no SpecId yet.
  Id SpecConstant(Id type, uint64_t bits);

  // Joins every entry point's interface where this version of SPIR-V asks for that.
  Id GlobalVariable(uint32_t storage, Id pointee, Id initializer = 0, Id result = 0);
  // The module's Input variable for that built-in, which is made with this type if there is none.
  Id BuiltInVariable(uint32_t built_in, Id pointee);
  // In the current function.
  Id LocalVariable(Id pointee, Id initializer = 0);

  // ---- Code. It goes in at the current place, which moves past it. ----

  const Place& place() const { return place_; }
  void MoveTo(const Place& place) { place_ = place; }
  Id CurrentLabel() const { return place_.block->label(); }
  // The parameters and results, labels aside, whose definitions dominate the current place,
  // outermost first. In an unreachable block, only the parameters and that block's own.
  std::vector<Id> ValuesInScope() const;

  Instruction& Insert(Instruction instruction);
  // Ids come before literals. Returns the result, which there is if there is a type.
  Id Emit(uint32_t opcode, Id type, WordList ids, WordList literals = {});
  // Takes an Operation::code.
  Id EmitOperation(uint32_t code, Id type, WordList ids);
  // Makes an instruction into that operation, with the same type and result.
  void Rewrite(Instruction& instruction, uint32_t code, WordList ids);
  Id Load(Id pointer) { return Emit(spv::OpLoad, Pointee(TypeOf(pointer)), {pointer}); }
  void Store(Id pointer, Id value) { Emit(spv::OpStore, 0, {pointer, value}); }
  // Struct members must be chosen by constants.
  Id AccessChain(Id base, WordList indices);
  Id Extract(Id composite, WordList path);

  // Appends a function with its parameters and an empty first block, and moves there.
  Function& StartFunction(Id return_type, WordList parameter_types);
  // Adds an empty block after the current one, and moves there.
  Block& StartBlock(Id label);
  void Branch(Id target) { Emit(spv::OpBranch, 0, {target}); }
  void BranchIf(Id condition, Id if_true, Id if_false);
  void SelectionMerge(Id merge, uint32_t control = 0);
  // The control mask is followed by its parameters.
  void LoopMerge(Id merge, Id continue_target, WordList control = {0});
  struct SwitchCase {
    uint64_t value;
    Id target;
  };
  void Switch(Id selector, Id default_target, std::span<const SwitchCase> cases);
  // Returns from the current function, with a null value if it needs one.
  void ReturnNull();

  // Whether the current place is a free position outside a loop header, with nothing before it
  // that must stay in the block of its uses.
  bool CanSplitBlock() const;
  // Moves the rest of the block into a new one, which it returns, and renames the parent in its
  // successors' phis. The current block is left without a terminator. Needs CanSplitBlock.
  Block& SplitBlock();
  // Gives each phi of the block an entry for a new parent; `value_of` takes the phi's type.
  static void AddPhiEntries(Block& block, Id parent, const std::function<Id(Id)>& value_of);
  static void RemovePhiEntries(Block& block, Id parent);

  // ---- Replacing and removing ----

  // In functions and globals; names and decorations stay with the old id.
  void ReplaceUses(Id old_id, Id new_id);
  // Takes the instruction at the current place out of its block, and keeps its decorations.
  Instruction Take();
  // Removes the names, decorations and interface entries of ids that nothing defines any more.
  void RemoveOrphanedAnnotations();

 private:
  Id GlslImport();
  void AddToInterfaces(Id variable);
  Id Intern(const Instruction& wanted);

  Module* module_;
  Place place_;
  // Globals by a hash of all but their result.
  std::unordered_multimap<uint64_t, Id> interned_;
  // Scalar and vector types, which are asked for all the time.
  std::unordered_map<uint32_t, Id> shapes_;
  // Reused, so that looking a global up allocates nothing.
  Instruction wanted_;
  Id glsl_import_ = 0;
};

}  // namespace sieve

#endif  // CASES_BUILDER_H_
