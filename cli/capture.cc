#include "capture/capture.h"

#include <algorithm>

#include "cases/text.h"
#include "cli/capture_summary.h"
#include "cli/judge_files.h"
#include "reports/html.h"

namespace sieve {
namespace {

// The judgements are by path. A dispatch without one is left out.
CaptureSummary Summarize(const Capture& capture, const std::string& folder,
                         const std::map<std::string, Judgement>& judgements) {
  const auto file_of = [](const std::filesystem::path& path) { return path.filename().string(); };
  CaptureSummary summary = {folder, capture.ending};
  for (const CapturedPipeline& pipeline : capture.pipelines) {
    summary.pipelines.push_back({.name = pipeline.name,
                                 .obstacles = pipeline.obstacles,
                                 .unbuilt_file = file_of(pipeline.unbuilt_module),
                                 .unbuilt_flags = pipeline.unbuilt_flags});
    for (const std::string& path : pipeline.cases) {
      if (const auto found = judgements.find(path); found != judgements.end())
        summary.pipelines.back().dispatches.push_back({file_of(path), found->second});
    }
  }
  return summary;
}

}  // namespace

int CaptureCommand(const Arguments& arguments) {
  if (arguments.command.empty())
    return Fail("capture needs a program: spirv-sieve capture -- PROGRAM ARGUMENTS...");
  const std::string folder = arguments.out.empty() ? "sieve-capture" : arguments.out;
  const Result<Capture> capture = RunCapture({.command = arguments.command,
                                              .folder = folder,
                                              .only = arguments.only,
                                              .first = arguments.first,
                                              .budget_bytes = arguments.budget_bytes,
                                              .keeps_stdout_clean = arguments.json});
  if (!capture) return Fail(capture.error());

  Arguments judging = arguments;
  judging.targets = {"recorded"};
  judging.json = false;
  for (const CapturedPipeline& pipeline : capture->pipelines)
    judging.paths.append_range(pipeline.cases);
  std::ranges::sort(judging.paths);
  std::map<std::string, Judgement> judgements;
  const auto keep = [&](const Row& row) {
    judgements[row.path] = row.judgement;
    if (arguments.json) return Say(JsonLine(row));
    ShowStatus(Format("Judged {} of {} dispatches", judgements.size(), judging.paths.size()));
  };
  const int status = judging.paths.empty()
                         ? kExitClean
                         : JudgeFiles(judging, {.investigate = SignFor(arguments), .take = keep});

  const CaptureSummary summary = Summarize(*capture, folder, judgements);
  SayCapture(summary, arguments.json);
  const std::filesystem::path page = summary.folder / "report.html";
  const Result<> stored = WriteCaptureSummary(summary).and_then(
      [&] { return WriteHtml(page, {}, {}, {.folders = {folder}, .captures = {summary}}); });
  if (!stored) return Fail(stored.error());
  (arguments.json ? Tell : Say)(
      capture->pipelines.empty()
          ? "No Vulkan compute dispatch was recorded."
          : Format("The cases are in {}, and their verdicts in {}. They hold the application's "
                   "data; triage and reduce replace what a fault does not need.",
                   folder, page.string()));
  return status;
}

}  // namespace sieve
