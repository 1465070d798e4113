#include "cli/capture_summary.h"

#include "cases/strings.h"
#include "cases/text.h"
#include "cli/common.h"

namespace sieve {
namespace {

void SayPipeline(const CaptureSummary::Pipeline& pipeline) {
  const CaptureSummary::Dispatch* gravest = pipeline.Gravest();
  if (gravest == nullptr) return;
  uint64_t written = 0;
  uint64_t compared = 0;
  for (const CaptureSummary::Dispatch& dispatch : pipeline.dispatches) {
    written += dispatch.judgement.written;
    compared += dispatch.judgement.compared;
  }
  const Verdict verdict = gravest->judgement.verdict;
  const std::string& detail = gravest->judgement.detail;
  const Tone tone = verdict == Verdict::kPass ? Tone::kGood
                    : IsBad(verdict)          ? Tone::kBad
                                              : Tone::kNeutral;
  const size_t count = pipeline.dispatches.size();
  SayLabelled(Format("{:<14}", VerdictName(verdict)), tone,
              Format(" {}: {} dispatch{}, {} of {} bytes compared{}", pipeline.name, count,
                     count == 1 ? "" : "es", compared, written,
                     tone == Tone::kNeutral ? "; " + detail.substr(0, detail.find('\n')) : ""));
}

void SayWhoseFault(const std::string& path, const Judgement& judgement) {
  Say("\nThe first bad dispatch is " + path);
  for (const std::string_view line : SplitAt(judgement.detail, '\n')) Say(Format("    {}", line));
  if (!IsBlamed(judgement.verdict))
    return Say("  The bug is the application's: its shader breaks the rule above.");
  Say(judgement.verdict == Verdict::kWrongResult
          ? "  The bug is in the driver."
          : "  The suspect is the driver, but that is not proven.");
  Say(Format(
      "  To reduce it on this machine's device: spirv-sieve triage {} -t vulkan --out report",
      ShellQuote(path)));
}

}  // namespace

void SayCapture(const CaptureSummary& summary, bool is_beside_json) {
  const auto say = is_beside_json ? Tell : Say;
  for (const CaptureSummary::Pipeline& pipeline : summary.pipelines) {
    if (!is_beside_json) SayPipeline(pipeline);
    for (const std::string& obstacle : pipeline.obstacles)
      say(Format("{:<14} {}: {}", "skipped", pipeline.name, obstacle));
    if (pipeline.unbuilt_file.empty()) continue;
    say(Format(
        "{:<14} {}: the application ended while the driver built it. Try: spirv-sieve triage {}{} "
        "-t vulkan",
        "unfinished", pipeline.name, ShellQuote((summary.folder / pipeline.unbuilt_file).string()),
        pipeline.unbuilt_flags));
  }
  if (const CaptureSummary::Dispatch* bad = summary.FirstBad(); bad && !is_beside_json)
    SayWhoseFault(summary.folder / bad->file, bad->judgement);
  say(Format("\nThe application {}.", summary.ending));
}

}  // namespace sieve
