// Narrows a fault to the stage and the pass that have it.

#ifndef TRIAGE_ISOLATE_H_
#define TRIAGE_ISOLATE_H_

#include <optional>

#include "judge/trial.h"
#include "oracles/fingerprint.h"
#include "targets/workers.h"

namespace sieve {

// For working on a hang, where each try costs its whole allowance.
WorkerOptions Impatient(WorkerOptions options);

// For workers that are to meet the fault again and again, where the usual ones would be slow.
std::optional<WorkerOptions> OptionsToRepeat(const Fault& fault, Workers& workers);

// Drops the stages and passes that do not matter; the case becomes the input of the first that
// goes wrong. The verdict may change, if that pass fails in another way than the whole.
// With `prefers_twin`, a driver's fault is moved to its Tool::Facts::twin if it shows there too.
Fault Isolate(Fault fault, Workers& workers, bool prefers_twin = false);

// The tool and the device alone, which are the same on every machine.
Fingerprint FingerprintOf(const Stage& stage, Workers& workers);

// With the verdict, the last pass and the cause, but without needs: those take a reduced case.
Fingerprint FingerprintOf(const Fault& fault, Workers& workers);

}  // namespace sieve

#endif  // TRIAGE_ISOLATE_H_
