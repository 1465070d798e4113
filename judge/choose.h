// Fills in what a target leaves open.

#ifndef JUDGE_CHOOSE_H_
#define JUDGE_CHOOSE_H_

#include <vector>

#include "targets/target.h"
#include "targets/workers.h"

namespace sieve {

// The reference, each built-in compiler, every device, and what works of targets/added_tools.h.
std::vector<Target> DefaultTargets(Workers& workers);

// Has each stage's tool draw the flags that it lacks. With `may_be_unrunnable`, the last stage may
// give text that is checked only for crashes.
Target ChooseFlags(Target target, Random& random, Workers& workers, bool may_be_unrunnable = false);

}  // namespace sieve

#endif  // JUDGE_CHOOSE_H_
