// The transport: takes a request to the process that holds a stage, so that a crash, a hang or a
// runaway allocation costs one case. targets/devices.h and targets/front_end.h build on it.

#ifndef TARGETS_WORKERS_H_
#define TARGETS_WORKERS_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cases/result.h"
#include "targets/artifacts.h"
#include "targets/tool.h"

namespace sieve {

class Worker;

struct WorkerOptions {
  // Time spent running or asleep, never time spent waiting for a core.
  double compiler_seconds = 10;
  double driver_seconds = 30;
  // Set where the user gave those. Otherwise a larger input gets more.
  bool is_limit_fixed = false;
  uint64_t memory_bytes = 4ULL << 30;
  // Runs drivers under their API's validation layer; a message from it makes the result MISUSED.
  bool validate_vulkan = false;
  // While it holds, slow stages get one more second in all, and then throw Abandoned.
  std::function<bool()> should_stop;
  // Where one is set, it answers in this process in place of a worker, with no limits, and a crash
  // is the caller's. Coverage-guided fuzzers need that.
  Response (*compilers)(const Request&) = nullptr;
  Response (*driver)(const Request&) = nullptr;
  // A driver is not started again after each crash. What it answers then may be due to the crash,
  // so this is only for searches whose result is confirmed by other workers.
  bool drivers_outlive_crashes = false;
};

// CPU seconds so far.
struct WorkerTime {
  double under_test = 0;
  double validating = 0;
};

// One for each thread. Workers start on first use and after each failure, and end with this object
// or with the process.
class Workers {
 public:
  explicit Workers(const WorkerOptions& options = {});
  Workers(Workers&&) noexcept;
  ~Workers();

  const WorkerOptions& options() const { return options_; }
  const WorkerTime& time() const { return time_; }

  // Runs a compiler or a validator, with CompleteFlags. SPIR-V for a compiler must be valid.
  StageResult Compile(const Stage& stage, const Artifact& input);

  // The built-in validator, with every layout feature that the Vulkan back end enables.
  StageResult Validate(const Artifact& spirv, const Flags& relaxations = {});
  StageResult Validate(const Module& module, const Flags& relaxations = {}) {
    return Validate(SpirvArtifact(module), relaxations);
  }

  // Of a compiler or a validator, in one line: "SPIRV-Tools v2026.2". Empty if it has none to give.
  std::string Version(const Stage& stage);

  // What the stage's program prints for one flag.
  std::string Printed(const Stage& stage, std::string_view flag) const;

  // The stage's Tool::Words, with each macro replaced by the passes that it stands for in that
  // release.
  Result<Flags> ExpandPasses(const Stage& stage);

  // Asks the worker that has loaded a set of the back end's drivers (drivers/driver_sets.h), with
  // the stage's variables and where its flags say.
  Response AskDriver(const Stage& back_end, const std::string& drivers, const Request& request);
  void EndDriver(const Stage& back_end, const std::string& drivers);

 private:
  Response Ask(const Stage& stage, const Flags& command, const Request& request, double seconds);
  Response AskCompiler(const Request& request);
  Flags DriverCommand(const Stage& back_end, const std::string& drivers) const;

  WorkerOptions options_;
  WorkerTime time_;
  // By their commands, variables and routes.
  std::map<Flags, std::unique_ptr<Worker>> processes_;
};

}  // namespace sieve

#endif  // TARGETS_WORKERS_H_
