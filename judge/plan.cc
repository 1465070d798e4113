#include "judge/plan.h"

#include <algorithm>

#include "cases/case.h"
#include "targets/artifacts.h"

namespace sieve {
namespace {

using enum Step::Purpose;

// The language of the case's source, if all its modules have the same. Else SPIR-V.
Artifact::Language CommonLanguage(const Case& test_case) {
  if (test_case.modules().empty()) return Artifact::SPIRV;
  const Artifact::Language first = LanguageOf(test_case.modules(0).source());
  const bool is_common = std::ranges::all_of(test_case.modules(), [&](const Module& module) {
    return LanguageOf(module.source()) == first;
  });
  return is_common ? first : Artifact::SPIRV;
}

class Planner {
 public:
  Planner(const Case& test_case, const std::optional<DeviceInfo>& device)
      : device_(device), text_{CommonLanguage(test_case)} {
    const bool is_for_gl = !test_case.modules().empty() &&
                           std::ranges::all_of(test_case.modules(), [](const Module& module) {
                             return module.environment().api() == OPENGL;
                           });
    spirv_.mutable_environment()->set_api(is_for_gl ? OPENGL : VULKAN);
    if (test_case.modules_size() == 1 && !test_case.modules(0).source().program().empty())
      program_for_ = test_case.modules(0).environment().api();
  }

  void AddNamed(const Stage& stage, size_t place) {
    place_ = place;
    if (program_for_ && ToolOf(stage).facts().role != Tool::Role::kReference) {
      const bool takes_program = TakesProgram(stage);
      program_for_.reset();
      if (takes_program) return Add(stage, kNamed, true);
      Add(FrontEndFor(text_.language).value(), kBridge, true);
    }
    const std::optional<Dialect> wanted = TextWantedBy(stage);
    if (wanted && !HasText(*wanted, stage)) Add(TranslatorTo(*wanted), kBridge, false);
    // The usual front end has made the SPIR-V at hand already.
    const bool is_done = wanted && !IsDriver(stage) && stage.program().empty() &&
                         stage.flags().empty() && stage.variables().empty() &&
                         stage.tool() == FrontEndFor(wanted->language)->tool();
    if (is_done) return;
    // Only the reader of GLSL takes all that a stage of the user's may.
    const bool replaces_reader = wanted && translator_ && wanted->language != Artifact::GLSL;
    if (replaces_reader) plan_.steps.resize(*translator_ + 1);
    const size_t number = plan_.steps.size();
    Add(stage, kNamed, wanted.has_value());
    plan_.steps[number].replaces_reader = replaces_reader;
  }

  Plan Finish(size_t place) && {
    place_ = place;
    const Stage* last = plan_.steps.empty() ? nullptr : &plan_.steps.back().stage;
    if (last == nullptr || (ToolOf(*last).facts().role == Tool::Role::kCompiler &&
                            ToolOf(*last).GivesRunnableText(*last))) {
      Add(ReferenceStage(), kNamed, false);
    }
    return std::move(plan_);
  }

 private:
  // A program is written with its API's bindings, so a driver of that API needs no translator.
  bool TakesProgram(const Stage& stage) const {
    const Tool& tool = ToolOf(stage);
    return tool.Takes(stage) == text_.language &&
           (!IsDriver(stage) || tool.facts().api == program_for_);
  }

  std::optional<Dialect> TextWantedBy(const Stage& stage) const {
    const Artifact::Language language = ToolOf(stage).Takes(stage);
    if (language == Artifact::SPIRV) return std::nullopt;
    if (!IsDriver(stage)) return Dialect{language};
    const std::optional<Dialect> text = TextFor(*device_);
    const bool takes_this_spirv =
        spirv_.environment().api() == OPENGL && !device_->capabilities().empty();
    return takes_this_spirv && !HasText(*text, stage) ? std::nullopt : text;
  }

  // A front end takes any variety of its language. A driver takes only text that was made for it,
  // since the case's own has Vulkan's bindings.
  bool HasText(const Dialect& wanted, const Stage& stage) const {
    return text_.language == wanted.language &&
           (!IsDriver(stage) || (translator_ && text_.api != VULKAN));
  }

  void Add(const Stage& stage, Step::Purpose purpose, bool takes_text) {
    plan_.steps.push_back(
        {stage, purpose, takes_text, takes_text ? translator_ : std::nullopt, place_});
    const Tool& tool = ToolOf(stage);
    if (tool.facts().role != Tool::Role::kCompiler) return;
    const Dialect given = tool.Gives(stage);
    if (given.language == Artifact::SPIRV && takes_text) {
      const Artifact input = spirv_;
      tool.ReadOutput(CompleteFlags(stage, input), input, spirv_);
      return;
    }
    text_ = given;
    translator_.reset();
    if (given.language == Artifact::SPIRV) return;
    translator_ = plan_.steps.size() - 1;
    spirv_.mutable_environment()->set_api(given.api);
    if (given.api != VULKAN) plan_.reference.api = given.api;
    if (const std::optional<Stage> reader = tool.ReaderOf(stage)) Add(*reader, kReader, true);
  }

  const std::optional<DeviceInfo>& device_;
  Plan plan_;
  size_t place_ = 0;
  // What the modules will hold after the steps so far: text that means what their SPIR-V does, the
  // step that made it, and the SPIR-V's environment.
  Dialect text_;
  std::optional<size_t> translator_;
  Artifact spirv_;
  // The API of a program (Source::program) that no stage has taken yet.
  std::optional<Api> program_for_;
};

}  // namespace

Plan MakePlan(const Case& test_case, const Target& target,
              const std::optional<DeviceInfo>& device) {
  Planner planner(test_case, device);
  for (size_t place = 0; place < target.stages.size(); ++place)
    planner.AddNamed(target.stages[place], place);
  Plan plan = std::move(planner).Finish(target.stages.size());
  if (!device) return plan;

  ReferenceOptions& options = plan.reference;
  if (const Api api = ToolOf(device->stage()).facts().api; api != VULKAN) options.api = api;
  if (device->subgroup_size() != 0) options.subgroup_size = device->subgroup_size();
  const bool may_vary = device->min_subgroup_size() != device->max_subgroup_size() &&
                        std::ranges::any_of(test_case.pipelines(), [](const Pipeline& pipeline) {
                          return pipeline.subgroup_sizing() > Pipeline::REQUIRED;
                        });
  options.subgroups_are_known = device->subgroups_are_known() && !may_vary;
  return plan;
}

}  // namespace sieve
