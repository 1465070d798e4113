#include "targets/process/crash_handler.h"

#include <execinfo.h>
#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

namespace sieve {
namespace {

// A semaphore is all that a signal handler may wake a thread with.
struct Ending {
  sem_t has_come = {};
  int signal = 0;
};

thread_local Ending* awaited_ending = nullptr;

using SpareStack = std::array<char, 256 << 10>;

// The handler must run after a stack overflow too.
void HandleSignalsOn(SpareStack& spare) {
  const stack_t stack = {.ss_sp = spare.data(), .ss_size = spare.size()};
  sigaltstack(&stack, nullptr);
}

void OnCrash(int signal) {
  std::signal(signal, SIG_DFL);
  std::array<void*, 48> frames;
  backtrace_symbols_fd(frames.data(), backtrace(frames.data(), frames.size()), STDERR_FILENO);
  if (awaited_ending == nullptr) {
    std::raise(signal);
    return;
  }
  awaited_ending->signal = signal;
  sem_post(&awaited_ending->has_come);
  while (true) pause();
}

}  // namespace

void InstallCrashHandler() {
  // The first call loads the unwinder, which a crashed process could not do.
  void* frame = nullptr;
  backtrace(&frame, 1);
  static SpareStack spare;
  HandleSignalsOn(spare);
  struct sigaction action = {};
  action.sa_handler = OnCrash;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}) {
    sigaction(signal, &action, nullptr);
  }
}

int RunOutlivingCrash(const std::function<void()>& task) {
  static Ending ending;
  ending.signal = 0;
  sem_init(&ending.has_come, 0, 0);
  std::thread thread([&] {
    SpareStack spare;
    HandleSignalsOn(spare);
    awaited_ending = &ending;
    task();
    awaited_ending = nullptr;
    const stack_t none = {.ss_flags = SS_DISABLE};
    sigaltstack(&none, nullptr);
    sem_post(&ending.has_come);
  });
  while (sem_wait(&ending.has_come) != 0) {
  }
  if (ending.signal == 0) {
    thread.join();
  } else {
    thread.detach();
    InstallCrashHandler();
  }
  return ending.signal;
}

}  // namespace sieve
