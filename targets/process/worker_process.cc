#include "targets/process/worker_process.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "cases/text.h"
#include "targets/diagnosis.h"

namespace sieve {
namespace {

// A worker that has outlived a crash may wait for ever for a lock that the stopped thread holds.
constexpr double kSecondsToDeadlock = 1.5;
// A deadlock costs more than a restart, so a worker is kept only while few crashes end in one.
constexpr int kFreeDeadlocks = 2;
constexpr int kCrashesPerDeadlock = 8;

// Any other failure may be due to the crash that was outlived.
bool IsCredibleAfter(const StageResult& outlived, const StageResult& result) {
  return result.status() == StageResult::OK ||
         (result.status() == outlived.status() && result.message() == outlived.message() &&
          std::ranges::equal(result.frames(), outlived.frames()));
}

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
  if (!request.outlives_crash() && outlived_) connection_.reset();
  std::optional<Response> response = Try(request, limits, /*is_last=*/false);
  return *(response ? std::move(response) : Try(request, limits, /*is_last=*/true));
}

std::optional<Response> WorkerProcess::Try(const Request& request, ProcessLimits limits,
                                           bool is_last) {
  Response response;
  StageResult result;
  if (!connection_) {
    Result<std::unique_ptr<Connection>> opened = Connection::Open(command_);
    if (!opened) {
      *response.mutable_result() = MakeResult(StageResult::MISUSED, opened.error());
      return response;
    }
    connection_ = *std::move(opened);
    reported_seconds_ = 0;
    outlived_.reset();
  }
  if (outlived_) limits.seconds = std::min(limits.seconds, kSecondsToDeadlock);
  Process& process = connection_->process();
  process.BeginTask(limits);
  const bool has_answered = connection_->Send(request) && connection_->Receive(response);
  double seconds = response.result().cpu_seconds();
  if (!has_answered) {
    process.AwaitEnd();
    response.Clear();
    result = WhySilent(process);
    seconds = process.cpu_seconds() - reported_seconds_;
    deadlocks_ += outlived_ && result.status() == StageResult::HUNG ? 1 : 0;
  } else if (response.outlived_signal() != 0) {
    process.ReadPrinted();
    result = DiagnoseSignal(response.outlived_signal(), process.printed());
  } else {
    result = std::move(*response.mutable_result());
    // A driver may catch its compiler's panic, and return an error that says nothing.
    if (result.status() == StageResult::REFUSED) {
      if (const std::string panic = PanicIn(process.printed()); !panic.empty())
        result.set_message(Format("{}\n{}", panic, result.message()));
    }
  }
  reported_seconds_ += seconds;
  result.set_cpu_seconds(seconds);
  const bool proves_nothing = outlived_ ? !IsCredibleAfter(*outlived_, result)
                                        : !has_answered && process.WasKilledFromOutside();
  if (response.outlived_signal() != 0) {
    outlived_ = result;
    ++crashes_;
  }
  if (!has_answered || proves_nothing || response.is_spent() ||
      (outlived_ && deadlocks_ > kFreeDeadlocks + (crashes_ / kCrashesPerDeadlock))) {
    connection_.reset();
  }
  if (proves_nothing && !is_last) return std::nullopt;
  *response.mutable_result() = std::move(result);
  return response;
}

}  // namespace sieve
