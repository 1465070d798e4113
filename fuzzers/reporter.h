// What becomes of a libFuzzer target's finding: it is muted, kept in a folder, or ends the run.

#ifndef FUZZERS_REPORTER_H_
#define FUZZERS_REPORTER_H_

#include <ctime>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "fuzzers/known_faults.h"

namespace sieve {

class Reporter {
 public:
  // The fuzzer must outlive this.
  explicit Reporter(CaseFuzzer& fuzzer) : fuzzer_(fuzzer), faults_(fuzzer) {}

  // Takes a file of signatures, a stored case that names its target, or a folder of such cases.
  Result<> Mute(const std::filesystem::path& path);
  // From now on a new fault is reduced into the folder, and is known from then on.
  void KeepIn(std::filesystem::path folder) { folder_ = std::move(folder); }

  // Whether a fault that has not been isolated is plainly a known one.
  bool MutesAtSight(const Fault& fault);
  // Takes an input with the result of Test, which has a finding. Returns only if the run goes on.
  void Report(std::string_view input, CaseFuzzer::Tested tested);

 private:
  void SayMuted(const std::string& name);
  void Keep(KnownFaults::Identified found);
  void Examine(std::string_view input, CaseFuzzer::Tested tested);

  CaseFuzzer& fuzzer_;
  KnownSignatures signatures_;
  KnownFaults faults_;
  std::optional<std::filesystem::path> folder_;
  std::set<std::string> told_;
  // The CPU time that Report has taken.
  std::clock_t examining_ = 0;
};

}  // namespace sieve

#endif  // FUZZERS_REPORTER_H_
