#include "targets/trust.h"

#include <cstdlib>
#include <filesystem>

#include "cases/files.h"
#include "cases/random.h"
#include "cases/text.h"

namespace sieve {
namespace {

// Empty if the user has no home.
std::filesystem::path NoteFor(std::string_view target_text) {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  const std::string folder = state != nullptr && *state == '/' ? state
                             : home != nullptr && *home == '/' ? Format("{}/.local/state", home)
                                                               : "";
  return folder.empty() ? ""
                        : Format("{}/spirv-sieve/targets/{:016x}", folder, HashText(target_text));
}

// What the stage would run, load or set that is not ours or the system's.
Reason ForeignCode(const Flags& words) {
  const Tool* tool = ToolNamedBy(words);
  if (tool == nullptr) return std::nullopt;
  if (WithoutVariables(words).size() != words.size()) return "set the variable " + words[0];
  if (IsBackEnd(MakeStage(*tool))) {
    const std::string all = Join(words, " ");
    if (all.contains(kViaFlag)) return "run the command of " + all;
    return all.contains(".json") ? Reason("load the driver " + all) : std::nullopt;
  }
  const bool is_built_in =
      IsBuiltIn(*tool) && (words[0] == tool->facts().name || words[0] == tool->facts().program);
  return is_built_in ? std::nullopt : Reason("run the program " + words[0]);
}

}  // namespace

void Vouch(std::string_view target_text) {
  const auto stages = SplitTarget(target_text).value_or(std::vector<Flags>());
  const bool needs_word = std::ranges::any_of(
      stages, [](const Flags& words) { return ForeignCode(words).has_value(); });
  const std::filesystem::path note = NoteFor(target_text);
  if (needs_word && !note.empty() && !IsVouchedFor(target_text))
    std::ignore = WriteFile(note, target_text);
}

// The text itself is compared, since the hash is easy to forge.
bool IsVouchedFor(std::string_view target_text) {
  return ReadFile(NoteFor(target_text)) == target_text;
}

Result<Target> ParseStoredTarget(std::string_view text, bool is_trusted) {
  for (const Flags& words : SplitTarget(text).value_or(std::vector<Flags>())) {
    const Reason foreign = ForeignCode(words);
    if (!foreign || is_trusted || IsVouchedFor(text)) continue;
    return Error(Format(
        "target '{}' would {}, and only the file vouches for that. Name a target with -t, or give "
        "--trust-targets if you trust the file",
        text, *foreign));
  }
  return ParseTarget(text);
}

}  // namespace sieve
