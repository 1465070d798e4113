#include "triage/evidence.h"

#include <ranges>

#include "cases/binary.h"
#include "cases/instruction.h"
#include "cases/text.h"
#include "formats/write.h"
#include "judge/judge.h"
#include "oracles/expectations.h"
#include "oracles/outputs.h"
#include "reports/plain_text.h"
#include "reports/values.h"
#include "targets/devices.h"
#include "targets/gl_lowering.h"
#include "targets/trust.h"
#include "triage/isolate.h"
#include "triage/recipe.h"

namespace sieve {
namespace {

// In instructions. No sound stage takes more than a small part of its allowance on such a case.
constexpr uint64_t kLargestQuickCase = 1000;

uint64_t InstructionsIn(const Case& test_case) {
  uint64_t count = 0;
  for (const Module& module : test_case.modules()) count += CountInstructions(module);
  return count;
}

std::string Definedness(Subject& subject, const ReferenceOptions& options) {
  if (subject.obstacle()) return "Definedness was not checked, since the module is not valid.";
  const Expected& expected = subject.Expect(options);
  const std::string valid = "The module passes " + StageText(ValidatorStage(subject.relaxations()));
  if (expected.IsConclusive()) {
    return Format(
        "No. {}, and a CPU interpreter that tracks undefined behaviour, undefined values, data "
        "races and float precision ran it on these inputs without meeting any.",
        valid);
  }
  const std::string said = CodeSpan(expected.problems[0].detail);
  return HasOutputs(expected)
             ? Format(
                   "No. {} and has no undefined behaviour. The specifications leave this open: {}",
                   valid, said)
             : Format("{}, but definedness was not checked: {}", valid, said);
}

std::vector<std::string> VersionsOf(const Fault& fault, Workers& workers) {
  std::vector<std::string> versions;
  const auto add = [&](std::string_view role, const Stage& stage) {
    const std::string version = VersionOf(stage, workers);
    versions.push_back(
        Format("{}{}{}{}", role, ToolName(stage), version.empty() ? "" : ": ", version));
  };
  for (const Stage& stage : fault.culprits.stages) add("", stage);
  add("Validated with ", ValidatorStage());
  const Tool& tool = ToolOf(fault.blamed);
  const Artifact::Language given = tool.Gives(fault.blamed).language;
  if (given != Artifact::SPIRV && tool.GivesRunnableText(fault.blamed))
    add(Format("Its {} compiled with ", LanguageName(given)), *tool.ReaderOf(fault.blamed));
  return versions;
}

void Rerun(const Fault& fault, uint32_t reruns, Workers& used, Finding& finding) {
  const auto fails_in = [&](Workers& workers) {
    return Judge(fault.test_case, fault.target, workers).verdict == finding.verdict;
  };
  // Each hang costs its whole allowance. A reduced case that used it up needs no more, but only a
  // much longer one tells a large case's hang from slowness.
  if (finding.verdict == Verdict::kHang) {
    const std::optional<WorkerOptions> patient =
        finding.instructions > kLargestQuickCase ? Patient(used.options()) : std::nullopt;
    Workers fresh(patient.value_or(used.options()));
    finding.reruns = 1;
    finding.failed_reruns = (fault.is_confirmed && !patient) || fails_in(fresh) ? 1 : 0;
    if (finding.failed_reruns == 0) finding.caveat = "The stage is slow, or the hang is flaky.";
    return;
  }
  Workers fresh(used.options());
  finding.reruns = reruns;
  for (uint32_t rerun = 0; rerun < reruns; ++rerun)
    finding.failed_reruns += fails_in(fresh) ? 1 : 0;
  if (finding.failed_reruns == reruns) return;
  finding.caveat = finding.failed_reruns > 0 ? "The failure is flaky."
                   : fails_in(used)
                       ? "The failure needs earlier cases in the same process."
                       : "The failure is flaky, or needs earlier cases in the same process.";
}

bool IsOptIn(const Stage& stage, const std::string& pass, Workers& workers) {
  const Tool& tool = ToolOf(stage);
  const Flags macros = {"-O", "-Os"};
  if (pass.empty() || tool.IsMacro(pass) || !tool.IsMacro(macros[0])) return false;
  const Result<Flags> usual = workers.ExpandPasses(WithFlags(stage, macros));
  return usual && std::ranges::none_of(
                      *usual, [&](const std::string& word) { return tool.PassName(word) == pass; });
}

using Agreement = std::map<std::string, std::string>;

Agreement AskDevices(const Fault& fault, Subject& subject, Workers& workers) {
  const auto title = [&](const Stage& stage) { return ToolTitle(FingerprintOf(stage, workers)); };
  Agreement agreement;
  agreement[title(fault.blamed) + ", as tested"] = VerdictName(fault.judgement.verdict);
  for (const DeviceInfo& device : ListDevices(workers).devices) {
    const Stage& other = device.stage();
    if (other.tool() == fault.blamed.tool() &&
        VersionOf(other, workers) == VersionOf(fault.blamed, workers))
      continue;
    agreement[Format("{}, {}", title(other), device.driver())] =
        VerdictName(Judge(subject, {{other}}, workers).verdict);
  }
  return agreement;
}

// Whether the built-in release shares the fault of someone's build tells a regression from an old
// fault.
Agreement AskReleases(const Fault& fault, Workers& workers) {
  const Stage& blamed = fault.blamed;
  const Verdict verdict = fault.judgement.verdict;
  if (blamed.program().empty() || !IsBuiltIn(ToolOf(blamed)) || verdict == Verdict::kHang)
    return {};
  const Trial other = Judge(fault.test_case, WithProgram(fault, ""), workers);
  if (other.is_misuse) return {};
  return {
      {ToolName(blamed) + ", as tested", std::string(VerdictName(verdict))},
      {Format("{}, built in ({})", ToolName(blamed), workers.Version(MakeStage(ToolOf(blamed)))),
       std::string(VerdictName(other.verdict))}};
}

// The case as a driver of text got it.
Case ForGl(const Case& test_case, const Stage& translator, Workers& workers) {
  Case lowered = LowerForGl(test_case).value_or(Case());
  for (Module& module : *lowered.mutable_modules()) {
    const Artifact text = workers.Compile(translator, SpirvArtifact(module)).output();
    SetSource(module, text);
    *module.mutable_environment() = text.environment();
  }
  return lowered;
}

// Of a fault that shows in GLSL for OpenGL which was made from the case's one module.
std::map<std::string, uint32_t> GlslBindings(const Fault& fault, const Case& test_case) {
  const Artifact& text = fault.output.language() == Artifact::GLSL ? fault.output : fault.input;
  if (text.language() != Artifact::GLSL || text.environment().api() == VULKAN ||
      test_case.modules_size() != 1 || test_case.modules(0).environment().api() != VULKAN)
    return {};
  std::map<std::string, uint32_t> numbers;
  const Case lowered = LowerForGl(test_case).value_or(Case());
  for (const Pipeline& pipeline : lowered.pipelines()) {
    for (const Binding& binding : pipeline.bindings())
      numbers.emplace(ResourceText(test_case, binding.resource()),
                      binding.binding() + binding.element());
  }
  return numbers;
}

}  // namespace

Bundle GatherEvidence(const Fault& original, const Diagnosis& diagnosis, const std::string& target,
                      uint32_t reruns, Workers& workers) {
  const Fault& reduced = diagnosis.reduced;
  const Fingerprint& fingerprint = diagnosis.fingerprint;
  Subject subject =
      Subject::Prepare(reduced.test_case, workers, {}, SourceOptionsOf(reduced.target));
  const ReferenceOptions options = ReferenceOptionsFor(reduced.test_case, reduced.target, workers);
  const Verdict verdict = reduced.judgement.verdict;
  Bundle bundle = {.recipe = RecipeOf(reduced, workers),
                   .reduced = reduced.test_case,
                   .original = original.test_case,
                   .self_checking = subject.test_case()};
  bundle.reduced.set_target(TargetText(reduced.target));
  bundle.original.set_target(TargetText(original.target));
  Vouch(bundle.reduced.target());
  Vouch(bundle.original.target());
  if (!subject.obstacle() && HasOutputs(subject.Expect(options))) {
    bundle.self_checking = WithExpectations(subject.test_case(), subject.Expect(options));
    if (verdict != Verdict::kIntroducesUndefined && reduced.outputs)
      bundle.values = ValuesJson(subject.test_case(), subject.Expect(options), *reduced.outputs);
  }

  Finding& finding =
      bundle.finding = {.signature = SignatureOf(fingerprint),
                        .fingerprint = fingerprint,
                        .verdict = verdict,
                        .target = target,
                        .minimal_target = TargetText(reduced.target),
                        .culprit = CulpritTitle(fingerprint),
                        .needs = NeedsOf(subject.test_case()) | std::views::transform(&Need::name) |
                                 std::ranges::to<std::vector>(),
                        .detail = reduced.judgement.detail,
                        .is_opt_in = IsOptIn(reduced.blamed, fingerprint.pass, workers),
                        .unproven = reduced.unproven,
                        .assumes = reduced.judgement.assumes,
                        .versions = VersionsOf(reduced, workers),
                        .command = bundle.recipe.program.empty()
                                       ? ""
                                       : bundle.recipe.program + " " + bundle.recipe.arguments,
                        .definedness = Definedness(subject, options),
                        .glsl_bindings = GlslBindings(reduced, subject.test_case()),
                        .written = reduced.judgement.written,
                        .compared = reduced.judgement.compared,
                        .races = reduced.judgement.races,
                        .instructions = InstructionsIn(subject.test_case()),
                        .original_instructions = InstructionsIn(original.test_case)};
  if (const uint32_t year = ReleaseYear(reduced.blamed, workers); IsYearsOld(year))
    finding.old_release = year;
  if (reduced.input.language() == Artifact::GLSL) bundle.glsl = reduced.input.bytes();
  if (reduced.output.language() == Artifact::GLSL)
    finding.diff = bundle.glsl = reduced.output.bytes();
  const std::optional<Module> before = ModuleOf(reduced.input);
  const std::optional<Module> after = ModuleOf(reduced.output);
  if (before && after) finding.diff = LineDiff(Disassemble(*before), Disassemble(*after));
  if (IsDriver(reduced.blamed) && reduced.culprits.stages.size() > 1)
    bundle.for_gl = ForGl(bundle.self_checking, reduced.culprits.stages[0], workers);
  if (IsDriver(reduced.blamed) && reduced.is_in_source) bundle.for_gl = bundle.self_checking;
  // The script holds a program's SPIR-V, which reproduce.sh swaps for the compiler's.
  for (Module& module : *bundle.self_checking.mutable_modules()) {
    if (!module.source().program().empty()) module.clear_source();
  }
  if (reruns == 0) return bundle;
  Rerun(reduced, reruns, workers, finding);
  finding.agreement = IsDriver(reduced.blamed) ? AskDevices(reduced, subject, workers)
                                               : AskReleases(reduced, workers);
  if (finding.unproven.empty() && finding.failed_reruns == 0)
    finding.unproven = "It did not show again.";
  return bundle;
}

}  // namespace sieve
