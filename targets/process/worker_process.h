// One persistent worker, which is started again after each failure.

#ifndef TARGETS_PROCESS_WORKER_PROCESS_H_
#define TARGETS_PROCESS_WORKER_PROCESS_H_

#include <memory>
#include <string>
#include <vector>

#include "targets/process/channel.h"
#include "targets/process/process.h"

namespace sieve {

// A file that comes with the program: beside it, or in that package of its Bazel runfiles.
std::string CompanionPath(std::string_view package, std::string_view name);

// A process, and the socket that is its kChannelDescriptor.
class Connection {
 public:
  static Result<std::unique_ptr<Connection>> Open(const std::vector<std::string>& command);
  Connection(const Connection&) = delete;
  ~Connection();

  Process& process() { return *process_; }

  // These fail once the process ends or breaks the limits of its task.
  bool Send(const google::protobuf::MessageLite& message);
  bool Receive(google::protobuf::MessageLite& message);
  std::optional<std::string> ReceiveLine();

 private:
  explicit Connection(int socket) : socket_(socket) {}

  int socket_;
  std::unique_ptr<Process> process_;
  AwaitSocket await_ = [this](int16_t events) { return process_->Await(socket_, events); };
};

class Worker {
 public:
  virtual ~Worker() = default;

  // If the worker gives no response, the result says why.
  virtual Response Ask(const Request& request, const ProcessLimits& limits) = 0;
};

// One on this machine.
class WorkerProcess : public Worker {
 public:
  // The first word is a path.
  explicit WorkerProcess(std::vector<std::string> command) : command_(std::move(command)) {}

  Response Ask(const Request& request, const ProcessLimits& limits) override;

 private:
  // Nothing if the try proves nothing, unless it is the last.
  std::optional<Response> Try(const Request& request, ProcessLimits limits, bool is_last);

  std::vector<std::string> command_;
  std::unique_ptr<Connection> connection_;
  // The CPU time of the answers so far. A worker that dies is charged with the rest.
  double reported_seconds_ = 0;
  // The crash that the worker has outlived.
  std::optional<StageResult> outlived_;
  // How many all its processes have outlived, and how often one has then stopped answering.
  int crashes_ = 0;
  int deadlocks_ = 0;
};

}  // namespace sieve

#endif  // TARGETS_PROCESS_WORKER_PROCESS_H_
