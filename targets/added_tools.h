// What tools/add-targets has put in the user's cache. It counts as their own, as PATH does.

#ifndef TARGETS_ADDED_TOOLS_H_
#define TARGETS_ADDED_TOOLS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sieve {

// The folder of its programs, with a slash at the end. Empty if the user has no cache.
std::string AddedProgramsFolder();

// The texts of its targets. None if nothing has been added.
std::vector<std::string> AddedTargets();

// The text of the stage that a back end's short text, such as "vulkan:radv-shim", stands for.
std::optional<std::string> AddedDevice(std::string_view short_text);

}  // namespace sieve

#endif  // TARGETS_ADDED_TOOLS_H_
