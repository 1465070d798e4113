// Which drivers a worker loads.

#ifndef TARGETS_DRIVERS_DRIVER_SETS_H_
#define TARGETS_DRIVERS_DRIVER_SETS_H_

#include <string_view>

namespace sieve {

// Any other name of a set is the path of a manifest.
inline constexpr std::string_view kSystemDrivers = "system";
inline constexpr std::string_view kBundledDrivers = "bundled";
inline constexpr std::string_view kSwiftShader = "swiftshader";

}  // namespace sieve

#endif  // TARGETS_DRIVERS_DRIVER_SETS_H_
