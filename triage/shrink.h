// Reduces a case while a target fails on it in the same way.

#ifndef TRIAGE_SHRINK_H_
#define TRIAGE_SHRINK_H_

#include <span>

#include "judge/trial.h"
#include "reducers/reduce.h"
#include "targets/workers.h"

namespace sieve {

// Takes an isolated fault, and one Workers for each job. Of the options, only the deadline and
// the two functions count.
Fault Shrink(Fault fault, std::span<Workers> workers, ReduceOptions options);

struct ShrinkLimits {
  // Counts down with each run of the target, and faster with a slow one.
  uint64_t runs_left = UINT64_MAX;
  // If set, other candidates are not run. It is called from every job.
  std::function<bool(const Case&)> is_allowed;
};
Fault Shrink(Fault fault, std::span<Workers> workers, ReduceOptions options, ShrinkLimits& limits);

// Whether the reference vouches for the case, so that a reduction keeps it defined.
bool IsDefinednessChecked(const Case& test_case, const Target& target, Workers& workers);

}  // namespace sieve

#endif  // TRIAGE_SHRINK_H_
