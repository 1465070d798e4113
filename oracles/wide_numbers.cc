#include "oracles/wide_numbers.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "cases/scalars.h"

namespace sieve {
namespace {

// Half of what bounds may reach, so that rounding cannot bring a value back that a fault has moved
// by that much.
constexpr double kNearShare = 0.01;

// NaN if the snapshot lacks it.
double ValueIn(const Snapshot& snapshot, const Uncertainty& number) {
  const std::string& bytes = snapshot.resources(static_cast<int>(number.resource));
  if (number.offset + number.size > bytes.size()) return NAN;
  return number.ValueOf(ReadBits(bytes, number.offset, number.size));
}

bool AreNear(const std::vector<Uncertainty>& all, const Snapshot& own, const Snapshot& actual) {
  const auto group_of = [](const Uncertainty& one) {
    return std::pair(one.resource, one.encoding == Uncertainty::Encoding::kInteger);
  };
  std::map<std::pair<uint32_t, bool>, double> largest;
  for (const Uncertainty& one : all | std::views::filter(&Uncertainty::HasBounds)) {
    const double size = std::abs(ValueIn(own, one));
    if (std::isfinite(size)) largest[group_of(one)] = std::max(largest[group_of(one)], size);
  }
  return std::ranges::all_of(all, [&](const Uncertainty& one) {
    return !one.is_too_wide ||
           std::abs(ValueIn(actual, one) - ValueIn(own, one)) < kNearShare * largest[group_of(one)];
  });
}

}  // namespace

bool AreWideNumbersNear(const Expected& expected, const Outputs& actual) {
  if (std::ranges::none_of(expected.uncertainties | std::views::join, &Uncertainty::is_too_wide))
    return false;
  return std::ranges::all_of(
      std::views::zip(expected.uncertainties, expected.outputs.snapshots(), actual.snapshots()),
      [](const auto& snapshot) { return std::apply(AreNear, snapshot); });
}

}  // namespace sieve
