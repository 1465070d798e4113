#include "targets/process/remote_worker.h"

#include <chrono>
#include <filesystem>
#include <map>
#include <mutex>
#include <thread>

#include "cases/strings.h"
#include "cases/text.h"
#include "targets/diagnosis.h"
#include "targets/process/relay.h"
#include "targets/target.h"

namespace sieve {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A relay greets, and then sends heartbeats, well within this.
constexpr double kSilentSeconds = 20;
constexpr double kSlowestBytesPerSecond = 1e5;
constexpr double kPatienceForReturn = 6;
constexpr auto kPause = 250ms;
constexpr int kLongestPauses = 16;
// A login script may print before the relay does.
constexpr int kMostLinesOfNoise = 1000;

// The worker program that has answered through each route, for all threads.
class KnownPrograms {
 public:
  static std::string Get(const Flags& route) {
    const std::scoped_lock lock(mutex_);
    return programs_[route];
  }
  static void Set(const Flags& route, const std::string& program) {
    const std::scoped_lock lock(mutex_);
    programs_[route] = program;
  }

 private:
  static inline std::mutex mutex_;
  static inline std::map<Flags, std::string> programs_;
};

void Pause(int pauses, const ProcessLimits& limits) {
  for (; pauses > 0; --pauses) {
    if (limits.should_stop && limits.should_stop()) throw Abandoned();
    std::this_thread::sleep_for(kPause);
  }
}

}  // namespace

RemoteWorker::RemoteWorker(const Stage& stage, const Flags& command)
    : via_(FlagValue(stage, kViaFlag).value()) {
  const std::string name = std::filesystem::path(command[0]).filename();
  const std::optional<std::string> given = FlagValue(stage, kWorkerFlag);
  // As here; where the archive of tools/package unpacks in a home folder; and on PATH.
  programs_ = given ? Flags{*given} : Flags{command[0], "spirv-sieve/bin/" + name, name};
  *relayed_.mutable_variables() = stage.variables();
  relayed_.mutable_arguments()->Add(command.begin() + 1, command.end());
}

Result<> RemoteWorker::Greet(const std::string& program, const ProcessLimits& limits) {
  Flags command = {"/bin/sh", "-c", Format(R"(exec "$@" <&{0} >&{0} {0}>&-)", kChannelDescriptor),
                   "sh"};
  command.append_range(SplitTarget(via_).value().front());
  command.insert(command.end(), {program, std::string(kRelayFlag)});
  Result<std::unique_ptr<Connection>> opened = Connection::Open(command);
  if (!opened) return Error(opened.error());
  Process& process = (*opened)->process();
  process.BeginTask({kSilentSeconds, limits.memory_bytes, limits.should_stop});
  for (int lines = 0; lines < kMostLinesOfNoise; ++lines) {
    const std::optional<std::string> line = (*opened)->ReceiveLine();
    if (!line) {
      process.AwaitEnd();
      const std::vector<std::string_view> said = SplitAt(process.printed(), '\n');
      if (!said.empty()) return Error(std::string(Trim(said.back())));
      return Error(process.Failure() ? process.Failure()->message()
                                     : Format("exit status {}", process.exit_code()));
    }
    if (!line->starts_with(kGreeting)) continue;
    const std::string version = line->substr(kGreeting.size());
    if (version.ends_with('\r')) return Error("a terminal is in the way; ssh needs -T");
    if (version != RelayVersion()) {
      return Error(
          Format("{} is of version {}, and this spirv-sieve needs {}; tools/package makes it",
                 program, version, RelayVersion()));
    }
    connection_ = *std::move(opened);
    return {};
  }
  return Error("it prints something else than a worker would");
}

Result<> RemoteWorker::Connect(const ProcessLimits& limits) {
  Flags route = programs_;
  route.push_back(via_);
  const std::string known = KnownPrograms::Get(route);
  const auto deadline = Clock::now() + (kPatienceForReturn * limits.seconds * 1s);
  for (int round = 0;; ++round) {
    Flags errors;
    for (const std::string& program : known.empty() ? programs_ : Flags{known}) {
      const Result<> greeted = Greet(program, limits);
      if (greeted) {
        KnownPrograms::Set(route, program);
        return {};
      }
      if (!std::ranges::contains(errors, greeted.error())) errors.push_back(greeted.error());
    }
    if (known.empty() ? round > 0 : Clock::now() > deadline) {
      return Error(Format("no worker answers {}through '{}': {}", known.empty() ? "" : "any more ",
                          via_, Join(errors, "; ")));
    }
    Pause(std::min(round + 1, kLongestPauses), limits);
  }
}

std::optional<Response> RemoteWorker::Exchange(const ProcessLimits& limits) {
  // A case goes there whole, and about as much comes back.
  const double seconds = kSilentSeconds + (relayed_.ByteSizeLong() / kSlowestBytesPerSecond);
  const ProcessLimits of_silence = {seconds, UINT64_MAX, limits.should_stop};
  connection_->process().BeginTask(of_silence);
  if (!connection_->Send(relayed_)) return std::nullopt;
  for (Response response; connection_->Receive(response);) {
    if (!response.is_heartbeat()) return response;
    connection_->process().BeginTask(of_silence);
  }
  return std::nullopt;
}

Response RemoteWorker::Ask(const Request& request, const ProcessLimits& limits) {
  *relayed_.mutable_request() = request;
  relayed_.set_seconds(limits.seconds);
  relayed_.set_memory_bytes(limits.memory_bytes);
  Response failure;
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (const Result<> connected = connection_ ? Result<>() : Connect(limits); !connected) {
      *failure.mutable_result() = MakeResult(StageResult::MISUSED, connected.error());
      return failure;
    }
    if (std::optional<Response> response = Exchange(limits)) return *std::move(response);
    connection_.reset();
  }
  *failure.mutable_result() =
      MakeResult(StageResult::DISTURBED, "the connection was lost twice while the case ran");
  return failure;
}

}  // namespace sieve
