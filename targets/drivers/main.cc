// sieve-driver-worker: runs cases on Vulkan and GL drivers for spirv-sieve. It links no compiler,
// so a driver's own copy of one cannot clash with ours.

#include <unistd.h>

#include <cstdio>

#include "targets/drivers/driver.h"
#include "targets/drivers/driver_sets.h"
#include "targets/process/channel.h"
#include "targets/process/relay.h"

int main(int count, char** arguments) {
  if (count == 2 && arguments[1] == sieve::kRelayFlag) return sieve::ServeAsRelay();
  if (count != 4) {
    std::fputs("This program is started by spirv-sieve, and does nothing by itself.\n", stderr);
    return 2;
  }
  const std::string_view api = arguments[1];
  std::unique_ptr<sieve::Driver> driver;
  if (api == "vulkan") {
    sieve::SelectVulkanDrivers(arguments[2]);
    driver = sieve::MakeVulkanDriver(std::string_view(arguments[3]) == "validate");
  } else {
    sieve::SelectGlDrivers(arguments[2]);
    driver = sieve::MakeGlDriver(api == "gles");
  }
  // A driver's own clean-up could only hang or crash.
  _exit(sieve::ServeRequests(
      [&](const sieve::Request& request) { return sieve::AnswerWith(*driver, request); }));
}
