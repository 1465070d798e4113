#include "reports/html.h"

#include "cases/text.h"
#include "cases/text_file.h"
#include "formats/files.h"
#include "formats/read.h"
#include "reports/json.h"
#include "reports/plain_text.h"
#include "reports/version.h"

namespace sieve {
namespace {

namespace fs = std::filesystem;

// With its style and its scripts in place.
constexpr std::string_view kPage =
#include "reports/page.inc"
    ;
constexpr std::string_view kDataMark = "@DATA@";
constexpr size_t kMaxListing = 100'000;
constexpr int kRestPerWrite = 200;

// A folder from an earlier release may lack the file.
std::string Listing(const fs::path& path) {
  std::string text = ReadTextFile(path).value_or("");
  if (text.size() <= kMaxListing) return text;
  text.resize(kMaxListing);
  return text + Format("\n... {} has the rest.\n", path.filename().string());
}

// What the blamed compiler or GL driver was given. An earlier release kept a driver's only in its
// script for piglit.
std::string GlslOf(const fs::path& folder) {
  std::string text = Listing(folder / "input.comp");
  if (!text.empty()) return text;
  const Result<Case> script = ReadCase(folder / "case.shader_test");
  if (!script || script->modules().empty()) return "";
  return script->modules(0).source().text().substr(0, kMaxListing);
}

Json EntryOf(const Finding& finding, const fs::path& page_folder) {
  const fs::path folder = finding.path;
  std::error_code ignored;
  Json entry = Json::parse(JsonLine(finding));
  entry["id"] = Slug(finding.signature);
  entry["tool"] = ToolTitle(finding.fingerprint);
  entry["path"] = fs::proximate(folder, page_folder, ignored).string();
  entry["diff"] = finding.diff.substr(0, kMaxListing);
  entry["module"] = Listing(folder / "case.spvasm");
  entry["source"] = GlslOf(folder);
  entry["readme"] = Listing(folder / "README.md");
  const Json values =
      Json::parse(ReadTextFile(folder / "values.json").value_or(""), nullptr, false);
  entry["values"] = values.contains("resources") ? values["resources"] : Json::array();
  return entry;
}

// Without '<', nothing in it can end the script element that holds it.
std::string Embedded(const Json& data) {
  std::string embedded;
  for (const char letter : JsonText(data)) {
    letter == '<' ? embedded += "\\u003c" : embedded += letter;
  }
  return embedded;
}

}  // namespace

Result<> WriteHtml(const fs::path& path, std::span<const Finding> findings, const Summary& summary,
                   const PageSubject& subject) {
  std::error_code ignored;
  const fs::path page_folder = fs::absolute(path, ignored).parent_path();
  Json data = {{"version", kVersion},
               {"summary", Json::parse(SummaryJson(summary))},
               {"verdicts", kVerdictNames},
               {"folders", subject.folders},
               {"baselines", subject.baselines},
               {"releases", subject.releases},
               {"captures", Json::array()},
               {"findings", Json::array()}};
  for (const CaptureSummary& capture : subject.captures)
    data["captures"].push_back(Json::parse(CaptureJson(capture)));
  for (size_t verdict = 0; verdict < kVerdictNames.size(); ++verdict) {
    if (IsFinding(static_cast<Verdict>(verdict)))
      data["finding_verdicts"].push_back(kVerdictNames[verdict]);
  }
  for (const Finding& finding : findings) data["findings"].push_back(EntryOf(finding, page_folder));
  std::string page(kPage);
  return WriteFile(path, page.replace(page.find(kDataMark), kDataMark.size(), Embedded(data)));
}

Result<> FreshHtml::Refresh(std::span<const Finding> findings, const Summary& summary) {
  const auto start = std::chrono::steady_clock::now();
  if (start < next_) return {};
  Result<> written =
      WriteHtml(path_, findings, summary, {.folders = {path_.parent_path().string()}});
  next_ = start + least_rest_ + (kRestPerWrite * (std::chrono::steady_clock::now() - start));
  return written;
}

}  // namespace sieve
