#include "triage/isolate.h"

#include <algorithm>
#include <span>

#include "cases/binary.h"
#include "cases/strings.h"
#include "judge/judge.h"
#include "targets/devices.h"

namespace sieve {
namespace {

constexpr int kTriesIfFlaky = 5;

// Replaces the fault if the other case and target show one too. A proven one gives way to no other.
bool Try(Fault& fault, const Case& test_case, const Target& target, Workers& workers,
         int tries = 1) {
  Trial trial = Judge(test_case, target, workers);
  while (!trial.fault && --tries > 0) trial = Judge(test_case, target, workers);
  if (!trial.fault || (IsFinding(fault.judgement.verdict) && !IsFinding(trial.verdict)))
    return false;
  fault = *std::move(trial.fault);
  return true;
}

// Each hang costs its whole allowance, so none is tested for this.
bool IsFlaky(const Fault& fault, Workers& workers) {
  for (int run = 0; run < 2 && fault.judgement.verdict != Verdict::kHang; ++run) {
    if (!Judge(fault.test_case, fault.target, workers).fault) return true;
  }
  return false;
}

void IsolatePass(Fault& fault, Workers& workers) {
  const Target whole = fault.target;
  const Stage& stage = whole.stages[0];
  const Tool& tool = ToolOf(stage);
  const Result<Flags> words = workers.ExpandPasses(stage);
  if (!words) return;
  Flags options;
  Flags passes;
  for (const std::string& word : *words)
    (tool.PassName(word).empty() ? options : passes).push_back(word);
  // One lucky run would send the search to an innocent pass.
  const int tries = passes.size() > 1 && IsFlaky(fault, workers) ? kTriesIfFlaky : 1;
  const auto with = [&](std::span<const std::string> chosen) {
    Target target = whole;
    target.stages[0] = WithFlags(stage, options);
    target.stages[0].mutable_flags()->Add(chosen.begin(), chosen.end());
    return target;
  };
  // An optimiser may refuse its input before any pass has run.
  if (fault.judgement.verdict == Verdict::kRejected &&
      Try(fault, fault.test_case, with({}), workers))
    return;
  if (*words != tool.Words(stage) && !Try(fault, fault.test_case, with(passes), workers, tries))
    return;

  // The first `good` passes are right, and the last of the others is not.
  for (size_t good = 0; good + 1 < passes.size();) {
    const size_t middle = (good + passes.size()) / 2;
    if (Try(fault, fault.test_case, with(std::span(passes).first(middle)), workers, tries)) {
      passes.resize(middle);
    } else {
      good = middle;
    }
  }
  if (passes.size() < 2) return;

  Case before = fault.test_case;
  const Stage earlier = with(std::span(passes).first(passes.size() - 1)).stages[0];
  for (Module& module : *before.mutable_modules()) {
    const StageResult result = workers.Compile(earlier, SpirvArtifact(module));
    if (result.status() == StageResult::OK && DecodeSpirv(result.output().bytes(), module))
      module.clear_source();
  }
  if (Try(fault, before, with(std::span(passes).last(1)), workers, tries)) return;

  // The last pass fails only on state that an earlier one leaves in the optimiser.
  for (size_t dropped = passes.size() - 1; dropped-- > 0;) {
    Flags fewer = passes;
    fewer.erase(fewer.begin() + static_cast<int>(dropped));
    if (Try(fault, fault.test_case, with(fewer), workers, tries)) passes = std::move(fewer);
  }
}

// A pass that corrupts memory may crash only when others follow it, so bisection ends on one of
// those. The frames tell: "LoopFusion::Fuse" is of --loop-fusion.
void PreferPassInFrames(Fault& fault, Workers& workers) {
  const Stage& stage = fault.target.stages[0];
  const Tool& tool = ToolOf(stage);
  const Flags words = tool.Words(stage);
  if (fault.judgement.verdict != Verdict::kCrash || words.size() < 2) return;
  std::string frames = Lowercase(fault.cause);
  for (int tries = kTriesIfFlaky; tries > 0; --tries) {
    const StageResult result = workers.Compile(stage, fault.input);
    for (const std::string& frame : result.frames()) frames += " " + Lowercase(frame);
    if (result.status() == StageResult::CRASHED) break;
  }
  const auto named = std::ranges::find_last_if(words, [&](const std::string& word) {
    const std::string name = ReplaceAll(tool.PassName(word), "-", "");
    return !name.empty() && frames.contains(name);
  });
  // A longer name, such as --loop-unroll-partial, may stand for the same code.
  if (named.empty() || tool.PassName(words.back()).starts_with(tool.PassName(named.front())))
    return;
  fault.blamed = WithFlags(stage, Flags(words.begin(), named.begin() + 1));
  fault.target.stages[0] = fault.blamed;
  fault.culprits = {{fault.blamed}};
  IsolatePass(fault, workers);
}

void PreferPlainerPass(Fault& fault, Workers& workers) {
  Target plainer = fault.target;
  Stage& stage = plainer.stages[0];
  if (stage.flags().empty()) return;
  std::string& last = *stage.mutable_flags()->rbegin();
  last = ToolOf(stage).PlainerPass(last);
  if (last.empty()) return;
  Trial trial = Judge(fault.test_case, plainer, workers);
  if (trial.verdict == fault.judgement.verdict && trial.fault->cause == fault.cause)
    fault = *std::move(trial.fault);
}

void PreferTwin(Fault& fault, Workers& workers) {
  Stage twin = fault.blamed;
  twin.set_tool(std::string(ToolOf(twin).facts().twin));
  if (twin.tool().empty() || !DescribeDevice(twin, workers)) return;
  Trial trial = Judge(fault.test_case, {{twin}}, workers);
  if (trial.verdict != fault.judgement.verdict || trial.fault->blamed.tool() != twin.tool()) return;
  fault = *std::move(trial.fault);
  fault.target = fault.culprits;
}

}  // namespace

WorkerOptions Impatient(WorkerOptions options) {
  options.compiler_seconds = std::min(options.compiler_seconds, 0.25);
  options.driver_seconds = std::min(options.driver_seconds, 3.0);
  return options;
}

std::optional<WorkerOptions> OptionsToRepeat(const Fault& fault, Workers& workers) {
  if (fault.judgement.verdict == Verdict::kHang) return Impatient(workers.options());
  // A GPU's driver starts slowly, and holds up all other processes meanwhile. A context of GL
  // belongs to the thread that a crash stops.
  const Stage& stage = fault.blamed;
  if (fault.judgement.verdict != Verdict::kCrash || fault.lost_device ||
      ToolOf(stage).facts().api != VULKAN || !IsGpu(stage, workers)) {
    return std::nullopt;
  }
  WorkerOptions options = workers.options();
  options.drivers_outlive_crashes = true;
  return options;
}

Fault Isolate(Fault fault, Workers& workers, bool prefers_twin) {
  if (fault.is_in_source) {
    fault.target = fault.culprits;
    // Such a front end stands in no target: any target has the case compiled.
    if (ToolOf(fault.blamed).facts().is_only_for_source) fault.target = {{ReferenceStage()}};
    for (Module& module : *fault.test_case.mutable_modules()) module = SourceAlone(module);
    return fault;
  }
  if (fault.last_good || TargetText(fault.culprits) != TargetText(fault.target)) {
    Try(fault, fault.last_good.value_or(fault.test_case), Target(fault.culprits), workers,
        kTriesIfFlaky);
  }
  if (prefers_twin) PreferTwin(fault, workers);
  if (ToolOf(fault.blamed).HasPasses() &&
      StageText(fault.target.stages[0]) == StageText(fault.blamed)) {
    Workers impatient(Impatient(workers.options()));
    IsolatePass(fault, fault.judgement.verdict == Verdict::kHang ? impatient : workers);
    PreferPassInFrames(fault, workers);
    PreferPlainerPass(fault, workers);
  }
  return fault;
}

Fingerprint FingerprintOf(const Stage& stage, Workers& workers) {
  Fingerprint fingerprint = {.tool = ToolName(stage)};
  if (IsDriver(stage)) {
    const std::string name = DescribeDevice(stage, workers).value_or(DeviceInfo()).name();
    fingerprint.device = name.substr(0, name.find(' '));
  }
  return fingerprint;
}

Fingerprint FingerprintOf(const Fault& fault, Workers& workers) {
  Fingerprint fingerprint = FingerprintOf(fault.blamed, workers);
  fingerprint.verdict = fault.judgement.verdict;
  fingerprint.cause = fault.cause;
  const Tool& tool = ToolOf(fault.blamed);
  for (const std::string& word : tool.Words(fault.blamed)) {
    if (std::string name = tool.PassName(word); !name.empty()) fingerprint.pass = std::move(name);
  }
  return fingerprint;
}

}  // namespace sieve
