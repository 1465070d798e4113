// Turns what a stage did into its result.

#ifndef TARGETS_DIAGNOSIS_H_
#define TARGETS_DIAGNOSIS_H_

#include <string>
#include <string_view>

#include "targets/worker.pb.h"

namespace sieve {

// The message is trimmed, and cut to a length that a person would read. Its last lines stay.
StageResult MakeResult(StageResult::Status status, std::string_view message);

// OK, with these bytes as the output. The tool says later what they are.
StageResult MakeOutput(std::string bytes);

// Where and why code in Rust panicked, in one line. Empty if nothing printed says so.
std::string PanicIn(std::string_view printed);

// CRASHED, with any assertion and frames that were printed. `cause` is "Segmentation fault", say.
StageResult DiagnoseCrash(std::string_view cause, std::string_view printed);

}  // namespace sieve

#endif  // TARGETS_DIAGNOSIS_H_
