// glslang's front end for HLSL, for cases that are written in it and for a translator's text.

#include <regex>
#include <set>

#include "targets/tool.h"
#include "targets/traits.h"

namespace sieve::tools {

const Tool& Glslang();

namespace {

// The function after the first [numthreads] attribute.
std::string EntryPointOf(std::string_view hlsl) {
  constexpr size_t kLongestHeading = 1024;
  static const std::regex kHeading(R"(\]\s*void\s+(\w+))");
  const std::string heading(
      hlsl.substr(std::min(hlsl.find("numthreads"), hlsl.size()), kLongestHeading));
  std::smatch match;
  return std::regex_search(heading, match, kHeading) ? match.str(1) : "main";
}

// Direct3D numbers each kind of register apart, and Vulkan all bindings together.
bool RegistersMayClash(std::string_view hlsl) {
  constexpr std::string_view kRegister = "register";
  std::set<char> kinds;
  for (size_t at = hlsl.find(kRegister); at != std::string_view::npos;
       at = hlsl.find(kRegister, at + 1)) {
    const size_t kind = hlsl.find_first_not_of(" \t(", at + kRegister.size());
    if (kind < hlsl.size() - 1 && hlsl[kind + 1] >= '0' && hlsl[kind + 1] <= '9')
      kinds.insert(hlsl[kind]);
  }
  return kinds.size() > 1 && !hlsl.contains("vk::binding");
}

class GlslangHlslTool : public Tool {
 public:
  GlslangHlslTool()
      : Tool({.name = "glslang-hlsl",
              .takes = Artifact::HLSL,
              .program = Glslang().facts().program,
              .version_flag = Glslang().facts().version_flag,
              .worker = Glslang().facts().worker,
              .is_slow_to_start = true,
              .is_only_for_source = true,
              .is_partial = true}) {}

  void CompleteFlags(Stage& stage, const Artifact& input) const override {
    Glslang().CompleteFlags(stage, input);
    AddUnlessPresent(stage, "-D");
    AddUnlessPresent(stage, "--auto-map-bindings");
    AddUnlessPresent(stage, "-e", EntryPointOf(input.bytes()));
    // Or it would run spirv-opt, whose faults would pass for the translator's.
    if (input.is_translated()) return AddUnlessPresent(stage, "-Od");
    if (!RegistersMayClash(input.bytes())) return;
    AddUnlessPresent(stage, "--hlsl-iomap");
    AddUnlessPresent(stage, "--shift-texture-binding", "100");
    AddUnlessPresent(stage, "--shift-uav-binding", "200");
    AddUnlessPresent(stage, "--shift-sampler-binding", "300");
  }

  const Intake* IntakeOf(const Stage& /*stage*/) const override {
    static const Intake kIntake = [] {
      // It gives % and fmod the sign of the divisor, and compares buffers' words as unsigned. It
      // folds comparisons of vectors wrongly, and specialized ones cannot be hidden from it. It
      // gives a buffer's size in words, not bytes, and errs on the sign of an unsigned number.
      Intake intake = {.refused = NamesIn({"OpSRem OpSMod OpFRem OpFMod OpAtomicSMin OpAtomicSMax "
                                           "OpSpecConstantOp OpArrayLength"})};
      intake.refused.insert({"Capability Int64", "Capability Float64", "Capability Int16",
                             "Capability Float16", "Ldexp", "SSign"});
      // It makes WavePrefixSum and WavePrefixProduct inclusive.
      for (const std::string& name : NamesIn({"IAdd FAdd IMul FMul"}))
        intake.refused.insert(trait::OfScan("OpGroupNonUniform" + name));
      return intake;
    }();
    return &kIntake;
  }

  StageResult::Status ReadRefusal(const Stage& stage, std::string_view printed) const override {
    return Glslang().ReadRefusal(stage, printed);
  }

  Reason ReadOutput(const Stage& stage, const Artifact& input, Artifact& output) const override {
    return Glslang().ReadOutput(stage, input, output);
  }

  uint32_t ReleaseYear(std::string_view said) const override { return Glslang().ReleaseYear(said); }

  SourceComplaint ReadComplaint(std::string_view message) const override {
    return Glslang().ReadComplaint(message);
  }

  const Rewrites& rewrites() const override { return Glslang().rewrites(); }
};

}  // namespace

const Tool& GlslangHlsl() {
  static const GlslangHlslTool kTool;
  return kTool;
}

}  // namespace sieve::tools
