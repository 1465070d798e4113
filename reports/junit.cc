#include "reports/junit.h"

#include <map>
#include <set>

#include "cases/text.h"
#include "reports/plain_text.h"

namespace sieve {
namespace {

struct Suite {
  std::string cases;
  std::set<std::string> names;
  // By element; passes have none.
  std::map<std::string_view, int> counts;
  int tests = 0;
};

std::string_view ElementOf(const Outcome& outcome) {
  const Verdict verdict = outcome.judgement.verdict;
  if (verdict == Verdict::kPass) return "";
  if (verdict == Verdict::kInvalidInput || verdict == Verdict::kBadExpectation) return "error";
  return IsFinding(verdict) && !outcome.is_known ? "failure" : "skipped";
}

}  // namespace

std::string JunitText(std::span<const Outcome> outcomes) {
  std::map<std::string, Suite> suites;
  for (const Outcome& outcome : outcomes) {
    const std::string target = EscapeMarkup(outcome.target);
    Suite& suite = suites[target];
    std::string name = EscapeMarkup(outcome.path);
    for (int use = 2; !suite.names.insert(name).second; ++use)
      name = Format("{} ({})", EscapeMarkup(outcome.path), use);
    const std::string_view element = ElementOf(outcome);
    ++suite.tests;
    ++suite.counts[element];
    suite.cases += Format(R"(    <testcase classname="{}" name="{}">)", target, name);
    if (!element.empty()) {
      suite.cases +=
          Format(R"(<{0} message="{1}">{2}</{0}>)", element, VerdictName(outcome.judgement.verdict),
                 EscapeMarkup(outcome.judgement.detail));
    }
    suite.cases += "</testcase>\n";
  }
  std::string text =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"spirv-sieve\">\n";
  for (auto& [target, suite] : suites) {
    text += Format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}  "
        "</testsuite>\n",
        target, suite.tests, suite.counts["failure"], suite.counts["error"],
        suite.counts["skipped"], suite.cases);
  }
  return text + "</testsuites>\n";
}

std::string JunitText(std::span<const Finding> findings, const Summary& summary) {
  std::vector<Outcome> outcomes;
  std::set<std::string> failing;
  for (const Finding& finding : findings) {
    const Verdict verdict = finding.standing == Standing::kFixed ? Verdict::kPass : finding.verdict;
    outcomes.push_back({.path = finding.signature,
                        .target = finding.target,
                        .judgement = {verdict, finding.detail},
                        .is_known = !finding.IsNews()});
    if (finding.IsNews()) failing.insert(finding.target);
  }
  // CI systems take a file without tests for a broken job.
  for (const std::string& target : std::views::keys(summary.verdicts)) {
    if (!failing.contains(target)) outcomes.push_back({target + ": nothing new", target});
  }
  return JunitText(outcomes);
}

}  // namespace sieve
