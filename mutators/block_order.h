#ifndef MUTATORS_BLOCK_ORDER_H_
#define MUTATORS_BLOCK_ORDER_H_

#include "cases/case.pb.h"
#include "cases/random.h"

namespace sieve {

// Draws another of the orders that SPIR-V allows: each block follows its dominators. Returns
// whether the order changed.
bool ShuffleBlocks(Function& function, Random& random);

}  // namespace sieve

#endif  // MUTATORS_BLOCK_ORDER_H_
