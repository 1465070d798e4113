#include "targets/process/worker_process.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "cases/text.h"
#include "targets/diagnosis.h"

namespace sieve {
namespace {

StageResult WhySilent(const Process& process) {
  if (std::optional<StageResult> failure = process.Failure()) return *std::move(failure);
  if (process.DidNotLoad()) return MakeResult(StageResult::MISUSED, process.printed());
  return DiagnoseCrash(Format("Exit with status {}", process.exit_code()), process.printed());
}

}  // namespace

std::string CompanionPath(std::string_view package, std::string_view name) {
  std::error_code ignored;
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", ignored);
  std::string beside = self.parent_path() / name;
  if (std::filesystem::exists(beside, ignored)) return beside;
  const char* test_runfiles = std::getenv("TEST_SRCDIR");
  std::string in_runfiles =
      Format("{}/spirv_sieve/{}/{}",
             test_runfiles != nullptr ? test_runfiles : self.string() + ".runfiles", package, name);
  return std::filesystem::exists(in_runfiles, ignored) ? in_runfiles : beside;
}

Result<std::unique_ptr<Connection>> Connection::Open(const std::vector<std::string>& command) {
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return Error(Format("cannot make a socket for a worker: {}", strerrordesc_np(errno)));
  }
  std::unique_ptr<Connection> connection(new Connection(ends[0]));
  Result<std::unique_ptr<Process>> started = Process::Start(command, ends[1]);
  close(ends[1]);
  if (!started) return Error(started.error());
  connection->process_ = *std::move(started);
  return connection;
}

Connection::~Connection() {
  process_.reset();
  close(socket_);
}

bool Connection::Send(const google::protobuf::MessageLite& message) {
  return SendMessage(socket_, message, await_);
}

bool Connection::Receive(google::protobuf::MessageLite& message) {
  return ReceiveMessage(socket_, message, await_);
}

std::optional<std::string> Connection::ReceiveLine() { return sieve::ReceiveLine(socket_, await_); }

Response WorkerProcess::Ask(const Request& request, const ProcessLimits& limits) {
  Response response;
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (!connection_) {
      Result<std::unique_ptr<Connection>> opened = Connection::Open(command_);
      if (!opened) {
        *response.mutable_result() = MakeResult(StageResult::MISUSED, opened.error());
        break;
      }
      connection_ = *std::move(opened);
      reported_seconds_ = 0;
    }
    Process& process = connection_->process();
    process.BeginTask(limits);
    if (connection_->Send(request) && connection_->Receive(response)) {
      reported_seconds_ += response.result().cpu_seconds();
      // A driver may catch its compiler's panic, and return an error that says nothing.
      if (StageResult& result = *response.mutable_result();
          result.status() == StageResult::REFUSED) {
        if (const std::string panic = PanicIn(process.printed()); !panic.empty())
          result.set_message(Format("{}\n{}", panic, result.message()));
      }
      if (response.is_spent()) connection_.reset();
      break;
    }
    process.AwaitEnd();
    response.Clear();
    *response.mutable_result() = WhySilent(process);
    response.mutable_result()->set_cpu_seconds(process.cpu_seconds() - reported_seconds_);
    const bool proves_nothing = process.WasKilledFromOutside();
    connection_.reset();
    if (!proves_nothing) break;
  }
  return response;
}

}  // namespace sieve
