// What a stage's stock flags say, and those that it needs besides.

#ifndef TARGETS_FLAGS_H_
#define TARGETS_FLAGS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "targets/worker.pb.h"

namespace sieve {

// Also true of "flag=value".
bool HasFlag(const Stage& stage, std::string_view flag);
// Of the last "flag value" or "flag=value".
std::optional<std::string> FlagValue(const Stage& stage, std::string_view flag);

// A spirv-opt stage's flags, one word each: "--loop-fission 4" becomes "--loop-fission=4".
std::vector<std::string> OptimizerFlags(const Stage& spirv_opt);
// Whether one of those words runs passes, as "-O" and "--ccp" do and "--target-env=spv1.4" does
// not.
bool IsPass(std::string_view flag);

// What a spirv-cross stage emits.
struct Dialect {
  Artifact::Language language = Artifact::GLSL;
  // These count only for GLSL.
  bool is_vulkan = false;
  bool is_es = false;
  uint32_t version = 450;

  Api api() const { return is_vulkan ? VULKAN : is_es ? OPENGL_ES : OPENGL; }
};
Dialect DialectOf(const Stage& spirv_cross);

// The built-in spirv-cross, with the flags that suit a GL or GLES device.
Stage SpirvCrossFor(const DeviceInfo& device);

// The stage with every flag that it is run with: its own, and the input's environment, layout
// rules and entry point wherever its own say nothing.
Stage CompleteFlags(const Stage& stage, const Artifact& input);

// What a glslang stage with complete flags compiles for.
Environment GlslangEnvironment(const Stage& glslang);

// The bytes as the output of a stage with complete flags: in its language and environment.
Artifact MakeOutput(const Stage& stage, const Artifact& input, std::string bytes);

// The name of a file that holds such an artifact: "input.spv", "input.comp".
std::string InputFileName(Artifact::Language language);

// The command line of the stock program, for a stage whose flags are complete.
std::vector<std::string> StockCommand(const Stage& stage, const std::string& input_path,
                                      const std::string& output_path);

}  // namespace sieve

#endif  // TARGETS_FLAGS_H_
