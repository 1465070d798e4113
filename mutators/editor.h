// What a mutator works with: one module of a case, and ways to find a place in it.

#ifndef MUTATORS_EDITOR_H_
#define MUTATORS_EDITOR_H_

#include <functional>
#include <string_view>

#include "cases/builder_parts.h"
#include "cases/operations.h"
#include "mutators/mutators.h"
#include "mutators/types.h"

namespace sieve {

// Whether the result depends on the operands' values alone, all of which may be any value of their
// type.
bool IsPure(const Index& index, const Instruction& instruction);

class Editor {
 public:
  // The case must have a module.
  Editor(Case& changed, MutationContext& context);

  // Each of these draws a place, in code that ran if that is known, and moves the builder there.
  // They return null or false if there is none.
  Instruction* FindInstruction(const std::function<bool(const Instruction&)>& matches);
  // An operand that may become any other value of its type, of an instruction that is not a phi.
  // The builder is moved to where code may go before the instruction.
  Operand* FindOperand(const std::function<bool(Id)>& matches);
  // One where the builder CanSplitBlock.
  bool FindSplit();

  // The values in scope and of that type.
  std::vector<Id> ValuesOfType(Id type) const;
  // One of those, or a constant. Needs IsData.
  Id DrawValue(Id type);
  // Emits an unsigned zero, or a boolean, whose value a compiler cannot know.
  Id OpaqueZero();
  Id OpaqueBool(bool value);

  // Names the rule that the case now breaks, and returns true.
  bool Broke(std::string_view rule);

  Case& changed;
  MutationContext& context;
  Random& random;
  const int module_number;
  Builder builder;

 private:
  bool FindPlace(const std::function<bool(const Place&)>& matches);
};

}  // namespace sieve

#endif  // MUTATORS_EDITOR_H_
