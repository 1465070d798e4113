// What is stored and printed about findings, campaigns and single verdicts. docs/stored-files.md
// describes the JSON. Fields may be added to it, and never removed or changed.

#ifndef REPORTS_RECORDS_H_
#define REPORTS_RECORDS_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cases/result.h"
#include "oracles/fingerprint.h"
#include "oracles/verdict.h"

namespace sieve {

// How a finding stands against an earlier campaign.
enum class Standing : uint8_t { kNotCompared, kNew, kStillThere, kFixed, kNotSeen };

constexpr std::string_view StandingName(Standing standing) {
  constexpr std::array<std::string_view, 5> kNames = {"", "new", "still-there", "fixed",
                                                      "not-seen"};
  return kNames[static_cast<size_t>(standing)];
}

struct Finding {
  // The fingerprint's title, as it was first stored.
  std::string signature;
  Fingerprint fingerprint;
  // A suspect is stored as a finding is.
  Verdict verdict = Verdict::kPass;
  // As the user named it, and cut down to what shows the fault on the reduced case.
  std::string target;
  std::string minimal_target;
  // The fingerprint's CulpritTitle, and the names of all that the reduced case needs.
  std::string culprit;
  std::vector<std::string> needs;
  std::string detail;
  // The user's seed that the case was made from, if any.
  std::string seed_file;
  // Whether the blamed pass is one that neither -O nor -Os runs.
  bool is_opt_in = false;
  // The year of the blamed program's or driver's release, if that is years old. Else zero.
  uint32_t old_release = 0;
  // What the proof lacks. Empty if the fault is proven.
  std::string unproven;
  std::set<std::string> assumes;
  uint64_t count = 1;
  std::vector<std::string> versions;
  // The stock program's command line. Empty for a driver.
  std::string command;
  // Why the case is defined, or that this was not checked.
  std::string definedness;
  // In a new worker.
  uint32_t reruns = 0;
  uint32_t failed_reruns = 0;
  // Says so if the failure is flaky, or needs earlier cases.
  std::string caveat;
  // The verdict on the reduced case of each device, or of each release of the blamed compiler.
  std::map<std::string, std::string> agreement;
  // The module across the blamed pass, or the GLSL that SPIRV-Cross made of it.
  std::string diff;
  // Where GLSL for OpenGL numbers the bindings anew: its numbers, by the detail's names for them.
  std::map<std::string, uint32_t> glsl_bindings;
  // As in Judgement.
  uint64_t written = 0;
  uint64_t compared = 0;
  std::vector<Race> races;
  uint64_t instructions = 0;
  uint64_t original_instructions = 0;
  // Into the campaign.
  double seconds = 0;
  // Of its folder. Not stored.
  std::string path;
  // Set by a comparison, and not stored.
  Standing standing = Standing::kNotCompared;
  std::string standing_reason;

  bool IsNews() const { return standing <= Standing::kNew; }
};

struct Summary {
  struct Yield {
    uint64_t cases = 0;
    // Those that showed a new feature or a new kind of failure.
    uint64_t novel = 0;
  };
  struct Sample {
    double seconds = 0;
    uint64_t cases = 0;
    uint64_t features = 0;
    uint64_t findings = 0;
    // The cases that failed for a fault that had been met before.
    uint64_t repeats = 0;
  };

  uint64_t seed = 0;
  // How often the campaign has been resumed.
  uint64_t resumptions = 0;
  uint64_t cases = 0;
  double seconds = 0;
  uint64_t findings = 0;
  uint64_t suspects = 0;
  // A hash of all cases, in order.
  uint64_t digest = 0;
  // By target, then by verdict.
  std::map<std::string, std::map<std::string, uint64_t>> verdicts;
  std::map<std::string, Yield> mutators;
  // CPU seconds over all jobs and their workers, by activity.
  std::map<std::string, double> time;
  std::vector<Sample> timeline;
  // The cases that were changed or drawn again to avoid a known fault.
  uint64_t steered = 0;
};

// What is printed of one case on one target.
struct Row {
  std::string path;
  std::string target;
  Judgement judgement;
  // As in Trial.
  bool is_complete = false;
  std::optional<bool> expectations_held;
  // Worked out only for those who read the signature.
  std::optional<Fingerprint> fingerprint;
  // Whether --known lists the fault.
  bool is_known = false;
  // For --show: each binding's bytes, and DebugPrintf's lines.
  std::optional<std::map<std::string, std::string>> buffers;
  std::vector<std::string> printed;
  // From triage.
  std::optional<Finding> finding;
};

// The verdicts that --fail-on adds to those that fail a job.
using FailOn = std::set<Verdict>;

// Whether it makes the exit status 1, and a failure in JUnit.
bool Fails(const Row& row, const FailOn& fail_on);
bool Fails(const Finding& finding, const FailOn& fail_on);

// Whether the first matters to more people: the newer release, then the pass that runs unasked.
bool ComesFirst(const Finding& first, const Finding& second);

std::optional<Verdict> ParseVerdict(std::string_view name);

// The stored forms.
std::string FindingJson(const Finding& finding);
std::string SummaryJson(const Summary& summary);
Result<Finding> ParseFinding(std::string_view json);
Result<Summary> ParseSummary(std::string_view json);

// The lines of --json, without their ends.
std::string JsonLine(const Finding& finding);
std::string JsonLine(const Summary& summary);
std::string JsonLine(const Row& row);
std::string JsonLine(const std::map<std::string, std::string>& fields);

}  // namespace sieve

#endif  // REPORTS_RECORDS_H_
