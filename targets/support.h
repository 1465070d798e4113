// The capabilities and guarantees that each stage keeps.

#ifndef TARGETS_SUPPORT_H_
#define TARGETS_SUPPORT_H_

#include <optional>
#include <string>

#include "targets/worker.pb.h"

namespace sieve {

// Why nothing that the stage does with the case would be a finding. The case is the stage's own
// input, and the stage has the flags that it will run with. What depends on the device, or on a
// program's age, shows only when the stage runs.
std::optional<std::string> WhyUnsupported(const Stage& stage, const Case& input);

}  // namespace sieve

#endif  // TARGETS_SUPPORT_H_
