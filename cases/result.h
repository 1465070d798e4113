// Bad input is a Result; a broken invariant is a crash.

#ifndef CASES_RESULT_H_
#define CASES_RESULT_H_

#include <cstdio>
#include <cstdlib>
#include <expected>
#include <source_location>
#include <string>
#include <utility>

namespace sieve {

// The error is a message for a person.
template <typename T = void>
using Result = std::expected<T, std::string>;

inline std::unexpected<std::string> Error(std::string message) {
  return std::unexpected(std::move(message));
}

inline void Check(bool holds, const char* invariant,
                  std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: broken invariant: %s\n", where.file_name(), where.line(), invariant);
  std::abort();
}

}  // namespace sieve

#endif  // CASES_RESULT_H_
