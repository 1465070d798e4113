// The far end of --via. A relay speaks on its standard input and output. It starts the worker
// proper, and holds that to its limits where it runs, so a silent relay always means a lost
// connection, and never a fault of the code under test.

#ifndef TARGETS_PROCESS_RELAY_H_
#define TARGETS_PROCESS_RELAY_H_

#include <string>
#include <string_view>

namespace sieve {

// As its only argument, this makes a worker program a relay.
inline constexpr std::string_view kRelayFlag = "--relay";

// A relay's first line is this, and then its version.
inline constexpr std::string_view kGreeting = "spirv-sieve relay ";

// A checksum of the messages' definitions and the drivers' code.
std::string RelayVersion();

// Its main loop, which returns the exit status.
int ServeAsRelay();

}  // namespace sieve

#endif  // TARGETS_PROCESS_RELAY_H_
