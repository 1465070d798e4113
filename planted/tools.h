#ifndef PLANTED_TOOLS_H_
#define PLANTED_TOOLS_H_

namespace sieve {

// Adds the compiler `planted` and the back end `planted-driver` to the list, once. The compiler's
// passes and the driver's devices are named after the faults in worker.cc; causes.h has more
// passes.
void AddPlantedTools();

}  // namespace sieve

#endif  // PLANTED_TOOLS_H_
