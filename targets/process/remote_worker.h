// The near end of --via: a worker behind a relay, which a command of the user's reaches.

#ifndef TARGETS_PROCESS_REMOTE_WORKER_H_
#define TARGETS_PROCESS_REMOTE_WORKER_H_

#include "targets/flags.h"
#include "targets/process/worker_process.h"

namespace sieve {

class RemoteWorker : public Worker {
 public:
  // The stage has --via. `command` is what would start its worker on this machine, but for
  // variables.
  RemoteWorker(const Stage& stage, const Flags& command);

  // A request whose connection is lost is sent once more, and is then DISTURBED. A machine that has
  // answered before has six times the request's seconds to come back; any other failure to connect
  // is MISUSED.
  Response Ask(const Request& request, const ProcessLimits& limits) override;

 private:
  Result<> Connect(const ProcessLimits& limits);
  Result<> Greet(const std::string& program, const ProcessLimits& limits);
  std::optional<Response> Exchange(const ProcessLimits& limits);

  std::string via_;
  // Where the worker program may be on the other machine.
  Flags programs_;
  RelayedRequest relayed_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace sieve

#endif  // TARGETS_PROCESS_REMOTE_WORKER_H_
