// Copying declarations from one module to another.

#ifndef MUTATORS_IMPORTER_H_
#define MUTATORS_IMPORTER_H_

#include "mutators/editor.h"

namespace sieve {

class Importer {
 public:
  // Draws a module to copy from; there must be a donor.
  explicit Importer(Editor& editor);

  const Index& donor() const { return donor_; }

  // Whether the edited module can take that type of the donor's: plain data of widths that the
  // profile allows, a Function pointer to such, or void.
  bool TakesType(Id type) const;
  // Whether it can take a pure instruction, given its operands.
  bool TakesOperation(const Instruction& instruction) const;

  // The edited module's id for one of the donor's. Types and constants are copied on demand, with
  // specialization constants frozen; any other id must have been mapped.
  Id Import(Id id);
  void Map(Id id, Id local) { ids_[id] = local; }
  bool IsMapped(Id id) const { return ids_.contains(id); }
  // Emits a copy at the builder's place. Its result is the mapped one, or else a new one.
  Id Copy(const Instruction& instruction);

 private:
  Id ImportType(const Instruction& type);

  Editor& editor_;
  Builder& builder_;
  Index donor_;
  std::unordered_map<Id, Id> ids_;
};

}  // namespace sieve

#endif  // MUTATORS_IMPORTER_H_
