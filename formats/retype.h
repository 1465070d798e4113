// Scripts give a buffer one type, and a case can expect values of several in it.

#ifndef FORMATS_RETYPE_H_
#define FORMATS_RETYPE_H_

#include <optional>
#include <string>
#include <vector>

#include "cases/case.pb.h"

namespace sieve::formats {

// Text that Amber reads as these very bits. Nothing for most NaNs, which have none.
std::optional<std::string> ExactText(ScalarType type, uint64_t bits);

struct Retyped {
  // All of the wanted type. They allow whatever the original allows.
  std::vector<Expect> expectations;
  // How many probes are left out, or allow more than they did.
  int weakened = 0;
};

// Exact values are split or joined, and a float's tolerance becomes a range of unsigned integers.
// The expectation must be one that has probes.
Retyped Retype(const Expect& expect, ScalarType type);

}  // namespace sieve::formats

#endif  // FORMATS_RETYPE_H_
