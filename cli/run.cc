#include "campaign/evidence.h"
#include "campaign/shrink.h"
#include "cli/judge_files.h"

namespace sieve {
namespace {

constexpr double kReductionSeconds = 20;

}  // namespace

int RunCommand(const Arguments& arguments) {
  const auto sign = [&](const Failure& failure, Workers& workers, Outcome& outcome) {
    // A signature can take a reduction, so it is worked out only for those who read it.
    if (!arguments.json && arguments.known.empty()) return;
    const bool is_hang = failure.ruling.verdict == Verdict::kHang;
    Failure isolated = is_hang ? failure : Isolate(failure, workers);
    if (!is_hang && KeyOf(SymptomOf(isolated.ruling, workers)).empty()) {
      isolated = Shrink(std::move(isolated), {&workers, 1},
                        {.deadline = DeadlineAfter(kReductionSeconds)});
    }
    outcome.signature = SignatureOf(isolated, workers);
  };
  return JudgeFiles(arguments, {.investigate = sign});
}

}  // namespace sieve
