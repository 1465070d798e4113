// libFuzzer's interface, for the CaseFuzzer of the target that this is linked into.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "cases/text.h"
#include "fuzzers/case_fuzzer.h"
#include "fuzzers/crash_guard.h"
#include "fuzzers/reporter.h"
#include "fuzzers/start.h"

namespace sieve {
namespace {

// What the cases exercise also guides libFuzzer, even where the tool is not instrumented.
__attribute__((used, section("__libfuzzer_extra_counters"))) uint8_t case_features[1 << 12];

[[noreturn]] void Refuse(const std::string& why) {
  std::fprintf(stderr, "%s\n", why.c_str());
  std::exit(2);
}

CaseFuzzer& Fuzzer() {
  // Never destroyed, since a driver may be gone before static objects are.
  static CaseFuzzer* const kFuzzer = [] {
    FuzzerPlan plan = PlanFuzzer();
    plan.workers = Guarded(plan.workers);
    const char* flags = std::getenv("SPIRV_SIEVE_FLAGS");
    if (flags != nullptr) {
      plan.target = Format("{} {}", plan.target.substr(0, plan.target.find(' ')), flags);
      const Result<Target> target = ParseTarget(plan.target);
      if (!target || target->stages.size() != 1)
        Refuse("SPIRV_SIEVE_FLAGS: " + target.error_or("it takes only one tool's flags"));
    }
    return new CaseFuzzer(std::move(plan), /*is_target_fixed=*/flags != nullptr);
  }();
  return *kFuzzer;
}

Reporter& Findings() {
  static Reporter* const kReporter = [] {
    auto* reporter = new Reporter(Fuzzer());
    std::error_code error;
    const std::filesystem::path shipped =
        std::filesystem::read_symlink("/proc/self/exe", error).replace_filename("known-faults");
    const char* known = std::getenv("SPIRV_SIEVE_KNOWN");
    if (known != nullptr ? *known != '\0' : std::filesystem::exists(shipped, error)) {
      if (const Result<> read = reporter->Mute(known != nullptr ? known : shipped); !read)
        Refuse("SPIRV_SIEVE_KNOWN: " + read.error());
    }
    if (const char* folder = std::getenv("SPIRV_SIEVE_KEEP")) reporter->KeepIn(folder);
    return reporter;
  }();
  return *kReporter;
}

std::string_view View(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

std::optional<std::string> NextIfStarting(std::string_view input, size_t limit) {
  std::optional<std::string> next = NextStartingInput(input);
  return next && next->size() <= limit && input.size() <= limit ? next : std::nullopt;
}

}  // namespace

// The compilers allocate so often that recording where costs a quarter of their time. ASAN_OPTIONS
// overrules this.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "malloc_context_size=2"; }

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  // A case reaches tens of thousands of counters, and weighing each by its rarity would take nearly
  // half the time. How often an edge is taken mostly tells a module's size, and would keep every
  // second input. The user's flags come later, and overrule these.
  static std::string no_weighing = "-entropic=0";
  static std::string no_counting = "-use_counters=0";
  static std::vector<char*> all(*arguments, *arguments + *count + 1);
  all.insert(all.begin() + 1, {no_weighing.data(), no_counting.data()});
  *count += 2;
  *arguments = all.data();
  Findings();
  if (const Result<> fits = Fuzzer().CheckTarget(); !fits) Refuse(fits.error());
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  CaseFuzzer::Tested tested = Fuzzer().Test(
      View(data, size), [](const Fault& fault) { return Findings().MutesAtSight(fault); });
  if (tested.finding) {
    Findings().Report(View(data, size), std::move(tested));
    return -1;
  }
  for (const uint64_t feature : tested.features) case_features[feature % sizeof case_features] = 1;
  return tested.is_keepable ? 0 : -1;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t limit, unsigned seed) {
  const std::optional<std::string> next = NextIfStarting(View(data, size), limit);
  const std::string mutant = next ? *next : Fuzzer().Mutate(View(data, size), limit, seed);
  // Given nothing, libFuzzer would ask a hundred times more. One byte is no case, and costs
  // nothing.
  if (mutant.empty()) return 1;
  return std::ranges::copy(mutant, data).out - data;
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* other,
                                            size_t other_size, uint8_t* out, size_t limit,
                                            unsigned seed) {
  const std::optional<std::string> next = NextIfStarting(View(data, size), limit);
  const std::string mutant =
      next ? *next : Fuzzer().CrossOver(View(data, size), View(other, other_size), limit, seed);
  return std::ranges::copy(mutant, out).out - out;
}

}  // namespace sieve
