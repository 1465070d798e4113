#ifndef REPORTS_SARIF_H_
#define REPORTS_SARIF_H_

#include <span>
#include <string>

#include "reports/records.h"

namespace sieve {

// SARIF 2.1.0: a rule for each verdict, and a result for each finding, whose fingerprint depends on
// its signature alone. Files are named from the current folder.
std::string SarifText(std::span<const Finding> findings);

}  // namespace sieve

#endif  // REPORTS_SARIF_H_
