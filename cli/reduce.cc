#include <algorithm>

#include "cases/text.h"
#include "cli/common.h"
#include "formats/files.h"
#include "formats/read.h"
#include "formats/write.h"
#include "judge/judge.h"
#include "oracles/expectations.h"
#include "oracles/outputs.h"
#include "targets/process/scratch_folder.h"
#include "targets/process/user_command.h"
#include "targets/trust.h"
#include "triage/isolate.h"
#include "triage/narrow.h"
#include "triage/shrink.h"

namespace sieve {
namespace {

namespace fs = std::filesystem;

uint64_t SizeOf(const Case& test_case) {
  uint64_t count = 0;
  for (const Module& module : test_case.modules()) count += CountInstructions(module);
  return count;
}

std::vector<Workers> MakeWorkers(const Arguments& arguments) {
  std::vector<Workers> workers;
  workers.reserve(arguments.jobs);
  while (workers.size() < arguments.jobs) workers.emplace_back(WorkerOptionsOf(arguments));
  return workers;
}

// Those of -t, else the case's own, else the defaults.
Result<std::vector<NamedTarget>> TargetsFor(const Case& read, const Arguments& arguments) {
  if (!arguments.targets.empty() || read.target().empty()) return TargetsOf(arguments);
  return ParseStoredTarget(read.target(), arguments.trusts_targets)
      .transform(
          [&](const Target& target) { return std::vector<NamedTarget>{{read.target(), target}}; });
}

class Reduction {
 public:
  Reduction(const Arguments& arguments, const Inputs& inputs, Case read,
            const SourceOptions& source)
      : arguments_(arguments),
        workers_(MakeWorkers(arguments)),
        source_(source),
        subject_(Subject::Prepare(std::move(read), workers_[0], inputs, source)) {
    options_.deadline = DeadlineAfter(arguments.seconds);
    options_.should_stop = IsInterrupted;
    options_.on_progress = [this](const Case& best) {
      ShowStatus(Format("{} instructions left", SizeOf(best)));
      if (std::chrono::steady_clock::now() < next_save_) return;
      next_save_ = DeadlineAfter(1);
      // A failure to write shows at the end.
      std::ignore = Save(best);
    };
  }

  int ByTarget(std::span<const NamedTarget> targets) {
    std::string verdicts;
    for (const NamedTarget& named : targets) {
      const Target target = ChooseFlagsFor(subject_.test_case(), named.target, workers_[0]);
      const Trial trial = Judge(subject_, target, workers_[0]);
      if (trial.is_misuse) return Fail(trial.detail);
      verdicts += Format("\n  {}: {} {}", named.name, VerdictName(trial.verdict), trial.detail);
      if (!trial.fault) continue;
      const Fault whole = Narrow(*trial.fault, workers_[0]);
      if (const Result<> saved = Save(whole.test_case); !saved) return Fail(saved.error());
      Fault reduced = Shrink(Isolate(whole, workers_[0]), workers_, options_);
      // The result must fail on the target that was named too, where other passes may hide the
      // fault.
      if (Judge(reduced.test_case, target, workers_[0]).verdict != whole.judgement.verdict) {
        reduced = Shrink(whole, workers_, options_);
      }
      target_ = reduced.target;
      Vouch(TargetText(target_));
      Say(Format("{} with -t {}\n{}", VerdictName(reduced.judgement.verdict),
                 ShellQuote(TargetText(target_)), reduced.judgement.detail));
      return Finish(reduced.test_case,
                    IsDefinednessChecked(reduced.test_case, target_, workers_[0]));
    }
    return Fail(Format("{}: there is no finding to keep:{}", arguments_.paths[0], verdicts));
  }

  int ByCommand() {
    if (!subject_.IsCompiled()) return Fail(subject_.obstacle()->detail);
    const bool was_valid = !subject_.obstacle();
    options_.jobs = static_cast<int>(workers_.size());
    options_.keep_defined = was_valid && HasOutputs(subject_.Expect());
    if (options_.keep_defined)
      options_.reference.step_limit = (4 * subject_.Expect().steps) + 10'000;
    const ScratchFolder scratch;
    const auto is_time_up = [this] { return IsCutShort(); };
    const auto try_on = [&](const Case& candidate, int job,
                            const std::function<bool()>& should_stop) {
      std::vector<std::string> command = arguments_.command;
      command.push_back(
          Format("{}{}{}", scratch.path(), job, fs::path(arguments_.out).extension().string()));
      return WriteCase(Checked(candidate), command.back()).and_then([&] {
        return RunUserCommand(command, arguments_.timeout.value_or(60), should_stop);
      });
    };
    const CasePredicate is_interesting = [&](const Case& candidate, int job) {
      return try_on(candidate, job, is_time_up).has_value();
    };
    const CasePredicate is_valid = [&](const Case& candidate, int job) {
      return !was_valid || std::ranges::none_of(candidate.modules(), [&](const Module& module) {
        return WhyInvalid(module, workers_[job]).has_value();
      });
    };
    if (const Result<> starts = try_on(subject_.test_case(), 0, IsInterrupted); !starts)
      return Fail("the command does not exit with 0 on the case as it is: " + starts.error());
    if (const Result<> saved = Save(subject_.test_case()); !saved) return Fail(saved.error());
    const auto stays_defined = [&](const Case& candidate) {
      return !IsCutShort() && HasOutputs(RunReference(candidate)) && is_interesting(candidate, 0);
    };
    const std::optional<Case> narrowed =
        options_.keep_defined ? Narrow(subject_.test_case(), stays_defined, {}) : std::nullopt;
    return Finish(
        Reduce(narrowed ? *narrowed : subject_.test_case(), is_interesting, is_valid, options_),
        options_.keep_defined);
  }

 private:
  bool IsCutShort() const {
    return IsInterrupted() || std::chrono::steady_clock::now() >= options_.deadline;
  }

  // A script gets the reference's results as its expectations.
  Case Checked(const Case& test_case) const {
    if (!arguments_.out.ends_with(".amber") || subject_.obstacle() ||
        !subject_.relaxations().empty() ||
        std::ranges::any_of(test_case.modules(),
                            [](const Module& module) { return module.version() == 0; })) {
      return test_case;
    }
    const Expected expected = RunReference(test_case, options_.reference);
    return HasOutputs(expected) && !expected.uses_subgroups ? WithExpectations(test_case, expected)
                                                            : test_case;
  }

  Result<> Save(Case test_case) {
    test_case.set_target(TargetText(target_));
    const bool needs_spirv = fs::path(arguments_.out).extension().string().starts_with(".spv");
    return WriteCase(needs_spirv ? Subject::Prepare(test_case, workers_[0], {}, source_).test_case()
                                 : Checked(test_case),
                     arguments_.out);
  }

  int Finish(const Case& reduced, bool is_checked) {
    if (const Result<> saved = Save(reduced); !saved) return Fail(saved.error());
    Say(Format(
        "Wrote {}: {} instructions, from {}{}. {}", arguments_.out,
        SizeOf(Subject::Prepare(reduced, workers_[0], {}, source_).test_case()),
        SizeOf(subject_.test_case()), IsCutShort() ? ", the best so far" : "",
        is_checked ? "Every step was checked on the reference." : "Definedness was not checked."));
    return kExitClean;
  }

  const Arguments& arguments_;
  std::vector<Workers> workers_;
  const SourceOptions source_;
  Subject subject_;
  ReduceOptions options_;
  Target target_;
  std::chrono::steady_clock::time_point next_save_;
};

}  // namespace

int ReduceCommand(const Arguments& arguments) {
  std::error_code error;
  if (fs::equivalent(arguments.paths[0], arguments.out, error))
    return Fail("reduce never overwrites its input; give another -o");
  if (!arguments.command.empty() && !arguments.targets.empty())
    return Fail("give either -t or a command, not both");
  const Result<Inputs> inputs = InputsOf(arguments);
  if (!inputs) return Fail(inputs.error());
  const std::vector<std::string> files = FindCaseFiles(arguments.paths);
  if (files.size() != 1) return Fail(Format("{}: reduce takes one case", arguments.paths[0]));
  Result<Case> read = ReadCase(files[0], arguments.preprocessing);
  if (!read) return Fail(read.error());
  const auto targets =
      arguments.command.empty() ? TargetsFor(*read, arguments) : std::vector<NamedTarget>();
  if (!targets) return Fail(targets.error());
  CatchInterrupts();
  Reduction reduction(arguments, *inputs, *std::move(read), CommonSourceOptions(*targets));
  return arguments.command.empty() ? reduction.ByTarget(*targets) : reduction.ByCommand();
}

}  // namespace sieve
