#include "judge/judge.h"

#include "cases/text.h"
#include "judge/blame.h"
#include "judge/execute.h"
#include "oracles/outputs.h"
#include "oracles/portability.h"
#include "reference/assumptions.h"
#include "targets/devices.h"

namespace sieve {
namespace {

constexpr double kPatience = 6;

Result<std::optional<DeviceInfo>> DeviceOf(const Case& test_case, const Target& target,
                                           Workers& workers) {
  if (target.stages.empty() || !IsDriver(target.stages.back())) return std::nullopt;
  Result<DeviceInfo> device = DescribeDevice(target.stages.back(), workers);
  if (device) ToolOf(device->stage()).DescribeFor(test_case, *device);
  return device;
}

Trace Run(Subject& subject, const Target& target, std::optional<DeviceInfo> device,
          Workers& workers) {
  const Case& test_case = subject.test_case();
  Plan plan = MakePlan(test_case, target, device);
  // Only the validator can tell whether a driver of text could take the module in its place.
  if (device && TextFor(*device) && !plan.steps.back().takes_text && !subject.obstacle() &&
      !LowerToGlSpirv(test_case, workers)) {
    device->clear_capabilities();
    plan = MakePlan(test_case, target, device);
  }
  return Execute(subject, plan, device, workers);
}

// As Trace::compilers_needed.
size_t CountCompilersNeeded(Subject& subject, const Target& target,
                            const std::optional<DeviceInfo>& device, Workers& workers) {
  Target fewer = {{target.stages.back()}};
  for (size_t count = 0; count + 1 < target.stages.size(); ++count) {
    if (DriverDisagrees(Run(subject, fewer, device, workers))) return count;
    fewer.stages.insert(fewer.stages.end() - 1, target.stages[count]);
  }
  return target.stages.size() - 1;
}

// Whether the target's first stage can take the place of a front end that failed on the source.
bool HasOwnFrontEnd(const Subject& subject, const Target& target) {
  if (!subject.obstacle() || !subject.obstacle()->fault || target.stages.empty()) return false;
  const Fault& fault = *subject.obstacle()->fault;
  const Stage& first = target.stages[0];
  return fault.is_in_source && first.tool() == fault.blamed.tool() &&
         StageText(first) != StageText(fault.blamed);
}

Trial JudgePrepared(Subject& subject, const Target& target, Workers& workers) {
  const Result<std::optional<DeviceInfo>> device = DeviceOf(subject.test_case(), target, workers);
  if (!device) {
    Trial misuse = {{Verdict::kInvalidInput, device.error()}};
    misuse.is_misuse = true;
    return misuse;
  }
  Trace trace = Run(subject, target, *device, workers);
  if (NeedsReruns(trace))
    trace.compilers_needed = CountCompilersNeeded(subject, target, *device, workers);
  return Blame(trace);
}

void AddNote(Trial& trial, std::string_view note) {
  if (!note.empty()) trial.detail += Format("{}{}", trial.detail.empty() ? "" : "; ", note);
}

}  // namespace

Trial Judge(Subject& subject, const Target& target, Workers& workers) {
  std::optional<Subject> own;
  if (HasOwnFrontEnd(subject, target)) own = subject.Recompiled(target.stages[0], workers);
  Trial trial =
      own ? JudgePrepared(*own, {{target.stages.begin() + 1, target.stages.end()}}, workers)
          : JudgePrepared(subject, target, workers);
  const Subject& judged = own ? *own : subject;
  if (judged.supplied().is_seeded && !judged.obstacle())
    trial.assumes.insert(assumption::kSeededInputs);
  for (const std::string& note : judged.supplied().notes) AddNote(trial, note);
  if (trial.fault) {
    trial.fault->test_case = judged.test_case();
    trial.fault->target = target;
  }
  return trial;
}

Trial Judge(const Case& test_case, const Target& target, Workers& workers) {
  Subject subject = Subject::Prepare(test_case, workers, {}, SourceOptionsOf(target));
  return Judge(subject, target, workers);
}

std::optional<WorkerOptions> Patient(WorkerOptions options) {
  if (options.is_limit_fixed) return std::nullopt;
  options.compiler_seconds *= kPatience;
  options.driver_seconds *= kPatience;
  return options;
}

Trial JudgeThoroughly(Subject& subject, const Target& target, Workers& workers) {
  Trial trial = Judge(subject, target, workers);
  if (const auto options = Patient(workers.options()); options && trial.verdict == Verdict::kHang) {
    Workers patient(*options);
    const std::string first = trial.detail;
    trial = subject.obstacle() ? Judge(subject.test_case(), target, patient)
                               : Judge(subject, target, patient);
    if (trial.verdict != Verdict::kHang) AddNote(trial, Format("slow, but no hang ({})", first));
    if (trial.fault) trial.fault->is_confirmed = true;
  }
  if (subject.obstacle() || trial.is_misuse) return trial;

  const ReferenceOptions options = ReferenceOptionsFor(subject.test_case(), target, workers);
  const Expected& expected = subject.Expect(options);
  trial.is_complete = expected.IsComplete();
  if (trial.written == 0) trial.written = JudgeCase(expected).written;
  const bool has_run = trial.outputs.has_value();
  // An application has fitted a captured pipeline to its device.
  if (has_run && subject.relaxations().empty() && !subject.test_case().has_recording()) {
    const Portability portability = CheckPortability(subject.test_case(), options, expected);
    AddNote(trial, portability.note);
    trial.assumes.insert(portability.assumes.begin(), portability.assumes.end());
  }
  return trial;
}

Result<Plan> PlanFor(const Case& test_case, const Target& target, Workers& workers) {
  return DeviceOf(test_case, target, workers)
      .transform([&](const std::optional<DeviceInfo>& device) {
        return MakePlan(test_case, target, device);
      });
}

ReferenceOptions ReferenceOptionsFor(const Case& test_case, const Target& target,
                                     Workers& workers) {
  return PlanFor(test_case, target, workers).value_or(Plan()).reference;
}

}  // namespace sieve
