// Lets a compiler in this process crash or hang as one in a worker does, so that both can be muted.

#ifndef FUZZERS_CRASH_GUARD_H_
#define FUZZERS_CRASH_GUARD_H_

#include "targets/workers.h"

namespace sieve {

// The same options, but a signal, an exception or a load or store that ASan refuses gives CRASHED
// in their compilers. Its one frame stands for a place, and means nothing to another process. Any
// other report of a sanitizer still ends the process. A call that takes more CPU time than their
// compiler_seconds, or keeps taking memory, gives HUNG. All calls must pass the same options, on
// one thread.
WorkerOptions Guarded(WorkerOptions options);

// While it lives, a crash or a hang ends the process, with the report of the sanitizer or
// libFuzzer.
class Unguarded {
 public:
  Unguarded();
  Unguarded(const Unguarded&) = delete;
  ~Unguarded();
};

// What a call had allocated when it was cut short is never freed.
bool HasLostTooMuchMemory();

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
