#include "reducers/program_reducer.h"

#include <ranges>
#include <unordered_set>

#include "cases/random.h"
#include "programs/check.h"
#include "programs/glsl/print.h"
#include "programs/program_case.h"
#include "programs/reduction/edits.h"

namespace sieve::reducers {
namespace {

using programs::Program;

class ProgramReducer {
 public:
  ProgramReducer(const Case& start, Program program, const CasePredicate& still_fails,
                 const ReduceOptions& options)
      : still_fails_(still_fails),
        options_(options),
        reference_(options.reference),
        best_(std::move(program)),
        best_case_(start),
        cost_(CostOf(best_, programs::glsl::Print(best_))) {
    const Expected run = RunReference(programs::CaseOf(best_), reference_);
    keeps_defined_ = programs::IsDefined(best_, run);
    // Many edits make a loop endless.
    constexpr uint64_t kSpareSteps = 5000;
    reference_.step_limit = std::min(reference_.step_limit, (2 * run.steps) + kSpareSteps);
  }

  Case Run() && {
    for (size_t before = SIZE_MAX; before != cost_;) {
      before = cost_;
      for (const programs::Reduction& reduction : programs::Reductions()) {
        for (bool has_shrunk = Sweep(reduction); has_shrunk;)
          has_shrunk = Sweep({programs::RemoveUnused});
      }
    }
    return std::move(best_case_);
  }

 private:
  // The tree counts too, for what the text does not show.
  static size_t CostOf(const Program& program, const std::string& text) {
    return text.size() + program.ByteSizeLong();
  }

  bool ShouldStop() const {
    return std::chrono::steady_clock::now() >= options_.deadline ||
           (options_.should_stop && options_.should_stop());
  }

  // Tries the edits in ever smaller chunks. Returns whether any passed.
  bool Sweep(const programs::Reduction& reduction) {
    const size_t before = cost_;
    size_t count = reduction.find(best_).size();
    for (size_t chunk = reduction.is_alone ? 1 : count; chunk != 0 && count != 0;
         chunk = chunk == 1 ? 0 : (chunk + 2) / 3) {
      for (size_t first = 0; first < count && !ShouldStop();) {
        Program candidate = best_;
        const programs::Edits edits = reduction.find(candidate);
        count = edits.size();
        for (size_t at = std::min(first + chunk, count); at > first; --at) edits[at - 1]();
        if (!Adopt(candidate)) first += chunk;
      }
    }
    return cost_ != before;
  }

  bool Adopt(const Program& candidate) {
    if (!programs::CheckProgram(candidate) ||
        !tried_.insert(HashText(candidate.SerializeAsString())).second)
      return false;
    Case made = programs::CaseOf(candidate);
    const size_t cost = CostOf(candidate, made.modules(0).source().text());
    if (cost >= cost_) return false;
    *made.mutable_origin() = best_case_.origin();
    made.set_target(best_case_.target());
    if ((keeps_defined_ && !programs::IsDefined(candidate, RunReference(made, reference_))) ||
        !still_fails_(made, 0))
      return false;
    best_ = candidate;
    best_case_ = std::move(made);
    cost_ = cost;
    if (options_.on_progress) options_.on_progress(best_case_);
    return true;
  }

  const CasePredicate& still_fails_;
  const ReduceOptions& options_;
  ReferenceOptions reference_;
  bool keeps_defined_ = false;
  Program best_;
  Case best_case_;
  size_t cost_;
  std::unordered_set<uint64_t> tried_;
};

}  // namespace

std::optional<Case> ReduceProgram(const Case& start, const CasePredicate& still_fails,
                                  const ReduceOptions& options) {
  return programs::ProgramOf(start).transform([&](Program program) {
    return ProgramReducer(start, std::move(program), still_fails, options).Run();
  });
}

}  // namespace sieve::reducers
