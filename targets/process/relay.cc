#include "targets/process/relay.h"

#include <poll.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <fstream>

#include "cases/text.h"
#include "targets/process/worker_process.h"
#include "targets/target.h"

namespace sieve {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kHeartbeatInterval = std::chrono::seconds(1);

// How this process was started, but for kRelayFlag. Unlike /proc/self/exe, it keeps a dynamic
// loader that stood before the program, and follows an emulator's choice of the first word.
Flags OwnCommand() {
  Flags command;
  std::ifstream words("/proc/self/cmdline");
  for (std::string word; std::getline(words, word, '\0');) command.push_back(word);
  Check(command.size() >= 2, "/proc is mounted");
  command.pop_back();
  if (!command[0].contains('/')) command[0] = FindOnPath(command[0]);
  return command;
}

// Nothing is sent while a request is open, so any event is the end of the input.
bool IsAbandoned() {
  pollfd input = {STDIN_FILENO, POLLIN, 0};
  return poll(&input, 1, 0) > 0;
}

}  // namespace

std::string RelayVersion() {
  return
#include "targets/process/relay_version.inc"
      ;
}

int ServeAsRelay() {
  std::fputs(Format("\n{}{}\n", kGreeting, RelayVersion()).c_str(), stdout);
  std::fflush(stdout);
  Response heartbeat;
  heartbeat.set_is_heartbeat(true);
  Clock::time_point last_beat = Clock::now();
  const auto beat = [&] {
    if (Clock::now() > last_beat + kHeartbeatInterval) {
      last_beat = Clock::now();
      SendMessage(STDOUT_FILENO, heartbeat);
    }
    return IsAbandoned();
  };
  // One connection has one set of arguments and variables.
  std::optional<WorkerProcess> worker;
  try {
    for (RelayedRequest asked; ReceiveMessage(STDIN_FILENO, asked);) {
      if (!worker) {
        Flags command = OwnCommand();
        command.append_range(asked.arguments());
        worker.emplace(WithVariables(asked.variables(), command));
      }
      const Response response =
          worker->Ask(asked.request(), {asked.seconds(), asked.memory_bytes(), beat});
      if (!SendMessage(STDOUT_FILENO, response)) break;
    }
  } catch (const Abandoned&) {
    return 1;
  }
  return 0;
}

}  // namespace sieve
