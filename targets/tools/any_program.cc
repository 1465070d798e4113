// Any program whose arguments mention {in} and {out}. Those are SPIR-V, unless an extension names
// another language, as in {in.hlsl}.

#include "cases/strings.h"
#include "targets/artifacts.h"
#include "targets/tools/spirv_tools.h"

namespace sieve::tools {
namespace {

Artifact::Language LanguageOf(const Stage& stage, std::string_view role) {
  return LanguageOfPlaceholder(FindPlaceholder(stage, role)).value_or(Artifact::SPIRV);
}

class AnyProgramTool : public Tool {
 public:
  AnyProgramTool() : Tool({}) {}

  Artifact::Language Takes(const Stage& stage) const override { return LanguageOf(stage, "in"); }
  Dialect Gives(const Stage& stage) const override { return {LanguageOf(stage, "out")}; }

  Flags Arguments(const Stage& stage, const std::string& input_path,
                  const std::string& output_path) const override {
    Flags arguments;
    const std::string_view in = FindPlaceholder(stage, "in");
    const std::string_view out = FindPlaceholder(stage, "out");
    for (const std::string& flag : stage.flags())
      arguments.push_back(in.empty() || out.empty()
                              ? flag
                              : ReplaceAll(ReplaceAll(flag, in, input_path), out, output_path));
    return arguments;
  }

  // Most such programs read their input with SPIRV-Tools.
  StageResult::Status ReadRefusal(const Stage& /*stage*/, std::string_view printed) const override {
    if (IsUsageError(printed)) return StageResult::MISUSED;
    return IsNewerThanSpirvTools(printed) ? StageResult::UNSUPPORTED : StageResult::REFUSED;
  }

  // A compiler of text chooses the version of SPIR-V itself.
  Reason ReadOutput(const Stage& /*stage*/, const Artifact& input,
                    Artifact& output) const override {
    if (input.language() != Artifact::SPIRV && output.language() == Artifact::SPIRV)
      FollowHeader(output);
    return std::nullopt;
  }

  // It may be a script around any of the compilers that we know.
  const Rewrites& rewrites() const override {
    static const Rewrites kRewrites = [] {
      Rewrites all;
      for (const Tool* tool : Tools()) {
        if (IsBuiltIn(*tool)) all = {all, tool->rewrites()};
      }
      return all;
    }();
    return kRewrites;
  }
};

}  // namespace

const Tool& AnyProgram() {
  static const AnyProgramTool kTool;
  return kTool;
}

}  // namespace sieve::tools
