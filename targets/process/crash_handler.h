// What a worker does when the code under test crashes: it prints the stack, and usually dies.

#ifndef TARGETS_PROCESS_CRASH_HANDLER_H_
#define TARGETS_PROCESS_CRASH_HANDLER_H_

#include <functional>

namespace sieve {

void InstallCrashHandler();

// Runs the task on a thread of its own, which a crash stops for good, with any locks that it holds.
// Returns the signal of that crash, or zero.
int RunOutlivingCrash(const std::function<void()>& task);

}  // namespace sieve

#endif  // TARGETS_PROCESS_CRASH_HANDLER_H_
