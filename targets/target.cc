#include "targets/target.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "cases/strings.h"
#include "cases/text.h"
#include "targets/added_tools.h"
#include "targets/artifacts.h"

namespace sieve {
namespace {

std::string Choices() {
  Flags names;
  Flags programs;
  for (const Tool* tool : Tools()) {
    const Tool::Facts& facts = tool->facts();
    if (facts.name.empty() || facts.is_only_for_source) continue;
    (IsBackEnd(MakeStage(*tool)) ? names : programs).emplace_back(facts.name);
  }
  return Format(
      "the choices are {}, {}, the path of such a compiler, or any program with {{in}} and {{out}} "
      "among its arguments",
      Join(names, ", "), Join(programs, ", "));
}

bool IsExecutable(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

// Absolute, so that a stored target means the same from any folder.
std::string AbsolutePath(std::string_view path) {
  std::error_code ignored;
  return ReplaceAll(std::filesystem::absolute(path, ignored).string(), "/./", "/");
}

Result<std::string> FindProgram(const std::string& name) {
  const std::string path = name.contains('/') ? name : FindProgramNamed(name);
  if (path.empty()) {
    return Error(
        Format("there is no program '{}' on PATH, nor among those of tools/add-targets", name));
  }
  if (!IsExecutable(path)) return Error(Format("'{}' is not an executable file", path));
  return AbsolutePath(path);
}

// An added program goes by its name, which means the same on another machine.
std::string ShortestName(const std::string& program) {
  const std::string name = program.substr(program.rfind('/') + 1);
  return program == AddedProgramsFolder() + name && FindOnPath(name).empty() ? name : program;
}

// Whether it starts with "NAME=".
bool IsVariable(std::string_view word) {
  const size_t length =
      word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789");
  return length != 0 && length < word.size() && word[length] == '=' &&
         (word[0] < '0' || word[0] > '9');
}

Result<> AddDriverFlags(std::span<const std::string> words, Stage& stage) {
  for (size_t at = 0; at < words.size(); ++at) {
    const size_t equals = words[at].find('=');
    const std::string flag = words[at].substr(0, equals);
    stage.add_flags(flag);
    if (words[at] == kCompileOnlyFlag) continue;
    if (flag != kViaFlag && flag != kWorkerFlag) {
      return Error(Format("'{}' takes no flags but {}, {} COMMAND and {} PATH", ToolName(stage),
                          kCompileOnlyFlag, kViaFlag, kWorkerFlag));
    }
    const std::string value = equals != std::string::npos ? words[at].substr(equals + 1)
                              : ++at < words.size()       ? words[at]
                                                          : "";
    const Result<std::vector<Flags>> command = SplitTarget(value);
    if (Trim(value).empty() || (flag == kViaFlag && (!command || command->size() != 1)))
      return Error(Format("{} needs one {}", flag, flag == kViaFlag ? "command" : "path"));
    stage.add_flags(value);
  }
  if (HasFlag(stage, kWorkerFlag) && !HasFlag(stage, kViaFlag))
    return Error(Format("{} needs {}", kWorkerFlag, kViaFlag));
  return {};
}

Result<Stage> ParseBackEnd(const Tool& tool, const Flags& words) {
  Stage stage = MakeStage(tool);
  const size_t colon = words[0].find(':');
  if (tool.facts().worker.empty() && (words.size() > 1 || colon != std::string::npos))
    return Error(Format("'{}' takes no flags and no device", ToolName(stage)));
  const auto flags = std::ranges::find_if(words, [](auto& word) { return word.starts_with("--"); });
  if (auto added = AddDriverFlags({flags, words.end()}, stage); !added) return Error(added.error());
  if (colon == std::string::npos) {
    if (flags == words.begin() + 1) return stage;
    return Error(Format("a device's name follows '{}' after a colon", ToolName(stage)));
  }
  // A device's name may hold spaces.
  std::string device = Join(std::span(words.begin(), flags), " ").substr(colon + 1);
  if (device.empty()) return Error("a device's name must follow the colon");
  // A path with --via is one on the other machine.
  if (!HasFlag(stage, kViaFlag)) {
    if (device.starts_with("~/") && std::getenv("HOME") != nullptr)
      device.replace(0, 1, std::getenv("HOME"));
    if (device.ends_with(".json")) {
      if (access(device.c_str(), R_OK) != 0) return Error(Format("cannot read '{}'", device));
      device = AbsolutePath(device);
    }
  }
  stage.set_device(device);
  return stage;
}

Result<> CheckPlaceholders(const std::string& name, const Flags& flags) {
  const std::string all = Join(flags, " ");
  if (FindPlaceholder(all, "in").empty() != FindPlaceholder(all, "out").empty())
    return Error(Format("'{}' needs both {{in}} and {{out}} among its arguments", name));
  for (const std::string_view role : {"in", "out"}) {
    const std::string_view found = FindPlaceholder(all, role);
    if (found.empty()) continue;
    if (LanguageOfPlaceholder(found).value_or(Artifact::ZIG) == Artifact::ZIG) {
      return Error(
          Format("{} names no language; the extensions are spv, spvasm, comp, hlsl, "
                 "wgsl and metal",
                 found));
    }
    const std::string rest = ReplaceAll(all, found, "");
    if (const std::string_view other = FindPlaceholder(rest, role); !other.empty())
      return Error(Format("'{}' has both {} and {}", name, found, other));
  }
  return {};
}

Result<Stage> ParseCompiler(const Tool* tool, const Flags& words) {
  const std::string& name = words[0];
  const Flags flags(words.begin() + 1, words.end());
  if (auto checked = CheckPlaceholders(name, flags); !checked) return Error(checked.error());
  const bool is_known = tool != nullptr && !tool->facts().name.empty();
  if (is_known && IsBuiltIn(*tool) && (name == tool->facts().name || name == tool->facts().program))
    return MakeStage(*tool, flags);
  if (tool == nullptr || (is_known && name != tool->facts().name && !name.contains('/') &&
                          FindProgramNamed(name).empty()))
    return Error(Format("unknown stage '{}'; {}", name, Choices()));
  return FindProgram(name).transform([&](const std::string& path) {
    Stage stage = MakeStage(*tool, flags);
    stage.set_program(path);
    return stage;
  });
}

// Has `next` take the text of the stage before it, if it can.
Result<> Connect(const Stage* before, Stage& next) {
  const Artifact::Language given =
      before != nullptr ? ToolOf(*before).Gives(*before).language : Artifact::SPIRV;
  if (given != Artifact::SPIRV && !IsDriver(next)) {
    if (std::optional<Stage> taking = ToolOf(next).Taking(next, given)) {
      next = *std::move(taking);
      return {};
    }
  }
  if (before != nullptr && (ToolOf(*before).facts().role != Tool::Role::kCompiler ||
                            !ToolOf(*before).GivesRunnableText(*before))) {
    return Error(Format("nothing can follow '{}'", StageText(*before)));
  }
  const Artifact::Language language = ToolOf(next).Takes(next);
  if (IsDriver(next) || language == Artifact::SPIRV) return {};
  const std::optional<Stage> translator = FindTranslator({language});
  if (translator && before == nullptr) return {};
  return Error(Format(
      "{} takes {}, so it must come {}", ToolName(next), LanguageName(language),
      translator ? "first or after " + StageText(*translator) : "after a stage that gives it"));
}

Result<Target> ParseStages(const std::vector<Flags>& pipeline) {
  Target target;
  for (const Flags& words : pipeline) {
    Result<Stage> stage = ParseStage(words);
    if (!stage) return Error(stage.error());
    const Stage* before = target.stages.empty() ? nullptr : &target.stages.back();
    if (auto connected = Connect(before, *stage); !connected) return Error(connected.error());
    target.stages.push_back(*std::move(stage));
  }
  return target;
}

}  // namespace

// Only '~/' is expanded.
Result<std::vector<Flags>> SplitTarget(std::string_view text) {
  std::vector<Flags> stages(1);
  bool in_word = false;
  char quote = 0;
  const auto word = [&]() -> std::string& {
    if (!std::exchange(in_word, true)) stages.back().emplace_back();
    return stages.back().back();
  };
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (letter == '\0') return Error("it holds a null character");
    if (quote != 0 && letter == quote) {
      quote = 0;
    } else if (letter == '\\' && next != 0 &&
               (quote == 0 || (quote == '"' && std::string_view("\"\\$`").contains(next)))) {
      word() += text[++at];
    } else if (quote != 0) {
      word() += letter;
    } else if (letter == '\'' || letter == '"') {
      word();
      quote = letter;
    } else if (std::string_view(" \t\r\n|").contains(letter)) {
      in_word = false;
      if (letter == '|') stages.emplace_back();
    } else if (letter == '~' && next == '/' && std::getenv("HOME") != nullptr &&
               (!in_word || (IsVariable(word()) && word().ends_with('=')))) {
      word() += std::getenv("HOME");
    } else {
      word() += letter;
    }
  }
  if (quote != 0) return Error("a quotation is not closed");
  return stages;
}

Flags WithoutVariables(const Flags& words) {
  return {std::ranges::find_if_not(words, IsVariable), words.end()};
}

const Tool* ToolNamedBy(const Flags& all_words) {
  const Flags words = WithoutVariables(all_words);
  if (words.empty()) return nullptr;
  const std::string& name = words[0];
  const Tool* named = FindTool(name.substr(0, name.find(':')));
  if (named != nullptr && IsBackEnd(MakeStage(*named))) return named;
  if (!FindPlaceholder(Join(words, " "), "in").empty()) return FindTool("");
  if (named != nullptr && IsBuiltIn(*named) && name == named->facts().name) return named;
  // A suffix is allowed, as in spirv-opt-2023.
  const std::string file = std::filesystem::path(name).filename();
  for (const Tool* tool : Tools()) {
    const Tool::Facts& facts = tool->facts();
    if (!facts.name.empty() && !facts.is_only_for_source && !IsBackEnd(MakeStage(*tool)) &&
        file.starts_with(facts.name)) {
      return tool;
    }
  }
  return nullptr;
}

Result<Stage> ParseStage(const Flags& words) {
  const Flags rest = WithoutVariables(words);
  if (rest.empty()) return Error(Format("a stage is empty; {}", Choices()));
  const Tool* tool = ToolNamedBy(rest);
  Result<Stage> stage = tool != nullptr && IsBackEnd(MakeStage(*tool)) ? ParseBackEnd(*tool, rest)
                                                                       : ParseCompiler(tool, rest);
  if (!stage || rest.size() == words.size()) return stage;
  if (IsBackEnd(*stage) && tool->facts().worker.empty())
    return Error(Format("'{}' takes no variables", ToolName(*stage)));
  // env(1) would take it for one more variable.
  if (stage->program().contains('='))
    return Error("the path of a program with variables cannot hold '='");
  stage->mutable_variables()->Add(words.begin(), words.end() - std::ssize(rest));
  return stage;
}

Result<Target> ParseTarget(std::string_view text) {
  return SplitTarget(text).and_then(ParseStages).transform_error([&](const std::string& error) {
    return Format("target '{}': {}", text, error);
  });
}

std::string StageText(const Stage& stage) {
  std::string text;
  for (const std::string_view variable : stage.variables()) {
    const size_t value = variable.find('=') + 1;
    text += Format("{}{} ", variable.substr(0, value), ShellQuote(variable.substr(value)));
  }
  text += stage.program().empty() ? ToolName(stage) : ShellQuote(ShortestName(stage.program()));
  if (!stage.device().empty()) text += ":" + ShellQuote(stage.device());
  for (const std::string& flag : stage.flags()) {
    const bool is_placeholder =
        flag.starts_with('{') && LanguageOfPlaceholder(flag) &&
        (flag == FindPlaceholder(flag, "in") || flag == FindPlaceholder(flag, "out"));
    text += " " + (is_placeholder ? flag : ShellQuote(flag));
  }
  return text;
}

std::string TargetText(const Target& target) {
  return Join(target.stages | std::views::transform(StageText), " | ");
}

std::string ShellQuote(std::string_view word) {
  const auto is_plain = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           std::string_view("0123456789%+,-./:=@_").contains(letter);
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  return "'" + ReplaceAll(word, "'", "'\\''") + "'";
}

std::string FindOnPath(std::string_view name) {
  const char* folders = std::getenv("PATH");
  for (const std::string_view folder : SplitAt(folders != nullptr ? folders : "", ':')) {
    std::string path = Format("{}/{}", folder, name);
    if (IsExecutable(path)) return path;
  }
  return {};
}

std::string FindProgramNamed(std::string_view name) {
  if (std::string found = FindOnPath(name); !found.empty()) return found;
  const std::string added = Format("{}{}", AddedProgramsFolder(), name);
  return added.starts_with('/') && IsExecutable(added) ? added : "";
}

}  // namespace sieve
