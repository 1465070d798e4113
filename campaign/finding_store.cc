#include "campaign/finding_store.h"

#include <algorithm>
#include <ranges>

namespace sieve {

Result<> FindingStore::Load() {
  return folder_.ReadFindings().transform([&](const std::vector<Finding>& stored) {
    using enum Record::State;
    for (const Finding& finding : stored)
      records_[finding.signature] = {finding, known_.Mutes(finding) ? kMuted : kListed};
  });
}

std::vector<Finding> FindingStore::Adopt(std::vector<Finding> findings) {
  using enum Record::State;
  const std::scoped_lock lock(mutex_);
  std::erase_if(findings, [&](const Finding& one) { return records_.contains(one.signature); });
  for (Finding& finding : findings) {
    finding.count = 0;
    records_[finding.signature] = {finding, known_.Mutes(finding) ? kMuted : kElsewhere};
  }
  return findings;
}

void FindingStore::CountLocked(const std::string& signature) {
  using enum Record::State;
  const auto found = records_.find(signature);
  if (found == records_.end() || found->second.state == kMuted) return;
  Record& record = found->second;
  if (record.state == kMoved) return CountLocked(record.moved_to);
  if (record.state == kElsewhere && folder_.CopyFinding(record.finding)) record.state = kListed;
  ++record.finding.count;
  changed_.insert(signature);
}

void FindingStore::Count(const std::string& signature) {
  const std::scoped_lock lock(mutex_);
  CountLocked(signature);
}

FindingStore::Entry FindingStore::CountOrReserve(Fingerprint fingerprint) {
  using enum Record::State;
  const std::scoped_lock lock(mutex_);
  auto found = std::ranges::find_if(
      records_, [&](const auto& entry) { return Explains(entry.second.finding, fingerprint); });
  if (found == records_.end()) {
    fingerprint.shares_cause =
        !fingerprint.cause.empty() && records_.contains(SignatureOf(fingerprint));
    found = records_.find(SignatureOf(fingerprint));
  }
  if (found != records_.end()) {
    CountLocked(found->first);
    return {found->first, false};
  }
  const std::string signature = SignatureOf(fingerprint);
  const bool is_muted = known_.Mutes(fingerprint);
  records_[signature] = {{.signature = signature, .fingerprint = std::move(fingerprint)},
                         is_muted ? kMuted : kReserved};
  return {signature, !is_muted};
}

Result<Finding> FindingStore::Add(Bundle bundle, const std::string& signature) {
  const std::scoped_lock lock(mutex_);
  Record& added = records_.at(signature);
  Finding& finding = bundle.finding;
  finding.signature = signature;
  finding.fingerprint = added.finding.fingerprint;
  finding.count = added.finding.count;
  if (auto written = folder_.WriteFinding(bundle); !written) return Error(written.error());
  added = {finding, Record::State::kListed};
  for (Record& other : records_ | std::views::values) {
    if (&other == &added) continue;
    MoveIfSubsumed(other, added);
    MoveIfSubsumed(added, other);
  }
  return finding;
}

void FindingStore::MoveIfSubsumed(Record& general, Record& narrow) {
  const Fingerprint& ours = general.finding.fingerprint;
  const Fingerprint& theirs = narrow.finding.fingerprint;
  // What an earlier release listed stays listed.
  if (general.state != Record::State::kListed || narrow.state != Record::State::kListed ||
      ours.version != theirs.version || !Subsumes(ours, theirs) ||
      !CampaignFolder::MoveInto(general.finding, narrow.finding))
    return;
  general.finding.count += narrow.finding.count;
  changed_.insert(general.finding.signature);
  narrow.state = Record::State::kMoved;
  narrow.moved_to = general.finding.signature;
}

Result<> FindingStore::Save() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [signature, record] : records_) {
    if (record.state != Record::State::kListed || changed_.erase(signature) == 0) continue;
    if (auto written = CampaignFolder::UpdateFinding(record.finding); !written) return written;
  }
  return {};
}

std::vector<Finding> FindingStore::Findings() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Finding> findings;
  for (const Record& record : records_ | std::views::values) {
    if (record.state == Record::State::kListed) findings.push_back(record.finding);
  }
  return findings;
}

size_t FindingStore::CountFindings(bool are_proven) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count_if(records_ | std::views::values, [&](const Record& record) {
    return record.state == Record::State::kListed &&
           IsFinding(record.finding.verdict) == are_proven;
  });
}

}  // namespace sieve
