// Reading, writing and finding files.

#ifndef FORMATS_FILES_H_
#define FORMATS_FILES_H_

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cases/result.h"

namespace sieve {

// Refuses more than kMaxFileBytes. Errors start with the path.
Result<std::string> ReadFile(const std::filesystem::path& path);

// A reader sees the old contents or the new, never a part. Makes the folders above the file.
Result<> WriteFile(const std::filesystem::path& path, std::string_view bytes);

// Replaces each folder by the cases under it, sorted. A finding's folder gives only its
// case.textproto. Any other path is kept, so that reading it says what is wrong with it.
std::vector<std::string> FindCaseFiles(std::span<const std::string> paths);

}  // namespace sieve

#endif  // FORMATS_FILES_H_
