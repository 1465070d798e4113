#ifndef CASES_RANDOM_H_
#define CASES_RANDOM_H_

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <ranges>
#include <span>
#include <string_view>
#include <utility>

namespace sieve {

// Combines two numbers into a well-mixed third (SplitMix64's finaliser). Stable across machines.
constexpr uint64_t Mix(uint64_t first, uint64_t second) {
  uint64_t bits = (first * 0xd1342543de82ef95) + second + 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// Stable across machines, unlike std::hash.
constexpr uint64_t HashText(std::string_view text) {
  uint64_t hash = 0;
  for (const char letter : text) hash = Mix(hash, static_cast<unsigned char>(letter));
  return hash;
}

// The standard distributions differ between libraries, and a seed must replay everywhere.
// Never draw twice in the arguments of one call: C++ leaves their order open.
class Random {
 public:
  explicit Random(uint64_t seed) : seed_(Mix(seed, 0)) {}

  uint64_t Bits() { return Mix(seed_, ++draws_); }
  // The limit must be positive.
  uint32_t Below(uint64_t limit) { return static_cast<uint32_t>(Bits() % limit); }
  // Both ends included.
  uint32_t Between(uint32_t least, uint32_t most) { return least + Below(most - least + 1ULL); }
  bool OneIn(uint32_t count) { return Below(count) == 0; }
  bool Percent(uint32_t chance) { return Below(100) < chance; }

  // The choices must not be empty.
  template <std::ranges::random_access_range Choices>
  decltype(auto) Pick(Choices& choices) {
    return std::ranges::begin(choices)[Below(std::ranges::size(choices))];
  }
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

  // The index of a weight, in proportion to it. Their sum must be positive.
  size_t Weighted(std::span<const uint32_t> weights) {
    uint64_t total = 0;
    for (const uint32_t weight : weights) total += weight;
    uint64_t left = Bits() % total;
    size_t index = 0;
    while (left >= weights[index]) left -= weights[index++];
    return index;
  }

  template <std::ranges::random_access_range Items>
  void Shuffle(Items& items) {
    for (size_t count = std::ranges::size(items); count > 1; --count) {
      std::ranges::swap(items[count - 1], items[Below(count)]);
    }
  }

 private:
  uint64_t seed_;
  uint64_t draws_ = 0;
};

}  // namespace sieve

#endif  // CASES_RANDOM_H_
