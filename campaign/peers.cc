#include "campaign/peers.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "formats/files.h"
#include "formats/read.h"

namespace sieve {
namespace {

constexpr uint32_t kShardsInVisit = 3;
constexpr size_t kCasesFromShard = 32;

}  // namespace

Peers::News Peers::Visit() {
  News news;
  for (uint32_t left = std::min(kShardsInVisit, own_.count); left > 0; --left) {
    do {
      last_ = last_ == own_.count ? 0 : last_ + 1;
    } while (last_ == own_.index);
    const CampaignFolder peer = whole_.Shard(last_);
    news.findings.append_range(peer.ReadFindings().value_or(std::vector<Finding>()));
    const std::vector<std::string> paths = FindCaseFiles(std::array{peer.Corpus().string()});
    const std::string seen = newest_[last_];
    for (const std::string& path :
         paths | std::views::reverse | std::views::take(kCasesFromShard)) {
      Result<Case> read = path > seen ? ReadCase(path) : Error("");
      if (!read) continue;
      news.cases.push_back(std::make_shared<const Case>(*std::move(read)));
      newest_[last_] = std::max(newest_[last_], path);
    }
  }
  return news;
}

}  // namespace sieve
