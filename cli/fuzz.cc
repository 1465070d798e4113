#include "campaign/campaign.h"
#include "cases/strings.h"
#include "cases/text.h"
#include "cli/common.h"

namespace sieve {
namespace {

Result<std::optional<Shard>> ShardOf(const std::string& text) {
  if (text.empty()) return std::nullopt;
  const std::vector<std::string_view> parts = SplitAt(text, '/');
  const std::optional<uint32_t> index = parts.size() == 2 ? ParseUnsigned(parts[0]) : std::nullopt;
  const uint32_t count = index ? ParseUnsigned(parts[1]).value_or(0) : 0;
  if (!index || count < std::max(*index, 1U))
    return Error(Format("--shard takes I/N, as in 0/8, not '{}'", text));
  return Shard{*index, count};
}

std::string StatusText(const Arguments& arguments, const Summary& summary, double seconds,
                       uint64_t cases) {
  const auto shown =
      static_cast<int>(arguments.seconds ? std::max(*arguments.seconds - seconds, 0.0) : seconds);
  return Format("{}:{:02}:{:02} {}, {} cases, {:.1f} a second, {} findings", shown / 3600,
                shown / 60 % 60, shown % 60, arguments.seconds ? "left" : "so far", summary.cases,
                static_cast<double>(cases) / std::max(seconds, 0.1), summary.findings);
}

}  // namespace

int FuzzCommand(const Arguments& arguments) {
  const auto shard = ShardOf(arguments.shard);
  if (!shard) return Fail(shard.error());
  const auto known = KnownSignatures(arguments);
  if (!known) return Fail(known.error());
  const auto targets = TargetsOf(arguments);
  if (!targets) return Fail(targets.error());
  CatchInterrupts();
  const Result<CampaignResult> result = RunCampaign({
      .seed_paths = arguments.paths,
      .preprocessing = arguments.preprocessing,
      .targets = *targets,
      .out = arguments.out.empty() ? "sieve-out" : arguments.out,
      .seed = arguments.seed,
      .cases = arguments.cases,
      .seconds = arguments.seconds,
      .jobs = arguments.jobs,
      .jobs_on_gpu = arguments.has_jobs ? arguments.jobs : 3 * arguments.jobs / 2,
      .instructions = arguments.instructions,
      .program_percent = arguments.program_percent,
      .shard = *shard,
      .known = *known,
      .workers = WorkerOptionsOf(arguments),
      .should_stop = IsInterrupted,
      .notify = Tell,
      .on_finding =
          [](const Finding& finding) {
            Tell((IsFinding(finding.verdict) ? "New: " : "Suspect: ") + finding.signature);
          },
      .on_progress =
          [&](const Summary& summary, double seconds, uint64_t cases) {
            ShowStatus(StatusText(arguments, summary, seconds, cases));
          },
  });
  if (!result) return Fail(result.error());
  const int status = SayFindings(result->findings, result->summary, arguments);
  if (arguments.json) return status;
  Say(result->findings.empty()
          ? "\nNext: run the same command again to go on, or name other compilers and drivers with "
            "-t."
          : Format("\nNext: open {}. Each finding's README.md is ready for a bug tracker, and its "
                   "reproduce.sh shows the fault.\n"
                   "To see whether a new release fixed them: spirv-sieve run {}",
                   (result->folder / "report.html").string(),
                   ShellQuote((result->folder / "findings").string())));
  return status;
}

}  // namespace sieve
