// What the Vulkan and GL back ends have in common. All of this runs in the caller's process.

#ifndef TARGETS_DRIVERS_DRIVER_H_
#define TARGETS_DRIVERS_DRIVER_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "targets/worker.pb.h"

namespace sieve {

// Any driver call can end a run, so the back ends throw this, and AnswerWith catches it.
struct DriverFailure {
  StageResult::Status status;
  std::string message;
};

[[noreturn]] void ThrowUnsupported(std::string message);
// Throws unless the amount is within the device's limit, which `name` names.
void CheckLimit(double amount, double limit, std::string_view name);

// Undoes things in reverse order when it is destroyed.
class Cleanups {
 public:
  Cleanups() = default;
  Cleanups(const Cleanups&) = delete;
  ~Cleanups();

  void Add(std::function<void()> undo) { undos_.push_back(std::move(undo)); }

 private:
  std::vector<std::function<void()>> undos_;
};

class Driver {
 public:
  virtual ~Driver() = default;

  virtual std::vector<DeviceInfo> ListDevices() = 0;
  // The request has a case, and its device is a place in that list.
  virtual StageResult Run(const Request& request) = 0;
};

// With `validate`, a message from the validation layer fails the run as MISUSED.
std::unique_ptr<Driver> MakeVulkanDriver(bool validate);
std::unique_ptr<Driver> MakeGlDriver(bool is_es);

Response AnswerWith(Driver& driver, const Request& request);

}  // namespace sieve

#endif  // TARGETS_DRIVERS_DRIVER_H_
