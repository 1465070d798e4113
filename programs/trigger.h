// What a program holds, in the words that a finding's title uses.

#ifndef PROGRAMS_TRIGGER_H_
#define PROGRAMS_TRIGGER_H_

#include <optional>

#include "cases/case.pb.h"
#include "oracles/trigger.h"

namespace sieve::programs {

// All that the case's program holds. Nothing if it has none.
std::optional<Trigger> ConditionsOf(const Case& test_case);

// Those that tell its fault, once reduction has tried to take each of them out.
std::optional<Trigger> TriggerOf(const Case& test_case);

}  // namespace sieve::programs

#endif  // PROGRAMS_TRIGGER_H_
