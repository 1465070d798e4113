#include "targets/process/user_command.h"

#include "targets/process/process.h"

namespace sieve {

bool CommandSucceeds(const std::vector<std::string>& command, double seconds) {
  const auto process = Process::Start(command);
  if (!process) return false;
  (*process)->BeginTask({seconds, 16ULL << 30});
  (*process)->AwaitEnd();
  return !(*process)->Failure() && (*process)->exit_code() == 0;
}

}  // namespace sieve
