// A child process under watch.

#ifndef TARGETS_PROCESS_PROCESS_H_
#define TARGETS_PROCESS_PROCESS_H_

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cases/result.h"
#include "targets/process/usage.h"
#include "targets/worker.pb.h"

namespace sieve {

struct ProcessLimits {
  double seconds;
  uint64_t memory_bytes;
  // As in WorkerOptions.
  std::function<bool()> should_stop;
};

// Thrown once a thread has waited a second for slow tasks while `should_stop` holds. The process
// has been killed.
struct Abandoned {};

// What a process printed before that signal, as a result.
StageResult DiagnoseSignal(int signal, std::string_view printed);

// It has a session of its own, so Ctrl-C does not reach it. It and all that it starts are killed
// with this object, or by the kernel if this process dies first.
class Process {
 public:
  // `channel`, if there is one, becomes the child's kChannelDescriptor.
  static Result<std::unique_ptr<Process>> Start(const std::vector<std::string>& command,
                                                int channel = -1);
  ~Process();

  // Starts the clock anew, and forgets what was printed.
  void BeginTask(const ProcessLimits& limits);
  // Waits for poll() events on a descriptor. False if the process ended, or broke a limit and was
  // killed.
  bool Await(int descriptor, int16_t events);
  void AwaitEnd() { Await(-1, 0); }

  // Its standard output and error; of much, the start and the end.
  const std::string& printed() const { return printed_; }
  // Adds what it has printed since the last wait.
  void ReadPrinted();

  // The rest is for a process that has ended.

  // A crash or a broken limit. Nothing if it exited in an orderly way, with any code.
  std::optional<StageResult> Failure() const;
  // By a person, a scheduler or the kernel's out-of-memory killer, so that it proves nothing.
  bool WasKilledFromOutside() const;
  // A shell or the dynamic loader could not get it going.
  bool DidNotLoad() const;
  int exit_code() const;
  double cpu_seconds() const { return cpu_seconds_; }

 private:
  Process() = default;

  bool HasExited() const;
  void CheckLimits();
  void End();

  pid_t id_ = 0;
  int output_ = -1;
  int lifeline_ = -1;
  bool has_users_file_limit_ = false;

  ProcessLimits limits_ = {};
  Usage usage_;
  std::chrono::steady_clock::time_point last_check_;
  std::string printed_;
  uint64_t printed_bytes_ = 0;

  std::optional<StageResult> broken_limit_;
  int status_ = 0;
  double cpu_seconds_ = 0;
};

}  // namespace sieve

#endif  // TARGETS_PROCESS_PROCESS_H_
