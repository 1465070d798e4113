#include "triage/narrow.h"

#include "judge/judge.h"
#include "oracles/expectations.h"
#include "reducers/reduce.h"
#include "triage/experiment.h"

namespace sieve {

bool IsRecording(const Stage& stage) {
  return IsDriver(stage) && ToolOf(stage).facts().worker.empty();
}

Fault Narrow(Fault fault, Workers& workers) {
  if (fault.is_in_source || IsValidator(fault.blamed) || IsRecording(fault.blamed) ||
      fault.judgement.verdict == Verdict::kHang) {
    return fault;
  }
  Case start = fault.test_case;
  start.clear_recording();
  RemoveExpectations(start);
  std::optional<Fault> latest;
  const auto still_fails = [&](const Case& candidate) {
    Trial trial = Judge(candidate, fault.target, workers);
    const bool is_proven_now = fault.judgement.verdict == Verdict::kSuspect &&
                               trial.verdict == Verdict::kWrongResult &&
                               trial.fault->blamed.tool() == fault.blamed.tool();
    if (!is_proven_now && !FailsAlike(trial, fault)) return false;
    latest = std::move(trial.fault);
    return true;
  };
  const bool has_shrunk =
      Narrow(start, still_fails, ReferenceOptionsFor(start, fault.target, workers)).has_value();
  return has_shrunk ? *std::move(latest) : std::move(fault);
}

}  // namespace sieve
