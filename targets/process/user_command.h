#ifndef TARGETS_PROCESS_USER_COMMAND_H_
#define TARGETS_PROCESS_USER_COMMAND_H_

#include <string>
#include <vector>

namespace sieve {

// Whether a command of the user's exits with 0 in time. What it prints is dropped.
bool CommandSucceeds(const std::vector<std::string>& command, double seconds);

}  // namespace sieve

#endif  // TARGETS_PROCESS_USER_COMMAND_H_
