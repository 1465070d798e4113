// Measures the reference against lavapipe, and how it grows; docs/performance.md has the figures.
//
//     tools/bazel run //benchmarks:reference
//     tools/bazel run //benchmarks:reference -- products THREADS FOLDER [OTHER-SPIRV-SIEVE]
//     tools/bazel run //benchmarks:reference -- cases THREADS FILE.sieve...

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <functional>

#include "benchmarks/reference_sizes.h"
#include "campaign/cpu_time.h"
#include "campaign/round.h"
#include "cases/strings.h"
#include "cases/text.h"
#include "formats/read.h"
#include "judge/subject.h"
#include "mutators/make_case.h"
#include "targets/devices.h"

namespace sieve {
namespace {

constexpr uint32_t kCases = 100;

void Print(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

double PeakMebibytes() {
  rusage used = {};
  getrusage(RUSAGE_SELF, &used);
  return static_cast<double>(used.ru_maxrss) / 1024;
}

// In a child, since a process's peak of memory never falls.
void MeasureApart(const std::string& name, const std::function<Case(uint32_t)>& make,
                  uint32_t cases) {
  if (const pid_t child = fork(); child != 0) {
    waitpid(child, nullptr, 0);
    return;
  }
  const double before = PeakMebibytes();
  double seconds = 0;
  double steps = 0;
  for (uint32_t seed = 0; seed < cases; ++seed) {
    const Case test_case = make(seed);
    const double start = ThreadSeconds();
    const Expected expected = RunReference(test_case);
    seconds += ThreadSeconds() - start;
    steps += static_cast<double>(expected.steps);
    Check(expected.finished, "the benchmark's cases finish");
  }
  Print(Format("{:>22}: {:8.2f} ms, {:9.0f} steps, {:4.0f} ns a step, {:6.1f} MiB", name,
               1e3 * seconds / cases, steps / cases, 1e9 * seconds / steps,
               PeakMebibytes() - before));
  _exit(0);
}

Case Generated(uint32_t seed, const Profile& profile) {
  Random random(seed);
  return GenerateCase(random, profile);
}

// Each invocation reads and writes a buffer, and exchanges a value across a barrier.
Case WithInvocations(uint32_t invocations) {
  Workers workers;
  const std::string script = Format(R"([compute shader]
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data {{ uint v[]; }};
shared uint tile[64];
void main() {{
  tile[gl_LocalInvocationIndex] = v[gl_GlobalInvocationID.x] * 3 + gl_GlobalInvocationID.x;
  barrier();
  v[gl_GlobalInvocationID.x] = tile[gl_LocalInvocationIndex ^ 1];
}}
[test]
ssbo 0:0 {}
compute {} 1 1
)",
                                    4 * invocations, invocations / 64);
  return Subject::Prepare(ParseCase(script, "exchange.vkscript").value(), workers).test_case();
}

void MeasureAgainstLavapipe() {
  Workers workers;
  const Target lavapipe = ParseTarget("vulkan:lavapipe").value();
  const Profile profile = ProfileFor(lavapipe, workers).value();
  double ours = 0;
  double theirs = 0;
  for (uint32_t seed = 0; seed < kCases; ++seed) {
    const Case test_case = Generated(seed, profile);
    const StageResult result = RunOnDevice(lavapipe.stages[0], test_case, workers);
    if (result.status() != StageResult::OK) continue;
    theirs += result.cpu_seconds();
    const double start = ThreadSeconds();
    RunReference(test_case, profile.reference);
    ours += ThreadSeconds() - start;
  }
  Print(Format("{} cases: the reference {:.0f} ms, lavapipe {:.0f} ms, which is {:.0f} times",
               kCases, 1e3 * ours, 1e3 * theirs, theirs / ours));
}

}  // namespace
}  // namespace sieve

int main(int count, char** words) {
  using sieve::Format;
  const std::vector<std::string> arguments(words + 1, words + count);
  const uint32_t threads =
      arguments.size() >= 3 ? sieve::ParseUnsigned(arguments[1]).value_or(0) : 0;
  if (threads > 0 && arguments[0] == "products") {
    sieve::MeasureProducts(threads, arguments[2], arguments.size() > 3 ? arguments[3] : "");
    return 0;
  }
  if (threads > 0 && arguments[0] == "cases") {
    for (const std::string& path : std::span(arguments).subspan(2)) {
      const sieve::Result<sieve::Case> read = sieve::ReadCase(path);
      if (!read) sieve::Print(read.error());
      if (read) sieve::MeasureThreads(path, *read, threads);
    }
    return 0;
  }
  if (!arguments.empty()) {
    sieve::Print(
        "usage: reference [products THREADS FOLDER [PROGRAM] | cases THREADS FILE.sieve...]");
    return 2;
  }
  for (const uint32_t size : {600, 2000, 6000}) {
    sieve::MeasureApart(
        Format("{} instructions", size),
        [&](uint32_t seed) { return sieve::Generated(seed, {.instructions = size}); },
        sieve::kCases);
  }
  for (const uint32_t count : {1 << 12, 1 << 16, 1 << 20}) {
    sieve::MeasureApart(
        Format("{} invocations", count), [&](uint32_t) { return sieve::WithInvocations(count); },
        1);
  }
  sieve::MeasureAgainstLavapipe();
}
