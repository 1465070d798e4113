// The report as one HTML file. The page's own code is in reports/page/.

#ifndef REPORTS_HTML_H_
#define REPORTS_HTML_H_

#include <chrono>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "reports/capture_summary.h"
#include "reports/folder.h"

namespace sieve {

// What a page is of, as the user named it.
struct PageSubject {
  std::vector<std::string> folders;
  // Of a comparison: the earlier folders, and the targets that their findings were replayed on.
  std::vector<std::string> baselines;
  std::vector<std::string> releases;
  std::vector<CaptureSummary> captures;
};

// Takes in the files of the findings' folders, and names those folders from the page's own.
Result<> WriteHtml(const std::filesystem::path& path, std::span<const Finding> findings,
                   const Summary& summary, const PageSubject& subject = {});

// A campaign's report.html.
class FreshHtml {
 public:
  explicit FreshHtml(const CampaignFolder& folder, std::chrono::seconds least_rest = {})
      : path_(folder.root() / "report.html"), least_rest_(least_rest) {}

  // Rewrites it, unless that would cut its rest short or take over a two-hundredth of the time.
  Result<> Refresh(std::span<const Finding> findings, const Summary& summary);

 private:
  std::filesystem::path path_;
  std::chrono::seconds least_rest_;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace sieve

#endif  // REPORTS_HTML_H_
