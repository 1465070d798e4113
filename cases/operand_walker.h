#ifndef CASES_OPERAND_WALKER_H_
#define CASES_OPERAND_WALKER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "cases/grammar.h"

namespace sieve::grammar {

// Tells the kind of each operand of an instruction, which can depend on the earlier ones' values.
class OperandWalker {
 public:
  // Starts on an instruction. Its result type and result are left out.
  void Start(uint32_t opcode);

  // The next operand's kind, never a pair; null if the grammar allows no more.
  const Kind* Next();

  // Reports the value of the operand that Next announced, since an enumerant brings parameters.
  void Saw(const Kind& kind, uint32_t value);

  // Whether a required operand is still to come.
  bool NeedsMore() const;

 private:
  void Push(std::span<const Parameter> parameters);

  // The next one is last.
  std::vector<Parameter> pending_;
};

}  // namespace sieve::grammar

#endif  // CASES_OPERAND_WALKER_H_
