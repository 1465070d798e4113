#include "judge/blame.h"

#include <algorithm>
#include <array>

#include "cases/text.h"
#include "judge/accusation.h"
#include "reference/assumptions.h"
#include "targets/artifacts.h"

namespace sieve {
namespace {

using enum Verdict;
using enum Step::Purpose;

// Set if the rule applies.
using Decision = std::optional<Trial>;

Trial Plain(Verdict verdict, std::string detail) { return {{verdict, std::move(detail)}}; }

Trial Reworded(Judgement counted, Verdict verdict, std::string detail) {
  counted.verdict = verdict;
  counted.detail = std::move(detail);
  return {std::move(counted)};
}

std::string Said(const Event& event, std::string_view what) {
  return Format("{}: {}", StageText(event.step.stage), what);
}

bool HasSucceeded(const Event& event) { return event.result.status() == StageResult::OK; }

const Event* LastIf(const Trace& trace, bool (*is_wanted)(const Stage&)) {
  return !trace.events.empty() && is_wanted(trace.events.back().step.stage) ? &trace.events.back()
                                                                            : nullptr;
}

// A reader's output speaks for the translator whose text it took.
const Event& AuthorOf(const Trace& trace, const Event* event) {
  const bool speaks_for_another =
      event->step.purpose == kReader && !event->is_right_without_folding;
  return speaks_for_another ? trace.events[*event->step.translator] : *event;
}

// The first step whose output the reference could not show to be right, where it could for the
// case.
const Event* FirstInDoubt(const Trace& trace) {
  const auto found = std::ranges::find_if(trace.events, [&](const Event& event) {
    return !IsBackEnd(event.step.stage) && event.compared && event.compared->verdict != kPass &&
           (IsBlamed(event.compared->verdict) ||
            event.compared->compared < trace.original->judgement.compared);
  });
  return found != trace.events.end() ? &*found : nullptr;
}

bool HasFailedExpectation(const Trace& trace) {
  return trace.expectations && trace.expectations->on_back_end;
}

// The stage whose removal ends a driver's failure, by the reruns. The driver, if none.
const Event& NeededStage(const Trace& trace) {
  const size_t needed = trace.compilers_needed.value_or(0);
  const auto found = std::ranges::find_if(trace.events, [&](const Event& event) {
    return event.step.purpose == kNamed && event.step.place + 1 == needed;
  });
  return found != trace.events.end() ? *found : trace.events.back();
}

// Rule 1.
Decision UnreadableInput(const Trace& trace) {
  return trace.bad_input.transform(
      [](const std::string& why) { return Plain(kInvalidInput, why); });
}

// Rule 2.
Decision ValidatorsDisagree(const Trace& trace) {
  const Event* event = LastIf(trace, IsValidator);
  if (event == nullptr || event->step.purpose != kNamed ||
      event->result.status() > StageResult::REFUSED)
    return std::nullopt;
  const Stage& validator = event->step.stage;
  const bool accepts = HasSucceeded(*event);
  if (event->result.status() != event->second_opinion.status()) {
    const std::string& reason = (accepts ? event->second_opinion : event->result).message();
    Trial trial = Accuse(trace, *event,
                         {kVerdictMismatch, Format("{} a module that the built-in validator {}: {}",
                                                   accepts ? "accepts" : "refuses",
                                                   accepts ? "refuses" : "accepts", reason)},
                         CauseOf(validator, Format("{} {}", accepts ? "misses" : "claims",
                                                   CauseOf(validator, reason))));
    trial.fault->refuses_valid = !accepts;
    return trial;
  }
  // What is invalid by construction needs no second validator.
  if (trace.broken_rule.empty()) return std::nullopt;
  if (!accepts) return Plain(kPass, "it refuses a module that breaks a rule: " + trace.broken_rule);
  return Accuse(trace, *event,
                {kVerdictMismatch, "accepts a module that breaks a rule: " + trace.broken_rule},
                CauseOf(validator, "misses " + trace.broken_rule));
}

Trial InvalidOutputOf(const Trace& trace, const Event& event) {
  return Accuse(trace, event, {kInvalidOutput, *event.flaw},
                CauseOf(ValidatorStage(), *event.flaw));
}

// Rule 3.
Decision SourceBecameInvalid(const Trace& trace) {
  if (trace.events.empty()) return std::nullopt;
  const Event& first = trace.events.front();
  if (first.step.purpose != kPreparation || !first.flaw) return std::nullopt;
  return InvalidOutputOf(trace, first);
}

// Rule 4.
Decision InvalidModule(const Trace& trace) {
  if (trace.invalid_module) return Plain(kInvalidInput, *trace.invalid_module);
  const Event* validator = LastIf(trace, IsValidator);
  if (validator == nullptr || validator->result.status() != StageResult::REFUSED)
    return std::nullopt;
  return Plain(kInvalidInput, "the module is not valid under the validator's flags: " +
                                  validator->result.message());
}

// A driver may do anything with a shader that is undefined, or that may be.
Decision DriverIsExcused(const Trace& trace, const Event& driver) {
  const Original& original = *trace.original;
  const StageResult::Status status = driver.result.status();
  const std::string failure = Said(driver, driver.result.message());
  if (original.has_undefined_behaviour)
    return Reworded(original.judgement, kUndefined,
                    Format("{}; {}", original.judgement.detail, failure));
  if (status == StageResult::REFUSED) return std::nullopt;
  if (!original.has_outputs && original.judgement.verdict != kUnsupported)
    return Reworded(original.judgement, kInconclusive,
                    Format("{}; {}", original.judgement.detail, failure));
  if (status == StageResult::HUNG &&
      original.judgement.assumes.contains(assumption::kForwardProgress)) {
    return Reworded(original.judgement, kInconclusive,
                    "the case needs forward progress, which is not promised; " + failure);
  }
  const Event* doubted = FirstInDoubt(trace);
  if (doubted == nullptr || doubted->compared->compared != 0) return std::nullopt;
  return Reworded(
      *doubted->compared, kInconclusive,
      Format("{}; {}", Said(AuthorOf(trace, doubted), doubted->compared->detail), failure));
}

Decision FailureOf(const Trace& trace, const Event& event) {
  const StageResult& result = event.result;
  const Stage& stage = event.step.stage;
  switch (result.status()) {
    case StageResult::OK:
      return event.flaw ? Decision(InvalidOutputOf(trace, event)) : std::nullopt;
    case StageResult::UNSUPPORTED:

      return Plain(kUnsupported, Said(event, result.message()));
    case StageResult::DISTURBED:
      return Plain(kInconclusive, Said(event, result.message()));
    case StageResult::MISUSED: {
      Trial trial = Plain(kInvalidInput, Said(event, result.message()));
      trial.is_misuse = true;
      return trial;
    }
    default:
      break;
  }
  if (result.status() == StageResult::REFUSED && event.step.purpose == kReader) {
    const Event& translator = AuthorOf(trace, &event);
    Trial trial =
        Accuse(trace, translator,
               {kInvalidOutput, Format("{} refuses its {}: {}", ToolName(stage),
                                       LanguageName(ToolOf(stage).Takes(stage)), result.message())},
               CauseOf(stage, result));
    if (const size_t module = event.exchanges.size() - 1; module < translator.exchanges.size()) {
      trial.fault->input = translator.exchanges[module].input;
      trial.fault->output = translator.exchanges[module].output;
    }
    return trial;
  }
  if (Decision excused = IsDriver(stage) ? DriverIsExcused(trace, event) : std::nullopt)
    return excused;
  const Verdict verdict = result.status() == StageResult::REFUSED   ? kRejected
                          : result.status() == StageResult::CRASHED ? kCrash
                                                                    : kHang;
  Trial trial = Accuse(trace, event, {verdict, result.message()}, CauseOf(stage, result));
  if (IsDriver(stage) && verdict != kRejected && !trace.original->has_outputs) {
    trial.fault->unproven =
        "The reference cannot run the case, which may have undefined behaviour.";
  }
  return trial;
}

// Rule 5.
Decision StageFailed(const Trace& trace) {
  if (trace.unsupported) return Plain(kUnsupported, *trace.unsupported);
  for (const Event& event : trace.events) {
    if (Decision decision = FailureOf(trace, event)) return decision;
  }
  const Event* driver = LastIf(trace, IsDriver);
  if (driver != nullptr && driver->limit && !trace.original->has_undefined_behaviour &&
      DriverDisagrees(trace))
    return Plain(kUnsupported, *driver->limit);
  return std::nullopt;
}

Trial Undefined(const Trace& trace) {
  const Judgement& said = trace.original->judgement;
  const Event* driver = LastIf(trace, IsDriver);
  std::string detail = said.detail;
  if (driver != nullptr) {
    detail += Format("; {} {} it", StageText(driver->step.stage),
                     driver->ran_nothing ? "compiled" : "ran");
  }
  if (trace.expectations) {
    const Reason& failure = trace.expectations->on_back_end;
    detail += failure ? "; " + *failure : "; the script's expectations happen to hold";
  }
  return Reworded(driver != nullptr && driver->compared ? *driver->compared : said, kUndefined,
                  detail);
}

// Rule 6.
Decision UndefinedBehaviour(const Trace& trace) {
  return trace.original && trace.original->has_undefined_behaviour ? Decision(Undefined(trace))
                                                                   : std::nullopt;
}

// Rule 7.
Decision OutputLeavesSet(const Trace& trace) {
  const auto first = std::ranges::find_if(trace.events, [](const Event& event) {
    return event.compared && IsBlamed(event.compared->verdict);
  });
  if (first == trace.events.end()) return std::nullopt;
  Judgement judgement = *first->compared;
  if (first->is_right_without_folding)
    judgement.detail += "; it is right once the constant operands are variables";
  if (first->doubt) {
    judgement.verdict = kSuspect;
    Trial trial = AccuseOfValues(trace, *first, *first, judgement);
    trial.fault->unproven = *first->doubt;
    return trial;
  }
  if (!first->follows_own_input || trace.compilers_needed == 0U)
    return AccuseOfValues(trace, AuthorOf(trace, &*first), *first, judgement);

  // The driver kept to the module that it got, so a compiler allowed more than the case does.
  const Event* doubted = FirstInDoubt(trace);
  const Event& author = doubted != nullptr       ? AuthorOf(trace, doubted)
                        : first->step.translator ? trace.events[*first->step.translator]
                                                 : NeededStage(trace);
  judgement.verdict = kSuspect;
  judgement.detail =
      Format("on {}, {}; the reference cannot show that this stage's output rules that out",
             StageText(first->step.stage), judgement.detail);
  return AccuseOfValues(trace, author, *first, judgement);
}

// Rule 8.
Decision UndefinedOutput(const Trace& trace) {
  const bool applies = trace.original && trace.original->judgement.verdict == kUndefined &&
                       !LastIf(trace, IsValidator);
  return applies ? Decision(Undefined(trace)) : std::nullopt;
}

// Whether a failed expectation may be a stage's fault: not all outputs count, and the reference's
// own values, if it has any, meet the script.
bool ScriptMayBeRight(const Trace& trace) {
  const bool is_sampled =
      trace.original->judgement.assumes.contains(assumption::kSampledWorkgroups);
  return (!trace.original->has_outputs || is_sampled) && !trace.original->has_undefined_behaviour &&
         !trace.expectations->on_reference;
}

// Rule 9.
Decision ExpectationFails(const Trace& trace) {
  if (!HasFailedExpectation(trace)) return std::nullopt;
  const Original& original = *trace.original;
  const std::string& failure = *trace.expectations->on_back_end;
  const Event& blamed = NeededStage(trace);
  const bool needs_compiler = &blamed != &trace.events.back();
  if (ScriptMayBeRight(trace) && (needs_compiler || original.open_choice.empty())) {
    const std::string rerun = needs_compiler ? "it holds without this stage, but "
                              : trace.compilers_needed == 0U
                                  ? "it fails without the compilers too, but "
                                  : "";
    Trial trial =
        AccuseOfValues(trace, blamed, trace.events.back(),
                       Reworded(original.judgement, kSuspect,
                                Format("{}; {}only the script says what is right, since {}",
                                       failure, rerun, original.judgement.detail)));
    trial.fault->unproven = "Only the script says what is right, and the script may be wrong.";
    return trial;
  }
  const std::string choice =
      !original.open_choice.empty() ? original.open_choice : Join(original.judgement.assumes, ", ");
  std::string detail = failure;
  if (trace.expectations->on_reference && LastIf(trace, IsDriver))
    detail += "; the reference's values fail the script too";
  if (!choice.empty()) detail += "; the result depends on an open choice: " + choice;
  return Reworded(trace.events.back().compared.value_or(original.judgement), kBadExpectation,
                  detail);
}

// Rule 10.
Trial Conclude(const Trace& trace) {
  if (!trace.original) return {};
  const Judgement& said = trace.original->judgement;
  // A driver is not given a case that may never end, unless its script can tell.
  if (trace.events.empty()) return {said};
  const Event& last = trace.events.back();
  if (IsValidator(last.step.stage))
    return Plain(kPass, "the module is valid; a validator gives no output to compare");
  if (const Tool& tool = ToolOf(last.step.stage);
      last.ran_nothing || !tool.GivesRunnableText(last.step.stage)) {
    Trial trial = Reworded(
        said, kInconclusive,
        last.ran_nothing
            ? "the pipelines compile; nothing was compared, since " + *last.ran_nothing
            : LanguageName(tool.Gives(last.step.stage).language) + " is checked only for crashes");
    trial.compared = 0;
    return trial;
  }
  Judgement judgement = last.compared.value_or(said);
  if (const Event* doubted = FirstInDoubt(trace)) {
    judgement = Reworded(*doubted->compared, kInconclusive,
                         Said(AuthorOf(trace, doubted), doubted->compared->detail));
  }
  if (judgement.verdict == kPass || !trace.expectations) return {judgement};
  return Reworded(judgement, kPass,
                  Format("the script's expectations hold; the reference says {}: {}",
                         VerdictName(judgement.verdict), judgement.detail));
}

Trial Decide(const Trace& trace) {
  constexpr std::array kRules = {UnreadableInput, ValidatorsDisagree, SourceBecameInvalid,
                                 InvalidModule,   StageFailed,        UndefinedBehaviour,
                                 OutputLeavesSet, UndefinedOutput,    ExpectationFails};
  for (const auto rule : kRules) {
    if (Decision decision = rule(trace)) return *std::move(decision);
  }
  return Conclude(trace);
}

}  // namespace

Trial Blame(const Trace& trace) {
  Trial trial = Decide(trace);
  trial.is_complete = trace.original && trace.original->is_complete;
  if (trace.expectations) trial.expectations_held = !HasFailedExpectation(trace);
  for (const Event& event : trace.events) {
    if (event.has_changed && event.step.purpose != kReader)
      trial.changed_by.push_back(event.step.stage);
    if (event.outputs || event.ran_nothing) trial.outputs = event.outputs;
  }
  return trial;
}

bool NeedsReruns(const Trace& trace) {
  const Event* driver = LastIf(trace, IsDriver);
  if (driver == nullptr || driver->step.place == 0 || !DriverDisagrees(trace)) return false;
  return driver->follows_own_input || (HasFailedExpectation(trace) && ScriptMayBeRight(trace));
}

bool DriverDisagrees(const Trace& trace) {
  const Event* driver = LastIf(trace, IsDriver);
  return driver != nullptr &&
         (HasFailedExpectation(trace) || (driver->compared && IsBlamed(driver->compared->verdict)));
}

}  // namespace sieve
