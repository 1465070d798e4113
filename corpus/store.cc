#include "corpus/store.h"

#include <algorithm>

#include "cases/text.h"
#include "formats/read.h"
#include "formats/write.h"

namespace sieve {

Result<CorpusStore> CorpusStore::Open(const std::filesystem::path& folder, uint64_t seed) {
  CorpusStore store;
  store.folder_ = folder;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with(Format("{}-", seed)) || !name.ends_with(".sieve")) continue;
    Result<Case> read = ReadCase(entry.path());
    if (!read) return Error(read.error());
    store.cases_.push_back(std::make_shared<const Case>(*std::move(read)));
  }
  std::ranges::sort(store.cases_, {}, [](const auto& one) { return one->origin().index(); });
  return store;
}

Result<> CorpusStore::Add(std::shared_ptr<const Case> added) {
  if (auto written = WriteCase(*added, PathOf(*added)); !written) return written;
  cases_.push_back(std::move(added));
  for (; cases_.size() > kCapacity; cases_.pop_front()) {
    std::error_code error;
    std::filesystem::remove(PathOf(*cases_.front()), error);
  }
  return {};
}

std::filesystem::path CorpusStore::PathOf(const Case& stored) const {
  return folder_ / Format("{}-{:08}.sieve", stored.origin().seed(), stored.origin().index());
}

}  // namespace sieve
