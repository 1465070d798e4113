// What a shard learns from the others. Each visit reads a few, so that the load on the shared
// folder grows with the number of shards and not with its square.

#ifndef CAMPAIGN_PEERS_H_
#define CAMPAIGN_PEERS_H_

#include <map>
#include <memory>
#include <vector>

#include "reports/folder.h"

namespace sieve {

struct Shard {
  // From 0 or from 1, as job arrays differ.
  uint32_t index;
  uint32_t count;
};

class Peers {
 public:
  struct News {
    std::vector<Finding> findings;
    // Each is given once.
    std::vector<std::shared_ptr<const Case>> cases;
  };

  Peers(CampaignFolder whole, Shard own) : whole_(std::move(whole)), own_(own), last_(own.index) {}

  // Passes over what cannot be read: its owner may be removing it.
  News Visit();

 private:
  const CampaignFolder whole_;
  const Shard own_;
  uint32_t last_;
  // By shard: the last corpus file that was read.
  std::map<uint32_t, std::string> newest_;
};

}  // namespace sieve

#endif  // CAMPAIGN_PEERS_H_
