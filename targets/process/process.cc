#include "targets/process/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "cases/limits.h"
#include "cases/text.h"
#include "targets/diagnosis.h"
#include "targets/process/spawn.h"

namespace sieve {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::nanoseconds kCheckInterval = 50ms;
// Once `should_stop` holds, quick tasks go on, and slow ones share this much more.
constexpr double kQuickSeconds = 0.1;
constexpr double kSecondsOnceStopped = 1;
constexpr size_t kKeptBytes = 64 << 10;
constexpr uint64_t kMaxPrintedBytes = 256 << 20;
constexpr std::string_view kEndlessOutput = "its output does not end";

// Of a program. Not of a worker: software drivers keep device memory in files.
constexpr rlim_t kMaxProgramFileBytes = 4 * kMaxFileBytes;

// What this thread has waited for slow tasks since `should_stop` began to hold. One budget for them
// all, since a case or its triage may have many tasks to go.
thread_local double seconds_past_stop = 0;

// A shell reports its command's signal as 128 plus the number. Zero if there was none.
int SignalOf(int status) {
  if (WIFSIGNALED(status)) return WTERMSIG(status);
  const int code = WEXITSTATUS(status);
  return code > 128 && code <= 128 + SIGSYS ? code - 128 : 0;
}

}  // namespace

StageResult DiagnoseSignal(int signal, std::string_view printed) {
  const char* name = sigdescr_np(signal);
  return DiagnoseCrash(name != nullptr ? name : Format("Signal {}", signal), printed);
}

Result<std::unique_ptr<Process>> Process::Start(const std::vector<std::string>& command,
                                                int channel) {
  std::array<int, 2> output = {-1, -1};
  std::array<int, 2> lifeline = {-1, -1};
  std::unique_ptr<Process> process(new Process);
  const rlim_t file_bytes = channel < 0 ? kMaxProgramFileBytes : RLIM_INFINITY;
  const bool has_pipes =
      pipe2(output.data(), O_CLOEXEC) == 0 && pipe2(lifeline.data(), O_CLOEXEC) == 0;
  const Result<pid_t> id =
      has_pipes ? Spawn(command, {.output = output[1],
                                  .channel = channel,
                                  .lifeline = lifeline[0],
                                  .file_bytes = file_bytes})
                : Error(Format("cannot run {}: {}", command[0], strerrordesc_np(errno)));
  process->output_ = output[0];
  process->lifeline_ = lifeline[1];
  close(output[1]);
  close(lifeline[0]);
  if (!id) return Error(id.error());
  process->id_ = *id;
  rlimit inherited = {};
  getrlimit(RLIMIT_FSIZE, &inherited);
  process->has_users_file_limit_ = inherited.rlim_cur < file_bytes;
  fcntl(output[0], F_SETFL, O_NONBLOCK);
  return process;
}

Process::~Process() {
  End();
  close(output_);
  close(lifeline_);
}

void Process::BeginTask(const ProcessLimits& limits) {
  limits_ = limits;
  usage_ = {};
  last_check_ = std::chrono::steady_clock::now();
  printed_.clear();
  printed_bytes_ = 0;
}

bool Process::Await(int descriptor, int16_t events) {
  // Once the output is closed the exit is near, but nothing will announce it.
  std::chrono::nanoseconds pause = 20us;
  while (id_ != 0) {
    if (output_ < 0) pause = std::min(2 * pause, kCheckInterval);
    const timespec timeout = {0, (output_ < 0 ? pause : kCheckInterval).count()};
    std::array<pollfd, 2> watched = {{{descriptor, events, 0}, {output_, POLLIN, 0}}};
    ppoll(watched.data(), watched.size(), &timeout, nullptr);
    if (watched[1].revents != 0) ReadPrinted();
    if (watched[0].revents != 0) return true;
    CheckLimits();
    if (broken_limit_ || HasExited()) End();
  }
  return false;
}

void Process::ReadPrinted() {
  if (output_ < 0) return;
  std::array<char, kKeptBytes> buffer;
  const ssize_t count = read(output_, buffer.data(), buffer.size());
  if (count == 0) close(std::exchange(output_, -1));
  if (count <= 0) return;
  printed_bytes_ += count;
  printed_.append(buffer.data(), count);
  if (printed_.size() > 2 * kKeptBytes)
    printed_.erase(kKeptBytes, printed_.size() - 2 * kKeptBytes);
}

// Leaves the zombie, which keeps the group's number from being reused until End() has killed it.
bool Process::HasExited() const {
  siginfo_t info = {};
  return waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

void Process::CheckLimits() {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_check_ < kCheckInterval) return;
  // A long gap means that this process, or the whole machine, stood still.
  const std::chrono::duration<double> gap = std::min(now - last_check_, 10 * kCheckInterval);
  last_check_ = now;
  const double charged_before = std::max(usage_.ChargedSeconds(), kQuickSeconds);
  usage_.Sample(id_, gap.count());
  const bool should_stop = limits_.should_stop && limits_.should_stop();
  const double slow_seconds = std::max(usage_.ChargedSeconds() - charged_before, 0.0);
  seconds_past_stop = should_stop ? seconds_past_stop + slow_seconds : 0;
  if (usage_.resident_bytes() > limits_.memory_bytes) {
    broken_limit_ = MakeResult(StageResult::CRASHED, Format("it took more than {} MiB of memory",
                                                            limits_.memory_bytes >> 20));
  } else if (printed_bytes_ > kMaxPrintedBytes) {
    broken_limit_ = MakeResult(StageResult::HUNG, kEndlessOutput);
  } else if (usage_.ChargedSeconds() > limits_.seconds) {
    broken_limit_ =
        MakeResult(StageResult::HUNG, Format("no result after {:.3g} seconds", limits_.seconds));
  } else if (seconds_past_stop > kSecondsOnceStopped) {
    // The caller may have a little to do before it ends.
    seconds_past_stop = 0;
    End();
    throw Abandoned();
  }
}

void Process::End() {
  if (id_ == 0) return;
  kill(-id_, SIGKILL);
  rusage used = {};
  while (wait4(id_, &status_, 0, &used) < 0 && errno == EINTR) {
  }
  id_ = 0;
  for (const timeval& time : {used.ru_utime, used.ru_stime}) {
    cpu_seconds_ += time.tv_sec + time.tv_usec * 1e-6;
  }
  ReadPrinted();
}

std::optional<StageResult> Process::Failure() const {
  if (broken_limit_) return broken_limit_;
  const int signal = SignalOf(status_);
  if (signal == SIGXFSZ && has_users_file_limit_) {
    return MakeResult(StageResult::MISUSED,
                      "a file of its own passed the size that ulimit -f allows");
  }
  if (signal == SIGXFSZ) return MakeResult(StageResult::HUNG, kEndlessOutput);
  if (WasKilledFromOutside()) {
    return MakeResult(StageResult::DISTURBED,
                      Format("something outside ended it with SIG{}", sigabbrev_np(signal)));
  }
  if (signal != 0) return DiagnoseSignal(signal, printed_);
  if (exit_code() != 0 && printed_.contains("Sanitizer: ")) {
    return DiagnoseCrash("Sanitizer report", printed_);
  }
  return std::nullopt;
}

bool Process::WasKilledFromOutside() const {
  constexpr std::array kFromOutside = {SIGKILL, SIGTERM, SIGINT,  SIGHUP,
                                       SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU};
  return !broken_limit_ && std::ranges::contains(kFromOutside, SignalOf(status_));
}

bool Process::DidNotLoad() const {
  return exit_code() == 126 || exit_code() == 127 || printed_.contains("not found (required by");
}

int Process::exit_code() const { return WEXITSTATUS(status_); }

}  // namespace sieve
