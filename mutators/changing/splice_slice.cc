// Copies an expression from another case, and feeds it this case's values.

#include "mutators/grafting.h"
#include "mutators/importer.h"

namespace sieve {
namespace {

Id CopySlice(Editor& editor, Importer& importer, Id value, int& budget) {
  const Index& donor = importer.donor();
  if (importer.IsMapped(value) || IsConstant(donor, value)) return importer.Import(value);
  const Instruction& definition = donor.Definition(value);
  if (--budget < 0 || !importer.TakesOperation(definition)) {
    importer.Map(value, editor.DrawValue(importer.Import(definition.type())));
    return importer.Import(value);
  }
  for (const Operand& operand : definition.operands()) {
    if (donor.TypeOf(operand.id()) != 0) CopySlice(editor, importer, operand.id(), budget);
  }
  return importer.Copy(definition);
}

}  // namespace

bool SpliceSlice(Editor& editor) {
  if (editor.context.donors.empty()) return false;
  Importer importer(editor);
  std::vector<Id> roots;
  for (const Function& function : importer.donor().module().functions()) {
    ForEachInFunction(function, [&](const Instruction& found) {
      if (importer.TakesOperation(found)) roots.push_back(found.result());
    });
  }
  if (roots.empty()) return false;
  const Id root = editor.random.Pick(roots);
  const Id type = importer.Import(importer.donor().TypeOf(root));
  const Builder& builder = editor.builder;
  Operand* operand = editor.FindOperand([&](Id value) { return builder.TypeOf(value) == type; });
  if (operand == nullptr) {
    operand =
        editor.FindOperand([&](Id value) { return IsInt(builder.ShapeOf(builder.TypeOf(value))); });
  }
  if (operand == nullptr) return false;
  int budget = static_cast<int>(editor.random.Between(2, 12));
  const std::array<Id, 1> copied = {CopySlice(editor, importer, root, budget)};
  operand->set_id(Blend(editor, copied, operand->id()));
  return true;
}

}  // namespace sieve
