#include "cli/judge_files.h"
#include "triage/diagnose.h"
#include "triage/isolate.h"
#include "triage/narrow.h"

namespace sieve {
namespace {

constexpr double kReductionSeconds = 20;

}  // namespace

decltype(FileHooks::investigate) SignFor(const Arguments& arguments) {
  return [&](const Fault& fault, Workers& workers, Row& row) {
    // A signature can take a reduction, so it is worked out only for those who read it.
    if (!arguments.json && arguments.known.empty()) return;
    if (fault.judgement.verdict == Verdict::kHang) {
      row.fingerprint = WholeFingerprintOf(fault, workers);
      return;
    }
    Fault isolated = Isolate(Narrow(fault, workers), workers);
    // Beside a cause, the trigger only tells which of the known faults it is.
    row.fingerprint = !isolated.cause.empty() && arguments.known.empty()
                          ? FingerprintOf(isolated, workers)
                          : Diagnose(std::move(isolated), {&workers, 1},
                                     {.deadline = DeadlineAfter(kReductionSeconds)})
                                .back()
                                .fingerprint;
  };
}

int RunCommand(const Arguments& arguments) {
  return JudgeFiles(arguments, {.investigate = SignFor(arguments)});
}

}  // namespace sieve
