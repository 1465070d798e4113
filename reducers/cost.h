#ifndef REDUCERS_COST_H_
#define REDUCERS_COST_H_

#include <compare>
#include <cstdint>

#include "cases/case.pb.h"

namespace sieve::reducers {

// Every step must lower it, which is why reducing ends. It also says which of two forms is plainer.
struct Cost {
  uint64_t code = 0;
  // Of inputs and invocations.
  uint64_t data = 0;

  auto operator<=>(const Cost&) const = default;
};

Cost CostOf(const Case& measured);

}  // namespace sieve::reducers

#endif  // REDUCERS_COST_H_
