#include "judge/accusation.h"

#include <algorithm>

#include "cases/text.h"

namespace sieve {
namespace {

// "Loop::IsLCSSA", without namespaces.
std::string_view ShortName(std::string_view function) {
  const size_t method = function.rfind("::");
  const size_t owner = method == std::string_view::npos || method == 0
                           ? std::string_view::npos
                           : function.rfind("::", method - 1);
  return owner == std::string_view::npos ? function : function.substr(owner + 2);
}

}  // namespace

Trial Accuse(const Trace& trace, const Event& event, Judgement judgement, std::string cause) {
  const Step& step = event.step;
  judgement.detail = Format("{}: {}", StageText(step.stage), judgement.detail);
  Fault fault = {.judgement = judgement, .blamed = step.stage, .cause = std::move(cause)};
  // A stage that took a translator's text cannot show its fault without it.
  const Event& first = step.translator ? trace.events[*step.translator] : event;
  if (step.translator) fault.culprits.stages.push_back(first.step.stage);
  fault.culprits.stages.push_back(step.stage);
  if (first.before) fault.last_good = *first.before;
  fault.is_in_source = step.takes_text && !step.translator;
  if (!event.exchanges.empty()) {
    fault.input = event.exchanges.back().input;
    fault.output = event.exchanges.back().output;
  }
  fault.lost_device = event.result.lost_device();
  fault.stalls_gpu = event.stalls_gpu;
  if (judgement.verdict == Verdict::kSuspect)
    fault.unproven = "The specifications do not rule this result out.";
  Trial trial = {std::move(judgement)};
  trial.fault = std::move(fault);
  return trial;
}

Trial AccuseOfValues(const Trace& trace, const Event& event, const Event& witness,
                     Judgement judgement) {
  const bool goes_by_rule = judgement.verdict == Verdict::kIntroducesUndefined;
  Trial trial = Accuse(trace, event, std::move(judgement),
                       goes_by_rule ? CauseOf(ReferenceStage(), witness.broken_rule) : "");
  Fault& fault = *trial.fault;
  fault.outputs = witness.outputs;
  fault.wrong_id = witness.wrong_id;
  if (&witness == &event || !IsDriver(witness.step.stage)) return trial;
  // Only the driver shows it, so the stages up to that stay.
  for (const Event* later = &event + 1; later <= &witness; ++later) {
    if (later->step.purpose == Step::Purpose::kNamed)
      fault.culprits.stages.push_back(later->step.stage);
  }
  return trial;
}

std::string CauseOf(const Stage& stage, const StageResult& result) {
  if (result.status() == StageResult::REFUSED) return CauseOf(stage, result.message());
  if (!result.assertion().empty()) return CauseOf(stage, result.assertion());
  return result.frames().empty() ? "" : Format("in {}", ShortName(result.frames(0)));
}

std::string CauseOf(const Stage& author, std::string_view message) {
  return NormalizeMessage(message, ToolOf(author).rewrites());
}

}  // namespace sieve
