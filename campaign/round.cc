#include "campaign/round.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "campaign/cpu_time.h"
#include "campaign/fitting.h"
#include "campaign/seeds.h"
#include "cases/binary.h"
#include "cases/opcode_classes.h"
#include "cases/operations.h"
#include "cases/text.h"
#include "judge/choose.h"
#include "judge/judge.h"
#include "mutators/features.h"
#include "oracles/expectations.h"
#include "oracles/outputs.h"
#include "programs/make_program.h"
#include "targets/devices.h"

namespace sieve {
namespace {

constexpr uint64_t kLongestCase = 8'000'000;
constexpr size_t kLargestKept = 1200;
constexpr int kMostDraws = 4;

// Optimised modules have shapes that neither the generator nor glslang makes.
std::optional<Case> Optimized(Subject& subject, Random& random, Workers& workers) {
  const Target optimizer = ChooseFlags({{OptimizerStage()}}, random, workers);
  if (Judge(subject, optimizer, workers).verdict != Verdict::kPass) return std::nullopt;
  Case optimized = subject.test_case();
  for (Module& module : *optimized.mutable_modules()) {
    if (!DecodeSpirv(workers.Compile(optimizer.stages[0], SpirvArtifact(module)).output().bytes(),
                     module)) {
      return std::nullopt;
    }
  }
  return optimized;
}

// Whether a device must give one result on every run, and for every equivalent module.
bool HasOneResult(const Case& test_case) {
  bool has_one = true;
  for (const Module& module : test_case.modules()) {
    const Index index(module);
    ForEachInstruction(module, [&](const Instruction& instruction) {
      const Operation* operation = FindOperation(OperationCode(index, instruction));
      const uint32_t opcode = instruction.opcode();
      has_one &= !(operation && operation->precision != Operation::Precision::kExact) &&
                 ClassOf(opcode) != OpcodeClass::kAtomic && !IsGroupOperation(opcode) &&
                 opcode != spv::OpUndef && opcode != spv::OpReadClockKHR;
    });
  }
  return has_one;
}

// For a seed that the reference cannot run: the variant must give what the driver makes of the
// original, provided that it makes the same of it twice.
std::optional<Case> ExpectingOriginal(const Case& variant, const Case& original,
                                      const Target& target, Workers& workers) {
  if (HasExpectations(variant) || !HasOneResult(original)) return std::nullopt;
  const std::optional<Outputs> first = Judge(original, target, workers).outputs;
  const std::optional<Outputs> second = Judge(original, target, workers).outputs;
  if (!first || !second || first->SerializeAsString() != second->SerializeAsString() ||
      variant.resources_size() != original.resources_size() ||
      variant.commands_size() != original.commands_size()) {
    return std::nullopt;
  }
  return WithExpectations(
      variant, {.outputs = *first,
                .uncertainties = std::vector<std::vector<Uncertainty>>(first->snapshots_size())});
}

// What to give the target in place of the case itself, if anything. `original` is as in MadeCase.
std::optional<Case> VariantFor(const Target& target, const std::optional<Case>& original,
                               Subject& subject, const std::function<bool(const Case&)>& is_clear,
                               Random& random, Workers& workers) {
  // A program's SPIR-V says what its text should do, and must stay as it was lowered.
  if (programs::HasProgram(subject.test_case())) return std::nullopt;
  const Stage& first = target.stages[0];
  if (IsValidator(first))
    return random.OneIn(2) ? BreakOneRule(subject.test_case(), random) : std::nullopt;
  if (original)
    return IsDriver(target.stages.back())
               ? ExpectingOriginal(subject.test_case(), *original, target, workers)
               : std::nullopt;
  // A program that we know nothing about is most likely an optimiser itself.
  const bool may_optimize =
      IsDriver(first) || (IsBuiltIn(ToolOf(first)) && !ToolOf(first).HasPasses());
  if (!may_optimize || !random.OneIn(5)) return std::nullopt;
  std::optional<Case> optimized = Optimized(subject, random, workers);
  // An optimiser can bring a trigger about.
  if (optimized && !is_clear(*optimized)) return std::nullopt;
  return optimized;
}

// For targets with no device to ask. Small, since the reference runs each many times.
const std::vector<MatrixShape> kUsualMatrixShapes = {{8, 8, 8, FLOAT16, FLOAT16, FLOAT32},
                                                     {8, 8, 8, INT8, INT8, INT32},
                                                     {8, 4, 16, UINT8, UINT8, UINT32}};

std::vector<MatrixShape> MatrixShapesOf(const DeviceInfo& device) {
  std::vector<MatrixShape> shapes;
  for (const MatrixProduct& one : device.matrix_products()) {
    if (one.c() != one.result()) continue;
    shapes.push_back({one.m(), one.n(), one.k(), one.a(), one.b(), one.c(), one.saturates()});
  }
  return shapes;
}

uint64_t HashOf(const Case& test_case, uint64_t hash) {
  for (const Module& module : test_case.modules()) hash = Mix(hash, HashText(EncodeSpirv(module)));
  return hash;
}

Subject SubjectOf(MadeCase made, const Profile& profile) {
  Subject subject(std::move(made.made));
  subject.set_step_limit(kLongestCase);
  if (made.expected.IsConclusive()) subject.Remember(profile.reference, std::move(made.expected));
  return subject;
}

// Programs go to a first stage that takes GLSL. Any other would get glslang's output of them.
void AskForPrograms(const Target& target, Profile& profile) {
  const Stage& first = target.stages[0];
  const Tool::Facts& facts = ToolOf(first).facts();
  if (facts.takes != Artifact::GLSL) return;
  profile.program_percent = IsDriver(first) ? 50 : 90;
  if (IsDriver(first)) {
    profile.program_apis = {facts.api};
  } else if (!profile.ends_in_driver) {
    profile.program_apis = {VULKAN, VULKAN, VULKAN, OPENGL, OPENGL_ES};
  }
}

}  // namespace

SourceOptions CommonSourceOptions(std::span<const NamedTarget> targets) {
  const bool are_alike = std::ranges::all_of(targets, [&](const NamedTarget& named) {
    return ReadingOf(named.target) == ReadingOf(targets[0].target);
  });
  return are_alike && !targets.empty() ? SourceOptionsOf(targets[0].target) : SourceOptions();
}

Result<Profile> ProfileFor(const Target& target, Workers& workers) {
  const Result<Plan> plan = PlanFor({}, target, workers);
  if (!plan) return Error(plan.error());
  Profile profile = {.reference = plan->reference, .matrix_shapes = kUsualMatrixShapes};
  for (const Step& step : plan->steps) {
    const Tool& tool = ToolOf(step.stage);
    profile.glsl_expressible |= tool.Takes(step.stage) != Artifact::SPIRV ||
                                tool.Gives(step.stage).language != Artifact::SPIRV;
    if (!IsDriver(step.stage)) continue;
    const DeviceInfo device = *DescribeDevice(step.stage, workers);
    profile.ends_in_driver = true;
    profile.has_maximal_reconvergence =
        std::ranges::contains(device.extensions(), "SPV_KHR_maximal_reconvergence");
    profile.capabilities.emplace(device.capabilities().begin(), device.capabilities().end());
    profile.capabilities->insert({spv::CapabilityShader, spv::CapabilityMatrix});
    for (const uint32_t avoided : tool.AvoidedCapabilities()) profile.capabilities->erase(avoided);
    profile.features.emplace(device.features().begin(), device.features().end());
    profile.matrix_shapes = MatrixShapesOf(device);
  }
  FitToStages(profile, *plan, workers);
  AskForPrograms(target, profile);
  return profile;
}

Result<Round> PlayRound(uint64_t seed, uint64_t stream, const Assignment& assignment,
                        std::span<const Profile> profiles, std::span<const NamedTarget> targets,
                        const std::vector<Hazard>& known, Steering& steering, Workers& workers) {
  const double start = ThreadSeconds();
  // Only a GPU has guesses, and a compiler's many hazards are not worth copying for each case.
  std::vector<Hazard> with_guesses = *assignment.guesses;
  if (!with_guesses.empty()) with_guesses.insert_range(with_guesses.begin(), known);
  const std::vector<Hazard>& hazards = with_guesses.empty() ? known : with_guesses;
  Random random(Mix(stream, assignment.index));
  const size_t drawn = random.Below(profiles.size());
  // The target that the case is made for. Once one is set aside, their places no longer tell.
  const std::string own = targets.size() == profiles.size() ? targets[drawn].name : "";
  const Profile profile = Heeding(profiles[drawn], assignment.basis->lessons, own, random);
  const auto takes_case = [&](const NamedTarget& named) {
    return !named.takes_only_own_cases || own.empty() || named.name == own;
  };
  Round round;
  MadeCase made;
  // For each target.
  std::vector<Course> courses;
  std::vector<Random> choosers;
  for (int draw = 0; draw < kMostDraws; ++draw) {
    made = MakeNumberedCase(seed, assignment.index, random, profile, assignment.basis->corpus,
                            assignment.basis->weights);
    const uint64_t choices = random.Bits();
    Steering::Journey journey = {assignment.index, made, profile.reference, hazards};
    courses.clear();
    choosers.clear();
    for (const NamedTarget& named : targets) {
      Random& chooser = choosers.emplace_back(Mix(choices, HashText(named.name)));
      courses.push_back(takes_case(named) ? steering.Steer(journey, named.target, chooser, workers)
                                          : Course());
    }
    if (std::ranges::none_of(courses, &Course::is_shunned)) break;
    round.is_steered = true;
  }
  round.feedback.features = FeaturesOf(made.made);
  round.feedback.mutators.assign_range(made.made.origin().mutators());
  round.feedback.hash = HashOf(made.made, 0);
  size_t instructions = 0;
  for (const Module& module : made.made.modules()) instructions += CountInstructions(module);
  bool is_keepable = made.expected.IsConclusive() && instructions <= kLargestKept;
  round.making_seconds = ThreadSeconds() - start;
  // The mutators make valid cases, but a fault of theirs must neither reach a driver nor become a
  // finding. For compilers it is enough to check those that fail.
  const bool checks_first = std::ranges::any_of(profiles, &Profile::ends_in_driver);
  const std::optional<Case> original = std::move(made.original);
  Subject unsteered = SubjectOf(std::move(made), profile);
  if (checks_first) unsteered.Validate(workers);
  for (size_t at = 0; at < targets.size(); ++at) {
    const std::string& name = targets[at].name;
    if (!takes_case(targets[at])) continue;
    Course& course = courses[at];
    const Target& target = course.target;
    std::optional<Subject> steered;
    if (course.rewritten) {
      round.feedback.hash = HashOf(course.rewritten->made, round.feedback.hash);
      steered = SubjectOf(*std::move(course.rewritten), profile);
      if (checks_first || IsValidator(target.stages[0])) steered->Validate(workers);
      if (steered->obstacle()) steered.reset();
    }
    round.is_steered |= steered || course.has_other_flags;
    Subject& subject = steered ? *steered : unsteered;
    std::optional<Subject> variant;
    if (!subject.obstacle()) {
      const auto is_clear = [&](const Case& other) {
        return steering.IsAsClear(other, course, hazards, targets[at].target, workers);
      };
      if (auto other = VariantFor(target, original, subject, is_clear, choosers[at], workers))
        variant.emplace(*std::move(other));
    }
    Subject& judged = variant ? *variant : subject;
    judged.set_step_limit(kLongestCase);
    Trial trial = Judge(judged, target, workers);
    if (trial.is_misuse) return Error(trial.detail);
    if (trial.fault && !checks_first && !subject.obstacle()) {
      subject.Validate(workers);
      if (subject.obstacle()) trial = Judge(subject, target, workers);
    }
    for (const uint32_t hazard : course.held) {
      if (hazard < Hazard::kFirstGuess)
        round.exposures.push_back({hazard, trial.fault.has_value()});
    }
    if (IsGpu(target.stages.back(), workers) && !judged.obstacle() &&
        !programs::HasProgram(judged.test_case()))
      round.feedback.sightings.push_back(SightingOf(judged.test_case(), trial.fault, workers));
    round.feedback.verdicts.emplace_back(name, trial.verdict);
    if (name == own) round.feedback.fate = FateOf(judged.test_case(), name, target, trial.verdict);
    is_keepable &= !trial.fault && !subject.obstacle();
    for (const Stage& stage : trial.changed_by) {
      if (stage.flags_size() > 2) continue;
      round.feedback.features.push_back(HashText(Join(stage.flags(), " ")));
    }
    if (!trial.fault) continue;
    round.feedback.features.push_back(
        Mix(HashText(trial.fault->cause), static_cast<uint64_t>(trial.verdict)));
    round.faults.emplace_back(name, *std::move(trial.fault));
  }
  if (is_keepable)
    round.feedback.keepable = std::make_shared<const Case>(std::move(unsteered).TakeCase());
  return round;
}

}  // namespace sieve
