#include "reports/capture_summary.h"

#include <algorithm>

#include "cases/text.h"
#include "cases/text_file.h"
#include "formats/files.h"
#include "reports/json.h"

namespace sieve {

// NOLINTBEGIN(readability-identifier-naming): the library looks these names up.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Judgement, verdict, detail, written, compared,
                                                assumes, races)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CaptureSummary::Dispatch, file, judgement)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CaptureSummary::Pipeline, name, dispatches,
                                                obstacles, unbuilt_file, unbuilt_flags)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CaptureSummary, ending, pipelines)
// NOLINTEND(readability-identifier-naming)

namespace {

constexpr std::string_view kFileName = "capture.json";

int Gravity(const CaptureSummary::Dispatch& dispatch) {
  const Verdict verdict = dispatch.judgement.verdict;
  return std::ranges::count(
      std::array{verdict != Verdict::kPass, IsBad(verdict), IsBlamed(verdict), IsFinding(verdict)},
      true);
}

}  // namespace

bool IsBad(Verdict verdict) {
  return IsBlamed(verdict) || verdict == Verdict::kUndefined || verdict == Verdict::kInvalidInput;
}

const CaptureSummary::Dispatch* CaptureSummary::Pipeline::Gravest() const {
  return dispatches.empty() ? nullptr : &*std::ranges::max_element(dispatches, {}, Gravity);
}

const CaptureSummary::Dispatch* CaptureSummary::FirstBad() const {
  const Dispatch* first = nullptr;
  for (const Pipeline& pipeline : pipelines) {
    for (const Dispatch& one : pipeline.dispatches) {
      if (IsBad(one.judgement.verdict) && (first == nullptr || one.file < first->file))
        first = &one;
    }
  }
  return first;
}

bool HoldsCaptureSummary(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::exists(folder / kFileName, ignored);
}

Result<CaptureSummary> ReadCaptureSummary(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / kFileName;
  return ReadTextFile(path).and_then([&](const std::string& text) -> Result<CaptureSummary> {
    Result<CaptureSummary> summary = ParseStored<CaptureSummary>(text);
    if (!summary) return Error(Format("{}: {}", path.string(), summary.error()));
    summary->folder = folder;
    return summary;
  });
}

Result<> WriteCaptureSummary(const CaptureSummary& summary) {
  return WriteFile(summary.folder / kFileName, StoredJson(summary));
}

std::string CaptureJson(const CaptureSummary& summary) {
  Json json = summary;
  json["folder"] = summary.folder.string();
  for (const auto [entry, pipeline] : std::views::zip(json["pipelines"], summary.pipelines)) {
    if (const CaptureSummary::Dispatch* gravest = pipeline.Gravest())
      entry["gravest"] = gravest->file;
  }
  return JsonText(json);
}

}  // namespace sieve
