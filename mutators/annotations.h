#ifndef MUTATORS_ANNOTATIONS_H_
#define MUTATORS_ANNOTATIONS_H_

#include "cases/builder.h"
#include "cases/random.h"

namespace sieve {

// Adds names, and line numbers or scopes, to a module without any. They mean nothing, but every
// pass must carry them along.
void AddDebugInformation(Builder& builder, Random& random);

}  // namespace sieve

#endif  // MUTATORS_ANNOTATIONS_H_
