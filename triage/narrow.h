// The first step from a fault in a case of real size. All that follows is quicker for a small one.

#ifndef TRIAGE_NARROW_H_
#define TRIAGE_NARROW_H_

#include "judge/trial.h"
#include "targets/workers.h"

namespace sieve {

// The same fault in the workgroups and bytes that it needs. A suspect of a sample may be proven in
// those. A small case stays as it is.
Fault Narrow(Fault fault, Workers& workers);

// Whether the stage only repeats stored results, so that no other case can show its fault.
bool IsRecording(const Stage& stage);

}  // namespace sieve

#endif  // TRIAGE_NARROW_H_
