// Looking through what tools print.

#ifndef TARGETS_STRINGS_H_
#define TARGETS_STRINGS_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sieve {

std::string_view Trimmed(std::string_view text);
std::string Lowercase(std::string_view text);
// Leaves out empty parts.
std::vector<std::string_view> SplitAt(std::string_view text, char separator);
std::string ReplaceAll(std::string_view text, std::string_view old_part, std::string_view new_part);
bool ContainsAny(std::string_view text, std::initializer_list<std::string_view> parts);
// The whole text must be a decimal number.
std::optional<uint32_t> ParseUnsigned(std::string_view text);
// Empty if the file cannot be read.
std::string FileContents(const std::string& path);

}  // namespace sieve

#endif  // TARGETS_STRINGS_H_
