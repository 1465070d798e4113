// Draws types and constants.

#ifndef PROGRAMS_GENERATION_VALUES_H_
#define PROGRAMS_GENERATION_VALUES_H_

#include "programs/generation/swarm.h"
#include "programs/scope.h"

namespace sieve::programs {

// What all parts of the generator work with.
struct Context {
  Program& program;
  Random& random;
  const Swarm& swarm;
  Scope scope;
  // Variables that only their own loop may write.
  std::vector<uint32_t> counters;
  uint32_t next_id = 0;

  bool Has(Feature feature) const { return swarm.Has(feature); }
  // Whether the swarm has the feature, and then by that chance.
  bool Uses(Feature feature, uint32_t percent) { return Has(feature) && random.Percent(percent); }
  Variable NewVariable(Type type);
};

// A scalar, a vector or a matrix.
Type DrawBasicType(Context& context);
// Any type of a value. It is often one that a variable in scope has, or a part of one.
Type DrawType(Context& context);

// `width` is that of the number which a shift moves.
uint64_t DrawBits(Context& context, Type scalar, Domain domain = Domain::kAny, uint32_t width = 32);
Expression DrawConstant(Context& context, Type type, Domain domain = Domain::kAny,
                        uint32_t width = 32);

}  // namespace sieve::programs

#endif  // PROGRAMS_GENERATION_VALUES_H_
