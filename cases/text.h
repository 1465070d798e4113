// Building messages.

#ifndef CASES_TEXT_H_
#define CASES_TEXT_H_

#include <format>
#include <ranges>
#include <string>
#include <string_view>

namespace sieve {

std::string FormatArguments(std::string_view format, std::format_args arguments);

// std::format, with its engine compiled once: inline, it adds seconds to every file's build.
template <typename... Arguments>
std::string Format(std::format_string<const Arguments&...> format, const Arguments&... arguments) {
  return FormatArguments(format.get(), std::make_format_args(arguments...));
}

template <std::ranges::input_range Strings>
std::string Join(const Strings& strings, std::string_view separator) {
  std::string joined;
  std::string_view before;
  for (const auto& string : strings) {
    joined.append(before).append(string);
    before = separator;
  }
  return joined;
}

}  // namespace sieve

#endif  // CASES_TEXT_H_
