#include "reports/junit.h"

#include <map>

#include "cases/text.h"
#include "reports/plain_text.h"

namespace sieve {
namespace {

struct Suite {
  std::string cases;
  std::map<std::string, int> names;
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
    if (const int uses = ++suite.names[name]; uses > 1) name += Format(" ({})", uses);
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

}  // namespace sieve
