// Reading and adding a stage's flags.

#ifndef TARGETS_FLAGS_H_
#define TARGETS_FLAGS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "targets/worker.pb.h"

namespace sieve {

using Flags = std::vector<std::string>;

// The flags of a back end with a worker. The last two take a value.
inline constexpr std::string_view kCompileOnlyFlag = "--compile-only";
inline constexpr std::string_view kViaFlag = "--via";
inline constexpr std::string_view kWorkerFlag = "--worker";

// Also true of "flag=value".
bool HasFlag(const Stage& stage, std::string_view flag);

// Of the last "flag value" or "flag=value".
std::optional<std::string> FlagValue(const Stage& stage, std::string_view flag);

void AddUnlessPresent(Stage& stage, std::string_view flag, std::string_view value = {});

Stage WithFlags(Stage stage, const Flags& flags);

// The first "{name}" or "{name.extension}" in the text, braces included. Empty if there is none.
std::string_view FindPlaceholder(std::string_view text, std::string_view name);
// The same among a stage's flags.
std::string_view FindPlaceholder(const Stage& stage, std::string_view name);
// The language that its extension names, or SPIR-V if it has none.
std::optional<Artifact::Language> LanguageOfPlaceholder(std::string_view placeholder);

// The command, run with these variables added to its environment.
Flags WithVariables(const google::protobuf::RepeatedPtrField<std::string>& variables,
                    Flags command);

}  // namespace sieve

#endif  // TARGETS_FLAGS_H_
