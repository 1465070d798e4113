#include "reports/merge.h"

#include <algorithm>
#include <bit>

#include "cases/text.h"
#include "reports/folder.h"

namespace sieve {
namespace {

void Add(Summary& total, const Summary& part) {
  total.cases += part.cases;
  total.steered += part.steered;
  total.seconds += part.seconds;
  for (const auto& [target, verdicts] : part.verdicts) {
    for (const auto& [verdict, count] : verdicts) total.verdicts[target][verdict] += count;
  }
  for (const auto& [name, yield] : part.mutators) {
    total.mutators[name].cases += yield.cases;
    total.mutators[name].novel += yield.novel;
  }
  for (const auto& [activity, seconds] : part.time) total.time[activity] += seconds;
  if (total.timeline.empty() || part.seconds > total.timeline.back().seconds)
    total.timeline = part.timeline;
}

std::vector<Finding> OneForEachFault(std::vector<Finding> all) {
  // The most general comes first, and then the smallest.
  std::ranges::stable_sort(all, {}, [](const Finding& finding) {
    const Trigger& trigger = finding.fingerprint.trigger;
    size_t size = trigger.size();
    for (const Condition& condition : trigger) size += std::popcount(condition.qualities);
    return std::pair(size, finding.instructions);
  });
  std::map<std::string, Finding> kept;
  for (Finding& finding : all) {
    Fingerprint& fingerprint = finding.fingerprint;
    auto same = std::ranges::find_if(kept, [&](const auto& entry) {
      return fingerprint.version >= 2 && Explains(entry.second, fingerprint);
    });
    if (same == kept.end() && kept.contains(finding.signature) && !fingerprint.trigger.empty()) {
      fingerprint.shares_cause = !fingerprint.cause.empty();
      finding.signature = SignatureOf(fingerprint);
    }
    if (same == kept.end()) same = kept.find(finding.signature);
    if (same == kept.end()) {
      kept.emplace(finding.signature, finding);
    } else {
      same->second.count += finding.count;
    }
  }
  return kept | std::views::values | std::ranges::to<std::vector>();
}

}  // namespace

Result<Merged> MergeFolders(std::span<const std::string> paths, const Known& known,
                            const Warn& warn) {
  std::map<std::filesystem::path, CampaignFolder> folders;
  for (const std::string& path : paths) {
    const std::vector<CampaignFolder> under = CampaignFolder::Under(path);
    if (under.empty())
      return Error(Format("{}: this is no folder that fuzz or triage wrote", path));
    for (const CampaignFolder& folder : under)
      folders.emplace(std::filesystem::canonical(folder.root()), folder);
  }
  Merged merged;
  std::vector<Finding> all;
  for (const auto& [path, folder] : folders) {
    const auto summary = folder.ReadSummary(warn);
    if (!summary) return Error(summary.error());
    if (*summary) Add(merged.summary, **summary);
    if (*summary && folders.size() == 1) merged.summary = **summary;
    const auto findings = folder.ReadFindings(warn);
    if (!findings) return Error(findings.error());
    all.append_range(*findings);
  }
  std::erase_if(all, [&](const Finding& finding) { return known.Mutes(finding); });
  merged.findings = OneForEachFault(std::move(all));
  merged.summary.suspects =
      std::ranges::count(merged.findings, Verdict::kSuspect, &Finding::verdict);
  merged.summary.findings = merged.findings.size() - merged.summary.suspects;
  return merged;
}

}  // namespace sieve
