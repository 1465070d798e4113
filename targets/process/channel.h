// Messages between the coordinating process and a worker: a length, then a protobuf.

#ifndef TARGETS_PROCESS_CHANNEL_H_
#define TARGETS_PROCESS_CHANNEL_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "targets/worker.pb.h"

namespace sieve {

// A worker's end of the socket. Its standard output belongs to the code under test.
inline constexpr int kChannelDescriptor = 3;

// Waits for poll() events on the socket; false gives up. Without one, the socket itself blocks,
// and may as well be a pipe.
using AwaitSocket = std::function<bool(int16_t events)>;

// False if the other side is gone, or sent something else.
bool SendMessage(int socket, const google::protobuf::MessageLite& message,
                 const AwaitSocket& await = {});
bool ReceiveMessage(int socket, google::protobuf::MessageLite& message,
                    const AwaitSocket& await = {});

// Without its end. A very long one comes in parts.
std::optional<std::string> ReceiveLine(int socket, const AwaitSocket& await);

// A worker's main loop, which returns its exit status. A crash prints the stack.
int ServeRequests(const std::function<Response(const Request&)>& answer);

}  // namespace sieve

#endif  // TARGETS_PROCESS_CHANNEL_H_
