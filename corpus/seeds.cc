#include "corpus/seeds.h"

#include "formats/read.h"

namespace sieve {
namespace {

struct SeedFile {
  std::string_view path;
  std::string_view text;
};

constexpr SeedFile kSeedFiles[] = {
#include "corpus/seed_files.inc"
};

}  // namespace

std::vector<Case> BuiltInSeeds() {
  std::vector<Case> seeds;
  for (const auto& [path, text] : kSeedFiles) {
    Result<Case> seed = ParseCase(text, path);
    Check(seed.has_value(), seed ? "" : seed.error().c_str());
    seeds.push_back(*std::move(seed));
  }
  return seeds;
}

}  // namespace sieve
