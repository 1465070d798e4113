// Loops over lanes in vector instructions. Each is compiled for AVX2 and for any processor, from
// one source, so the two give the same bits.

#ifndef REFERENCE_VECTORISED_H_
#define REFERENCE_VECTORISED_H_

#include <cstdint>
#include <functional>

#include "reference/lanes.h"

namespace sieve::reference {

// A loop that stays scalar, as under a sanitizer, is only slower.
#pragma clang diagnostic ignored "-Wpass-failed"

template <typename Join, typename Body>
[[gnu::always_inline, gnu::flatten]] inline uint32_t LoopOverLanes(size_t first, size_t end,
                                                                   Body body) {
  uint32_t joined = 0;
#pragma clang loop vectorize(assume_safety) interleave_count(1) unroll(disable)
  for (size_t lane = first & -size_t{kLanesInVector}; lane < (end & -size_t{kLanesInVector});
       ++lane) {
    joined = Join()(joined, static_cast<uint32_t>(body(lane)));
  }
  return joined;
}

#ifdef __x86_64__
// Tests clear it.
inline bool uses_avx2 = (__builtin_cpu_init(), __builtin_cpu_supports("avx2"));

template <typename Join, typename Body>
[[gnu::target("avx2")]] uint32_t LoopWithAvx2(size_t first, size_t end, Body body) {
  return LoopOverLanes<Join>(first, end, body);
}
#endif

// Calls body(lane) for the lanes from `first` to before `end`, and joins what it gives. No
// call may depend on another. The body should hold copies of what it uses, and not references.
template <typename Join = std::bit_or<>, typename Body>
[[gnu::noinline]] uint32_t Vectorised(size_t first, size_t end, Body body) {
#ifdef __x86_64__
  if (uses_avx2) return LoopWithAvx2<Join>(first, end, body);
#endif
  return LoopOverLanes<Join>(first, end, body);
}

template <typename Join = std::bit_or<>, typename Body>
uint32_t Vectorised(const Lanes& lanes, Body body) {
  return Vectorised<Join>(lanes.first, lanes.end, body);
}

}  // namespace sieve::reference

#endif  // REFERENCE_VECTORISED_H_
