// The commands. Each returns the exit status.

#ifndef CLI_COMMANDS_H_
#define CLI_COMMANDS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/preprocessing.h"

namespace sieve {

inline constexpr int kExitClean = 0;
inline constexpr int kExitFindings = 1;
inline constexpr int kExitBadInput = 2;

// The flags of all commands; main.cc says which takes which, and what they mean.
struct Arguments {
  std::vector<std::string> paths;
  std::vector<std::string> targets;
  std::vector<std::string> command;
  std::vector<std::string> baselines;
  std::vector<std::string> fail_on;
  std::string out;
  std::string known;
  std::string junit;
  std::string html;
  std::string sarif;
  std::string format = "amber";
  bool json = false;
  bool show = false;
  bool trusts_targets = false;
  uint32_t jobs = 1;
  // Whether the user gave them.
  bool has_jobs = false;
  uint32_t reruns = 5;
  std::optional<double> seconds;
  std::optional<double> timeout;
  std::optional<uint64_t> cases;
  std::optional<uint64_t> seed;
  uint32_t instructions = 0;
  std::optional<uint32_t> program_percent;
  std::string shard;
  std::string only;
  uint32_t first = 3;
  uint64_t budget_bytes = 1 << 30;

  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> push;
  std::vector<std::string> specializations;
  std::vector<uint32_t> image_size;
  std::vector<uint32_t> dispatch;
  uint32_t subgroup_size = 0;
  std::string environment;
  Preprocessing preprocessing;
};

int TargetsCommand(const Arguments& arguments);
int RunCommand(const Arguments& arguments);
int TriageCommand(const Arguments& arguments);
int FuzzCommand(const Arguments& arguments);
int GenerateCommand(const Arguments& arguments);
int ReduceCommand(const Arguments& arguments);
int ConvertCommand(const Arguments& arguments);
int CaptureCommand(const Arguments& arguments);
int ReportCommand(const Arguments& arguments);

// The status of a command, unless what it printed was lost.
int WithCheckedOutput(const std::function<int()>& command);

// Ours, and each built-in compiler's.
std::string VersionText();

}  // namespace sieve

#endif  // CLI_COMMANDS_H_
