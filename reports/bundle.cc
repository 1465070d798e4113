#include "reports/bundle.h"

#include "cases/binary.h"
#include "cases/text.h"
#include "formats/write.h"
#include "reports/plain_text.h"

namespace sieve {
namespace {

// A bug tracker's form takes only so much; the files have the rest.
constexpr size_t kMaxListing = 12'000;

std::string Listing(std::string_view title, std::string_view text, std::string_view language = "") {
  if (text.empty()) return "";
  const bool is_cut = text.size() > kMaxListing;
  return Format("\n## {}\n\n{}{}", title, CodeBlock(text.substr(0, kMaxListing), language),
                is_cut ? "\n(Cut short; the attached files have all of it.)\n" : "");
}

std::string BindingNote(const Finding& finding) {
  if (finding.glsl_bindings.empty()) return "";
  std::string text = "\nThe GLSL numbers the module's bindings anew:\n\n";
  for (const auto& [name, binding] : finding.glsl_bindings)
    text += Format("- {} is binding {}\n", CodeSpan(name), binding);
  return text;
}

std::string Readme(const Bundle& bundle, std::string_view assembly) {
  const Finding& finding = bundle.finding;
  std::string text = Format("# {}\n\n{}", CodeSpan(finding.signature), CodeBlock(finding.detail));
  if (!finding.unproven.empty()) text += Format("\n**This is not proven.** {}\n", finding.unproven);
  if (!finding.seed_file.empty())
    text += Format("\nThe case was made from the seed {}.\n", CodeSpan(finding.seed_file));
  if (finding.old_release != 0) {
    text += Format("\nThe release that was tested dates from {}. Try a newer one before filing.\n",
                   finding.old_release);
  }
  text += "\n## Versions\n\n";
  for (const std::string& version : finding.versions) text += Format("- {}\n", CodeSpan(version));
  text += "\n## To reproduce\n\n";
  text += CodeBlock(finding.command.empty() ? DriverCommand(bundle) : finding.command, "sh");
  text += Format(
      "\n`reproduce.sh` runs this and shows the fault. `case.amber` holds the inputs and the right "
      "results. It failed in {} of {} reruns. {}\n",
      finding.failed_reruns, finding.reruns, finding.caveat);
  text += Format("\n## Is the shader to blame?\n\n{}\n", finding.definedness);
  if (!finding.agreement.empty()) text += "\n## Who agrees\n\n";
  for (const auto& [target, verdict] : finding.agreement)
    text += Format("- {}: {}\n", CodeSpan(target), verdict);
  const bool has_diff = finding.diff != bundle.glsl;
  return text + Listing(Format("The module ({} instructions)", finding.instructions), assembly) +
         Listing("What the compiler changed", has_diff ? finding.diff : "", "diff") +
         Listing("GLSL", bundle.glsl, "glsl") + BindingNote(finding) +
         "\nFound and reduced by spirv-sieve.\n";
}

}  // namespace

std::map<std::string, std::string> BundleFiles(const Bundle& bundle) {
  std::map<std::string, std::string> files = {
      {"finding.json", FindingJson(bundle.finding)},
      {"case.textproto", TextprotoText(bundle.reduced)},
      {"original.textproto", TextprotoText(bundle.original)},
      {"reproduce.sh", ReproduceScript(bundle)}};
  std::string assembly;
  int count = 0;
  for (const Module& module : bundle.self_checking.modules()) {
    if (module.version() == 0) continue;
    const std::string name = ++count == 1 ? "case" : Format("case-{}", count);
    assembly += files[name + ".spvasm"] = Disassemble(module);
    files[name + ".spv"] = EncodeSpirv(module);
  }
  if (const Result<std::string> amber = AmberScriptText(bundle.self_checking))
    files["case.amber"] = *amber;
  if (!bundle.for_gl.modules().empty()) {
    if (const Result<std::string> test = ShaderTestText(bundle.for_gl))
      files["case.shader_test"] = *test;
  }
  if (!bundle.recipe.input_name.empty()) {
    files[bundle.recipe.input_name] = bundle.recipe.input;
  } else if (!bundle.glsl.empty()) {
    files["input.comp"] = bundle.glsl;
  }
  if (!bundle.values.empty()) files["values.json"] = bundle.values;
  files["README.md"] = Readme(bundle, assembly);
  return files;
}

}  // namespace sieve
