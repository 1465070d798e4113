#include "fuzzers/case_fuzzer.h"

#include <algorithm>
#include <utility>

#include "cases/builder_parts.h"
#include "cases/case.h"
#include "cases/text.h"
#include "fuzzers/held_triggers.h"
#include "fuzzers/shrink_step.h"
#include "judge/choose.h"
#include "judge/judge.h"
#include "mutators/features.h"
#include "programs/make_program.h"
#include "triage/isolate.h"

namespace sieve {
namespace {

// Keeps an input far below OSS-Fuzz's 25 seconds, even when its passes are bisected under ASan.
constexpr uint64_t kMostSteps = 400'000;
constexpr size_t kMostRemembered = 1 << 16;
constexpr int kMostFlags = 24;

// A run's time grows with its case, so the larger sizes come more seldom. Zero is any size that a
// campaign draws.
uint32_t DrawInstructions(Random& random) {
  for (const uint32_t instructions : {25, 50, 100, 200}) {
    if (!random.OneIn(3)) return instructions;
  }
  return 0;
}

// libFuzzer offers a large input as often as a small one. This gives each the same time.
bool IsWorthMutating(std::string_view input, Random& random) {
  constexpr size_t kSmallBytes = 2000;
  return input.size() <= kSmallBytes || random.Below(input.size()) < kSmallBytes;
}

// Nothing is compiled from source here, so that an input means the same to every build.
std::optional<Case> Decode(std::string_view input) {
  Case test_case;
  const auto is_final = [](const Module& module) {
    return module.version() != 0 && module.script_passes().empty();
  };
  if (!test_case.ParseFromArray(input.data(), static_cast<int>(input.size())) ||
      !CheckCase(test_case) || test_case.format_version() == 0 || test_case.pipelines().empty() ||
      !test_case.unsupported().empty() || !std::ranges::all_of(test_case.modules(), is_final)) {
    return std::nullopt;
  }
  return test_case;
}

size_t HashOf(std::string_view input) { return std::hash<std::string_view>()(input); }

}  // namespace

CaseFuzzer::CaseFuzzer(FuzzerPlan plan, bool is_target_fixed)
    : plan_(std::move(plan)),
      is_target_fixed_(is_target_fixed),
      default_target_(ParseTarget(plan_.target).value()),
      workers_(plan_.workers) {
  plan_.profile.reference.step_limit = kMostSteps;
}

Result<> CaseFuzzer::CheckTarget() {
  const Stage& stage = default_target_.stages[0];
  if (IsBackEnd(stage)) return {};
  // Flags are read before the input is.
  const StageResult result = workers_.Compile(stage, {});
  return result.status() == StageResult::MISUSED ? Error(result.message()) : Result<>();
}

void CaseFuzzer::Avoid(const Trigger& trigger) {
  if (IsTelling(trigger) && !std::ranges::contains(avoided_, trigger)) avoided_.push_back(trigger);
}

// An input chooses flags, but never a program, a device or another tool.
std::optional<Target> CaseFuzzer::NamedTarget(const Case& test_case) const {
  const Stage& own = default_target_.stages[0];
  if (test_case.target() == TargetText(default_target_)) return default_target_;
  if (IsBackEnd(own) || !test_case.target().starts_with(ToolName(own) + " ")) return std::nullopt;
  Result<Target> named = ParseTarget(test_case.target());
  if (!named || named->stages.size() != 1 || named->stages[0].tool() != own.tool())
    return std::nullopt;
  return *std::move(named);
}

void CaseFuzzer::DropOtherPasses(Stage& stage) const {
  if (!plan_.keeps_to_passes) return;
  const auto& own = default_target_.stages[0].flags();
  EraseIf(*stage.mutable_flags(),
          [&](const std::string& flag) { return !std::ranges::contains(own, flag); });
}

Target CaseFuzzer::TargetOf(const Case& test_case) const {
  std::optional<Target> named = is_target_fixed_ ? std::nullopt : NamedTarget(test_case);
  if (named) DropOtherPasses(named->stages[0]);
  return named && !named->stages[0].flags().empty() ? *std::move(named) : default_target_;
}

CaseFuzzer::Tested CaseFuzzer::Test(std::string_view input, const FaultFilter& is_known) {
  if (validity_.size() >= kMostRemembered) validity_.clear();
  if (std::optional<Subject> last = std::exchange(last_subject_, std::nullopt);
      last && input == last_bytes_) {
    Tested tested = TestOn(*last, TargetOf(last->test_case()), is_known);
    // A fault of the mutators must not become a finding.
    if (!tested.finding || IsValid(last->test_case())) {
      validity_[HashOf(input)] = true;
      return tested;
    }
  }
  std::optional<Case> test_case = Decode(input);
  if (!test_case) return {};
  const Target target = TargetOf(*test_case);
  Subject subject = Subject::Prepare(*std::move(test_case), workers_);
  validity_[HashOf(input)] = !subject.obstacle();
  return TestOn(subject, target, is_known);
}

CaseFuzzer::Tested CaseFuzzer::Replay(Case test_case) {
  // A fault of the reader of a translator's text names that stage too, which runs anyway.
  test_case.set_target(test_case.target().substr(0, test_case.target().find(" | ")));
  const std::optional<Target> target = NamedTarget(test_case);
  if (!target) return {};
  Subject subject = Subject::Prepare(std::move(test_case), workers_);
  return TestOn(subject, *target);
}

CaseFuzzer::Tested CaseFuzzer::TestOn(Subject& subject, const Target& target,
                                      const FaultFilter& is_known) {
  subject.set_step_limit(kMostSteps);
  Trial trial = Judge(subject, target, workers_);
  // A suspect is no reason to stop a fuzzer.
  if (IsFinding(trial.verdict)) {
    if (is_known && is_known(*trial.fault)) return {};
    Fault isolated = Isolate(*std::move(trial.fault), workers_);
    return {.finding = FuzzerFinding{SignatureOf(FingerprintOf(isolated, workers_)),
                                     isolated.judgement.detail, TargetText(target)},
            .fault = std::move(isolated)};
  }
  if (plan_.check != nullptr) {
    if (std::optional<FuzzerFinding> finding = plan_.check(subject, workers_))
      return {.finding = std::move(finding)};
  }
  // Few mutants of an undefined case can show a wrong result, but the reference must take them too.
  const bool is_reference = target.stages[0].tool() == ReferenceStage().tool();
  return {
      .is_keepable = trial.verdict != Verdict::kInvalidInput &&
                     (is_reference || trial.verdict != Verdict::kUndefined),
      .features = subject.obstacle() ? std::vector<uint64_t>() : FeaturesOf(subject.test_case())};
}

bool CaseFuzzer::IsValid(const Case& test_case) {
  return !Subject::Prepare(test_case, workers_).obstacle();
}

std::optional<Case> CaseFuzzer::DecodeValid(std::string_view input) {
  std::optional<Case> test_case = Decode(input);
  if (!test_case || !test_case->broken_rule().empty()) return std::nullopt;
  const auto known = validity_.find(HashOf(input));
  return (known != validity_.end() ? known->second : IsValid(*test_case)) ? std::move(test_case)
                                                                          : std::nullopt;
}

Target CaseFuzzer::DrawTarget(Random& random) {
  const Stage& stage = default_target_.stages[0];
  if (is_target_fixed_ || IsBackEnd(stage)) return default_target_;
  Target drawn;
  do {
    drawn = ChooseFlags({{MakeStage(ToolOf(stage))}}, random, workers_, /*may_be_unrunnable=*/true);
    DropOtherPasses(drawn.stages[0]);
  } while (plan_.keeps_to_passes && drawn.stages[0].flags().empty());
  return drawn;
}

// A list of passes mostly keeps its ends, which made the case worth keeping.
Target CaseFuzzer::VaryTarget(Target target, Random& random) {
  Target drawn = DrawTarget(random);
  Stage& stage = target.stages[0];
  if (is_target_fixed_ || !ToolOf(stage).HasPasses() || random.OneIn(3)) return drawn;
  std::vector<std::string> flags(stage.flags().begin(), stage.flags().end());
  const uint32_t from = random.Below(flags.size() + 1);
  const uint32_t to = random.OneIn(2) ? from : random.Between(from, flags.size());
  const auto& added = drawn.stages[0].flags();
  flags.insert(flags.erase(flags.begin() + from, flags.begin() + to), added.begin(), added.end());
  if (flags.size() > kMostFlags) return drawn;
  stage.mutable_flags()->Assign(flags.begin(), flags.end());
  return target;
}

std::string CaseFuzzer::Finish(MadeCase mutant, const Target& target, size_t limit,
                               Random& random) {
  if (!avoided_.empty() &&
      std::ranges::any_of(avoided_,
                          std::bind_front(&HeldTriggers::Contains, HeldTriggers(mutant.made))))
    return "";
  if (plan_.vary != nullptr) plan_.vary(mutant.made, random);
  mutant.made.set_target(TargetText(target));
  last_subject_.reset();
  last_bytes_ = mutant.made.SerializeAsString();
  if (last_bytes_.size() > limit) return "";
  if (plan_.vary == nullptr &&
      (!mutant.made.modules(0).has_source() || programs::HasProgram(mutant.made))) {
    last_subject_.emplace(std::move(mutant.made));
    if (mutant.expected.finished && mutant.expected.IsConclusive())
      last_subject_->Remember(plan_.profile.reference, std::move(mutant.expected));
  }
  return last_bytes_;
}

std::string CaseFuzzer::Generate(size_t limit, Random& random) {
  const Target target = DrawTarget(random);
  Profile profile = plan_.profile;
  for (const uint32_t instructions : {DrawInstructions(random), 50U, 20U, 20U}) {
    profile.instructions = instructions;
    std::string made = Finish(MakeCase(random, profile, {}), target, limit, random);
    if (!made.empty()) return made;
  }
  return "";
}

std::string CaseFuzzer::Mutate(std::string_view input, size_t limit, uint64_t seed) {
  Random random(seed);
  // A fresh case draws a new swarm, which no chain of mutations would reach.
  if (input.size() <= limit && (random.OneIn(3) || !IsWorthMutating(input, random)))
    return Generate(limit, random);
  std::optional<Case> test_case = DecodeValid(input);
  if (input.size() > limit) {
    if (!test_case) return "";
    test_case->set_target(TargetText(TargetOf(*test_case)));
    const Case smaller = ShrinkStep(*std::move(test_case), random, kMostSteps,
                                    [&](const Case& one) { return IsValid(one); });
    return smaller.ByteSizeLong() <= limit ? smaller.SerializeAsString() : "";
  }
  if (!test_case) return Generate(limit, random);
  const Target target = TargetOf(*test_case);
  if (random.OneIn(3)) {
    std::string retargeted = Finish({*test_case}, VaryTarget(target, random), limit, random);
    if (!retargeted.empty() && retargeted != input) return retargeted;
  }
  const std::shared_ptr<const Case> itself = std::make_shared<const Case>(*std::move(test_case));
  std::optional<MadeCase> mutant = MutateCase(random, plan_.profile, *itself, {&itself, 1});
  std::string made = mutant ? Finish(*std::move(mutant), target, limit, random) : "";
  return made.empty() ? Generate(limit, random) : made;
}

std::string CaseFuzzer::CrossOver(std::string_view input, std::string_view other, size_t limit,
                                  uint64_t seed) {
  Random random(seed);
  // libFuzzer crosses half the time, which would starve the other mutators.
  if (input.size() > limit || !random.OneIn(3) || !IsWorthMutating(input, random))
    return Mutate(input, limit, random.Bits());
  const std::optional<Case> test_case = DecodeValid(input);
  std::optional<Case> second = DecodeValid(other);
  if (!test_case || !second) return Mutate(input, limit, random.Bits());
  const Target target = TargetOf(random.OneIn(3) ? *second : *test_case);
  const std::shared_ptr<const Case> donor = std::make_shared<const Case>(*std::move(second));
  std::optional<MadeCase> mutant =
      MutateCase(random, plan_.profile, *test_case, {&donor, 1}, /*splices=*/true);
  return mutant ? Finish(*std::move(mutant), target, limit, random) : "";
}

}  // namespace sieve
