// The seed shaders under corpus/seeds/, which are built into the program.

#ifndef CORPUS_SEEDS_H_
#define CORPUS_SEEDS_H_

#include <vector>

#include "cases/case.pb.h"

namespace sieve {

// Read but not compiled, in the order of their names. Each has inputs, and is defined on them.
std::vector<Case> BuiltInSeeds();

}  // namespace sieve

#endif  // CORPUS_SEEDS_H_
