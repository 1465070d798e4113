// Targets, and the text that names them.

#ifndef TARGETS_TARGET_H_
#define TARGETS_TARGET_H_

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "cases/result.h"
#include "targets/worker.pb.h"

namespace sieve {

// A pipeline, as it was written: the implied glslang and reference are not in it. A back end, a
// validator, and a spirv-cross that emits HLSL or MSL can only be last.
struct Target {
  std::vector<Stage> stages;
};

// Programs are looked up, and must exist. Flags are checked only by running the stage.
Result<Target> ParseTarget(std::string_view text);

// Text that ParseTarget reads back.
std::string StageText(const Stage& stage);
std::string TargetText(const Target& target);

// One word for a POSIX shell.
std::string ShellQuote(std::string_view word);

// A built-in stage.
Stage MakeStage(Stage::Kind kind, std::initializer_list<std::string_view> flags = {});

// "spirv-opt", "vulkan". Of a PROGRAM, its file name.
std::string ToolName(const Stage& stage);

// Vulkan, GL or GLES.
bool IsDriver(const Stage& stage);
// A driver or the reference.
bool IsBackEnd(const Stage& stage);

// The path of an executable on PATH, or nothing.
std::string FindOnPath(std::string_view name);

}  // namespace sieve

#endif  // TARGETS_TARGET_H_
