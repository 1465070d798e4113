#include "campaign/replay.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "cases/text.h"
#include "formats/read.h"
#include "judge/judge.h"
#include "targets/trust.h"
#include "triage/isolate.h"

namespace sieve {
namespace {

// The release's program or device, with the stored flags. Nothing if the release lacks that tool.
std::optional<Stage> Counterpart(const Flags& stored, const Target& release, bool is_trusted,
                                 Workers& workers) {
  const Tool* tool = stored.empty() ? nullptr : ToolNamedBy(stored);
  const Flags flags(stored.begin() + (stored.empty() ? 0 : 1), stored.end());
  for (const Stage& stage : release.stages) {
    if (&ToolOf(stage) != tool) continue;
    if (IsBackEnd(stage)) return stage;
    if (stage.tool().empty() && ToolName(stage) != std::filesystem::path(stored[0]).filename())
      continue;
    // A stranger's flags could make a program write anywhere, unless our library takes them too.
    const bool are_harmless =
        is_trusted || stage.program().empty() ||
        (IsBuiltIn(*tool) &&
         workers.Compile(MakeStage(*tool, flags), {}).status() != StageResult::MISUSED);
    return are_harmless ? WithFlags(stage, flags) : stage;
  }
  return std::nullopt;
}

// This works on the words, since the stored programs may be gone, and would then not parse.
Result<Target> OnRelease(std::string_view stored, const Target& release, bool is_trusted,
                         Workers& workers) {
  const Result<std::vector<Flags>> stages = SplitTarget(stored);
  if (!stages) return Error(stages.error());
  is_trusted |= IsVouchedFor(stored);
  std::vector<std::string> texts;
  for (const Flags& words : *stages) {
    if (const std::optional<Stage> stage =
            Counterpart(WithoutVariables(words), release, is_trusted, workers)) {
      texts.push_back(StageText(*stage));
      continue;
    }
    texts.push_back(Join(words | std::views::transform(ShellQuote), " "));
    if (Result<Target> kept = ParseStoredTarget(texts.back(), is_trusted); !kept) return kept;
  }
  return ParseTarget(Join(texts, " | "));
}

const NamedTarget* ReleaseFor(const Finding& finding, std::span<const NamedTarget> releases,
                              Workers& workers) {
  const auto has_tool = [&](const NamedTarget& release) {
    return std::ranges::any_of(release.target.stages, [&](const Stage& stage) {
      return ToolTitle(FingerprintOf(stage, workers)) == ToolTitle(finding.fingerprint);
    });
  };
  // A compiler may be implied, but a back end's name may mean another device on this machine.
  const auto same = std::ranges::find(releases, finding.target, &NamedTarget::name);
  if (same != releases.end() && (finding.fingerprint.device.empty() || has_tool(*same)))
    return &*same;
  const auto other = std::ranges::find_if(releases, has_tool);
  return other != releases.end() ? &*other : nullptr;
}

std::pair<Standing, std::string> Replay(const Finding& finding,
                                        std::span<const NamedTarget> releases, bool trusts_targets,
                                        Workers& workers) {
  const NamedTarget* release = ReleaseFor(finding, releases, workers);
  if (release == nullptr) {
    return {Standing::kNotSeen,
            Format("No target that can run here has {}.", ToolTitle(finding.fingerprint))};
  }
  const Result<Case> test_case = ReadCase(std::filesystem::path(finding.path) / "case.textproto");
  const Result<Target> target = test_case.and_then([&](const Case& read) {
    return OnRelease(read.target(), release->target, trusts_targets, workers);
  });
  if (!target) return {Standing::kNotSeen, "It cannot be replayed: " + target.error()};

  const Trial trial = Judge(*test_case, *target, workers);
  const std::string said =
      Format("Replayed on {}: {}", TargetText(*target), VerdictName(trial.verdict));
  if (trial.fault) return {Standing::kStillThere, said + "."};
  // A reduced crash seldom writes anything, and needs no comparison to be gone.
  const bool needs_values = finding.verdict == Verdict::kWrongResult ||
                            finding.verdict == Verdict::kSuspect ||
                            finding.verdict == Verdict::kIntroducesUndefined;
  const bool is_gone = trial.verdict == Verdict::kPass || (!needs_values && trial.outputs);
  if (!is_gone) return {Standing::kNotSeen, said + ": " + trial.detail};
  if (finding.failed_reruns < finding.reruns)
    return {Standing::kNotSeen, said + ", but it did not always fail before."};
  return {Standing::kFixed, said + "."};
}

}  // namespace

std::vector<Finding> CompareFindings(std::vector<Finding> current,
                                     std::span<const Finding> baseline,
                                     std::span<const NamedTarget> releases, bool trusts_targets,
                                     Workers& workers) {
  std::set<const Finding*> found_again;
  for (Finding& finding : current) {
    bool is_old = false;
    for (const Finding& old : baseline) {
      if (!Explains(old, finding.fingerprint) && !Explains(finding, old.fingerprint)) continue;
      found_again.insert(&old);
      is_old = true;
    }
    finding.standing = is_old ? Standing::kStillThere : Standing::kNew;
    finding.standing_reason = is_old ? "Both campaigns found it." : "The baseline lacks it.";
  }
  for (const Finding& finding : baseline) {
    if (found_again.contains(&finding)) continue;
    Finding& replayed = current.emplace_back(finding);
    std::tie(replayed.standing, replayed.standing_reason) =
        Replay(finding, releases, trusts_targets, workers);
  }
  std::ranges::sort(current, {}, &Finding::signature);
  return current;
}

void DropFixed(Known& known, std::span<const NamedTarget> releases, bool trusts_targets,
               const WorkerOptions& options, const Notify& notify) {
  Workers workers(options);
  Workers impatient(Impatient(options));
  std::erase_if(known.findings, [&](const Finding& finding) {
    std::vector<NamedTarget> tried(releases.begin(), releases.end());
    if (releases.empty()) {
      if (const Result<Target> own = ParseStoredTarget(finding.target, trusts_targets))
        tried.push_back({finding.target, *own});
    }
    const auto [standing, reason] = Replay(finding, tried, trusts_targets,
                                           finding.verdict == Verdict::kHang ? impatient : workers);
    if (standing == Standing::kFixed)
      notify(Format("The known finding {} has lapsed. {}", finding.path, reason));
    return standing == Standing::kFixed;
  });
}

}  // namespace sieve
