#include "fuzzers/crash_guard.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <gnu/libc-version.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <bit>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <exception>
#include <ranges>
#include <utility>

#include "cases/random.h"
#include "cases/text.h"
#include "targets/diagnosis.h"

namespace sieve {
namespace {

constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
// A small accessor fails for many reasons, so its caller counts too.
constexpr int kFramesOfPlace = 2;
// Those of the C and C++ libraries, from a failed check to the signal.
constexpr int kFramesOfAbort = 5;
constexpr int kTicksPerSecond = 100;
// What an abandoned call holds is lost, so one that keeps growing is ended early.
constexpr int64_t kMostGrowthKibibytes = 256 << 10;
// OSS-Fuzz allows 2,560 MB.
constexpr int64_t kMostKibibytes = 2048 << 10;

Response (*unguarded)(const Request&) = nullptr;
bool is_lifted = false;
double seconds_of_call = 0;
thread_local bool is_in_call = false;
volatile std::sig_atomic_t is_overdue = 0;
int ticks = 0;
int64_t peak_before_call = 0;
uint64_t abandoned_calls = 0;
volatile std::sig_atomic_t has_called_since_alarm = 0;
struct sigaction their_alarm = {};

sigjmp_buf before_call;
uint64_t crash_place = 0;

// Before a jump from a signal's stack, ASan allocates while it holds a lock. The hooks below must
// not start a second jump from there, so the call has to count as ended by then.
[[noreturn]] void Abandon(int signal, const void* instruction) {
  is_in_call = false;
  std::array<void*, 16> frames = {};
  backtrace(frames.data(), frames.size());
  const int count = kFramesOfPlace + (signal == SIGABRT ? kFramesOfAbort : 0);
  crash_place = std::bit_cast<uintptr_t>(instruction);
  for (const void* frame :
       std::ranges::subrange(std::ranges::find(frames, instruction), frames.end()) |
           std::views::take(count))
    crash_place = Mix(crash_place, std::bit_cast<uintptr_t>(frame));
  siglongjmp(before_call, signal);
}

void* InstructionOf(void* context) {
  return std::bit_cast<void*>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
}

void OnSignal(int signal, siginfo_t* /*information*/, void* context) {
  Abandon(signal, InstructionOf(context));
}

int64_t PeakKibibytes() {
  rusage used = {};
  getrusage(RUSAGE_SELF, &used);
  return used.ru_maxrss;
}

void AbandonIfOverdue() {
  if (is_overdue != 0 && std::exchange(is_in_call, false)) siglongjmp(before_call, SIGVTALRM);
}

const void* LibraryOf(const void* address) {
  Dl_info place = {};
  dladdr(address, &place);
  return place.dli_fbase;
}

// An allocator must not be left while it holds a lock. A sanitizer's has hooks, which end the call
// before the next tick if it allocates at all. Any other is in the C library.
void OnTick(int /*signal*/, siginfo_t* /*information*/, void* context) {
  if (LibraryOf(InstructionOf(context)) != LibraryOf(gnu_get_libc_version())) AbandonIfOverdue();
  if (++ticks > seconds_of_call * kTicksPerSecond ||
      PeakKibibytes() - peak_before_call > kMostGrowthKibibytes)
    is_overdue = 1;
}

void SetTicking(bool ticks_now) {
  const timeval tick = {.tv_usec = ticks_now ? 1'000'000 / kTicksPerSecond : 0};
  const itimerval timer = {tick, tick};
  is_overdue = ticks = 0;
  peak_before_call = PeakKibibytes();
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

// Stands in for the handlers of libFuzzer and the sanitizer while it lives.
class Handlers {
 public:
  Handlers() {
    struct sigaction ours = {};
    ours.sa_sigaction = OnSignal;
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (size_t at = 0; at < kSignals.size(); ++at) sigaction(kSignals[at], &ours, &theirs_[at]);
    SetTicking(true);
    is_in_call = true;
  }
  Handlers(const Handlers&) = delete;
  ~Handlers() {
    is_in_call = false;
    SetTicking(false);
    for (size_t at = 0; at < kSignals.size(); ++at) sigaction(kSignals[at], &theirs_[at], nullptr);
  }

 private:
  std::array<struct sigaction, kSignals.size()> theirs_ = {};
};

void OnAlarm(int signal, siginfo_t* information, void* context) {
  if (has_called_since_alarm == 0 && (their_alarm.sa_flags & SA_SIGINFO) != 0)
    their_alarm.sa_sigaction(signal, information, context);
  has_called_since_alarm = 0;
}

Response AnswerGuarded(const Request& request) {
  has_called_since_alarm = 1;
  if (is_lifted) return unguarded(request);
  const Handlers handlers;
  Response crashed;
  if (const int signal = sigsetjmp(before_call, /*savemask=*/1); signal != 0) {
    ++abandoned_calls;
    if (signal == SIGVTALRM) {
      *crashed.mutable_result() = MakeResult(StageResult::HUNG, "it takes too much time or memory");
      return crashed;
    }
    *crashed.mutable_result() = MakeResult(StageResult::CRASHED, strsignal(signal));
    crashed.mutable_result()->add_frames(Format("place {:x}", crash_place));
    return crashed;
  }
  try {
    return unguarded(request);
  } catch (const std::exception& thrown) {
    is_in_call = false;
    *crashed.mutable_result() = DiagnoseCrash("Aborted", Format("what(): {}", thrown.what()));
    return crashed;
  }
}

}  // namespace

WorkerOptions Guarded(WorkerOptions options) {
  // The first call loads the unwinder, which a handler must not do.
  void* frame = nullptr;
  backtrace(&frame, 1);
  struct sigaction ticking = {};
  ticking.sa_sigaction = OnTick;
  ticking.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaction(SIGVTALRM, &ticking, nullptr);
  seconds_of_call = options.compiler_seconds;
  unguarded = std::exchange(options.compilers, AnswerGuarded);
  return options;
}

Unguarded::Unguarded() { is_lifted = true; }

Unguarded::~Unguarded() { is_lifted = false; }

bool HasLostTooMuchMemory() { return abandoned_calls != 0 && PeakKibibytes() > kMostKibibytes; }

ExtraTime::ExtraTime() {
  struct sigaction ours = {};
  ours.sa_sigaction = OnAlarm;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaction(SIGALRM, &ours, &their_alarm);
}

ExtraTime::~ExtraTime() { sigaction(SIGALRM, &their_alarm, nullptr); }

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)

// LeakSanitizer asks this, and would blame the compiler for what an abandoned call held.
extern "C" int __lsan_is_turned_off() { return abandoned_calls != 0 ? 1 : 0; }

extern "C" void __sanitizer_malloc_hook(const volatile void* /*block*/, size_t /*size*/) {
  AbandonIfOverdue();
}
extern "C" void __sanitizer_free_hook(const volatile void* /*block*/) { AbandonIfOverdue(); }

// Code calls these of ASan in place of a bad access, so nothing is spoiled yet. BUILD.bazel has the
// linker send the calls here first.
#define GUARD_REPORT(access)                                                       \
  extern "C" [[gnu::weak]] void __real___asan_report_##access(uintptr_t address);  \
  extern "C" [[clang::no_sanitize("address")]] void __wrap___asan_report_##access( \
      uintptr_t address) {                                                         \
    if (is_in_call) Abandon(SIGSEGV, __builtin_return_address(0));                 \
    [[clang::musttail]] return __real___asan_report_##access(address);             \
  }
GUARD_REPORT(load1)
GUARD_REPORT(load4)
GUARD_REPORT(load8)
GUARD_REPORT(store4)
GUARD_REPORT(store8)

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace sieve
