#ifndef REDUCERS_LIVENESS_H_
#define REDUCERS_LIVENESS_H_

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "cases/index.h"

namespace sieve::reducers {

// Whether an instruction in a block does more than give a value. Branches count.
bool HasEffect(const Index& index, const Instruction& instruction);

// What the entry points' effects depend on. A store to a variable that nothing reads is no effect.
class Liveness {
 public:
  // The kept ids count as needed.
  Liveness(const Index& index, const std::unordered_set<Id>& kept);

  bool IsLive(Id id) const { return id >= is_live_.size() || is_live_[id]; }

  // Removes the rest from the index's module, with its names and decorations.
  void Sweep(Module& module) const;

 private:
  // The variable that only this invocation or workgroup can read, if this is a store to one.
  Id InternalTarget(const Instruction& instruction) const;
  void Mark(Id id);
  void MarkUses(const Instruction& instruction, int operands);
  void MarkFunction(const Function& function);

  const Index& index_;
  std::vector<bool> is_live_;
  std::vector<Id> pending_;
  // By the variable whose reading would make them count.
  std::unordered_multimap<Id, const Instruction*> waiting_stores_;
};

}  // namespace sieve::reducers

#endif  // REDUCERS_LIVENESS_H_
