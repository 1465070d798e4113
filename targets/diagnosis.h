// Tells from what a tool printed whether it failed, was misused, or met a documented limit.

#ifndef TARGETS_DIAGNOSIS_H_
#define TARGETS_DIAGNOSIS_H_

#include <string_view>

#include "targets/worker.pb.h"

namespace sieve {

// The message is trimmed, and cut to a length that a person would read.
StageResult MakeResult(StageResult::Status status, std::string_view message);

// For a compiler or validator that reported an error: REFUSED, UNSUPPORTED or MISUSED.
StageResult DiagnoseRefusal(const Stage& stage, std::string_view printed);

// For one that reported none: OK with the output, unless the output itself says otherwise.
StageResult DiagnoseOutput(const Stage& stage, const Artifact& input, std::string output);

// CRASHED, with any assertion and frames that were printed. `cause` is "Segmentation fault", say.
StageResult DiagnoseCrash(std::string_view cause, std::string_view printed);

}  // namespace sieve

#endif  // TARGETS_DIAGNOSIS_H_
