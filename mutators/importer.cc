#include "mutators/importer.h"

namespace sieve {
namespace {

const Module& DrawDonor(Editor& editor) {
  const Case& donor = *editor.random.Pick(editor.context.donors);
  return donor.modules().empty() ? Module::default_instance() : editor.random.Pick(donor.modules());
}

}  // namespace

Importer::Importer(Editor& editor)
    : editor_(editor), builder_(editor.builder), donor_(DrawDonor(editor)) {}

bool Importer::TakesType(Id type) const {
  const Instruction& definition = donor_.Definition(type);
  if (definition.opcode() == spv::OpTypeVoid) return true;
  if (definition.opcode() == spv::OpTypePointer) {
    return Word(definition, 0) == spv::StorageClassFunction && TakesType(donor_.Pointee(type));
  }
  if (!IsPlainData(donor_, type)) return false;
  if (const Shape shape = donor_.ShapeOf(type); shape.count != 0) {
    return editor_.context.profile.Allows(CapabilityOf(shape));
  }
  const uint32_t count = definition.opcode() == spv::OpTypeStruct ? donor_.MemberCount(type) : 1;
  for (uint32_t member = 0; member < count; ++member) {
    if (!TakesType(donor_.MemberType(type, member))) return false;
  }
  return true;
}

bool Importer::TakesOperation(const Instruction& instruction) const {
  if (!IsPure(donor_, instruction) || !TakesType(instruction.type())) return false;
  const Operation* operation = FindOperation(OperationCode(donor_, instruction));
  if (operation != nullptr && operation->capability != 0) return false;
  if (instruction.opcode() == spv::OpSelect && !builder_.HasVersion(4) &&
      donor_.ShapeOf(instruction.type()).count !=
          donor_.ShapeOf(donor_.TypeOf(Word(instruction, 0))).count) {
    return false;
  }
  return std::ranges::all_of(instruction.operands(), [&](const Operand& operand) {
    return donor_.TypeOf(operand.id()) == 0 || TakesType(donor_.TypeOf(operand.id()));
  });
}

Id Importer::ImportType(const Instruction& type) {
  const Id id = type.result();
  if (const Shape shape = donor_.ShapeOf(id); shape.count != 0) return builder_.TypeFor(shape);
  switch (type.opcode()) {
    case spv::OpTypeVoid:
      return builder_.VoidType();
    case spv::OpTypePointer:
      return builder_.PointerType(spv::StorageClassFunction, Import(donor_.Pointee(id)));
    case spv::OpTypeMatrix:
      return builder_.MatrixType(Import(Word(type, 0)), Word(type, 1));
    case spv::OpTypeArray:
      return builder_.ArrayType(Import(Word(type, 0)), donor_.MemberCount(id));
    default:
      std::vector<Id> members;
      for (const Operand& member : type.operands()) members.push_back(Import(member.id()));
      return builder_.Intern(spv::OpTypeStruct, 0, members);
  }
}

Id Importer::Import(Id id) {
  if (const auto found = ids_.find(id); found != ids_.end()) return found->second;
  const Instruction& definition = donor_.Definition(id);
  if (definition.type() == 0) return ids_[id] = ImportType(definition);
  const Id type = Import(definition.type());
  Id local = 0;
  if (definition.opcode() == spv::OpConstantComposite ||
      definition.opcode() == spv::OpSpecConstantComposite) {
    std::vector<Id> members;
    for (const Operand& member : definition.operands()) members.push_back(Import(member.id()));
    local = builder_.Intern(spv::OpConstantComposite, type, members);
  } else if (const auto bits = donor_.ConstantBits(id)) {
    local = builder_.Constant(type, *bits);
  } else {
    local = builder_.Null(type);
  }
  return ids_[id] = local;
}

Id Importer::Copy(const Instruction& instruction) {
  Instruction copy = instruction;
  if (copy.type() != 0) copy.set_type(Import(copy.type()));
  if (const Id result = copy.result()) {
    if (!IsMapped(result)) Map(result, builder_.NewId());
    copy.set_result(Import(result));
  }
  const uint32_t code = OperationCode(donor_, instruction);
  std::vector<Id> values;
  for (int at = code >= Operation::kGlsl ? 2 : 0; at < copy.operands_size(); ++at) {
    if (!copy.operands(at).has_id()) continue;
    values.push_back(Import(Word(copy, at)));
    copy.mutable_operands(at)->set_id(values.back());
  }
  if (code >= Operation::kGlsl) builder_.Rewrite(copy, code, values);
  if (copy.result() != 0 && donor_.Decoration(instruction.result(), spv::DecorationNoContraction)) {
    builder_.Decorate(copy.result(), spv::DecorationNoContraction);
  }
  return builder_.Insert(std::move(copy)).result();
}

}  // namespace sieve
