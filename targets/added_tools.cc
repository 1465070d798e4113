#include "targets/added_tools.h"

#include <cstdlib>

#include "cases/files.h"
#include "cases/strings.h"
#include "cases/text.h"

namespace sieve {
namespace {

// Where tools/common.sh has the cache.
std::string AddedPath(std::string_view name) {
  for (const auto& [variable, rest] : {std::pair("SPIRV_SIEVE_CACHE", ""),
                                       {"XDG_CACHE_HOME", "/spirv-sieve"},
                                       {"HOME", "/.cache/spirv-sieve"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder == '/') return Format("{}{}/added/{}", folder, rest, name);
  }
  return {};
}

std::vector<std::string> LinesOf(std::string_view name) {
  const std::string text = ReadFile(AddedPath(name)).value_or("");
  const std::vector<std::string_view> lines = SplitAt(text, '\n');
  return {lines.begin(), lines.end()};
}

}  // namespace

std::string AddedProgramsFolder() { return AddedPath("bin/"); }

std::vector<std::string> AddedTargets() { return LinesOf("targets"); }

std::optional<std::string> AddedDevice(std::string_view short_text) {
  const std::string start = Format("{}\t", short_text);
  for (const std::string& line : LinesOf("devices")) {
    if (line.starts_with(start)) return line.substr(start.size());
  }
  return std::nullopt;
}

}  // namespace sieve
