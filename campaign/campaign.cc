#include "campaign/campaign.h"

#include <atomic>
#include <random>
#include <thread>

#include "campaign/finding_log.h"
#include "cases/text.h"
#include "reports/folder.h"

namespace sieve {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// A target that fails this often before it ever works is broken, not buggy. Hangs count more,
// since each is slow.
constexpr uint32_t kFailuresToSetAside = 50;
constexpr uint32_t kWeightOfHang = 10;
// A reduction may run this far past the campaign's end.
constexpr auto kGrace = 3s;
constexpr auto kSaveEvery = 5s;
constexpr size_t kMaxSamples = 400;

double Since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

class Campaign {
 public:
  Campaign(const CampaignOptions& options, CampaignFolder folder, Summary earlier,
           std::vector<Profile> profiles, Schedule& schedule, FindingLog& log)
      : options_(options),
        folder_(std::move(folder)),
        earlier_(std::move(earlier)),
        profiles_(std::move(profiles)),
        schedule_(schedule),
        log_(log),
        targets_(options.targets),
        time_(earlier_.time),
        timeline_(earlier_.timeline) {
    if (options.seconds)
      end_ = start_ + std::chrono::duration_cast<Clock::duration>(*options.seconds * 1s);
  }

  Result<CampaignResult> Run() {
    std::vector<std::jthread> jobs;
    running_ = options_.jobs;
    while (jobs.size() < options_.jobs) jobs.emplace_back([this] { Work(); });
    for (Clock::time_point saved; running_ > 0; std::this_thread::sleep_for(100ms)) {
      if (Clock::now() >= end_ || options_.should_stop()) schedule_.Stop();
      const Summary summary = Summarize();
      if (Clock::now() > saved + kSaveEvery) {
        Save(summary);
        saved = Clock::now();
      }
      const std::scoped_lock lock(mutex_);
      options_.on_progress(summary, Since(start_), summary.cases - earlier_.cases);
    }
    jobs.clear();
    Save(Summarize());
    if (error_) return Error(*error_);
    return CampaignResult{folder_.root(), Summarize(), log_.Findings()};
  }

 private:
  void Work() {
    Workers workers(options_.workers);
    const uint64_t stream = options_.shard ? Mix(earlier_.seed, *options_.shard) : earlier_.seed;
    while (const std::optional<Assignment> assignment = schedule_.Take()) {
      const Clock::time_point start = Clock::now();
      Result<Round> round =
          PlayRound(earlier_.seed, stream, *assignment, profiles_, Targets(), workers);
      if (!round) {
        Fail(round.error());
        break;
      }
      Account(*round, Since(start));
      // Before triage, so that the other jobs do not wait for it.
      if (auto finished = schedule_.Finish(assignment->index, std::move(round->feedback));
          !finished)
        Fail(finished.error());
      for (const auto& [target, failure] : round->failures) Triage(target, failure, workers);
    }
    --running_;
  }

  void Triage(const std::string& target, const Failure& failure, Workers& workers) {
    const Clock::time_point start = Clock::now();
    const ReduceOptions reducing = {.deadline = options_.seconds ? end_ + kGrace : end_,
                                    .should_stop = options_.should_stop};
    const auto added =
        log_.Add(failure, target, {earlier_.seconds + Since(start_), options_.jobs * Since(start_)},
                 reducing, workers);
    if (!added) return Fail(added.error());
    const std::scoped_lock lock(mutex_);
    time_["triage"] += Since(start);
    if (*added) options_.on_finding(**added);
  }

  void Account(const Round& round, double seconds) {
    const std::scoped_lock lock(mutex_);
    time_["making"] += round.making_seconds;
    time_["judging"] += seconds - round.making_seconds;
    for (const auto& [name, verdict] : round.feedback.verdicts) {
      if (verdict == Verdict::kPass) working_.insert(name);
      if (!IsFinding(verdict) || working_.contains(name)) continue;
      failures_[name] += verdict == Verdict::kHang ? kWeightOfHang : 1;
      if (failures_[name] < kFailuresToSetAside) continue;
      if (std::erase_if(targets_, [&](const NamedTarget& one) { return one.name == name; }) == 0)
        continue;
      options_.notify(Format("Setting '{}' aside: it has failed on every case, the last with {}",
                             name, VerdictName(verdict)));
      if (targets_.empty()) schedule_.Stop();
    }
  }

  std::vector<NamedTarget> Targets() {
    const std::scoped_lock lock(mutex_);
    return targets_;
  }

  void Fail(const std::string& why) {
    schedule_.Stop();
    const std::scoped_lock lock(mutex_);
    if (!error_) error_ = why;
  }

  Summary Summarize() {
    Summary summary = schedule_.summary();
    summary.seconds = earlier_.seconds + Since(start_);
    summary.findings = log_.Findings().size();
    const Summary::Sample sample = {summary.seconds, summary.cases, schedule_.features(),
                                    summary.findings};
    if (timeline_.empty() ||
        sample.seconds > timeline_.back().seconds + 1 + (2 * sample.seconds / kMaxSamples)) {
      timeline_.push_back(sample);
    }
    if (timeline_.size() > kMaxSamples)
      timeline_ = timeline_ | std::views::stride(2) | std::ranges::to<std::vector>();
    summary.timeline = timeline_;
    summary.timeline.push_back(sample);
    const std::scoped_lock lock(mutex_);
    summary.time = time_;
    return summary;
  }

  void Save(const Summary& summary) {
    const Result<> saved = log_.Save().and_then([&] { return folder_.WriteSummary(summary); });
    if (!saved) Fail(saved.error());
  }

  const CampaignOptions& options_;
  const CampaignFolder folder_;
  const Summary earlier_;
  const std::vector<Profile> profiles_;
  Schedule& schedule_;
  FindingLog& log_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point end_ = Clock::time_point::max();
  std::atomic<uint32_t> running_ = 0;

  // Guards the rest but for the timeline, and the calls to the options' functions.
  std::mutex mutex_;
  std::vector<NamedTarget> targets_;
  std::set<std::string> working_;
  std::map<std::string, uint32_t> failures_;
  std::map<std::string, double> time_;
  std::optional<std::string> error_;
  std::vector<Summary::Sample> timeline_;
};

}  // namespace

Result<CampaignResult> RunCampaign(const CampaignOptions& options) {
  std::optional<Workers> workers(options.workers);
  std::vector<Profile> profiles;
  for (const NamedTarget& named : options.targets) {
    Result<Profile> profile = ProfileFor(named.target, *workers);
    if (!profile) return Error(profile.error());
    profiles.push_back(*std::move(profile));
  }
  auto seeds = LoadSeeds(options.seed_paths, *workers, options.notify);
  if (!seeds) return Error(seeds.error());
  workers.reset();

  const CampaignFolder whole(options.out);
  const CampaignFolder folder = options.shard ? whole.Shard(*options.shard) : whole;
  FindingLog log(folder, options.known);
  const auto stored = folder.Lock().and_then([&] { return log.Load(); }).and_then([&] {
    return folder.ReadSummary();
  });
  if (!stored) return Error(stored.error());
  const bool resumes = *stored && options.seed.value_or((*stored)->seed) == (*stored)->seed;
  const Summary earlier =
      resumes ? **stored : Summary{.seed = options.seed.value_or(std::random_device()())};
  if (resumes)
    options.notify(Format("Resuming the campaign in {} after {} cases", folder.root().string(),
                          earlier.cases));
  Result<CorpusStore> store = CorpusStore::Open(folder.Corpus(), earlier.seed);
  if (!store) return Error(store.error());

  options.notify(Format("Fuzzing with --seed {}, {} seeds and {} jobs: {}", earlier.seed,
                        seeds->size(), options.jobs,
                        Join(options.targets | std::views::transform(&NamedTarget::name), ", ")));
  Schedule schedule(*std::move(seeds), *std::move(store), earlier,
                    options.cases.value_or(UINT64_MAX));
  return Campaign(options, folder, earlier, std::move(profiles), schedule, log).Run();
}

}  // namespace sieve
