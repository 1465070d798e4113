// What several commands need: their flags in the campaign's terms, and the terminal.

#ifndef CLI_COMMON_H_
#define CLI_COMMON_H_

#include <chrono>
#include <string_view>

#include "campaign/round.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "judge/inputs.h"
#include "reports/known.h"

namespace sieve {

// With no -t, the defaults.
Result<std::vector<NamedTarget>> TargetsOf(const Arguments& arguments);
// What --known names, but for the findings that no longer fail.
Result<Known> KnownSignatures(const Arguments& arguments);
FailOn FailOnOf(const Arguments& arguments);
WorkerOptions WorkerOptionsOf(const Arguments& arguments);
// Without seconds, never.
std::chrono::steady_clock::time_point DeadlineAfter(std::optional<double> seconds);

// Flags that the target leaves open, chosen by what the case's modules do.
Target ChooseFlagsFor(const Case& test_case, const Target& target, Workers& workers);

// A line on stdout, or on stderr. Control characters become text.
void Say(std::string_view line);
void Tell(std::string_view line);
// A line on stdout that starts with a label, which a terminal shows in colour unless NO_COLOR is
// set.
enum class Tone : uint8_t { kGood, kNeutral, kBad };
void SayLabelled(std::string_view label, Tone tone, std::string_view rest);
// On a terminal, a line on stderr that the next one replaces; in a log, a plain line now and then.
void ShowStatus(std::string_view line);
// Tells the error, and returns the exit status.
int Fail(std::string_view error);

// From here on, a first Ctrl-C, or any SIGTERM, only sets the flag.
void CatchInterrupts();
bool IsInterrupted();

// For fuzz and report. Returns the exit status.
int SayFindings(const std::vector<Finding>& findings, const Summary& summary,
                const Arguments& arguments);

}  // namespace sieve

#endif  // CLI_COMMON_H_
