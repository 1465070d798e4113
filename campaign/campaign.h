// The fuzzing loop.

#ifndef CAMPAIGN_CAMPAIGN_H_
#define CAMPAIGN_CAMPAIGN_H_

#include <filesystem>
#include <functional>
#include <optional>

#include "campaign/peers.h"
#include "campaign/round.h"
#include "campaign/seeds.h"
#include "reports/known.h"

namespace sieve {

struct CampaignOptions {
  std::vector<std::string> seed_paths;
  Preprocessing preprocessing;
  std::vector<NamedTarget> targets;
  std::filesystem::path out;
  // Without one, that of the folder's campaign, or else a new one.
  std::optional<uint64_t> seed;
  // The cases count those of earlier runs with this seed in the folder. With neither, it runs until
  // it is stopped.
  std::optional<uint64_t> cases;
  std::optional<double> seconds;
  uint32_t jobs = 1;
  // Takes its place if a target ends in a GPU, which jobs wait for without using a core.
  std::optional<uint32_t> jobs_on_gpu;
  // As in Profile.
  uint32_t instructions = 0;
  // The same. Without a value it suits each target, and is zero where seeds are given.
  std::optional<uint32_t> program_percent;
  std::optional<Shard> shard;
  // What to mute. Its findings are steered round from the start.
  Known known;
  WorkerOptions workers;

  // The first may be called from any thread; the others never overlap.
  std::function<bool()> should_stop = [] { return false; };
  Notify notify = [](const std::string&) {};
  std::function<void(const Finding&)> on_finding = [](const Finding&) {};
  // A few times a second, with the seconds and the cases of this run alone.
  std::function<void(const Summary&, double seconds, uint64_t cases)> on_progress =
      [](const Summary&, double, uint64_t) {};
};

struct CampaignResult {
  std::filesystem::path folder;
  Summary summary;
  std::vector<Finding> findings;
};

Result<CampaignResult> RunCampaign(CampaignOptions options);

}  // namespace sieve

#endif  // CAMPAIGN_CAMPAIGN_H_
