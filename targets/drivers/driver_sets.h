// Which drivers a worker loads.

#ifndef TARGETS_DRIVERS_DRIVER_SETS_H_
#define TARGETS_DRIVERS_DRIVER_SETS_H_

#include <string>
#include <string_view>

namespace sieve {

// Any other name of a set is the path of a manifest.
inline constexpr std::string_view kSystemDrivers = "system";
inline constexpr std::string_view kBundledDrivers = "bundled";
inline constexpr std::string_view kSwiftShader = "swiftshader";

// These point the loaders at a set, and turn shader caches off, through this process's environment.
// Call one before any other use of the API.
void SelectVulkanDrivers(const std::string& set);
void SelectGlDrivers(const std::string& set);

}  // namespace sieve

#endif  // TARGETS_DRIVERS_DRIVER_SETS_H_
