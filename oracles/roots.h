// Tells wrong results of one fault by what their triggers start from, however they end.

#ifndef ORACLES_ROOTS_H_
#define ORACLES_ROOTS_H_

#include "oracles/trigger.h"

namespace sieve {

// docs/triage.md lists the rules. A driver gets more, since it simplifies a shader before the
// faulty step sees it, and the trigger is of the shader as it was written.
bool HaveOneRoot(const Trigger& first, const Trigger& second, bool is_driver);

}  // namespace sieve

#endif  // ORACLES_ROOTS_H_
