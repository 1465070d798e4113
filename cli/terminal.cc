#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>

#include "cases/text.h"
#include "cli/common.h"
#include "reports/plain_text.h"

namespace sieve {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kLogEvery = std::chrono::seconds(10);

std::atomic<bool> is_interrupted = false;
bool has_status = false;

void WriteLine(std::FILE* stream, std::string_view line) {
  if (std::exchange(has_status, false)) std::fputs("\r\x1b[K", stderr);
  std::fputs((Printable(line) + "\n").c_str(), stream);
  std::fflush(stream);
}

}  // namespace

void Say(std::string_view line) { WriteLine(stdout, line); }
void Tell(std::string_view line) { WriteLine(stderr, line); }

void ShowStatus(std::string_view line) {
  static Clock::time_point logged = Clock::now();
  if (isatty(STDERR_FILENO) != 0) {
    std::fputs(Format("\r\x1b[K{}", line).c_str(), stderr);
    has_status = true;
  } else if (Clock::now() > logged + kLogEvery) {
    logged = Clock::now();
    Tell(line);
  }
}

int Fail(std::string_view error) {
  Tell(Format("spirv-sieve: {}", error));
  return kExitBadInput;
}

void CatchInterrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int) { is_interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool IsInterrupted() { return is_interrupted; }

int SayFindings(const std::vector<Finding>& findings, const Summary& summary, bool as_json) {
  const int status = findings.empty() ? kExitClean : kExitFindings;
  if (as_json) {
    for (const Finding& finding : findings) Say(JsonLine(finding));
    Say(JsonLine(summary));
    return status;
  }
  Say(Format("{} cases in {:.0f} s", summary.cases, summary.seconds));
  for (const auto& [target, verdicts] : summary.verdicts) {
    std::vector<std::string> counts;
    for (const std::string_view name : kVerdictNames) {
      const auto found = verdicts.find(std::string(name));
      if (found != verdicts.end()) counts.push_back(Format("{} {}", found->second, name));
    }
    Say(Format("  {}: {}", target, Join(counts, ", ")));
  }
  std::vector<std::string> times;
  for (const auto& [activity, seconds] : summary.time)
    times.push_back(Format("{} {:.0f} s", activity, seconds));
  if (!times.empty()) Say("CPU time: " + Join(times, ", "));
  Say(Format("\n{} distinct finding{}", findings.size(), findings.size() == 1 ? "" : "s"));
  for (const Finding& finding : findings)
    Say(Format("{:>6}x  {}\n         {}", finding.count, finding.signature, finding.path));
  return status;
}

}  // namespace sieve
