// The builder's declarations: the preamble, types, constants and variables.

#include "cases/builder.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "cases/builder_parts.h"
#include "cases/grammar.h"
#include "cases/random.h"
#include "cases/result.h"
#include "cases/scalars.h"

namespace sieve {
namespace {

constexpr std::string_view kGlslSet = "GLSL.std.450";
constexpr int kAnnotationSection = 9;

// The order of the specification's logical layout.
int SectionOf(uint32_t opcode) {
  switch (opcode) {
    case spv::OpCapability:
      return 0;
    case spv::OpExtension:
      return 1;
    case spv::OpExtInstImport:
      return 2;
    case spv::OpMemoryModel:
      return 3;
    case spv::OpEntryPoint:
      return 4;
    case spv::OpExecutionMode:
    case spv::OpExecutionModeId:
      return 5;
    case spv::OpString:
    case spv::OpSource:
    case spv::OpSourceContinued:
    case spv::OpSourceExtension:
      return 6;
    case spv::OpName:
    case spv::OpMemberName:
      return 7;
    case spv::OpModuleProcessed:
      return 8;
    default:
      return kAnnotationSection;
  }
}

uint64_t HashOf(const Instruction& instruction) {
  uint64_t hash = Mix(instruction.opcode(), instruction.type());
  for (int at = 0; at < instruction.operands_size(); ++at) hash = Mix(hash, Word(instruction, at));
  return hash;
}

bool SameButForResult(const Instruction& first, const Instruction& second) {
  return first.opcode() == second.opcode() && first.type() == second.type() &&
         std::ranges::equal(first.operands(), second.operands(), [](const auto& a, const auto& b) {
           return a.id() == b.id() && a.literal() == b.literal();
         });
}

}  // namespace

uint32_t CapabilityOf(Shape shape) {
  const bool is_float = shape.kind == Shape::Kind::kFloat;
  if (shape.width == 8) return spv::CapabilityInt8;
  if (shape.width == 16) return is_float ? spv::CapabilityFloat16 : spv::CapabilityInt16;
  if (shape.width == 64) return is_float ? spv::CapabilityFloat64 : spv::CapabilityInt64;
  return spv::CapabilityShader;
}

Builder::Builder(Module& module) : Index(module), module_(&module) {
  if (module.id_bound() == 0) module.set_id_bound(1);
  std::unordered_set<Id> decorated;
  for (const Instruction& found : module.preamble()) {
    if (found.opcode() == spv::OpExtInstImport && Text(found, 0) == kGlslSet) {
      glsl_import_ = found.result();
    }
    if (SectionOf(found.opcode()) != kAnnotationSection) continue;
    for (const Operand& operand : found.operands()) decorated.insert(operand.id());
  }
  for (const Instruction& global : module.globals()) {
    // A second scalar or vector type would be invalid, whatever the first one's decorations.
    const bool is_unique = ShapeOf(global.result()).count != 0;
    if (global.result() != 0 && (is_unique || !decorated.contains(global.result()))) {
      interned_.emplace(HashOf(global), global.result());
    }
  }
}

Id Builder::NewId() {
  module_->set_id_bound(module_->id_bound() + 1);
  return module_->id_bound() - 1;
}

Instruction& Builder::MutableDefinition(Id id) {
  Check(Definition(id).result() == id && id != 0, "the id has a definition");
  return const_cast<Instruction&>(Definition(id));
}

void Builder::AddToPreamble(Instruction instruction) {
  const int section = SectionOf(instruction.opcode());
  int position = module_->preamble_size();
  while (position > 0 && SectionOf(module_->preamble(position - 1).opcode()) > section) --position;
  Learn(InsertAt(*module_->mutable_preamble(), position) = std::move(instruction));
}

void Builder::RequireCapability(uint32_t capability) {
  if (HasCapability(capability)) return;
  AddToPreamble(MakeInstruction(spv::OpCapability, 0, 0, {LiteralOperand(capability)}));
  const grammar::Entry* entry = grammar::OperandKind("Capability").Find(capability);
  if (entry != nullptr && entry->version > module_->version() && !entry->extensions.empty()) {
    RequireExtension(entry->extensions.front());
  }
}

void Builder::RequireExtension(std::string_view name) {
  for (const Instruction& found : module_->preamble()) {
    if (found.opcode() == spv::OpExtension && Text(found, 0) == name) return;
  }
  AddToPreamble(MakeInstruction(spv::OpExtension, 0, 0, {TextOperand(name)}));
}

Id Builder::GlslImport() {
  if (glsl_import_ == 0) {
    glsl_import_ = NewId();
    AddToPreamble(MakeInstruction(spv::OpExtInstImport, 0, glsl_import_, {TextOperand(kGlslSet)}));
  }
  return glsl_import_;
}

void Builder::Decorate(Id target, uint32_t decoration, WordList operands) {
  Instruction added;
  Fill(added, spv::OpDecorate, 0, {target}, {decoration});
  AppendOperands(added, {}, operands);
  AddToPreamble(std::move(added));
}

void Builder::DecorateMember(Id type, uint32_t member, uint32_t decoration, WordList operands) {
  Instruction added;
  Fill(added, spv::OpMemberDecorate, 0, {type}, {member, decoration});
  AppendOperands(added, {}, operands);
  AddToPreamble(std::move(added));
}

bool Builder::RemoveDecoration(Id target, uint32_t decoration) {
  if (!Decoration(target, decoration)) return false;
  const int removed = EraseIf(*module_->mutable_preamble(), [&](const Instruction& found) {
    return found.opcode() == spv::OpDecorate && Word(found, 0) == target &&
           Word(found, 1) == decoration;
  });
  IndexAnnotations();
  return removed != 0;
}

Id Builder::Declare(uint32_t opcode, Id type, WordList ids, WordList literals, Id result) {
  Instruction declared;
  Fill(declared, opcode, type, ids, literals);
  declared.set_result(result);
  return Declare(std::move(declared));
}

Id Builder::Declare(Instruction instruction) {
  Instruction& added = *module_->add_globals() = std::move(instruction);
  if (added.result() == 0) added.set_result(NewId());
  Learn(added);
  return added.result();
}

Id Builder::Intern(uint32_t opcode, Id type, WordList ids, WordList literals) {
  Fill(wanted_, opcode, type, ids, literals);
  return Intern(wanted_);
}

Id Builder::Intern(const Instruction& wanted) {
  const uint64_t hash = HashOf(wanted);
  // The least of equal ones, since libraries keep them in different orders.
  Id found = 0;
  for (auto [at, end] = interned_.equal_range(hash); at != end; ++at) {
    const bool is_better = found == 0 || at->second < found;
    if (is_better && SameButForResult(Definition(at->second), wanted)) found = at->second;
  }
  return found != 0 ? found : interned_.emplace(hash, Declare(wanted))->second;
}

Id Builder::TypeFor(Shape shape) {
  Id& type = shapes_[std::bit_cast<uint32_t>(shape)];
  if (type != 0) return type;
  if (shape.count > 1) {
    const Id scalar = TypeFor({shape.kind, shape.width, shape.is_signed, 1});
    return type = Intern(spv::OpTypeVector, 0, {scalar}, {shape.count});
  }
  if (shape.kind == Shape::Kind::kBool) return type = BoolType();
  if (shape.width != 32) RequireCapability(CapabilityOf(shape));
  if (shape.kind == Shape::Kind::kFloat)
    return type = Intern(spv::OpTypeFloat, 0, {}, {shape.width});
  return type = Intern(spv::OpTypeInt, 0, {}, {shape.width, shape.is_signed ? 1U : 0U});
}

Id Builder::MatrixType(Id column, uint32_t columns) {
  return Intern(spv::OpTypeMatrix, 0, {column}, {columns});
}

Id Builder::ArrayType(Id element, uint32_t length) {
  return Intern(spv::OpTypeArray, 0, {element, Uint(length)});
}

Id Builder::PointerType(uint32_t storage, Id pointee) {
  Fill(wanted_, spv::OpTypePointer, 0, {}, {storage});
  AppendOperands(wanted_, {pointee}, {});
  return Intern(wanted_);
}

Id Builder::Constant(Id type, uint64_t bits) {
  const Shape shape = ShapeOf(type);
  Check(shape.count != 0, "a constant's type is a scalar or a vector");
  if (shape.count > 1) {
    const std::vector<Id> components(shape.count, Constant(MemberType(type, 0), bits));
    return Intern(spv::OpConstantComposite, type, components);
  }
  if (shape.kind == Shape::Kind::kBool) {
    return Intern((bits & 1) != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, type, {});
  }
  Fill(wanted_, spv::OpConstant, type, {}, {});
  AppendNumber(wanted_, shape, bits);
  return Intern(wanted_);
}

Id Builder::SpecConstant(Id type, uint64_t bits) {
  const Shape shape = ShapeOf(type);
  if (shape.kind == Shape::Kind::kBool) {
    return Declare((bits & 1) != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse, type, {});
  }
  Instruction constant = MakeInstruction(spv::OpSpecConstant, type, 0);
  AppendNumber(constant, shape, bits);
  return Declare(std::move(constant));
}

void Builder::AddToInterfaces(Id variable) {
  for (Instruction& found : *module_->mutable_preamble()) {
    if (found.opcode() == spv::OpEntryPoint &&
        !std::ranges::contains(found.operands(), variable, &Operand::id)) {
      found.add_operands()->set_id(variable);
    }
  }
}

Id Builder::GlobalVariable(uint32_t storage, Id pointee, Id initializer, Id result) {
  if (storage == spv::StorageClassStorageBuffer && !HasVersion(3)) {
    RequireExtension("SPV_KHR_storage_buffer_storage_class");
  }
  const Id variable =
      Declare(spv::OpVariable, PointerType(storage, pointee), {}, {storage}, result);
  if (initializer != 0) AppendOperands(MutableDefinition(variable), {initializer}, {});
  if (HasVersion(4) || storage == spv::StorageClassInput) AddToInterfaces(variable);
  return variable;
}

Id Builder::BuiltInVariable(uint32_t built_in, Id pointee) {
  for (const Instruction& found : module_->preamble()) {
    if (found.opcode() == spv::OpDecorate && Word(found, 1) == spv::DecorationBuiltIn &&
        Word(found, 2) == built_in && OpcodeOf(Word(found, 0)) == spv::OpVariable) {
      AddToInterfaces(Word(found, 0));
      return Word(found, 0);
    }
  }
  const Id variable = GlobalVariable(spv::StorageClassInput, pointee);
  Decorate(variable, spv::DecorationBuiltIn, {built_in});
  return variable;
}

void Builder::RemoveOrphanedAnnotations() {
  std::unordered_set<Id> defined;
  ForEachInstruction(module(), [&](const Instruction& found) { defined.insert(found.result()); });
  for (const Function& function : module_->functions()) {
    for (const Block& block : function.blocks()) defined.insert(block.label());
  }
  const auto is_orphan = [&](const Operand& operand) {
    return operand.has_id() && !defined.contains(operand.id());
  };
  for (Instruction& found : *module_->mutable_preamble()) {
    if (found.opcode() == spv::OpEntryPoint || found.opcode() == spv::OpGroupDecorate) {
      EraseIf(*found.mutable_operands(), is_orphan);
    }
  }
  EraseIf(*module_->mutable_preamble(), [&](const Instruction& found) {
    return std::ranges::any_of(found.operands(), is_orphan);
  });
  IndexAnnotations();
}

}  // namespace sieve
