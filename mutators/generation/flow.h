// What branches and loops share: conditions, edges, and the phis where edges meet.

#ifndef MUTATORS_GENERATION_FLOW_H_
#define MUTATORS_GENERATION_FLOW_H_

#include "mutators/generation/generator.h"

namespace sieve {

// Of one place, over all the loops around it.
inline constexpr uint32_t kMostRepeats = 48;

// An opcode that compares integers.
uint32_t DrawComparison(Random& random);
// A boolean that is likely to be both true and false over a case's runs.
Id DrawCondition(Generator& generator);
// A boolean that is mostly false, for jumps that skip much.
Id DrawRareCondition(Generator& generator);
// The last operands of OpLoopMerge.
std::vector<uint32_t> DrawLoopControl(Generator& generator);

Label NewLabel(Generator& generator);
// Notes that the current block will branch to the label, and returns its id.
Id Toward(Generator& generator, Label& label);
// These close the current block.
void Jump(Generator& generator, Label& label);
void JumpIf(Generator& generator, Id condition, Label& if_true, Label& if_false);
void Return(Generator& generator);

// Starts the label's block, with phis for what its edges bring. If no edge is reachable, returns
// false and leaves the block empty.
bool Arrive(Generator& generator, Label& label);
// As Arrive, for a merge block. An unreachable one is closed, or now and then gets dead code.
void ArriveAtMerge(Generator& generator, Label& merge);
// A value that needs no instruction, for a phi.
Id PhiOperand(Generator& generator, std::span<const Value> scope, Id type);

// Goes on in a new block.
void AddBlockBoundary(Generator& generator);

}  // namespace sieve

#endif  // MUTATORS_GENERATION_FLOW_H_
