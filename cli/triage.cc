#include <mutex>

#include "cases/strings.h"
#include "cases/text.h"
#include "cli/judge_files.h"
#include "reference/assumptions.h"
#include "reports/html.h"
#include "reports/merge.h"
#include "triage/evidence.h"
#include "triage/isolate.h"
#include "triage/narrow.h"

namespace sieve {
namespace {

constexpr double kReductionSeconds = 120;

void Explain(const Row& row) {
  if (row.judgement.verdict == Verdict::kUndefined) {
    Say(row.judgement.assumes.contains(assumption::kSeededInputs)
            ? "  The shader breaks the rule above on these inputs, which were made up."
            : "  The bug is the shader's: it breaks the rule above.");
  }
  if (row.judgement.verdict == Verdict::kBadExpectation)
    Say("  The bug is the script's: the specification does not promise what it expects.");
  if (!row.finding) return;
  const Finding& finding = *row.finding;
  Say(finding.unproven.empty() ? Format("  The bug is in {}.", finding.culprit)
                               : Format("  The suspect is {}, but that is not proven. {}",
                                        finding.culprit, finding.unproven));
  Say("  Signature: " + finding.signature);
  Say(Format("  Reduced from {} to {} instructions, on which:", finding.original_instructions,
             finding.instructions));
  for (const std::string_view line : SplitAt(finding.detail, '\n')) Say(Format("    {}", line));
  Say(Format("  It fails in {} of {} reruns. {}", finding.failed_reruns, finding.reruns,
             finding.caveat));
  Say("  Is the shader to blame? " + finding.definedness);
  for (const auto& [device, verdict] : finding.agreement)
    Say(Format("    {:<14} {}", verdict, device));
  if (!finding.diff.empty()) Say("  What it made of the reduced module:");
  for (const std::string_view line : SplitAt(finding.diff, '\n')) Say(Format("    {}", line));
  if (!finding.path.empty()) Say(Format("  The report is {}/README.md", finding.path));
}

}  // namespace

int TriageCommand(const Arguments& arguments) {
  const CampaignFolder folder(arguments.out);
  if (!arguments.out.empty()) {
    if (const Result<> locked = folder.Lock(); !locked) return Fail(locked.error());
  }
  std::mutex mutex;
  std::optional<std::string> error;
  const auto investigate = [&](const Fault& fault, Workers& workers, Row& row) {
    const std::vector<Diagnosis> diagnoses =
        Diagnose(Isolate(Narrow(fault, workers), workers), {&workers, 1},
                 {.deadline = DeadlineAfter(arguments.seconds.value_or(kReductionSeconds))});
    Bundle bundle = GatherEvidence(fault, diagnoses.back(), row.target, arguments.reruns, workers);
    const std::scoped_lock lock(mutex);
    if (!arguments.out.empty()) {
      if (const Result<> written = folder.WriteFinding(bundle); !written) error = written.error();
    }
    row.fingerprint = bundle.finding.fingerprint;
    row.finding = std::move(bundle.finding);
  };
  const int status = JudgeFiles(arguments, {investigate, Explain});
  if (error) return Fail(*error);
  if (arguments.out.empty()) return status;
  const Result<> written =
      MergeFolders({&arguments.out, 1}, {}, Tell).and_then([&](const Merged& merged) {
        return FreshHtml(folder).Refresh(merged.findings, merged.summary);
      });
  return written ? status : Fail(written.error());
}

}  // namespace sieve
