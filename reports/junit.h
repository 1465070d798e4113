#ifndef REPORTS_JUNIT_H_
#define REPORTS_JUNIT_H_

#include <span>
#include <string>

#include "reports/records.h"

namespace sieve {

// A suite for each target. Findings fail, bad input is an error, and what is known or cannot be
// judged is skipped. No two tests of a suite share a name.
std::string JunitText(std::span<const Outcome> outcomes);

// A test for each finding, and one that passes for each target without news.
std::string JunitText(std::span<const Finding> findings, const Summary& summary);

}  // namespace sieve

#endif  // REPORTS_JUNIT_H_
