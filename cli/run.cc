#include "cli/judge_files.h"
#include "triage/evidence.h"
#include "triage/isolate.h"
#include "triage/shrink.h"

namespace sieve {
namespace {

constexpr double kReductionSeconds = 20;

}  // namespace

decltype(FileHooks::investigate) SignFor(const Arguments& arguments) {
  return [&](const Fault& fault, Workers& workers, Row& row) {
    // A signature can take a reduction, so it is worked out only for those who read it.
    if (!arguments.json && arguments.known.empty()) return;
    const bool is_hang = fault.judgement.verdict == Verdict::kHang;
    Fault isolated = is_hang ? fault : Isolate(fault, workers);
    if (!is_hang && isolated.cause.empty()) {
      isolated = Shrink(std::move(isolated), {&workers, 1},
                        {.deadline = DeadlineAfter(kReductionSeconds)});
    }
    row.fingerprint = WholeFingerprintOf(isolated, workers);
  };
}

int RunCommand(const Arguments& arguments) {
  return JudgeFiles(arguments, {.investigate = SignFor(arguments)});
}

}  // namespace sieve
