#include "targets/drivers/driver.h"

#include "cases/text.h"
#include "targets/diagnosis.h"

namespace sieve {

void ThrowUnsupported(std::string message) {
  throw DriverFailure{StageResult::UNSUPPORTED, std::move(message)};
}

void CheckLimit(double amount, double limit, std::string_view name) {
  if (amount <= limit) return;
  ThrowUnsupported(Format("the case needs {:.0f}, and {} is {:.0f}", amount, name, limit));
}

Cleanups::~Cleanups() {
  for (const auto& undo : undos_ | std::views::reverse) undo();
}

Response AnswerWith(Driver& driver, const Request& request) {
  Response response;
  try {
    if (request.has_test_case()) {
      *response.mutable_result() = driver.Run(request);
    } else {
      for (DeviceInfo& device : driver.ListDevices()) *response.add_devices() = std::move(device);
    }
  } catch (const DriverFailure& failure) {
    *response.mutable_result() = MakeResult(failure.status, failure.message);
    // The only crash that an API reports.
    response.mutable_result()->set_lost_device(failure.status == StageResult::CRASHED);
    response.set_is_spent(response.result().lost_device());
  }
  return response;
}

}  // namespace sieve
