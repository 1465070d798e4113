// A campaign's findings, in its folder: each once, with a count.

#ifndef CAMPAIGN_FINDING_STORE_H_
#define CAMPAIGN_FINDING_STORE_H_

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reports/folder.h"
#include "reports/known.h"

namespace sieve {

// Thread-safe.
class FindingStore {
 public:
  // What is known is neither stored nor listed.
  FindingStore(CampaignFolder folder, Known known)
      : folder_(std::move(folder)), known_(std::move(known)) {}

  // Takes over what earlier runs left in the folder.
  Result<> Load();

  // Another shard's findings. Each is copied, and not triaged, if this shard meets it too. Returns
  // those that are news.
  std::vector<Finding> Adopt(std::vector<Finding> findings);

  // Counts one more of a signature that an Entry gave, or that a finding has.
  void Count(const std::string& signature);

  struct Entry {
    std::string signature;
    // The caller then owes an Add.
    bool is_new;
  };
  // Counts the fault as the finding that explains it. Else reserves a signature for it. The answer
  // does not depend on when reserved findings are added.
  Entry CountOrReserve(Fingerprint fingerprint);

  // Stores a bundle under a reserved signature. Findings that it subsumes move into its folder, so
  // that the order in which they were met does not matter.
  Result<Finding> Add(Bundle bundle, const std::string& signature);

  // Writes the counts that changed.
  Result<> Save();

  // Those that are stored and not muted, suspects too.
  std::vector<Finding> Findings() const;
  // How many of those are, or are not, proven.
  size_t CountFindings(bool are_proven) const;

 private:
  struct Record {
    enum class State : uint8_t { kReserved, kListed, kMuted, kElsewhere, kMoved };

    Finding finding;
    State state;
    // The signature of the finding in whose folder it now lies.
    std::string moved_to;
  };

  void CountLocked(const std::string& signature);
  void MoveIfSubsumed(Record& general, Record& narrow);

  const CampaignFolder folder_;
  const Known known_;
  mutable std::mutex mutex_;
  // By signature.
  std::map<std::string, Record> records_;
  std::set<std::string> changed_;
};

}  // namespace sieve

#endif  // CAMPAIGN_FINDING_STORE_H_
