#include "campaign/lookout.h"

#include <algorithm>
#include <cmath>

#include "cases/text.h"
#include "triage/isolate.h"
#include "triage/sites.h"

namespace sieve {
namespace {

constexpr size_t kMostRemembered = 64;
// A guess lapses once its crashes are rarer than one in so many cases.
constexpr uint64_t kCasesPerCrash = 4000;
constexpr uint64_t kCasesPerStall = 200'000;
// It is wider than a trigger, so more cases keep it for the other faults that need it.
constexpr uint32_t kLetThroughCrash = 8;
constexpr uint32_t kLetThroughStall = 256;
// The logarithm of the odds against chance. A case holds dozens of marks, and each has a try.
constexpr double kLeastEvidence = 10;
// A GPU is most often stalled by a loop that does not end.
constexpr double kOddsOfEndlessLoop = 8;

// That `held` of `all` crashes have a mark, which that share of all cases has.
double Evidence(double held, double all, double share) {
  if (held <= all * share) return 0;
  const double lacking = all - held;
  return (held * std::log(held / (all * share))) +
         (lacking > 0 ? lacking * std::log(lacking / (all * (1 - share))) : 0);
}

}  // namespace

Sighting SightingOf(const Case& test_case, const std::optional<Fault>& fault, Workers& workers) {
  Sighting sighting;
  for (const Site& site : SitesOf(test_case)) {
    if (site.kind <= Condition::Kind::kOddity && site.rank == Site::Rank::kOwn)
      sighting.marks.emplace(site.kind, site.family);
  }
  if (fault && (fault->judgement.verdict == Verdict::kCrash || fault->stalls_gpu) &&
      IsDriver(fault->blamed)) {
    sighting.crash = {ToolTitle(FingerprintOf(fault->blamed, workers)), fault->cause,
                      fault->stalls_gpu};
  }
  return sighting;
}

void Lookout::Note(const Sighting& sighting) {
  ++cases_;
  for (const Sighting::Mark& mark : sighting.marks) ++holders_[mark];
  if (!sighting.crash) return;
  Record& record = records_[*sighting.crash];
  ++record.count;
  record.latest.push_back(sighting.marks);
  if (record.latest.size() > kMostRemembered) record.latest.pop_front();
}

std::optional<Sighting::Mark> Lookout::Likeliest(const std::deque<Marks>& crashed,
                                                 bool is_stall) const {
  std::map<Sighting::Mark, double> counts;
  for (const Marks& marks : crashed) {
    for (const Sighting::Mark& mark : marks) ++counts[mark];
  }
  std::optional<Sighting::Mark> likeliest;
  // One stall is worth a wrong guess, as long as the case keeps its meaning.
  double most = is_stall ? 0 : kLeastEvidence;
  for (const auto& [mark, count] : counts) {
    if (is_stall && mark.first != Condition::Kind::kOddity) continue;
    double share = static_cast<double>(holders_.at(mark)) / static_cast<double>(cases_);
    if (is_stall && mark.second == site::kWrappingCounter) share /= kOddsOfEndlessLoop;
    const double evidence = Evidence(count, static_cast<double>(crashed.size()), share);
    if (evidence <= most) continue;
    most = evidence;
    likeliest = mark;
  }
  return likeliest;
}

std::vector<Hazard> Lookout::Conclude() const {
  std::vector<Hazard> hazards;
  for (const auto& [crash, record] : records_) {
    if (record.count * (crash.is_stall ? kCasesPerStall : kCasesPerCrash) < cases_) continue;
    std::deque<Marks> unexplained = record.latest;
    while (const std::optional<Sighting::Mark> mark = Likeliest(unexplained, crash.is_stall)) {
      std::erase_if(unexplained, [&](const Marks& marks) { return marks.contains(*mark); });
      hazards.push_back({.id = Hazard::kFirstGuess + static_cast<uint32_t>(hazards.size()),
                         .tool = crash.tool,
                         .trigger = {{mark->first, std::string(mark->second)}},
                         .one_in = crash.is_stall ? kLetThroughStall : kLetThroughCrash,
                         .lot = HashText(mark->second),
                         .is_predictive = crash.is_stall});
    }
  }
  return hazards;
}

}  // namespace sieve
