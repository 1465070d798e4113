// What capture and report print of an application's dispatches.

#ifndef CLI_CAPTURE_SUMMARY_H_
#define CLI_CAPTURE_SUMMARY_H_

#include "reports/capture_summary.h"

namespace sieve {

// A line for each pipeline, and whose fault the first bad dispatch is. Beside JSON, only what
// its lines lack, on stderr.
void SayCapture(const CaptureSummary& summary, bool is_beside_json);

}  // namespace sieve

#endif  // CLI_CAPTURE_SUMMARY_H_
