#include "campaign/steering.h"

#include <algorithm>

#include "judge/choose.h"
#include "judge/judge.h"
#include "mutators/repair.h"
#include "triage/isolate.h"
#include "triage/removal.h"

namespace sieve {
namespace {

constexpr int kMostDraws = 4;

// The least else is lost with an oddity, which has a plain form, and then with an operation. But
// few loops end without the operations that count and compare for them.
std::optional<Condition> DrawRemovable(Trigger trigger, std::span<const Site> sites,
                                       Random& random) {
  using enum Condition::Kind;
  std::erase_if(trigger, std::not_fn(&Condition::IsRemovable));
  if (trigger.empty()) return std::nullopt;
  const auto loss = [&](const Condition& one) {
    const bool decides_branch = std::ranges::any_of(sites, [&](const Site& site) {
      return site.rank == Site::Rank::kCommon && site.Meets(one);
    });
    return std::tuple(decides_branch, one.kind != kOddity, one.kind != kOperation);
  };
  const auto least = std::ranges::min(trigger | std::views::transform(loss));
  std::erase_if(trigger, [&](const Condition& one) { return loss(one) != least; });
  return random.Pick(trigger);
}

std::optional<MadeCase> Rewritten(const Steering::Journey& journey, const Trigger& removed,
                                  Random& random) {
  const MadeCase& made = journey.made;
  if (!made.expected.IsConclusive()) return std::nullopt;
  MadeCase rewritten = {made.made};
  if (!RemoveConditions(rewritten.made, *journey.sites, removed)) return std::nullopt;
  ReferenceOptions options = journey.reference;
  options.step_limit = (2 * made.expected.steps) + 5000;
  rewritten.expected = Repair(rewritten.made, random, options);
  if (!rewritten.expected.IsConclusive()) return std::nullopt;
  return rewritten;
}

}  // namespace

const std::set<std::string>& Steering::ToolsOf(const Target& open_target, Workers& workers) {
  const std::scoped_lock lock(mutex_);
  const auto [tools, is_new] = tools_.try_emplace(TargetText(open_target));
  if (!is_new) return tools->second;
  for (const Step& step : PlanFor({}, open_target, workers).value_or(Plan()).steps) {
    Fingerprint fingerprint = FingerprintOf(step.stage, workers);
    tools->second.insert(ToolTitle(fingerprint));
    fingerprint.tool = ToolOf(step.stage).facts().twin;
    tools->second.insert(ToolTitle(fingerprint));
  }
  return tools->second;
}

std::set<std::string> Steering::PassesOf(const Target& target, Workers& workers) {
  std::set<std::string> passes = {""};
  for (const Stage& stage : target.stages) {
    const Tool& tool = ToolOf(stage);
    for (const std::string& word : tool.HasPasses() ? tool.Words(stage) : Flags()) {
      Flags words = {word};
      if (tool.IsMacro(word)) {
        const Stage macro = WithFlags(stage, words);
        const std::scoped_lock lock(mutex_);
        const auto [expanded, is_new] = macros_.try_emplace(StageText(macro));
        if (is_new) expanded->second = workers.ExpandPasses(macro).value_or(words);
        words = expanded->second;
      }
      for (const std::string& pass : words)
        passes.insert({tool.PassName(pass), tool.PassName(tool.PlainerPass(pass))});
    }
  }
  return passes;
}

std::vector<const Hazard*> Steering::Ahead(const Case& test_case,
                                           std::optional<std::vector<Site>>& sites,
                                           const std::vector<Hazard>& hazards,
                                           const Target& open_target, const Target& target,
                                           Workers& workers) {
  std::vector<const Hazard*> ahead;
  // A compiler of text never sees the SPIR-V that such a case has beside it.
  if (hazards.empty() || std::ranges::any_of(test_case.modules(), &Module::has_source))
    return ahead;
  const std::set<std::string>& tools = ToolsOf(open_target, workers);
  const std::set<std::string> passes = PassesOf(target, workers);
  for (const Hazard& hazard : hazards) {
    if (!tools.contains(hazard.tool) || !passes.contains(hazard.pass)) continue;
    if (!sites) sites = SitesOf(test_case);
    if (Holds(*sites, hazard.trigger)) ahead.push_back(&hazard);
  }
  return ahead;
}

bool Steering::IsAsClear(const Case& variant, const Course& course,
                         const std::vector<Hazard>& hazards, const Target& open_target,
                         Workers& workers) {
  std::optional<std::vector<Site>> sites;
  return std::ranges::all_of(
      Ahead(variant, sites, hazards, open_target, course.target, workers),
      [&](const Hazard* one) { return std::ranges::contains(course.held, one->id); });
}

Course Steering::Steer(Journey& journey, const Target& open_target, Random& random,
                       Workers& workers) {
  for (int draw = 1;; ++draw) {
    Course course = {
        .target = ChooseFlags(open_target, random, workers, /*may_be_unrunnable=*/true),
        .has_other_flags = draw > 1};
    const std::vector<const Hazard*> ahead = Ahead(
        journey.made.made, journey.sites, journey.hazards, open_target, course.target, workers);
    std::vector<const Hazard*> rewritable;
    std::vector<const Hazard*> blocking;
    Trigger removed;
    for (const Hazard* hazard : ahead) {
      if (hazard->LetsThrough(journey.index)) {
        course.held.push_back(hazard->id);
      } else if (const std::optional<Condition> condition =
                     DrawRemovable(hazard->trigger, *journey.sites, random)) {
        removed.push_back(*condition);
        rewritable.push_back(hazard);
      } else {
        blocking.push_back(hazard);
      }
    }
    const auto may_draw_again = [&] {
      return draw < kMostDraws &&
             std::ranges::any_of(
                 blocking, [](const Hazard* one) { return !one->pass.empty(); }) &&
             TargetText(course.target) != TargetText(open_target);
    };
    if (may_draw_again()) continue;
    if (!removed.empty()) course.rewritten = Rewritten(journey, removed, random);
    if (!course.rewritten) blocking.append_range(rewritable);
    if (may_draw_again()) continue;
    for (const Hazard* hazard : blocking) {
      course.is_shunned |= hazard->is_predictive;
      course.held.push_back(hazard->id);
    }
    return course;
  }
}

}  // namespace sieve
