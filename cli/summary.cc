// What fuzz and report print at their end.

#include <algorithm>

#include "cases/text.h"
#include "cli/common.h"

namespace sieve {
namespace {

void SayCounts(const Summary& summary) {
  Say(Format("{} cases in {:.0f} s", summary.cases, summary.seconds));
  for (const auto& [target, verdicts] : summary.verdicts) {
    std::vector<std::string> counts;
    for (const std::string_view name : kVerdictNames) {
      const auto found = verdicts.find(std::string(name));
      if (found != verdicts.end()) counts.push_back(Format("{} {}", found->second, name));
    }
    Say(Format("  {}: {}", target, Join(counts, ", ")));
  }
  if (summary.steered != 0) Say(Format("  {} were steered round known faults", summary.steered));
  std::vector<std::string> times;
  times.reserve(summary.time.size());
  for (const auto& [activity, seconds] : summary.time)
    times.push_back(Format("{} {:.0f} s", activity, seconds));
  if (!times.empty()) Say("CPU time: " + Join(times, ", "));
}

void SayFinding(const Finding& finding) {
  const Tone tone = Fails(finding, {})                     ? Tone::kBad
                    : finding.standing == Standing::kFixed ? Tone::kGood
                                                           : Tone::kNeutral;
  const bool is_compared = finding.standing != Standing::kNotCompared;
  const std::string label = is_compared ? Format("{:>11}", StandingName(finding.standing))
                                        : Format("{:>6}x", finding.count);
  const std::string indent(label.size() + 2, ' ');
  SayLabelled(label, tone, "  " + finding.signature);
  Say(indent + finding.path);
  if (!finding.seed_file.empty()) Say(indent + "from the seed " + finding.seed_file);
  if (finding.old_release != 0) Say(Format("{}in a release of {}", indent, finding.old_release));
  if (finding.is_opt_in) Say(indent + "in a pass that neither -O nor -Os runs");
  if (!finding.IsNews()) Say(indent + finding.standing_reason);
}

void SayComparison(std::vector<Finding> findings) {
  std::ranges::stable_sort(findings, {}, &Finding::standing);
  std::vector<std::string> counts;
  for (const Standing standing :
       {Standing::kNew, Standing::kStillThere, Standing::kFixed, Standing::kNotSeen}) {
    counts.push_back(Format("{} {}", std::ranges::count(findings, standing, &Finding::standing),
                            StandingName(standing)));
  }
  Say("Against the baseline: " + Join(counts, ", "));
  std::ranges::for_each(findings, SayFinding);
}

bool HasFailure(const std::vector<Finding>& findings, const Summary& summary,
                const FailOn& fail_on) {
  // The counts of the other verdicts include what is muted.
  const auto was_met = [&](Verdict verdict) {
    return !IsBlamed(verdict) && std::ranges::any_of(summary.verdicts, [&](const auto& target) {
      return target.second.contains(std::string(VerdictName(verdict)));
    });
  };
  return std::ranges::any_of(fail_on, was_met) ||
         std::ranges::any_of(findings,
                             [&](const Finding& finding) { return Fails(finding, fail_on); });
}

}  // namespace

int SayFindings(const std::vector<Finding>& findings, const Summary& summary,
                const Arguments& arguments) {
  const int status =
      HasFailure(findings, summary, FailOnOf(arguments)) ? kExitFindings : kExitClean;
  if (arguments.json) {
    for (const Finding& finding : findings) Say(JsonLine(finding));
    Say(JsonLine(summary));
    return status;
  }
  // Triage's folders and a bare replay have no campaign.
  if (summary.seconds > 0) {
    SayCounts(summary);
    Say("");
  }
  std::vector<Finding> proven;
  std::vector<Finding> suspects;
  for (const Finding& finding : findings)
    (IsFinding(finding.verdict) ? proven : suspects).push_back(finding);
  std::ranges::stable_sort(proven, ComesFirst);
  std::ranges::stable_sort(suspects, ComesFirst);
  if (!findings.empty() && findings[0].standing != Standing::kNotCompared) {
    SayComparison(proven);
  } else {
    Say(Format("{} distinct finding{}", proven.size(), proven.size() == 1 ? "" : "s"));
    std::ranges::for_each(proven, SayFinding);
  }
  if (!suspects.empty()) {
    Say(Format("\n{} suspect{}, likely but not proven", suspects.size(),
               suspects.size() == 1 ? "" : "s"));
    std::ranges::for_each(suspects, SayFinding);
  }
  return status;
}

}  // namespace sieve
