#include "cases/text.h"
#include "cli/common.h"
#include "formats/files.h"
#include "reports/junit.h"
#include "reports/merge.h"

namespace sieve {

int ReportCommand(const Arguments& arguments) {
  const auto known = KnownSignatures(arguments);
  if (!known) return Fail(known.error());
  Result<Merged> merged = MergeFolders(arguments.paths, *known);
  if (!merged) return Fail(merged.error());
  if (!arguments.junit.empty()) {
    std::vector<Outcome> outcomes;
    for (const Finding& finding : merged->findings) {
      outcomes.push_back({finding.signature, finding.target, {finding.verdict, finding.detail}});
    }
    if (auto written = WriteFile(arguments.junit, JunitText(outcomes)); !written)
      return Fail(written.error());
  }
  return SayFindings(merged->findings, merged->summary, arguments.json);
}

}  // namespace sieve
