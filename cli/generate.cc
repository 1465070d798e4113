#include <random>

#include "campaign/seeds.h"
#include "cases/text.h"
#include "cli/common.h"
#include "formats/write.h"
#include "oracles/expectations.h"
#include "oracles/outputs.h"

namespace sieve {

int GenerateCommand(const Arguments& arguments) {
  Workers workers;
  auto seeds = LoadSeeds(arguments.paths, workers, Tell, {}, arguments.preprocessing);
  if (!seeds) return Fail(seeds.error());
  const bool is_one_module = arguments.format.starts_with("spv");
  if (is_one_module)
    std::erase_if(*seeds, [](const auto& one) { return one->modules_size() != 1; });
  const uint64_t seed = arguments.seed.value_or(std::random_device()());
  const bool is_glsl = arguments.format == "comp";
  if (is_glsl && arguments.program_percent.value_or(100) != 100)
    return Fail("only programs have GLSL, so --format comp takes no other share than 100");
  Profile profile = {.instructions = arguments.instructions};
  profile.program_percent = arguments.program_percent.value_or(is_glsl ? 100 : 0);
  // A script is for Vulkan.
  if (arguments.format != "amber") profile.program_apis = {VULKAN, VULKAN, OPENGL, OPENGL_ES};
  for (uint64_t index = 0; index < *arguments.cases; ++index) {
    Random random(Mix(seed, index));
    const MadeCase made = MakeNumberedCase(seed, index, random, profile, *seeds);
    // Other runners have other subgroup sizes.
    const bool checks_itself = arguments.format == "amber" && made.expected.IsConclusive() &&
                               !made.expected.uses_subgroups;
    const auto path =
        std::filesystem::path(arguments.out) / Format("{:06}.{}", index, arguments.format);
    const Result<> written =
        WriteCase(checks_itself ? WithExpectations(made.made, made.expected) : made.made, path);
    if (!written) return Fail(written.error());
    ShowStatus(Format("{} of {} cases", index + 1, *arguments.cases));
  }
  Tell(Format("Wrote {} cases to {}, with --seed {}", *arguments.cases, arguments.out, seed));
  return kExitClean;
}

}  // namespace sieve
