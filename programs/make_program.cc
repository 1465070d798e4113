#include "programs/make_program.h"

#include <algorithm>

#include "programs/generation/generate.h"
#include "programs/program_case.h"

namespace sieve::programs {

ProgramCase GenerateProgramCase(Random& random, const ProgramOptions& options) {
  // Most tries succeed.
  while (true) {
    Result<Program> program =
        GenerateProgram(random, random.Pick(options.apis), options.allows, options.percent_of_size);
    std::optional<ProgramCase> made = program ? Repair(*program, options.reference) : std::nullopt;
    if (!made || made->expected.written.back().empty()) continue;
    made->made.mutable_origin()->add_mutators("program-generate");
    return *std::move(made);
  }
}

std::optional<ProgramCase> MutateProgramCase(Random& random, const ProgramOptions& options,
                                             const Case& seed) {
  // Repeated mutation only grows a program.
  constexpr size_t kMostBytes = 16'000;
  std::optional<Program> program = ProgramOf(seed);
  if (!program || !std::ranges::contains(options.apis, ApiOf(*program)) ||
      program->ByteSizeLong() > kMostBytes)
    return std::nullopt;
  Origin origin = seed.origin();
  origin.clear_mutators();
  for (int left = random.Pick({1, 2, 4, 6}); left > 0; --left) {
    Program mutant = *program;
    const Result<std::string_view> name = MutateProgram(mutant, random, options.allows);
    if (!name) continue;
    program = std::move(mutant);
    origin.add_mutators(std::string(*name));
  }
  std::optional<ProgramCase> made =
      origin.mutators().empty() ? std::nullopt : Repair(*program, options.reference);
  if (made) *made->made.mutable_origin() = std::move(origin);
  return made;
}

}  // namespace sieve::programs
