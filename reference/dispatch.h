// Runs one dispatch: in lockstep and on all threads if it can, and else on a Machine.

#ifndef REFERENCE_DISPATCH_H_
#define REFERENCE_DISPATCH_H_

#include "reference/machine.h"

namespace sieve::reference {

void RunDispatch(World& world, const Program& program, const Pipeline& pipeline,
                 const Dispatch& dispatch);

}  // namespace sieve::reference

#endif  // REFERENCE_DISPATCH_H_
