#include "targets/process/channel.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <limits>

#include "targets/process/crash_handler.h"

namespace sieve {
namespace {

// Drivers and compilers leak. A worker that has grown by this much since its first answer is
// replaced.
constexpr int64_t kMaxGrowthKibibytes = 512 << 10;

bool ReceiveBytes(int socket, char* bytes, size_t size, const AwaitSocket& await) {
  while (size != 0) {
    const ssize_t count =
        await ? recv(socket, bytes, size, MSG_DONTWAIT) : read(socket, bytes, size);
    if (count > 0) {
      bytes += count;
      size -= count;
    } else if (count == 0 || (errno != EINTR && (errno != EAGAIN || !await(POLLIN)))) {
      return false;
    }
  }
  return true;
}

double CpuSeconds() {
  timespec time = {};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int64_t PeakKibibytes() {
  rusage used = {};
  getrusage(RUSAGE_SELF, &used);
  return used.ru_maxrss;
}

}  // namespace

bool SendMessage(int socket, const google::protobuf::MessageLite& message,
                 const AwaitSocket& await) {
  std::string frame(sizeof(uint32_t), '\0');
  if (!message.AppendToString(&frame)) return false;
  const uint32_t size = frame.size() - sizeof(size);
  std::memcpy(frame.data(), &size, sizeof(size));
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t count = await
                              ? send(socket, rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT)
                              : write(socket, rest.data(), rest.size());
    if (count >= 0) {
      rest.remove_prefix(count);
    } else if (errno != EINTR && (errno != EAGAIN || !await(POLLOUT))) {
      return false;
    }
  }
  return true;
}

std::optional<std::string> ReceiveLine(int socket, const AwaitSocket& await) {
  constexpr size_t kLongestLine = 4096;
  std::string line;
  for (char letter = 0; ReceiveBytes(socket, &letter, 1, await); line += letter) {
    if (letter == '\n' || line.size() == kLongestLine) return line;
  }
  return std::nullopt;
}

bool ReceiveMessage(int socket, google::protobuf::MessageLite& message, const AwaitSocket& await) {
  uint32_t size = 0;
  if (!ReceiveBytes(socket, reinterpret_cast<char*>(&size), sizeof(size), await)) return false;
  if (size > static_cast<uint32_t>(std::numeric_limits<int>::max())) return false;
  std::string bytes(size, '\0');
  return ReceiveBytes(socket, bytes.data(), size, await) && message.ParseFromString(bytes);
}

int ServeRequests(const std::function<Response(const Request&)>& answer) {
  struct stat channel = {};
  if (fstat(kChannelDescriptor, &channel) != 0 || !S_ISSOCK(channel.st_mode)) {
    std::fputs("This program is started by spirv-sieve, and does nothing by itself.\n", stderr);
    return 2;
  }
  InstallCrashHandler();
  // A scheduler signals every process of a job, and only the coordinating one should react.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_IGN);
  int64_t first_peak = 0;
  for (Request request; ReceiveMessage(kChannelDescriptor, request);) {
    const double start = CpuSeconds();
    Response response;
    if (request.outlives_crash()) {
      response.set_outlived_signal(RunOutlivingCrash([&] { response = answer(request); }));
    } else {
      response = answer(request);
    }
    response.mutable_result()->set_cpu_seconds(CpuSeconds() - start);
    if (first_peak == 0) first_peak = PeakKibibytes();
    if (PeakKibibytes() - first_peak > kMaxGrowthKibibytes) response.set_is_spent(true);
    if (!SendMessage(kChannelDescriptor, response)) break;
  }
  return 0;
}

}  // namespace sieve
