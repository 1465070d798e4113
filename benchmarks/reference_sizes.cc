#include "benchmarks/reference_sizes.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include <chrono>
#include <cmath>
#include <cstdio>

#include "campaign/cpu_time.h"
#include "cases/random.h"
#include "cases/scalars.h"
#include "cases/text.h"
#include "formats/read.h"
#include "formats/write.h"
#include "judge/subject.h"
#include "reference/crew.h"
#include "targets/devices.h"
#include "targets/process/spawn.h"

namespace sieve {
namespace {

constexpr uint32_t kSide = 256;
constexpr double kSecondsOfRepeats = 1.5;

struct Kernel {
  std::string_view name;
  // Of the outputs that one workgroup gives.
  uint32_t tile;
  std::string_view source;
};

constexpr std::array kKernels = {
    Kernel{"tiled", 16, R"(
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
shared float left[16][16];
shared float right[16][16];
void main() {
  uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
  uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
  float sum = 0.0;
  for (uint start = 0; start < N; start += 16) {
    left[y][x] = a[row * N + start + x];
    right[y][x] = b[(start + y) * N + column];
    barrier();
    for (uint k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    barrier();
  }
  c[row * N + column] = sum;
})"},
    Kernel{"register-tiles", 32, R"(
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) readonly buffer B { vec4 b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
shared float left[32 * 17];
shared float right[32 * 17];
void main() {
  uint i = gl_LocalInvocationIndex, x = i % 8 * 4, y = i / 8 * 4;
  float sums[16];
  for (uint n = 0; n < 16; ++n) sums[n] = 0.0;
  for (uint start = 0; start < N; start += 16) {
    for (uint line = i / 4; line < 32; line += 16) {
      vec4 u = a[((gl_WorkGroupID.y * 32 + line) * N + start) / 4 + i % 4];
      vec4 v = b[((gl_WorkGroupID.x * 32 + line) * N + start) / 4 + i % 4];
      for (uint n = 0; n < 4; ++n) {
        left[line * 17 + i % 4 * 4 + n] = u[n];
        right[line * 17 + i % 4 * 4 + n] = v[n];
      }
    }
    barrier();
    for (uint k = 0; k < 16; ++k) {
      float rows[4], columns[4];
      for (uint n = 0; n < 4; ++n) {
        rows[n] = left[(y + n) * 17 + k];
        columns[n] = right[(x + n) * 17 + k];
      }
      for (uint m = 0; m < 4; ++m)
        for (uint n = 0; n < 4; ++n) sums[m * 4 + n] = fma(rows[m], columns[n], sums[m * 4 + n]);
    }
    barrier();
  }
  for (uint n = 0; n < 16; ++n) {
    uint row = gl_WorkGroupID.y * 32 + y + n / 4, column = gl_WorkGroupID.x * 32 + x + n % 4;
    if (row < N && column < N) c[row * N + column] = sums[n];
  }
})"},
    Kernel{"half-vectors", 16, R"(
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) readonly buffer B { vec4 b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
shared f16vec4 left[16][16];
shared f16vec4 right[16][16];
uint At(uint tile, uint start) {
  return ((tile * 16 + gl_LocalInvocationID.y) * N + start) / 4 + gl_LocalInvocationID.x;
}
void main() {
  uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
  float sum = 0.0;
  for (uint start = 0; start < N; start += 64) {
    left[y][x] = f16vec4(a[At(gl_WorkGroupID.y, start)]);
    right[y][x] = f16vec4(b[At(gl_WorkGroupID.x, start)]);
    barrier();
    for (uint k = 0; k < 16; ++k) sum += float(dot(left[y][k], right[x][k]));
    barrier();
  }
  c[gl_GlobalInvocationID.y * N + gl_GlobalInvocationID.x] = sum;
})"},
};

void Print(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

Case Product(const Kernel& kernel, Workers& workers) {
  const std::string script = Format(R"(#!amber
SHADER compute product GLSL TARGET_ENV spv1.3
#version 450
#define N {0}
{1}
END
BUFFER a DATA_TYPE float SIZE {2} FILL 0
BUFFER b DATA_TYPE float SIZE {2} FILL 0
BUFFER c DATA_TYPE float SIZE {2} FILL 0
PIPELINE compute p
ATTACH product
BIND BUFFER a AS storage DESCRIPTOR_SET 0 BINDING 0
BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 1
BIND BUFFER c AS storage DESCRIPTOR_SET 0 BINDING 2
END
RUN p {3} {3} 1
)",
                                    kSide, kernel.source, kSide * kSide, kSide / kernel.tile);
  Subject subject = Subject::Prepare(ParseCase(script, "product.amber").value(), workers);
  Check(!subject.obstacle(), "the benchmark's kernels compile");
  Case product = std::move(subject).TakeCase();
  Random random(1);
  for (const int input : {0, 1}) {
    std::string& bytes = *product.mutable_resources(input)->mutable_contents();
    for (size_t at = 0; at < bytes.size(); at += 4) {
      WriteBits(bytes, at, 4, FloatBits((random.Below(2'000'001) / 1e6) - 1, 32));
    }
  }
  return product;
}

struct Timing {
  double cpu = INFINITY;
  double wall = INFINITY;
};

// The best of as many runs as fit the time.
Timing Time(const Case& test_case, const ReferenceOptions& options, uint32_t threads) {
  using Clock = std::chrono::steady_clock;
  const Crew crew(threads);
  Timing best;
  for (double spent = 0; spent < kSecondsOfRepeats;) {
    const double cpu_start = ThreadSeconds();
    const Clock::time_point start = Clock::now();
    const Expected expected = RunReference(test_case, options);
    const double wall = std::chrono::duration<double>(Clock::now() - start).count();
    best = {std::min(best.cpu, ThreadSeconds() - cpu_start), std::min(best.wall, wall)};
    spent += wall;
  }
  return best;
}

// With its workers.
double SecondsOfProgram(const std::string& program, const Case& test_case,
                        const std::string& path) {
  Check(WriteCase(test_case, path).has_value(), "the folder can be written");
  const Result<pid_t> child = Spawn({program, "run", path, "-t", "reference", "--jobs", "1"}, {});
  int status = 0;
  rusage used = {};
  Check(child && wait4(*child, &status, 0, &used) == *child && status == 0,
        "the other program runs");
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + (1e-6 * static_cast<double>(time.tv_usec));
  };
  return seconds(used.ru_utime) + seconds(used.ru_stime);
}

}  // namespace

double MeasureThreads(const std::string& name, const Case& test_case, uint32_t threads) {
  ReferenceOptions options;
  if (const uint32_t size = test_case.recording().subgroup_size()) options.subgroup_size = size;
  const Expected expected = RunReference(test_case, options);
  const Timing one = Time(test_case, options, 1);
  Print(
      Format("{}: {:.1f} million steps, {}{}\n  one thread: {:.1f} ms of CPU, {:.2f} ns a step, "
             "{:.2f} ns a unit of work",
             name, 1e-6 * static_cast<double>(expected.steps),
             expected.work != 0 ? "in lockstep" : "one by one",
             expected.problems.empty() ? "" : "; " + expected.problems[0].detail, 1e3 * one.cpu,
             1e9 * one.cpu / static_cast<double>(expected.steps),
             1e9 * one.cpu / static_cast<double>(expected.work)));
  if (threads > 1) {
    const Timing all = Time(test_case, options, threads);
    Print(Format("  {} threads: {:.1f} ms, against {:.1f} ms on one, which is {:.1f} times",
                 threads, 1e3 * all.wall, 1e3 * one.wall, one.wall / all.wall));
  }
  return one.cpu;
}

void MeasureProducts(uint32_t threads, const std::string& folder,
                     const std::string& other_program) {
  Workers workers;
  const Stage lavapipe = ParseTarget("vulkan:lavapipe").value().stages[0];
  for (const Kernel& kernel : kKernels) {
    const Case product = Product(kernel, workers);
    const std::string stem = Format("{}/{}", folder, kernel.name);
    Check(WriteCase(product, stem + ".sieve").has_value(), "the folder can be written");
    const double ours = MeasureThreads(std::string(kernel.name), product, threads);
    // This costs only start-up and compiling.
    Case idle = product;
    idle.mutable_commands()->rbegin()->mutable_dispatch()->set_x(0);
    const auto on_lavapipe = [&](const Case& sent) {
      const StageResult result = RunOnDevice(lavapipe, sent, workers);
      Check(result.status() == StageResult::OK, "lavapipe runs the kernels");
      return result.cpu_seconds();
    };
    on_lavapipe(idle);
    const double whole = on_lavapipe(product);
    Print(
        Format("  lavapipe: {:.1f} ms of CPU with compiling; the reference takes {:.1f} times that",
               1e3 * whole, ours / whole));
    if (other_program.empty()) continue;
    const double start_up = SecondsOfProgram(other_program, idle, stem + ".amber");
    const double theirs = SecondsOfProgram(other_program, product, stem + ".amber") - start_up;
    Print(Format("  the other program: {:.0f} ms of CPU, which is {:.1f} times", 1e3 * theirs,
                 theirs / ours));
  }
}

}  // namespace sieve
