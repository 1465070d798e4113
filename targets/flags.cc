#include "targets/flags.h"

#include <algorithm>

#include "cases/text.h"
#include "targets/artifacts.h"

namespace sieve {
namespace {

bool IsFlag(std::string_view word, std::string_view flag) {
  return word.starts_with(flag) && (word.size() == flag.size() || word[flag.size()] == '=');
}

}  // namespace

bool HasFlag(const Stage& stage, std::string_view flag) {
  return std::ranges::any_of(stage.flags(),
                             [&](const std::string& word) { return IsFlag(word, flag); });
}

std::optional<std::string> FlagValue(const Stage& stage, std::string_view flag) {
  for (int at = stage.flags_size() - 1; at >= 0; --at) {
    const std::string& word = stage.flags(at);
    if (!IsFlag(word, flag)) continue;
    if (word != flag) return word.substr(flag.size() + 1);
    if (at + 1 < stage.flags_size()) return stage.flags(at + 1);
  }
  return std::nullopt;
}

void AddUnlessPresent(Stage& stage, std::string_view flag, std::string_view value) {
  if (HasFlag(stage, flag)) return;
  stage.add_flags(std::string(flag));
  if (!value.empty()) stage.add_flags(std::string(value));
}

Stage WithFlags(Stage stage, const Flags& flags) {
  stage.mutable_flags()->Assign(flags.begin(), flags.end());
  return stage;
}

std::string_view FindPlaceholder(std::string_view text, std::string_view name) {
  const size_t start =
      std::min(text.find(Format("{{{}}}", name)), text.find(Format("{{{}.", name)));
  const size_t end = text.find('}', start);
  return end == std::string_view::npos ? "" : text.substr(start, end + 1 - start);
}

std::string_view FindPlaceholder(const Stage& stage, std::string_view name) {
  for (const std::string& flag : stage.flags()) {
    if (const std::string_view found = FindPlaceholder(flag, name); !found.empty()) return found;
  }
  return {};
}

std::optional<Artifact::Language> LanguageOfPlaceholder(std::string_view placeholder) {
  const size_t dot = placeholder.find('.');
  if (dot == std::string_view::npos) return Artifact::SPIRV;
  return LanguageOfExtension(placeholder.substr(dot + 1, placeholder.size() - dot - 2));
}

Flags WithVariables(const google::protobuf::RepeatedPtrField<std::string>& variables,
                    Flags command) {
  if (variables.empty()) return command;
  command.insert_range(command.begin(), variables);
  command.insert(command.begin(), "/usr/bin/env");
  return command;
}

}  // namespace sieve
