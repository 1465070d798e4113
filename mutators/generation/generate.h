#ifndef MUTATORS_GENERATION_GENERATE_H_
#define MUTATORS_GENERATION_GENERATE_H_

#include "mutators/generation/swarm.h"

namespace sieve {

// A valid case, which may need repair to be defined.
Case GenerateFromSwarm(Random& random, const Swarm& swarm);

}  // namespace sieve

#endif  // MUTATORS_GENERATION_GENERATE_H_
