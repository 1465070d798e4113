// What a campaign has learnt of its faults: their triggers, how hard to steer round each, and
// which failures are worth a diagnosis. It goes by counts and never by a clock, so that campaigns
// replay.

#ifndef CAMPAIGN_CAUSES_H_
#define CAMPAIGN_CAUSES_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "campaign/hazard.h"
#include "triage/diagnose.h"

namespace sieve {

// The causes of faults that stall every job on a GPU, whose cases a campaign does not reduce.
inline constexpr std::string_view kLostDevice = "the device was lost";
inline constexpr std::string_view kLongRun = "after a run that stalled the GPU";

// What trying the known triggers on a failure has shown.
struct Attribution {
  // The failure's fingerprint, without needs or a trigger.
  Fingerprint look;
  Membership::Kind kind = Membership::Kind::kNo;
  // The trigger that gave this answer, unless it is no.
  uint32_t trigger = 0;
};

// Not thread-safe.
class Causes {
 public:
  // Triggers are numbered in the order in which they were added. The fingerprint may be of any
  // case of the finding with that signature.
  void Add(const Fingerprint& fingerprint, const std::string& signature, uint64_t runs);
  // Makes steering start at once.
  void TakeAsCommon(const std::string& signature);

  uint32_t size() const { return samples_.size(); }
  const Fingerprint& FingerprintOf(uint32_t trigger) const { return samples_[trigger].fingerprint; }

  // The signature of the fault that the failure most likely is. Nothing if none looks like it.
  std::optional<std::string> Guess(const Attribution& attribution) const;

  // Whether such failures have runs left for turning out to be known, after this many cases and
  // with some diagnoses under way.
  bool IsWorthDiagnosis(const Attribution& attribution, uint64_t cases, size_t under_way) const;
  void Charge(const Attribution& attribution, uint64_t runs, bool was_new);

  // One more failure, of case `index`, which was steered round these hazards.
  void Count(const std::string& signature, uint64_t index, const std::vector<Hazard>& hazards);
  void Count(Exposure exposure);

  Hazards HazardsAfter(uint64_t cases) const;

 private:
  struct Cause {
    std::string signature;
    uint64_t count = 0;
    // The failures that steering should have prevented.
    uint64_t leaks = 0;
    uint32_t triggers = 0;
    // As in Hazard.
    uint64_t lot = 0;
  };
  struct Sample {
    Fingerprint fingerprint;
    uint32_t cause;
    // What its diagnosis took.
    uint64_t runs;
    uint64_t exposures = 0;
    uint64_t failed_exposures = 0;
  };

  uint32_t NumberOf(const std::string& signature);
  // What failures share a budget, and the runs that it grows by with each case.
  std::pair<std::string, double> AccountOf(const Attribution& attribution) const;

  std::vector<Cause> causes_;
  std::vector<Sample> samples_;
  // By account. Halved at each new finding.
  std::map<std::string, uint64_t> wasted_runs_;
};

}  // namespace sieve

#endif  // CAMPAIGN_CAUSES_H_
