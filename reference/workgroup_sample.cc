#include "reference/workgroup_sample.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "cases/case.h"
#include "cases/random.h"
#include "cases/text.h"
#include "reference/rules.h"

namespace sieve::reference {
namespace {

constexpr uint32_t kEdgesForEachOther = 3;

// Visits each number below a count once. Steps of the golden ratio keep any stretch of it even.
class Walk {
 public:
  Walk(uint32_t count, Random& random)
      : count_(count),
        stride_(static_cast<uint64_t>(count / std::numbers::phi)),
        at_(random.Below(count)) {
    while (std::gcd(stride_, count_) != 1) ++stride_;
  }

  template <typename Predicate>
  std::optional<uint32_t> Next(Predicate is_wanted) {
    while (visited_ < count_) {
      ++visited_;
      at_ = (at_ + stride_) % count_;
      if (is_wanted(at_)) return at_;
    }
    return std::nullopt;
  }

 private:
  uint64_t count_;
  uint64_t stride_;
  uint64_t at_;
  uint64_t visited_ = 0;
};

}  // namespace

std::vector<uint32_t> SampleOrder(const std::array<uint32_t, 3>& grid, uint64_t length) {
  const auto [x, y, z] = grid;
  const uint32_t count = x * y * z;
  Random random(Mix(Mix(x, y), z));
  Walk anywhere(count, random);
  Walk edges(count, random);
  std::vector<bool> is_taken(count);
  std::vector<uint32_t> order;
  const auto is_free = [&](uint32_t number) { return !is_taken[number]; };
  const auto is_free_edge = [&](uint32_t number) {
    const auto is_end = [](uint32_t at, uint32_t size) {
      return size > 1 && (at == 0 || at == size - 1);
    };
    return (is_end(number % x, x) || is_end(number / x % y, y) || is_end(number / x / y, z)) &&
           is_free(number);
  };
  const auto take = [&](std::optional<uint32_t> number) {
    if (!number || order.size() >= length || !is_free(*number)) return;
    is_taken[*number] = true;
    order.push_back(*number);
  };
  take(0);
  take(count - 1);
  take(anywhere.Next(is_free));
  for (uint32_t corner = 1; corner < 7; ++corner) {
    const auto end = [&](uint32_t axis) { return ((corner >> axis) & 1) * (grid[axis] - 1); };
    take(end(0) + (x * (end(1) + (y * end(2)))));
  }
  while (order.size() < std::min<uint64_t>(length, count)) {
    for (uint32_t edge = 0; edge < kEdgesForEachOther; ++edge) take(edges.Next(is_free_edge));
    take(anywhere.Next(is_free));
  }
  return order;
}

bool MaySample(const World& world, const Program& program) {
  return world.options.step_limit >= kMaxSteps && !program.DependsOnOrder();
}

std::optional<uint32_t> GivenSampleSize(const World& world) {
  const std::vector<WorkgroupSample>& samples = world.options.samples;
  const auto given = std::ranges::find(samples, world.dispatches, &WorkgroupSample::dispatch);
  return given != samples.end() ? std::optional(given->run) : std::nullopt;
}

uint64_t ShareOf(uint64_t left, const World& world) {
  return world.later_dispatches == 0 ? left : left / 2;
}

void RecordSample(World& world, const Program& program, std::span<const uint32_t> run,
                  uint32_t all) {
  WorkgroupSample sample = {world.dispatches, static_cast<uint32_t>(run.size()), all};
  for (const uint32_t number : run) sample.hash += Mix(number, 0);
  world.expected.samples.push_back(sample);
  world.expected.has_every_check = false;
  world.ledger.Assume(assumption::kSampledWorkgroups);
  world.ledger.site = {.module = program.module};
  const NoteId open = world.ledger.Open("a workgroup outside the sample may write any value");
  for (const Program::Object& object : program.objects) {
    if (!object.is_written) continue;
    const ByteRange range = BoundRange(world.test_case, *object.binding);
    world.storage[object.binding->resource()].MarkUnwritten(range.offset, range.size, open);
  }
}

Problem ProblemOfSamples(std::span<const WorkgroupSample> samples) {
  uint64_t run = 0;
  uint64_t all = 0;
  for (const WorkgroupSample& sample : samples) {
    run += sample.run;
    all += sample.all;
  }
  return {Problem::Kind::kUnpromised, std::string(kOnlySample),
          Format("the reference ran only a sample, {} of {} workgroups", run, all)};
}

}  // namespace sieve::reference
