#include "campaign/causes.h"

#include <algorithm>

#include "cases/text.h"
#include "oracles/families.h"

namespace sieve {
namespace {

// Each costs a look at every case.
constexpr uint32_t kMostTriggers = 8;

// A fault may show this often, and once more in so many cases, before it is steered round.
constexpr uint64_t kFreeSamples = 3;
constexpr uint64_t kCasesPerSample = 16'000;
constexpr uint64_t kRarestLetThrough = 64;
constexpr uint64_t kRarestIfCostly = 1024;

// For diagnoses that turn out to be of a known fault, in runs for each case of the campaign. Those
// of a driver, or of a compiler without passes, all look alike and so get most.
constexpr double kToolShare = 0.4;
constexpr double kPassShare = 0.04;
constexpr double kMessageShare = 0.005;
// Where the failure passes without a known trigger, or a wider one.
constexpr double kYesShare = 0.001;
constexpr double kPerhapsShare = 0.004;
// Those that nothing explains start with the runs of this many cases.
constexpr uint64_t kHeadStart = 30'000;
constexpr uint64_t kUsualRuns = 400;

// The same for all faults of one operation.
uint64_t LotOf(const Trigger& trigger, uint32_t cause) {
  const auto operation = std::ranges::find(trigger, Condition::Kind::kOperation, &Condition::kind);
  return operation != trigger.end() ? HashText(FamilyName(operation->name)) : cause;
}

}  // namespace

uint32_t Causes::NumberOf(const std::string& signature) {
  const auto found = std::ranges::find(causes_, signature, &Cause::signature);
  if (found != causes_.end()) return found - causes_.begin();
  causes_.push_back({signature});
  return causes_.size() - 1;
}

void Causes::Add(const Fingerprint& fingerprint, const std::string& signature, uint64_t runs) {
  const uint32_t cause = NumberOf(signature);
  bool has_look = false;
  for (const Sample& sample : samples_) {
    if (sample.cause != cause || !LookAlike(sample.fingerprint, fingerprint)) continue;
    const Trigger& trigger = sample.fingerprint.trigger;
    if (trigger == fingerprint.trigger ||
        (!trigger.empty() && Covers(trigger, fingerprint.trigger)))
      return;
    has_look = true;
  }
  if (causes_[cause].triggers == 0) causes_[cause].lot = LotOf(fingerprint.trigger, cause);
  if (++causes_[cause].triggers <= kMostTriggers || !has_look)
    samples_.push_back({fingerprint, cause, runs});
}

void Causes::TakeAsCommon(const std::string& signature) {
  causes_[NumberOf(signature)].count = 4 * kFreeSamples;
}

std::optional<std::string> Causes::Guess(const Attribution& attribution) const {
  if (attribution.kind != Membership::Kind::kNo)
    return causes_[samples_[attribution.trigger].cause].signature;
  const Cause* likeliest = nullptr;
  for (const Sample& sample : samples_) {
    const Cause& cause = causes_[sample.cause];
    if (LookAlike(sample.fingerprint, attribution.look) &&
        (likeliest == nullptr || cause.count > likeliest->count))
      likeliest = &cause;
  }
  return likeliest != nullptr ? std::optional(likeliest->signature) : std::nullopt;
}

std::pair<std::string, double> Causes::AccountOf(const Attribution& attribution) const {
  const Fingerprint& look = attribution.look;
  const bool is_explained =
      attribution.kind != Membership::Kind::kNo &&
      (!look.cause.empty() || IsTelling(samples_[attribution.trigger].fingerprint.trigger));
  if (!is_explained) {
    return {SignatureOf(look), !look.cause.empty() ? kMessageShare
                               : look.pass.empty() ? kToolShare
                                                   : kPassShare};
  }
  const bool is_sure = attribution.kind == Membership::Kind::kYes;
  return {Format("{} {}", samples_[attribution.trigger].cause, is_sure),
          (is_sure ? kYesShare : kPerhapsShare) * (look.cause.empty() ? 4 : 1)};
}

bool Causes::IsWorthDiagnosis(const Attribution& attribution, uint64_t cases,
                              size_t under_way) const {
  const auto [account, share] = AccountOf(attribution);
  const auto found = wasted_runs_.find(account);
  uint64_t wasted = (found != wasted_runs_.end() ? found->second : 0) + (under_way * kUsualRuns);
  if (account == SignatureOf(attribution.look)) {
    cases += kHeadStart;
  } else {
    wasted += std::max(samples_[attribution.trigger].runs, kUsualRuns / 4);
  }
  return static_cast<double>(wasted) <= share * static_cast<double>(cases);
}

void Causes::Charge(const Attribution& attribution, uint64_t runs, bool was_new) {
  uint64_t& wasted = wasted_runs_[AccountOf(attribution).first];
  wasted = was_new ? wasted / 2 : wasted + runs;
}

void Causes::Count(const std::string& signature, uint64_t index,
                   const std::vector<Hazard>& hazards) {
  const uint32_t number = NumberOf(signature);
  ++causes_[number].count;
  const auto hazard = std::ranges::find(hazards, number, &Hazard::fault);
  if (hazard != hazards.end() && !hazard->LetsThrough(index)) ++causes_[number].leaks;
}

void Causes::Count(Exposure exposure) {
  ++samples_[exposure.hazard].exposures;
  samples_[exposure.hazard].failed_exposures += exposure.has_failed ? 1 : 0;
}

Hazards Causes::HazardsAfter(uint64_t cases) const {
  const uint64_t allowed = kFreeSamples + (cases / kCasesPerSample);
  std::vector<Hazard> hazards;
  for (uint32_t id = 0; id < samples_.size(); ++id) {
    const Sample& sample = samples_[id];
    const Fingerprint& fingerprint = sample.fingerprint;
    const Cause& cause = causes_[sample.cause];
    // One of these costs as much as thousands of cases.
    const bool is_costly = fingerprint.verdict == Verdict::kHang ||
                           fingerprint.cause == kLostDevice || fingerprint.cause == kLongRun;
    const uint64_t count = is_costly ? 1000 * cause.count : cause.count;
    if (fingerprint.trigger.empty() || count < allowed) continue;
    const uint64_t rarest = is_costly ? kRarestIfCostly : kRarestLetThrough;
    const uint64_t excess = std::min(16 * count / allowed, 16 * rarest);
    hazards.push_back({
        .id = id,
        .fault = sample.cause,
        .tool = ToolTitle(fingerprint),
        .pass = fingerprint.pass,
        .trigger = cause.leaks > 2 * allowed ? Widened(fingerprint.trigger) : fingerprint.trigger,
        .one_in =
            static_cast<uint32_t>(std::clamp<uint64_t>(excess * excess * excess / 4096, 2, rarest)),
        .lot = cause.lot,
        .is_predictive =
            sample.failed_exposures >= 2 && 4 * sample.failed_exposures >= sample.exposures,
    });
  }
  return std::make_shared<const std::vector<Hazard>>(std::move(hazards));
}

}  // namespace sieve
