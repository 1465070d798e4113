#include "judge/execute.h"

#include <algorithm>

#include "cases/binary.h"
#include "cases/index.h"
#include "cases/interface.h"
#include "cases/text.h"
#include "judge/blame.h"
#include "judge/opaque_constants.h"
#include "oracles/expectations.h"
#include "oracles/outputs.h"
#include "targets/devices.h"
#include "targets/diagnosis.h"
#include "targets/front_end.h"
#include "targets/gl_lowering.h"

namespace sieve {
namespace {

// A case that the reference can run takes a GPU milliseconds, unless a loop is miscompiled.
constexpr double kSecondsOfStall = 0.25;

Original Summarize(const Expected& expected) {
  using enum Problem::Kind;
  const auto open = std::ranges::find_if(expected.problems, [](const Problem& problem) {
    return problem.kind == kOpenPath || problem.kind == kOpenOutput || problem.kind == kUnpromised;
  });
  return {.judgement = JudgeCase(expected),
          .has_undefined_behaviour =
              std::ranges::contains(expected.problems, kUndefinedBehaviour, &Problem::kind),
          .has_outputs = HasOutputs(expected),
          .is_complete = expected.IsComplete(),
          .open_choice =
              open != expected.problems.end() && expected.samples.empty() ? open->detail : ""};
}

bool Fail(Event& event, StageResult result) {
  event.result = std::move(result);
  return false;
}

bool Decline(Event& event, std::string_view why) {
  return Fail(event, MakeResult(StageResult::UNSUPPORTED, why));
}

// Whether all that `after` uses is what `before` had bound there. Other languages than GLSL leave
// numbers, kinds and image formats to each compiler.
bool KeepsInterface(const Module& before, const Module& after) {
  const auto described = [](const Index& index, const Descriptor& one) {
    const Instruction& type = index.Definition(one.type);
    return std::tuple(one.kind, one.set, one.binding, one.count,
                      type.opcode() == spv::OpTypeImage ? Word(type, 6) : 0);
  };
  const Index old_index(before);
  const Index new_index(after);
  const std::vector<Descriptor> bound = FindDescriptors(old_index);
  return std::ranges::all_of(FindDescriptors(new_index), [&](const Descriptor& one) {
    return !one.is_used || std::ranges::any_of(bound, [&](const Descriptor& other) {
      return described(old_index, other) == described(new_index, one);
    });
  });
}

// The functions that run a step say whether to go on.
class Execution {
 public:
  Execution(Subject& subject, const Plan& plan, const std::optional<DeviceInfo>& device,
            Workers& workers)
      : subject_(subject),
        plan_(plan),
        device_(device),
        workers_(workers),
        trace_(subject.preparation()) {}

  Trace Run() && {
    trace_.broken_rule = subject_.test_case().broken_rule();
    for (const Step& step : plan_.steps) {
      if (IsDriver(step.stage) && MayNeverEnd()) {
        trace_.events.clear();
        break;
      }
      trace_.events.push_back({step, current_});
      if (!RunStep(trace_.events.back())) break;
    }
    if (aside_) trace_.events.push_back(*std::move(aside_));
    return std::move(trace_);
  }

 private:
  const Case& current() const { return current_ ? *current_ : subject_.test_case(); }

  // A crash in a compiler needs no run of the reference.
  const Expected& original() {
    const Expected& expected = subject_.Expect(plan_.reference);
    if (!trace_.original) trace_.original = Summarize(expected);
    return expected;
  }

  bool MayNeverEnd() {
    const std::vector<Problem>& problems = original().problems;
    return !problems.empty() && problems[0].kind == Problem::Kind::kStepLimit &&
           !HasExpectations(subject_.test_case());
  }

  bool RunStep(Event& event) {
    const Stage& stage = event.step.stage;
    const Tool::Role role = ToolOf(stage).facts().role;
    if (role == Tool::Role::kValidator) return AskValidators(event);
    if (role == Tool::Role::kReference) return Conclude(event);
    if (const Reason why = WhyUnsupported(Dated(stage, workers_), current()))
      return Decline(event, *why);
    if (!subject_.relaxations().empty() && !event.step.takes_text && !IsValidFor(stage))
      return Decline(event, "the module is valid only with " + Join(subject_.relaxations(), " "));
    if (role == Tool::Role::kDriver) return RunDriver(event);
    const bool goes_on = Compile(event);
    if (event.step.replaces_reader) AskUsualReader(event);
    const bool has_failed = event.flaw || event.result.status() == StageResult::REFUSED ||
                            event.result.status() == StageResult::CRASHED ||
                            event.result.status() == StageResult::HUNG;
    if (has_failed && event.step.purpose == Step::Purpose::kReader &&
        ToolOf(stage).facts().is_partial) {
      Decline(event,
              "it cannot read the text back: " + event.flaw.value_or(event.result.message()));
    }
    return goes_on;
  }

  // Where a stage fails on a translator's text, the usual reader tells which of them is wrong.
  void AskUsualReader(Event& event) {
    const bool has_refused = event.result.status() == StageResult::REFUSED;
    if (!has_refused && !(event.compared && IsBlamed(event.compared->verdict))) return;
    const Event& translator = trace_.events[*event.step.translator];
    Subject subject(InputOf(translator));
    const Trial alone = Blame(RunAlone(subject, translator.step.stage));
    if (alone.verdict == Verdict::kPass) return;
    if (alone.fault && alone.fault->blamed.tool() == translator.step.stage.tool()) {
      event.step.purpose = Step::Purpose::kReader;
    } else if (has_refused) {
      event.result.set_status(StageResult::UNSUPPORTED);
    } else {
      event.doubt = Format("No second compiler shows that the text of {} is right.",
                           ToolName(translator.step.stage));
    }
  }

  const Case& InputOf(const Event& event) const {
    return event.before ? *event.before : subject_.test_case();
  }

  // A control: the translator, its reader and the reference.
  Trace RunAlone(Subject& subject, const Stage& translator) {
    Plan plan = MakePlan(subject.test_case(), {{translator}}, std::nullopt);
    plan.reference = plan_.reference;
    Execution control(subject, plan, device_, workers_);
    control.tries_without_folding_ = false;
    return std::move(control).Run();
  }

  bool IsValidFor(const Stage& stage) {
    return std::ranges::none_of(current().modules(), [&](const Module& module) {
      return WhyInvalid(module, workers_, ToolOf(stage).InputFlags(stage)).has_value();
    });
  }

  // For a failure of the built-in validator, which then stands in the trace as a step of its own.
  bool SetAside(const Stage& validator, const Artifact& input, StageResult result) {
    aside_ = {{validator, Step::Purpose::kPreparation}, current_, {{input}}, std::move(result)};
    return false;
  }

  bool AskValidators(Event& event) {
    const Stage& validator = event.step.stage;
    Stage built_in = validator;
    built_in.clear_program();
    for (const Module& module : current().modules()) {
      const Artifact& input = event.exchanges.emplace_back(SpirvArtifact(module)).input;
      StageResult theirs = workers_.Compile(validator, input);
      if (theirs.status() > StageResult::REFUSED) return Fail(event, std::move(theirs));
      StageResult ours = validator.program().empty() ? theirs : workers_.Compile(built_in, input);
      if (ours.status() > StageResult::REFUSED) return SetAside(built_in, input, std::move(ours));
      if (theirs.status() == StageResult::OK && ours.status() == StageResult::OK) continue;
      event.result = std::move(theirs);
      event.second_opinion = std::move(ours);
      if (event.result.status() != event.second_opinion.status()) return false;
    }
    if (!subject_.obstacle() && trace_.broken_rule.empty() &&
        event.result.status() == StageResult::OK)
      original();
    return false;
  }

  bool Compile(Event& event) {
    const Step& step = event.step;
    const Tool& tool = ToolOf(step.stage);
    const bool gives_text = tool.Gives(step.stage).language != Artifact::SPIRV;
    Result<Case> next = step.takes_text ? current() : tool.Lower(step.stage, current());
    if (!next) return Decline(event, next.error());
    // Lowering leaves one module for each pipeline, and so perhaps none.
    event.has_changed = next->modules_size() != current().modules_size();
    for (Module& module : *next->mutable_modules()) {
      const size_t number = event.exchanges.size();
      Exchange& exchange = event.exchanges.emplace_back(
          !step.takes_text  ? SpirvArtifact(module)
          : step.translator ? trace_.events[*step.translator].exchanges[number].output
                            : SourceArtifact(module));
      StageResult result = workers_.Compile(step.stage, exchange.input);
      if (result.status() != StageResult::OK) return Fail(event, std::move(result));
      exchange.output = std::move(*result.mutable_output());
      if (exchange.output.bytes() == exchange.input.bytes() && !gives_text) continue;
      event.has_changed = true;
      if (gives_text) {
        SetSource(module, exchange.output);
      } else if (!Adopt(exchange.output, module, event)) {
        return false;
      } else if (!step.takes_text) {
        module.clear_source();
      } else if (step.translator && exchange.input.language() != Artifact::GLSL &&
                 !KeepsInterface(current().modules(static_cast<int>(number)), module)) {
        return Decline(event, "its resources are not bound as those of the case are");
      } else {
        module.mutable_source()->clear_program();
      }
      *module.mutable_environment() = exchange.output.environment();
    }
    if (!event.has_changed) return true;
    current_ = std::make_shared<const Case>(*std::move(next));
    if (!tool.GivesRunnableText(step.stage)) original();
    return gives_text || (HasEntryPoints(event) && Compare(event));
  }

  bool Adopt(const Artifact& output, Module& module, Event& event) {
    if (const Result<> decoded = DecodeSpirv(output.bytes(), module); !decoded) {
      event.flaw = "the output is not SPIR-V: " + decoded.error();
      return false;
    }
    StageResult validated = workers_.Validate(output);
    if (validated.status() == StageResult::REFUSED && !subject_.relaxations().empty())
      validated = workers_.Validate(output, subject_.relaxations());
    if (validated.status() > StageResult::UNSUPPORTED)
      return SetAside(ValidatorStage(), output, std::move(validated));
    if (validated.status() != StageResult::OK) event.flaw = validated.message();
    return !event.flaw;
  }

  bool HasEntryPoints(Event& event) const {
    for (const Pipeline& pipeline : current().pipelines()) {
      if (!Index(current().modules(static_cast<int>(pipeline.module())))
               .FindEntryPoint(pipeline.entry_point()))
        event.flaw = "the entry point is gone";
    }
    return !event.flaw;
  }

  // Runs a compiler's valid output on the reference.
  bool Compare(Event& event) {
    if (!HasOutputs(original())) return true;
    latest_ = RunReference(current(), OptionsAfterCompiling(plan_.reference, original()));
    event.compared = JudgeCompiled(subject_.test_case(), original(), *latest_);
    if (!IsBlamed(event.compared->verdict)) return true;

    if (latest_->finished) event.outputs = latest_->outputs;
    if (!latest_->problems.empty()) {
      const Problem& gravest = latest_->problems[0];
      event.broken_rule = gravest.rule;
      if (gravest.instruction != nullptr) event.wrong_id = gravest.instruction->result();
      // A reader may make a branch of what only chooses between two values in the text.
      if (event.step.purpose == Step::Purpose::kReader && gravest.is_at_branch &&
          event.compared->verdict == Verdict::kIntroducesUndefined && ComputesUndefinedValue()) {
        event.compared->verdict = Verdict::kInconclusive;
        event.compared->compared = 0;
        return true;
      }
    }
    event.is_right_without_folding = event.step.purpose == Step::Purpose::kReader &&
                                     tries_without_folding_ &&
                                     IsRightWithoutFolding(trace_.events[*event.step.translator]);
    if (!IsFinding(event.compared->verdict)) return true;
    TryExpectations(event);
    return false;
  }

  bool ComputesUndefinedValue() const {
    ReferenceOptions observing = plan_.reference;
    observing.observe = true;
    const Expected run = RunReference(subject_.test_case(), observing);
    return std::ranges::any_of(run.observations, [](const auto& by_id) {
      return std::ranges::contains(by_id | std::views::values, Certainty::kUndefined,
                                   &Observation::certainty);
    });
  }

  // A translator is judged through a front end, which computes nothing but constant expressions. So
  // a wrong value that needs those is the front end's.
  bool IsRightWithoutFolding(const Event& translator) {
    const Stage& stage = translator.step.stage;
    const Case& input = InputOf(translator);
    // Only Vulkan's dialect keeps specialization constants.
    const Stage for_vulkan =
        ToolOf(stage).Giving(stage, {ToolOf(stage).Gives(stage).language}).value_or(stage);
    // A fault that the change of dialect alone removes says nothing about folding.
    return IsRightAfter(HideConstants, input, stage) ||
           (IsRightAfter(SpecializeConstants, input, for_vulkan) &&
            !IsRightAfter([](Module&) { return true; }, input, for_vulkan));
  }

  bool IsRightAfter(bool (*hide)(Module&), Case hidden, const Stage& translator) {
    bool could_fold = false;
    for (Module& module : *hidden.mutable_modules()) could_fold |= hide(module);
    if (!could_fold) return false;
    Subject subject(std::move(hidden));
    const Trace trace = RunAlone(subject, translator);
    return IsBackEnd(trace.events.back().step.stage) &&
           std::ranges::all_of(trace.events, [&](const Event& event) {
             return !event.compared ||
                    (!IsBlamed(event.compared->verdict) &&
                     event.compared->compared >= trace.original->judgement.compared);
           });
  }

  // The back end is the reference, which has run all that there is to run.
  bool Conclude(Event& event) {
    const Expected& last = latest_ ? *latest_ : original();
    if (last.finished && last.samples.empty()) event.outputs = last.outputs;
    const auto compared = std::ranges::find_last_if(
        trace_.events, [](const Event& one) { return one.compared.has_value(); });
    if (!compared.empty()) event.compared = compared.front().compared;
    // Without a run of a compiler's output, the original's values would vouch for it.
    if (latest_ || !current_) TryExpectations(event);
    return false;
  }

  bool RunDriver(Event& event) {
    const Step& step = event.step;
    Result<Case> sent = step.takes_text ? WithTextAlone()
                        : ToolOf(step.stage).facts().takes != Artifact::SPIRV
                            ? LowerToGlSpirv(current(), workers_)
                            : ForVulkan();
    if (!sent) return Decline(event, sent.error());
    if (!sent->modules().empty())
      event.exchanges.emplace_back(step.takes_text ? SourceArtifact(sent->modules(0))
                                                   : SpirvArtifact(sent->modules(0)));
    const bool only_compiles = !device_->why_nothing_runs().empty();
    StageResult result = RunOnDevice(step.stage, *std::move(sent), workers_, only_compiles);
    event.stalls_gpu = result.lost_device() ||
                       (!device_->is_software() && result.device_seconds() > kSecondsOfStall);
    if (result.status() != StageResult::OK) return Fail(event, std::move(result));
    if (only_compiles) {
      event.ran_nothing = device_->why_nothing_runs();
      return false;
    }
    event.outputs = std::move(*result.mutable_outputs());

    const Case& test_case = subject_.test_case();
    if (HasOutputs(original()))
      event.compared = JudgeOutputs(test_case, original(), *event.outputs);
    if (event.compared && IsBlamed(event.compared->verdict) && latest_) {
      event.follows_own_input =
          !HasOutputs(*latest_) ||
          !IsBlamed(JudgeOutputs(test_case, *latest_, *event.outputs).verdict);
    }
    // Its lanes may share the budget in larger groups than the reference counts in.
    const uint32_t budget = device_->loop_budget();
    if (budget != 0 && (latest_ ? *latest_ : original()).loop_iterations > budget / 4)
      event.limit = Format("the driver leaves loops after {} iterations", budget);
    TryExpectations(event);
    return false;
  }

  Result<Case> WithTextAlone() const {
    Case sent = current();
    for (Module& module : *sent.mutable_modules()) module.set_version(0);
    return sent;
  }

  Result<Case> ForVulkan() {
    Case sent = current();
    for (Module& module : *sent.mutable_modules()) {
      if (module.environment().api() == VULKAN) continue;
      module.mutable_environment()->set_api(VULKAN);
      if (const Reason why = WhyInvalid(module, workers_))
        return Error("the module is for OpenGL only: " + *why);
    }
    return sent;
  }

  void TryExpectations(const Event& event) {
    const Case& test_case = subject_.test_case();
    if (!event.outputs || !HasExpectations(test_case)) return;
    trace_.expectations = {FailedExpectation(test_case, *event.outputs),
                           original().finished && original().samples.empty()
                               ? FailedExpectation(test_case, original().outputs)
                               : std::nullopt};
  }

  Subject& subject_;
  const Plan& plan_;
  const std::optional<DeviceInfo>& device_;
  Workers& workers_;
  bool tries_without_folding_ = true;
  Trace trace_;
  std::optional<Event> aside_;
  // The case after the steps so far, and the reference's run of it; unset while they are the
  // subject's.
  std::shared_ptr<const Case> current_;
  std::optional<Expected> latest_;
};

}  // namespace

Trace Execute(Subject& subject, const Plan& plan, const std::optional<DeviceInfo>& device,
              Workers& workers) {
  const bool asks_validator = IsValidator(plan.steps.front().stage) && subject.IsCompiled() &&
                              subject.test_case().unsupported().empty();
  if (subject.obstacle() && !asks_validator) return subject.preparation();
  return Execution(subject, plan, device, workers).Run();
}

Result<Case> LowerToGlSpirv(const Case& test_case, Workers& workers) {
  Result<Case> lowered = LowerForGl(test_case);
  if (!lowered) return lowered;
  for (Module& module : *lowered->mutable_modules()) {
    LowerToFirstVersion(module);
    if (const Reason why = WhyInvalid(module, workers))
      return Error("GL takes only SPIR-V 1.0: " + *why);
  }
  return lowered;
}

}  // namespace sieve
