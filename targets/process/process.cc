#include "targets/process/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>

#include "cases/limits.h"
#include "cases/text.h"
#include "targets/diagnosis.h"
#include "targets/process/channel.h"

namespace sieve {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::nanoseconds kCheckInterval = 50ms;
constexpr double kSecondsOnceStopped = 2;
constexpr size_t kKeptBytes = 64 << 10;
constexpr uint64_t kMaxPrintedBytes = 256 << 20;
constexpr int kLifelineDescriptor = kChannelDescriptor + 1;
constexpr std::string_view kEndlessOutput = "its output does not end";

// Returns an errno value. `descriptors` become the child's 1, 2, 3 and so on; -1 is /dev/null.
int Spawn(const std::vector<std::string>& command, const std::array<int, 4>& descriptors,
          pid_t& id) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // By way of higher numbers, since a source may be another's destination.
  const int spare = std::max(std::ranges::max(descriptors), kLifelineDescriptor) + 1;
  for (int slot = 0; slot < std::ssize(descriptors); ++slot) {
    if (descriptors[slot] < 0) {
      posix_spawn_file_actions_addopen(&actions, spare + slot, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, descriptors[slot], spare + slot);
    }
  }
  for (int slot = 0; slot < std::ssize(descriptors); ++slot) {
    posix_spawn_file_actions_adddup2(&actions, spare + slot, slot + 1);
  }
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, kLifelineDescriptor + 1);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  const int error =
      posix_spawn(&id, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Has the kernel kill the child's whole group when the pipe's other end closes. PR_SET_PDEATHSIG
// would follow the starting thread instead of the process, and would spare grandchildren.
void KillGroupOnHangUp(int pipe_end, pid_t group) {
  fcntl(pipe_end, F_SETOWN, -group);
  fcntl(pipe_end, F_SETSIG, SIGKILL);
  fcntl(pipe_end, F_SETFL, O_ASYNC);
}

// The process is running already, and the children that it has by now did not inherit the limit.
void SetLimit(pid_t id, decltype(RLIMIT_CORE) resource, uint64_t value) {
  const rlimit limit = {value, value};
  prlimit(id, resource, &limit, nullptr);
  std::ifstream children(Format("/proc/{}/task/{}/children", id, id));
  for (pid_t child = 0; children >> child;) SetLimit(child, resource, value);
}

// A shell reports its command's signal as 128 plus the number. Zero if there was none.
int SignalOf(int status) {
  if (WIFSIGNALED(status)) return WTERMSIG(status);
  const int code = WEXITSTATUS(status);
  return code > 128 && code <= 128 + SIGSYS ? code - 128 : 0;
}

}  // namespace

Result<std::unique_ptr<Process>> Process::Start(const std::vector<std::string>& command,
                                                int channel) {
  std::array<int, 2> output = {-1, -1};
  std::array<int, 2> lifeline = {-1, -1};
  std::unique_ptr<Process> process(new Process);
  const bool has_pipes =
      pipe2(output.data(), O_CLOEXEC) == 0 && pipe2(lifeline.data(), O_CLOEXEC) == 0;
  const int error = has_pipes
                        ? Spawn(command, {output[1], output[1], channel, lifeline[0]}, process->id_)
                        : errno;
  process->output_ = output[0];
  process->lifeline_ = lifeline[1];
  if (error == 0) {
    KillGroupOnHangUp(lifeline[0], process->id_);
    SetLimit(process->id_, RLIMIT_CORE, 0);
    // Not for workers: software drivers keep device memory in files.
    if (channel < 0) SetLimit(process->id_, RLIMIT_FSIZE, 4 * kMaxFileBytes);
    fcntl(output[0], F_SETFL, O_NONBLOCK);
  }
  close(output[1]);
  close(lifeline[0]);
  if (error == 0) return process;
  process->id_ = 0;
  return Error(Format("cannot run {}: {}", command[0], strerrordesc_np(error)));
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
  usage_.Sample(id_, gap.count());
  if (usage_.resident_bytes() > limits_.memory_bytes) {
    broken_limit_ = MakeResult(StageResult::CRASHED, Format("it took more than {} MiB of memory",
                                                            limits_.memory_bytes >> 20));
  } else if (printed_bytes_ > kMaxPrintedBytes) {
    broken_limit_ = MakeResult(StageResult::HUNG, kEndlessOutput);
  } else if (usage_.ChargedSeconds() > limits_.seconds) {
    broken_limit_ =
        MakeResult(StageResult::HUNG, Format("no result after {:.3g} seconds", limits_.seconds));
  } else if (usage_.ChargedSeconds() > kSecondsOnceStopped && limits_.should_stop &&
             limits_.should_stop()) {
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
  if (output_ >= 0) ReadPrinted();
}

std::optional<StageResult> Process::Failure() const {
  if (broken_limit_) return broken_limit_;
  const int signal = SignalOf(status_);
  if (signal == SIGXFSZ) return MakeResult(StageResult::HUNG, kEndlessOutput);
  if (signal != 0) {
    const char* name = sigdescr_np(signal);
    return DiagnoseCrash(name != nullptr ? name : Format("Signal {}", signal), printed_);
  }
  if (exit_code() != 0 && printed_.contains("Sanitizer: ")) {
    return DiagnoseCrash("Sanitizer report", printed_);
  }
  return std::nullopt;
}

bool Process::WasKilledFromOutside() const {
  const int signal = SignalOf(status_);
  return !broken_limit_ &&
         (signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP);
}

bool Process::DidNotLoad() const {
  return exit_code() == 126 || exit_code() == 127 || printed_.contains("not found (required by");
}

int Process::exit_code() const { return WEXITSTATUS(status_); }

}  // namespace sieve
