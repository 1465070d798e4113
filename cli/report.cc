#include "campaign/replay.h"
#include "cli/capture_summary.h"
#include "cli/common.h"
#include "formats/files.h"
#include "reports/html.h"
#include "reports/junit.h"
#include "reports/merge.h"
#include "reports/sarif.h"
#include "targets/trust.h"

namespace sieve {
namespace {

// Those that -t names, or else those of the campaign that can run here.
Result<std::vector<NamedTarget>> ReleasesOf(const Arguments& arguments, const Summary& summary) {
  if (!arguments.targets.empty()) return TargetsOf(arguments);
  std::vector<NamedTarget> releases;
  for (const std::string& name : std::views::keys(summary.verdicts)) {
    const Result<Target> target = ParseStoredTarget(name, arguments.trusts_targets);
    target ? releases.push_back({name, *target}) : Tell("Leaving out the stored " + target.error());
  }
  return releases;
}

Result<Merged> Gather(const Arguments& arguments, std::span<const std::string> campaigns) {
  const auto known = KnownSignatures(arguments);
  if (!known) return Error(known.error());
  Result<Merged> merged = MergeFolders(campaigns, *known, Tell);
  if (!merged || arguments.baselines.empty()) return merged;
  const Result<Merged> baseline = MergeFolders(arguments.baselines, *known, Tell);
  if (!baseline) return baseline;
  const auto releases = ReleasesOf(arguments, merged->summary);
  if (!releases) return Error(releases.error());
  Workers workers(WorkerOptionsOf(arguments));
  merged->findings = CompareFindings(std::move(merged->findings), baseline->findings, *releases,
                                     arguments.trusts_targets, workers);
  return merged;
}

Result<> WriteReports(const Arguments& arguments, const Merged& merged,
                      const std::vector<CaptureSummary>& captures) {
  const auto& [findings, summary] = merged;
  Result<> written;
  if (!arguments.html.empty()) {
    written = WriteHtml(arguments.html, findings, summary,
                        {.folders = arguments.paths,
                         .baselines = arguments.baselines,
                         .releases = arguments.targets,
                         .captures = captures});
  }
  if (written && !arguments.sarif.empty())
    written = WriteFile(arguments.sarif, SarifText(findings));
  if (written && !arguments.junit.empty())
    written = WriteFile(arguments.junit, JunitText(findings, summary, FailOnOf(arguments)));
  return written;
}

bool HasFailure(const CaptureSummary& capture, const FailOn& fail_on) {
  return std::ranges::any_of(capture.pipelines, [&](const CaptureSummary::Pipeline& pipeline) {
    return std::ranges::any_of(pipeline.dispatches, [&](const CaptureSummary::Dispatch& one) {
      return Fails(Row{.judgement = one.judgement}, fail_on);
    });
  });
}

}  // namespace

int ReportCommand(const Arguments& arguments) {
  if (arguments.baselines.empty() && !arguments.targets.empty())
    return Fail("-t names the release to replay a --baseline on, and there is no --baseline");
  if (arguments.paths.empty() && arguments.targets.empty())
    return Fail("report needs a folder that fuzz, triage or capture wrote, or --baseline with -t");
  std::vector<std::string> campaigns;
  std::vector<CaptureSummary> captures;
  for (const std::string& path : arguments.paths) {
    if (!HoldsCaptureSummary(path)) {
      campaigns.push_back(path);
      continue;
    }
    Result<CaptureSummary> capture = ReadCaptureSummary(path);
    if (!capture) return Fail(capture.error());
    captures.push_back(*std::move(capture));
  }
  if (!captures.empty() && !(arguments.sarif.empty() && arguments.junit.empty()))
    return Fail(
        "a capture goes only into --html; for JUnit, use: run DIR -t recorded --junit FILE");
  const Result<Merged> merged = Gather(arguments, campaigns);
  if (!merged) return Fail(merged.error());
  if (const Result<> written = WriteReports(arguments, *merged, captures); !written)
    return Fail(written.error());
  int status = kExitClean;
  for (const CaptureSummary& capture : captures) {
    arguments.json ? Say(CaptureJson(capture)) : SayCapture(capture, false);
    if (HasFailure(capture, FailOnOf(arguments))) status = kExitFindings;
  }
  if (campaigns.empty() && arguments.baselines.empty()) return status;
  return std::max(status, SayFindings(merged->findings, merged->summary, arguments));
}

}  // namespace sieve
