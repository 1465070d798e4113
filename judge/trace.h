// What happened to one case on one target. It holds facts, and blames nobody.

#ifndef JUDGE_TRACE_H_
#define JUDGE_TRACE_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "judge/plan.h"
#include "oracles/verdict.h"

namespace sieve {

// What a step took and gave for one module.
struct Exchange {
  Artifact input;
  Artifact output;
};

// One step, as it ran.
struct Event {
  Step step;
  // The case as the step took it. Null while that is the original.
  std::shared_ptr<const Case> before;
  // For each module, up to the first on which the step failed.
  std::vector<Exchange> exchanges;
  // Its status and messages, without any output.
  StageResult result;
  // Of a validator: what the built-in one says under the same flags.
  StageResult second_opinion;
  // Why its output is not valid.
  Reason flaw;
  bool has_changed = false;

  // What a back end gave, or what the reference makes of a compiler's output.
  std::optional<Outputs> outputs;
  // Those, held against the original case. Unset where the original has no outputs that count, or
  // the step changed nothing.
  std::optional<Judgement> compared;
  // Of a compiler's output: the gravest rule that it breaks, and the id where it does.
  std::string broken_rule;
  uint32_t wrong_id = 0;

  // Of a reader: the outputs are right once its input has no constant expression to fold.
  bool is_right_without_folding = false;
  // Of a step that replaces a reader: why its wrong outputs may be the translator's doing.
  Reason doubt;
  // Of a driver: why it built the pipelines and ran none.
  Reason ran_nothing;
  // Of a driver: the module that it got does not rule its outputs out, though the original may.
  bool follows_own_input = false;
  // Of a driver: a stated limit of its own that the case may pass.
  Reason limit;
  // As in Fault.
  bool stalls_gpu = false;
};

// The reference's run of the case as it was given.
struct Original {
  Judgement judgement;
  bool has_undefined_behaviour = false;
  // Whether any outputs count.
  bool has_outputs = false;
  bool is_complete = false;
  // The first choice that the specifications leave open in it, if any.
  std::string open_choice;
};

// Of a script's expectations, the first that fails on each side.
struct ExpectationResults {
  Reason on_back_end;
  Reason on_reference;
};

struct Trace {
  // Why the file or its source is wrong.
  Reason bad_input;
  // What no back end runs.
  Reason unsupported;
  // Why the case's own module is not valid, where no compiler made it.
  Reason invalid_module;
  // As in Case.
  std::string broken_rule;
  // Those that were run, in order. Of the preparation, only a step that failed.
  std::vector<Event> events;
  // Unset if the run ended before it was needed.
  std::optional<Original> original;
  // Unset if the script has none, or no outputs came about.
  std::optional<ExpectationResults> expectations;
  // From reruns on the driver: how many of the target's leading compilers its failure needs.
  std::optional<size_t> compilers_needed;
};

}  // namespace sieve

#endif  // JUDGE_TRACE_H_
