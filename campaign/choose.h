// Fills in what a target leaves open.

#ifndef CAMPAIGN_CHOOSE_H_
#define CAMPAIGN_CHOOSE_H_

#include <vector>

#include "cases/random.h"
#include "targets/target.h"
#include "targets/workers.h"

namespace sieve {

// The reference, each built-in compiler, and every device.
std::vector<Target> DefaultTargets(Workers& workers);

// Gives passes to each spirv-opt, and a dialect to each spirv-cross, that has none. With
// `may_leave_glsl`, a last spirv-cross may get HLSL or MSL.
Target ChooseFlags(Target target, Random& random, Workers& workers, bool may_leave_glsl = false);

}  // namespace sieve

#endif  // CAMPAIGN_CHOOSE_H_
