// What a reduced program holds, in the words that a finding's title uses.

#ifndef PROGRAMS_TRIGGER_H_
#define PROGRAMS_TRIGGER_H_

#include <optional>

#include "cases/case.pb.h"
#include "oracles/trigger.h"

namespace sieve::programs {

// Reduction has tried to take each of these conditions out, so the fault needs them. Nothing if the
// case holds no program.
std::optional<Trigger> TriggerOf(const Case& test_case);

}  // namespace sieve::programs

#endif  // PROGRAMS_TRIGGER_H_
