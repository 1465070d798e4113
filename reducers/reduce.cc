// Tries each reduction's edits in ever smaller chunks, and keeps the first candidate that passes.

#include "reducers/reduce.h"

#include <map>
#include <thread>

#include "cases/case.h"
#include "reducers/cost.h"
#include "reducers/observe.h"
#include "reducers/program_reducer.h"
#include "reducers/reductions.h"

namespace sieve {
namespace {

using namespace reducers;

// Numbers the ids from one, in the order of their definitions.
void CompactIds(Module& module) {
  std::unordered_map<Id, Id> numbers = {{0, 0}};
  const auto number = [&](Id id) { return numbers.try_emplace(id, numbers.size()).first->second; };
  const auto define = [&](const auto& instructions) {
    for (const Instruction& instruction : instructions) number(instruction.result());
  };
  define(module.preamble());
  define(module.globals());
  for (Function& function : *module.mutable_functions()) {
    define(function.header());
    for (Block& block : *function.mutable_blocks()) {
      block.set_label(number(block.label()));
      define(block.instructions());
    }
  }
  ForEachInstruction(module, [&](Instruction& instruction) {
    instruction.set_type(number(instruction.type()));
    instruction.set_result(number(instruction.result()));
    for (Operand& operand : *instruction.mutable_operands()) {
      if (operand.has_id()) operand.set_id(number(operand.id()));
    }
  });
  module.set_id_bound(numbers.size());
  module.set_generator(0);
}

class Reducer {
 public:
  Reducer(const Case& start, const CasePredicate& still_fails, const CasePredicate& is_valid,
          const ReduceOptions& options)
      : still_fails_(still_fails), is_valid_(is_valid), options_(options), best_(start) {
    for (Module& module : *best_.mutable_modules()) {
      if (module.version() == 0) continue;
      module.clear_source();
      module.clear_script_passes();
    }
    const auto is_compiled = [](const Module& module) { return module.version() != 0; };
    uses_reference_ = options.keep_defined && std::ranges::all_of(start.modules(), is_compiled);
    reference_ = options.reference;
    Study();
    if (!uses_reference_) return;
    const Expected at_start = RunReference(best_, options.reference);
    for (const Problem& problem : at_start.problems) {
      allowed_.emplace(problem.kind, problem.rule);
    }
  }

  // Nothing if no candidate passed.
  std::optional<Case> Run() {
    RunUntilSpent(Reduction::Phase::kCoarse);
    // One edit can clear the way for another that failed before it.
    for (uint64_t before = UINT64_MAX; before != steps_taken_;) {
      before = steps_taken_;
      RunUntilSpent(Reduction::Phase::kFine);
      for (auto& [place, progress] : progress_) progress = {.chunk = 1, .edits = progress.edits};
    }
    Trial compact = {best_};
    for (Module& module : *compact.candidate.mutable_modules()) {
      if (module.version() != 0) CompactIds(module);
    }
    if (!ShouldStop() && Passes(compact, 0)) return std::move(compact.candidate);
    return steps_taken_ > 0 ? std::optional(std::move(best_)) : std::nullopt;
  }

 private:
  struct Progress {
    // How many edits to try together. Zero means all.
    size_t chunk = 0;
    // How many the last sweep started with.
    size_t edits = 0;
    // How many alternatives one sweep may try, so that the others get their turn on a large case.
    size_t patience = 1;
    // The edits that failed by themselves.
    std::unordered_set<uint64_t> failed;
  };

  struct Trial {
    Case candidate;
    bool passed = false;
    // The hash of a candidate that can never pass.
    std::optional<size_t> hopeless;
  };

  bool ShouldStop() {
    is_stopped_ = is_stopped_ || std::chrono::steady_clock::now() >= options_.deadline ||
                  (options_.should_stop && options_.should_stop());
    return is_stopped_;
  }

  // Learns what there is to know of a new best case.
  void Study() {
    survey_.reset();
    cost_ = CostOf(best_);
    if (!uses_reference_) return;
    expected_ = Observe(best_, options_.reference);
    // Many edits make a loop endless.
    constexpr uint64_t kSpareSteps = 5000;
    reference_.step_limit =
        std::min(options_.reference.step_limit, (2 * expected_.steps) + kSpareSteps);
  }

  const Survey& SurveyOf(int module) {
    if (!survey_ || survey_->module_number() != module) {
      const bool is_observed = std::cmp_less(module, expected_.observations.size());
      survey_.emplace(best_, module, is_observed ? &expected_.observations[module] : nullptr);
    }
    return *survey_;
  }

  void RunUntilSpent(Reduction::Phase phase) {
    for (bool has_tried = true; has_tried;) {
      has_tried = false;
      for (int module = 0; module < best_.modules_size(); ++module) {
        for (const Reduction& reduction : Reductions()) {
          if (reduction.phase > phase) continue;
          // A reduction that is making headway goes on to its next size at once.
          for (uint64_t before = UINT64_MAX; before != steps_taken_;) {
            before = steps_taken_;
            has_tried |= Sweep(reduction, module, progress_[{&reduction, module}]);
          }
        }
      }
    }
  }

  // Tries each edit once, in chunks of one size. Returns whether there was any.
  bool Sweep(const Reduction& reduction, int module, Progress& progress) {
    constexpr size_t kFewEdits = 16;
    const bool is_alone = reduction.mode == Reduction::Mode::kAlone;
    size_t chunk = is_alone ? 1 : progress.chunk;
    size_t tries_left = is_alone ? progress.patience : SIZE_MAX;
    std::unordered_set<uint64_t> tried;
    for (bool is_stale = true; is_stale && module < best_.modules_size() && !ShouldStop();) {
      Edits edits = reduction.find(SurveyOf(module));
      std::erase_if(edits, [&](const Edit& edit) {
        return progress.failed.contains(edit.key) || tried.contains(edit.key);
      });
      if (tried.empty()) {
        // Other reductions can open many more edits than the chunk's size was chosen for.
        const bool has_grown = !is_alone && edits.size() > 2 * progress.edits + kFewEdits;
        if (chunk == 0 || chunk > edits.size() || has_grown) chunk = edits.size();
        progress.edits = edits.size();
      }
      std::vector<std::span<const Edit>> chunks;
      for (size_t at = 0; at < edits.size() && chunks.size() < tries_left; at += chunk) {
        chunks.push_back(std::span(edits).subspan(at, std::min(chunk, edits.size() - at)));
      }
      std::optional<Case> better;
      const size_t failures = FirstThatPasses(chunks, better);
      for (size_t at = 0; at < std::min(failures + 1, chunks.size()); ++at) {
        for (const Edit& edit : chunks[at]) tried.insert(edit.key);
        if (at < failures && chunks[at].size() == 1) progress.failed.insert(chunks[at][0].key);
      }
      tries_left -= failures;
      is_stale = better.has_value();
      if (!better) break;
      best_ = *std::move(better);
      ++steps_taken_;
      Study();
      if (options_.on_progress) options_.on_progress(best_);
    }
    // Pairs save fewer calls than they cost.
    progress.chunk = chunk <= 1 ? 0 : chunk <= 4 ? 1 : (chunk + 1) / 2;
    if (!tried.empty()) progress.patience = std::min<size_t>(2 * progress.patience, kMaxCommands);
    return !tried.empty();
  }

  // Returns how many chunks failed before it. Further jobs only try later chunks ahead of time.
  size_t FirstThatPasses(std::span<const std::span<const Edit>> chunks,
                         std::optional<Case>& better) {
    const size_t jobs = std::max(options_.jobs, 1);
    for (size_t first = 0; first < chunks.size() && !ShouldStop(); first += jobs) {
      std::vector<Trial> trials(std::min(jobs, chunks.size() - first));
      const auto attempt = [&](size_t job) {
        Draft draft(*survey_);
        for (const Edit& edit : chunks[first + job]) edit.apply(draft);
        Trial& trial = trials[job] = {draft.Finish()};
        trial.passed = CostOf(trial.candidate) < cost_ && Passes(trial, static_cast<int>(job));
      };
      std::vector<std::thread> threads;
      for (size_t job = 1; job < trials.size(); ++job) threads.emplace_back(attempt, job);
      attempt(0);
      for (std::thread& thread : threads) thread.join();
      for (const Trial& trial : trials) {
        if (trial.hopeless) hopeless_.insert(*trial.hopeless);
      }
      const auto passed = std::ranges::find_if(trials, &Trial::passed);
      if (passed == trials.end()) continue;
      better = std::move(passed->candidate);
      return first + (passed - trials.begin());
    }
    return chunks.size();
  }

  bool Passes(Trial& trial, int job) const {
    const Case& candidate = trial.candidate;
    const size_t hash = std::hash<std::string>()(candidate.SerializeAsString());
    if (hopeless_.contains(hash) || !CheckCase(candidate)) return false;
    trial.hopeless = hash;
    if (!is_valid_(candidate, job)) return false;
    if (uses_reference_) {
      const Expected expected = RunReference(candidate, reference_);
      // The step limit changes as the case shrinks, so this answer is not for the cache.
      if (!expected.finished) trial.hopeless.reset();
      const auto is_allowed = [&](const Problem& problem) {
        return allowed_.contains({problem.kind, problem.rule});
      };
      if (!expected.finished || !std::ranges::all_of(expected.problems, is_allowed)) return false;
    }
    if (!still_fails_(candidate, job)) return false;
    trial.hopeless.reset();
    return true;
  }

  const CasePredicate& still_fails_;
  const CasePredicate& is_valid_;
  const ReduceOptions& options_;
  bool uses_reference_;
  ReferenceOptions reference_;
  std::set<std::pair<Problem::Kind, std::string>> allowed_;

  Case best_;
  Cost cost_;
  Expected expected_;
  std::optional<Survey> survey_;
  uint64_t steps_taken_ = 0;

  // By reduction and module.
  std::map<std::pair<const Reduction*, int>, Progress> progress_;
  std::unordered_set<size_t> hopeless_;
  bool is_stopped_ = false;
};

}  // namespace

Case Reduce(const Case& start, const CasePredicate& still_fails, const CasePredicate& is_valid,
            const ReduceOptions& options) {
  if (std::optional<Case> reduced = ReduceProgram(start, still_fails, options))
    return *std::move(reduced);
  return Reducer(start, still_fails, is_valid, options).Run().value_or(start);
}

}  // namespace sieve
