#ifndef REPORTS_VERSION_H_
#define REPORTS_VERSION_H_

#include <string_view>

namespace sieve {

inline constexpr std::string_view kVersion = "0.1.0";

}  // namespace sieve

#endif  // REPORTS_VERSION_H_
