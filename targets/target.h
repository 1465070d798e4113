// Targets, and the text that names them.

#ifndef TARGETS_TARGET_H_
#define TARGETS_TARGET_H_

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "cases/result.h"
#include "targets/tool.h"

namespace sieve {

// A pipeline, as it was written: the implied stages are not in it. A back end, a validator, and a
// compiler whose output cannot be run can only be last.
struct Target {
  std::vector<Stage> stages;
};

// Programs are looked up, and must exist. Flags are checked only by running the stage.
Result<Target> ParseTarget(std::string_view text);

// The words of each stage, as a shell would split them. Nothing is looked up.
Result<std::vector<Flags>> SplitTarget(std::string_view text);

// A stage's words without the variables that stand before them.
Flags WithoutVariables(const Flags& words);

// The tool that a stage's words name. Null if they name none.
const Tool* ToolNamedBy(const Flags& words);

// One stage from its words, as ParseTarget would read it.
Result<Stage> ParseStage(const Flags& words);

// Text that ParseTarget reads back.
std::string StageText(const Stage& stage);
std::string TargetText(const Target& target);

// One word for a POSIX shell.
std::string ShellQuote(std::string_view word);

// The path of an executable on PATH, or nothing.
std::string FindOnPath(std::string_view name);

// The same, or else among the programs of targets/added_tools.h.
std::string FindProgramNamed(std::string_view name);

}  // namespace sieve

#endif  // TARGETS_TARGET_H_
