#include "corpus/store.h"

#include <algorithm>

#include "cases/random.h"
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
    store.paths_.push_back(entry.path());
  }
  std::ranges::sort(store.paths_);
  for (const std::filesystem::path& path : store.paths_) {
    Result<Case> read = ReadCase(path);
    if (!read) return Error(read.error());
    store.cases_.push_back(std::make_shared<const Case>(*std::move(read)));
  }
  return store;
}

Result<> CorpusStore::Add(std::shared_ptr<const Case> added) {
  const std::filesystem::path path =
      folder_ / Format("{}-{:010}-{:06x}.sieve", added->origin().seed(), added->origin().index(),
                       HashText(added->SerializeAsString()) >> 40);
  if (auto written = WriteCase(*added, path); !written) return written;
  paths_.push_back(path);
  cases_.push_back(std::move(added));
  for (; cases_.size() > kCapacity; cases_.pop_front(), paths_.pop_front()) {
    std::error_code error;
    std::filesystem::remove(paths_.front(), error);
  }
  return {};
}

}  // namespace sieve
