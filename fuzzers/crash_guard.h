// Lets a compiler in this process crash as one in a worker does, so that a crash can be muted.

#ifndef FUZZERS_CRASH_GUARD_H_
#define FUZZERS_CRASH_GUARD_H_

#include <cstdint>

#include "targets/workers.h"

namespace sieve {

// The same options, but a signal, an exception or a load or store that ASan refuses gives CRASHED
// in their compilers. Its one frame stands for a place, and means nothing to another process. Any
// other report of a sanitizer still ends the process. All calls must pass the same compilers, on
// one thread.
WorkerOptions Guarded(WorkerOptions options);

// From now on a crash ends the process, with the sanitizer's report.
void LiftCrashGuard();

// The calls that were cut short. What each had allocated is lost.
uint64_t AbandonedCalls();

// While it lives, libFuzzer's timeout ends the run only if no guarded call has started between two
// of its alarms. Identifying a finding takes thousands of calls, and is no hang.
class ExtraTime {
 public:
  ExtraTime();
  ExtraTime(const ExtraTime&) = delete;
  ~ExtraTime();
};

}  // namespace sieve

#endif  // FUZZERS_CRASH_GUARD_H_
