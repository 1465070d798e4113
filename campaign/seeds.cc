#include "campaign/seeds.h"

#include "cases/text.h"
#include "corpus/seeds.h"
#include "formats/files.h"
#include "formats/read.h"
#include "judge/subject.h"

namespace sieve {
namespace {

// Each mutant of a seed runs about as long as the seed.
constexpr uint64_t kLongestSeed = 2'000'000;

}  // namespace

Result<std::vector<std::shared_ptr<const Case>>> LoadSeeds(std::span<const std::string> paths,
                                                           Workers& workers, const Notify& notify,
                                                           const SourceOptions& source,
                                                           const Preprocessing& preprocessing) {
  std::vector<Case> read = paths.empty() ? BuiltInSeeds() : std::vector<Case>();
  for (const std::string& path : paths) {
    std::error_code error;
    if (!std::filesystem::exists(path, error))
      return Error(Format("{}: no such file or folder", path));
  }
  for (const std::string& path : FindCaseFiles(paths)) {
    Result<Case> one = ReadCase(path, preprocessing);
    // A stored case remembers what it was made from, which the user may never have seen.
    if (one) one->mutable_origin()->set_path(path);
    one ? read.push_back(*std::move(one)) : notify("Leaving out a seed: " + one.error());
  }
  std::vector<std::shared_ptr<const Case>> seeds;
  for (Case& one : read) {
    one.clear_recording();
    Subject subject = Subject::Prepare(std::move(one), workers, {}, source);
    std::optional<std::string> why =
        subject.obstacle().transform([](const Trial& trial) { return trial.detail; });
    if (!why && !subject.relaxations().empty())
      why = "the mutators need a module that is valid without relaxations";
    if (!why && subject.test_case().pipelines().empty()) why = "it runs no shader";
    if (!why && subject.Expect({.step_limit = kLongestSeed}).steps >= kLongestSeed)
      why = "it runs for too long";
    if (why) {
      notify(Format("Leaving out the seed {}: {}", subject.test_case().origin().path(), *why));
    } else {
      seeds.push_back(std::make_shared<const Case>(subject.test_case()));
    }
  }
  if (seeds.empty()) return Error("none of the seeds can be used");
  return seeds;
}

std::set<std::string> PathsOf(Seeds seeds) {
  std::set<std::string> paths;
  for (const auto& seed : seeds) paths.insert(seed->origin().path());
  return paths;
}

MadeCase MakeNumberedCase(uint64_t seed, uint64_t index, Random& random, const Profile& profile,
                          Seeds corpus, std::span<const uint32_t> weights) {
  MadeCase made = MakeCase(random, profile, corpus, weights);
  made.made.mutable_origin()->set_seed(seed);
  made.made.mutable_origin()->set_index(index);
  made.made.clear_target();
  for (Module& module : *made.made.mutable_modules()) {
    if (module.source().program().empty()) module.clear_source();
  }
  return made;
}

}  // namespace sieve
