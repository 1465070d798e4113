// Shrinks a case while it keeps failing. docs/reduce.md says how.

#ifndef REDUCERS_REDUCE_H_
#define REDUCERS_REDUCE_H_

#include <chrono>
#include <functional>
#include <optional>

#include "cases/case.pb.h"
#include "reference/reference.h"

namespace sieve {

// Called from up to ReduceOptions::jobs threads at once. No two calls at one time have the same
// job, which counts from zero. The candidate passes CheckCase.
using CasePredicate = std::function<bool(const Case& candidate, int job)>;

struct ReduceOptions {
  int jobs = 1;
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();

  // Whether a candidate may have no kind of Problem that the start lacks. It needs a start whose
  // modules are compiled and valid, and that the reference finishes.
  bool keep_defined = true;
  ReferenceOptions reference;

  // Both may be empty, and are called on the caller's thread only.
  std::function<bool()> should_stop;
  std::function<void(const Case& best)> on_progress;
};

// Returns the smallest case found on which both predicates held; the start is taken to pass them.
// A candidate goes to `is_valid`, then to the reference if `keep_defined`, then to `still_fails`.
// Unless it is stopped early, the result depends only on their answers, and not on `jobs`.
//
// A compiled module is reduced as SPIR-V, and loses its source. One that has only source is reduced
// as text: the predicates must then compile it, and check its definedness themselves.
// A script's expectations are dropped if `still_fails` allows it.
Case Reduce(const Case& start, const CasePredicate& still_fails, const CasePredicate& is_valid,
            const ReduceOptions& options);

// For a valid case of real size, before Reduce: cuts each large dispatch down to the workgroups
// that the failure needs, with the ids that they had, and large resources to the bytes that those
// access. The predicate must check definedness itself. Nothing if no candidate passed, or all is
// small.
std::optional<Case> Narrow(const Case& start, const std::function<bool(const Case&)>& still_fails,
                           ReferenceOptions options);

}  // namespace sieve

#endif  // REDUCERS_REDUCE_H_
