// Questions about a seed's types, and constants of them.

#ifndef MUTATORS_TYPES_H_
#define MUTATORS_TYPES_H_

#include "cases/builder.h"
#include "mutators/generation/numbers.h"

namespace sieve {

// Whether values of the type can be computed, copied and written as constants: no pointers, no
// opaque types, no huge or open-ended arrays or long vectors, and no widths that the module may
// only load and store.
bool IsData(const Index& index, Id type);
// As IsData, and without an explicit layout, so that a Function variable can hold it.
bool IsPlainData(const Index& index, Id type);
// Whether the id is a constant or a specialization constant.
bool IsConstant(const Index& index, Id id);
// The variable or parameter that a pointer leads into, as far as access chains and copies tell.
Id RootOf(const Index& index, Id pointer);

// Needs IsData.
Id DrawConstant(Builder& builder, Random& random, Id type, Domain domain = {});

}  // namespace sieve

#endif  // MUTATORS_TYPES_H_
