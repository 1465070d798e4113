#include "targets/target.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "cases/text.h"
#include "targets/flags.h"
#include "targets/strings.h"

namespace sieve {
namespace {

using Words = std::vector<std::string>;

// In the order of Stage::Kind.
constexpr std::array<std::string_view, Stage::Kind_ARRAYSIZE> kNames = {
    "reference", "vulkan",      "gl", "gles",     "spirv-opt", "spirv-val",
    "glslang",   "spirv-cross", "",   "spirv-as", "zig"};

constexpr std::string_view kChoices =
    "the choices are reference, vulkan, gl, gles, spirv-opt, spirv-val, glslang, spirv-cross, the "
    "path of one of those four programs, or any SPIR-V to SPIR-V program with {in} and {out} among "
    "its arguments";

// Splits at each unquoted '|', and into words as a shell does. Only '~/' is expanded.
Result<std::vector<Words>> SplitPipeline(std::string_view text) {
  std::vector<Words> stages(1);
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
    } else if (letter == '~' && next == '/' && !in_word && std::getenv("HOME") != nullptr) {
      word() = std::getenv("HOME");
    } else {
      word() += letter;
    }
  }
  if (quote != 0) return Error("a quotation is not closed");
  return stages;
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
  const std::string path = name.contains('/') ? name : FindOnPath(name);
  if (path.empty()) return Error(Format("there is no program '{}' on PATH", name));
  if (!IsExecutable(path)) return Error(Format("'{}' is not an executable file", path));
  return AbsolutePath(path);
}

Result<Stage> ParseBackEnd(Stage::Kind kind, const Words& words) {
  Stage stage = MakeStage(kind);
  const size_t colon = words[0].find(':');
  if (colon == std::string::npos || kind == Stage::REFERENCE) {
    if (words.size() == 1 && colon == std::string::npos) return stage;
    return Error(Format("'{}' takes no flags{}", ToolName(stage),
                        IsDriver(stage) ? "; a device's name follows a colon" : " and no device"));
  }
  // A device's name may hold spaces.
  std::string device = Join(words, " ").substr(colon + 1);
  if (device.empty()) return Error("a device's name must follow the colon");
  if (device.starts_with("~/") && std::getenv("HOME") != nullptr) {
    device.replace(0, 1, std::getenv("HOME"));
  }
  if (device.ends_with(".json")) {
    if (access(device.c_str(), R_OK) != 0) return Error(Format("cannot read '{}'", device));
    device = AbsolutePath(device);
  }
  stage.set_device(device);
  return stage;
}

Result<Stage> ParseStage(const Words& words) {
  if (words.empty()) return Error(Format("a stage is empty; {}", kChoices));
  const std::string& name = words[0];
  for (const Stage::Kind kind : {Stage::REFERENCE, Stage::VULKAN, Stage::GL, Stage::GLES}) {
    if (name.substr(0, name.find(':')) == kNames[kind]) return ParseBackEnd(kind, words);
  }
  Stage stage = MakeStage(Stage::PROGRAM);
  stage.mutable_flags()->Add(words.begin() + 1, words.end());
  const std::string flags = Join(stage.flags(), " ");
  const bool has_in = flags.contains("{in}");
  if (has_in != flags.contains("{out}")) {
    return Error(Format("'{}' needs both {{in}} and {{out}} among its arguments", name));
  }
  if (!has_in) {
    // A suffix is allowed, as in glslangValidator and spirv-opt-2023.
    const std::string file = std::filesystem::path(name).filename();
    for (const Stage::Kind kind :
         {Stage::SPIRV_OPT, Stage::SPIRV_VAL, Stage::GLSLANG, Stage::SPIRV_CROSS}) {
      if (file.starts_with(kNames[kind])) stage.set_kind(kind);
    }
    if (name == kNames[stage.kind()] && !name.empty()) return stage;
    if (name == "glslangValidator") return stage;
    if (stage.kind() == Stage::PROGRAM || (!name.contains('/') && FindOnPath(name).empty())) {
      return Error(Format("unknown stage '{}'; {}", name, kChoices));
    }
  }
  return FindProgram(name).transform([&](const std::string& path) {
    stage.set_program(path);
    return stage;
  });
}

Result<> CheckOrder(const Stage& stage, const Stage& next) {
  const bool crosses = stage.kind() == Stage::SPIRV_CROSS;
  if (IsBackEnd(stage) || stage.kind() == Stage::SPIRV_VAL ||
      (crosses && DialectOf(stage).language != Artifact::GLSL)) {
    return Error(Format("nothing can follow '{}'", StageText(stage)));
  }
  if (next.kind() == Stage::GLSLANG && !crosses) {
    return Error("glslang takes GLSL, so it must come first or after spirv-cross");
  }
  return {};
}

Result<Target> ParseStages(const std::vector<Words>& pipeline) {
  Target target;
  for (const Words& words : pipeline) {
    Result<Stage> stage = ParseStage(words);
    if (!stage) return Error(stage.error());
    if (!target.stages.empty()) {
      if (auto fits = CheckOrder(target.stages.back(), *stage); !fits) return Error(fits.error());
    }
    target.stages.push_back(*std::move(stage));
  }
  return target;
}

}  // namespace

Result<Target> ParseTarget(std::string_view text) {
  return SplitPipeline(text).and_then(ParseStages).transform_error([&](const std::string& error) {
    return Format("target '{}': {}", text, error);
  });
}

std::string StageText(const Stage& stage) {
  std::string text = stage.program().empty() ? ToolName(stage) : ShellQuote(stage.program());
  if (!stage.device().empty()) text += ":" + ShellQuote(stage.device());
  for (const std::string& flag : stage.flags()) {
    text += " " + (flag == "{in}" || flag == "{out}" ? flag : ShellQuote(flag));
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

Stage MakeStage(Stage::Kind kind, std::initializer_list<std::string_view> flags) {
  Stage stage;
  stage.set_kind(kind);
  for (const std::string_view flag : flags) stage.add_flags(std::string(flag));
  return stage;
}

std::string ToolName(const Stage& stage) {
  if (stage.kind() == Stage::PROGRAM) return std::filesystem::path(stage.program()).filename();
  return std::string(kNames[stage.kind()]);
}

bool IsDriver(const Stage& stage) {
  return stage.kind() == Stage::VULKAN || stage.kind() == Stage::GL || stage.kind() == Stage::GLES;
}

bool IsBackEnd(const Stage& stage) { return IsDriver(stage) || stage.kind() == Stage::REFERENCE; }

std::string FindOnPath(std::string_view name) {
  const char* folders = std::getenv("PATH");
  for (const std::string_view folder : SplitAt(folders != nullptr ? folders : "", ':')) {
    std::string path = Format("{}/{}", folder, name);
    if (IsExecutable(path)) return path;
  }
  return {};
}

}  // namespace sieve
