#include "campaign/campaign.h"

#include <atomic>
#include <random>
#include <thread>

#include "campaign/cpu_time.h"
#include "campaign/examiner.h"
#include "cases/text.h"
#include "judge/judge.h"
#include "reports/html.h"
#include "targets/devices.h"
#include "targets/process/process.h"
#include "targets/trust.h"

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
constexpr auto kVisitEvery = 60s;
// A thousand pages would be most of what is written to the shared folder.
constexpr std::chrono::seconds kRestOfShardPage = 10min;
constexpr size_t kMaxSamples = 400;

// In cases, of which a GPU runs some hundreds a second. Each lets the other jobs go on during a
// slow step.
struct Lags {
  // A case that hangs.
  uint64_t corpus = 0;
  // A diagnosis, which may take minutes. Until then, campaign/lookout.h guards a GPU.
  uint64_t hazards = 256;
  // That of a hang, by which its place among the faults is put back.
  uint64_t hangs = 0;
};
constexpr Lags kLagsOfGpus = {.corpus = 8192, .hazards = 65'536, .hangs = 131'072};

double Since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

class Campaign {
 public:
  Campaign(const CampaignOptions& options, CampaignFolder folder, Summary earlier,
           std::vector<Profile> profiles, std::set<std::string> seed_files, Lags lags,
           Schedule& schedule, FindingStore& findings)
      : options_(options),
        folder_(std::move(folder)),
        earlier_(std::move(earlier)),
        profiles_(std::move(profiles)),
        schedule_(schedule),
        findings_(findings),
        end_(options.seconds
                 ? start_ + std::chrono::duration_cast<Clock::duration>(*options.seconds * 1s)
                 : Clock::time_point::max()),
        examiner_(findings_, waiting_, ExaminerOptionsFor(std::move(seed_files), lags)),
        steered_(earlier_.steered),
        targets_(options.targets),
        time_(earlier_.time),
        timeline_(earlier_.timeline) {}

  Result<CampaignResult> Run() {
    examiner_.Learn(findings_.Findings(), /*still_fail=*/false);
    examiner_.Learn(options_.known.findings, /*still_fail=*/true);
    std::optional<Peers> peers;
    if (options_.shard) Learn(peers.emplace(CampaignFolder(options_.out), *options_.shard).Visit());
    Save(Summarize());
    std::vector<std::jthread> jobs;
    running_ = playing_ = options_.jobs;
    while (jobs.size() < options_.jobs) jobs.emplace_back(&Campaign::Work, this, jobs.empty());
    for (Clock::time_point saved = start_, visited = start_; running_ > 0;
         std::this_thread::sleep_for(100ms)) {
      if (peers && Clock::now() > visited + kVisitEvery) {
        Learn(peers->Visit());
        visited = Clock::now();
      }
      if (Clock::now() >= end_ || options_.should_stop()) Stop();
      Summary summary = Summarize();
      if (Clock::now() > saved + kSaveEvery) {
        Save(summary);
        saved = Clock::now();
      }
      summary.cases = schedule_.finished();
      const std::scoped_lock lock(mutex_);
      options_.on_progress(summary, Since(start_), summary.cases - earlier_.cases);
    }
    jobs.clear();
    Require(schedule_.Flush());
    // The last page is written whatever it costs.
    html_ = FreshHtml(folder_);
    Save(Summarize());
    if (error_) return Error(*error_);
    const std::string waiting = folder_.Waiting().string();
    if (std::error_code error; !std::filesystem::is_empty(waiting, error) && !error)
      options_.notify(
          Format("The failures in {} will be triaged when the campaign resumes", waiting));
    return CampaignResult{folder_.root(), Summarize(), findings_.Findings()};
  }

 private:
  ExaminerOptions ExaminerOptionsFor(std::set<std::string> seed_files, Lags lags) {
    return {.first_case = earlier_.cases,
            .least_lag = lags.hazards,
            .delay_of_hangs = lags.hangs,
            .seed_files = std::move(seed_files),
            .reducing = {.deadline = options_.seconds ? end_ + kGrace : end_,
                         .should_stop = options_.should_stop},
            .seconds = [this] { return earlier_.seconds + Since(start_); },
            .on_finding =
                [this](const Finding& finding) {
                  const std::scoped_lock lock(mutex_);
                  options_.on_finding(finding);
                }};
  }

  void Learn(Peers::News news) {
    examiner_.Learn(findings_.Adopt(std::move(news.findings)), /*still_fail=*/false);
    schedule_.Import(news.cases);
  }

  void Work(bool takes_waiting) {
    WorkerOptions impatient_at_end = options_.workers;
    // A campaign that is shorter than a hang still gets its verdict.
    impatient_at_end.should_stop = [this] {
      return options_.should_stop() || (Clock::now() >= end_ && has_judged_);
    };
    Workers workers(impatient_at_end);
    UnlessAbandoned([&] {
      for (Fault& fault : takes_waiting ? waiting_.Recover(workers) : std::vector<Fault>()) {
        std::string target = TargetText(fault.target);
        Require(examiner_.Add(earlier_.cases, std::move(target), std::move(fault)));
      }
      while (true) {
        Triage(&Examiner::WorkBeforeCase, workers);
        const std::optional<Assignment> assignment = schedule_.Take();
        if (!assignment) break;
        Require(Play(*assignment, workers));
      }
    });
    examiner_.Stop();
    if (--playing_ == 0) examiner_.Close();
    UnlessAbandoned([&] { Triage(&Examiner::WorkToEnd, workers); });
    --running_;
  }

  void UnlessAbandoned(const std::function<void()>& work) {
    try {
      work();
    } catch (const Abandoned&) {
      Stop();
    }
  }

  void Stop() {
    schedule_.Stop();
    examiner_.Stop();
  }

  Result<> Play(const Assignment& assignment, Workers& workers) {
    // A run that was killed may have made cases past those that it counted.
    uint64_t stream = options_.shard ? Mix(earlier_.seed, options_.shard->index) : earlier_.seed;
    if (earlier_.resumptions > 0) stream = Mix(stream, ~earlier_.resumptions);
    const double start = ThreadSeconds();
    const WorkerTime before = workers.time();
    Result<Round> round = PlayRound(earlier_.seed, stream, assignment, profiles_, Targets(),
                                    *examiner_.HazardsOf(assignment.index), steering_, workers);
    if (!round) return Error(round.error());
    has_judged_ = true;
    SetAsideBrokenTargets(*round);
    for (auto& [target, fault] : round->faults) {
      if (auto added = examiner_.Add(assignment.index, target, std::move(fault)); !added)
        return added;
    }
    examiner_.EndCase(assignment.index, std::move(round->exposures));
    steered_ += round->is_steered ? 1 : 0;
    const Result<> finished = schedule_.Finish(assignment.index, std::move(round->feedback));
    const std::scoped_lock lock(mutex_);
    time_["making cases"] += round->making_seconds;
    time_["reference and oracles"] += ThreadSeconds() - start - round->making_seconds;
    time_["validating"] += workers.time().validating - before.validating;
    time_["under test"] += workers.time().under_test - before.under_test;
    return finished;
  }

  void Triage(Result<> (Examiner::*work)(Workers&), Workers& workers) {
    const auto spent = [&] {
      return ThreadSeconds() + workers.time().validating + workers.time().under_test;
    };
    const double start = spent();
    Require((examiner_.*work)(workers));
    const std::scoped_lock lock(mutex_);
    time_["triage"] += spent() - start;
  }

  void SetAsideBrokenTargets(const Round& round) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, verdict] : round.feedback.verdicts) {
      if (verdict == Verdict::kPass || verdict == Verdict::kInconclusive) working_.insert(name);
      if (!IsFinding(verdict) || working_.contains(name)) continue;
      failures_[name] += verdict == Verdict::kHang ? kWeightOfHang : 1;
      if (failures_[name] < kFailuresToSetAside) continue;
      if (std::erase_if(targets_, [&](const NamedTarget& one) { return one.name == name; }) == 0)
        continue;
      options_.notify(Format("Setting '{}' aside: it has failed on every case, the last with {}",
                             name, VerdictName(verdict)));
      if (targets_.empty()) Stop();
    }
  }

  std::vector<NamedTarget> Targets() {
    const std::scoped_lock lock(mutex_);
    return targets_;
  }

  // Ends the campaign if there is an error.
  void Require(const Result<>& result) {
    if (result) return;
    Stop();
    const std::scoped_lock lock(mutex_);
    if (!error_) error_ = result.error();
  }

  Summary Summarize() {
    Summary summary = schedule_.summary();
    summary.seconds = earlier_.seconds + Since(start_);
    summary.findings = findings_.CountFindings(/*are_proven=*/true);
    summary.suspects = findings_.CountFindings(/*are_proven=*/false);
    summary.steered = steered_;
    const uint64_t repeats =
        examiner_.repeats() + (earlier_.timeline.empty() ? 0 : earlier_.timeline.back().repeats);
    const Summary::Sample sample = {summary.seconds, summary.cases, schedule_.features(),
                                    summary.findings, repeats};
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
    Require(findings_.Save().and_then([&] { return folder_.WriteSummary(summary); }).and_then([&] {
      return html_.Refresh(findings_.Findings(), summary);
    }));
  }

  const CampaignOptions& options_;
  const CampaignFolder folder_;
  const Summary earlier_;
  const std::vector<Profile> profiles_;
  Schedule& schedule_;
  FindingStore& findings_;
  const WaitingList waiting_{folder_.Waiting()};
  FreshHtml html_{folder_, options_.shard ? kRestOfShardPage : 0s};
  const Clock::time_point start_ = Clock::now();
  const Clock::time_point end_;
  Examiner examiner_;
  Steering steering_;
  std::atomic<uint64_t> steered_;
  // The jobs that have not ended, and those of them that still take cases.
  std::atomic<uint32_t> running_ = 0;
  std::atomic<uint32_t> playing_ = 0;
  std::atomic<bool> has_judged_ = false;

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

Result<CampaignResult> RunCampaign(CampaignOptions options) {
  std::optional<Workers> workers(options.workers);
  std::vector<Profile> profiles;
  Lags lags;
  for (const NamedTarget& named : options.targets) {
    Result<Profile> profile = ProfileFor(named.target, *workers);
    if (!profile) return Error(profile.error());
    if (IsGpu(named.target.stages.back(), *workers)) {
      lags = kLagsOfGpus;
      options.jobs = options.jobs_on_gpu.value_or(options.jobs);
    }
    Vouch(named.name);
    profile->instructions = options.instructions;
    profile->program_percent =
        options.program_percent.value_or(options.seed_paths.empty() ? profile->program_percent : 0);
    profiles.push_back(*std::move(profile));
  }
  auto seeds = LoadSeeds(options.seed_paths, *workers, options.notify,
                         CommonSourceOptions(options.targets), options.preprocessing);
  if (!seeds) return Error(seeds.error());
  workers.reset();

  const CampaignFolder whole(options.out);
  const CampaignFolder folder = options.shard ? whole.Shard(options.shard->index) : whole;
  FindingStore findings(folder, options.known);
  const auto stored = folder.Lock()
                          .and_then([&] {
                            folder.SetDamagedFindingsAside(options.notify);
                            return findings.Load();
                          })
                          .and_then([&] { return folder.ReadSummary(options.notify); });
  if (!stored) return Error(stored.error());
  const bool resumes = *stored && options.seed.value_or((*stored)->seed) == (*stored)->seed;
  Summary earlier =
      resumes ? **stored : Summary{.seed = options.seed.value_or(std::random_device()())};
  earlier.resumptions += resumes ? 1 : 0;
  if (resumes)
    options.notify(Format("Resuming the campaign in {} after {} cases", folder.root().string(),
                          earlier.cases));
  Result<CorpusStore> store = CorpusStore::Open(folder.Corpus(), earlier.seed, options.notify);
  if (!store) return Error(store.error());

  options.notify(Format("Fuzzing with --seed {}, {} seeds and {} jobs: {}", earlier.seed,
                        seeds->size(), options.jobs,
                        Join(options.targets | std::views::transform(&NamedTarget::name), ", ")));
  const std::set<std::string> seed_files =
      options.seed_paths.empty() ? std::set<std::string>() : PathsOf(*seeds);
  Schedule schedule(*std::move(seeds), seed_files, *std::move(store), earlier,
                    options.cases.value_or(UINT64_MAX), lags.corpus);
  return Campaign(options, folder, earlier, std::move(profiles), seed_files, lags, schedule,
                  findings)
      .Run();
}

}  // namespace sieve
