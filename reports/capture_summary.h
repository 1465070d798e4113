// The verdicts on an application's dispatches, by pipeline. A capture keeps them in its folder.

#ifndef REPORTS_CAPTURE_SUMMARY_H_
#define REPORTS_CAPTURE_SUMMARY_H_

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "cases/result.h"
#include "oracles/verdict.h"

namespace sieve {

struct CaptureSummary {
  struct Dispatch {
    // In the capture's folder. The names sort in the order of the dispatches.
    std::string file;
    Judgement judgement;
  };
  struct Pipeline {
    std::string name;
    std::vector<Dispatch> dispatches;
    // Why others were not kept.
    std::set<std::string> obstacles;
    // Its module, if the application ended while the driver built it, and the flags that
    // specialize it.
    std::string unbuilt_file;
    std::string unbuilt_flags;

    // The first dispatch with the verdict that most needs attention; null if it has none.
    const Dispatch* Gravest() const;
  };

  // Not stored.
  std::filesystem::path folder;
  // "exited with status 0".
  std::string ending;
  std::vector<Pipeline> pipelines;

  // The first for which the application or the driver is at fault, or null.
  const Dispatch* FirstBad() const;
};

// Whether the application or the driver is at fault.
bool IsBad(Verdict verdict);

bool HoldsCaptureSummary(const std::filesystem::path& folder);
Result<CaptureSummary> ReadCaptureSummary(const std::filesystem::path& folder);
Result<> WriteCaptureSummary(const CaptureSummary& summary);
// The stored form, and for each pipeline the `gravest` dispatch's file.
std::string CaptureJson(const CaptureSummary& summary);

}  // namespace sieve

#endif  // REPORTS_CAPTURE_SUMMARY_H_
