#ifndef REPORTS_JUNIT_H_
#define REPORTS_JUNIT_H_

#include <span>
#include <string>

#include "reports/records.h"

namespace sieve {

// A suite for each target. Findings fail, bad input is an error, and what is known or cannot be
// judged is skipped. Names are unique.
std::string JunitText(std::span<const Outcome> outcomes);

}  // namespace sieve

#endif  // REPORTS_JUNIT_H_
