#include "targets/wording.h"

#include <algorithm>
#include <ranges>
#include <regex>

#include "cases/strings.h"
#include "cases/text.h"

namespace sieve {
namespace {

// Bounds the depth of the regular expressions' recursion.
constexpr size_t kMaxLine = 600;
constexpr size_t kMaxNormalized = 110;

std::string_view LineOf(const auto& part) { return std::string_view(part).substr(0, kMaxLine); }

}  // namespace

struct Phrases::Compiled {
  std::regex any;
};

Phrases::Phrases(std::initializer_list<std::string_view> patterns)
    : compiled_(std::make_unique<Compiled>(std::regex(Join(patterns, "|")))) {}

Phrases::~Phrases() = default;

bool Phrases::AreIn(std::string_view printed) const {
  return std::ranges::any_of(std::views::split(printed, '\n'), [&](const auto& part) {
    const std::string_view line = LineOf(part);
    return std::regex_search(line.begin(), line.end(), compiled_->any);
  });
}

struct Rewrites::Rule {
  std::regex pattern;
  std::string replacement;
};

Rewrites::Rewrites(std::initializer_list<std::pair<std::string_view, std::string_view>> rules) {
  for (const auto& [pattern, replacement] : rules) {
    rules_.push_back(std::make_shared<Rule>(std::regex(pattern.begin(), pattern.end()),
                                            std::string(replacement)));
  }
}

Rewrites::Rewrites(const Rewrites& first, const Rewrites& second) : rules_(first.rules_) {
  rules_.append_range(second.rules_);
}

std::string Rewrites::Apply(std::string line) const {
  for (const auto& rule : rules_) line = std::regex_replace(line, rule->pattern, rule->replacement);
  return line;
}

std::string NormalizeMessage(std::string_view message, const Rewrites& own) {
  static const Rewrites kPlace = {{R"(^(error|ERROR): )", ""}, {R"(^(line |\S*:)?\d+: )", ""}};
  static const Rewrites kParticulars = {
      {R"(`\w+')", "ID"},     {R"(<<|>>)", "OP"},    {R"("[^"]*")", "T"},
      {R"(\S*/(\S+))", "$1"}, {R"(%\w+)", "ID"},     {R"(\b0x[0-9a-fA-F]+|-?\b\d+\b)", "N"},
      {R"(\s+)", " "},        {R"(^ |[ .:]+$)", ""},
  };
  for (const auto part : std::views::split(message, '\n')) {
    std::string line(LineOf(part));
    if (line.starts_with("WARNING") || line.starts_with("warning") || line.contains(": warning"))
      continue;
    std::ranges::replace_if(line, [](char letter) { return letter < ' ' || letter > '~'; }, ' ');
    line = kParticulars.Apply(own.Apply(kPlace.Apply(std::move(line))));
    if (!line.empty()) return line.substr(0, kMaxNormalized);
  }
  return "";
}

uint32_t NumberBeforeDot(std::string_view version) {
  static const std::regex kNumber(R"((\d+)\.\d)");
  const std::string line(LineOf(version));
  std::smatch match;
  return std::regex_search(line, match, kNumber) ? ParseUnsigned(match.str(1)).value_or(0) : 0;
}

bool IsUsageError(std::string_view printed) {
  static const Phrases kUsage = {
      R"(^([Uu]sage|USAGE):)",
      R"(([Uu]nknown|[Uu]nrecognized|[Ii]nvalid) (flag|option))",
      R"(([Uu]nknown|[Uu]nrecognized) argument)",
  };
  return kUsage.AreIn(printed);
}

}  // namespace sieve
