// For this folder's tests.

#ifndef FORMATS_TEST_SUPPORT_H_
#define FORMATS_TEST_SUPPORT_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>

#include "cases/text.h"
#include "formats/files.h"
#include "formats/read.h"

namespace sieve {

inline Case Parsed(std::string_view text, std::string_view path = "case") {
  Result<Case> parsed = ParseCase(text, path);
  EXPECT_TRUE(parsed) << parsed.error();
  return parsed.value_or(Case());
}

inline std::string ErrorOf(std::string_view text, std::string_view path = "case") {
  return ParseCase(text, path).error_or("no error");
}

template <typename Number>
std::vector<Number> Numbers(const Resource& resource) {
  std::vector<Number> numbers(resource.contents().size() / sizeof(Number));
  std::memcpy(numbers.data(), resource.contents().data(), numbers.size() * sizeof(Number));
  return numbers;
}

// In a folder of the running test's own.
inline std::filesystem::path Scratch(std::string_view name) {
  const std::filesystem::path folder = testing::TempDir();
  return folder / testing::UnitTest::GetInstance()->current_test_info()->name() / name;
}

inline std::string Saved(std::string_view name, std::string_view bytes) {
  EXPECT_TRUE(WriteFile(Scratch(name), bytes));
  return Scratch(name);
}

// Runs one of the pinned tools in that folder, and returns what it printed.
inline std::string RunTool(std::string_view command) {
  const std::string line =
      Format("cd '{}' && \"$TOOLCHAIN\"/bin/{} >printed", Scratch("").string(), command);
  EXPECT_EQ(std::system(line.c_str()), 0) << line;  // NOLINT(bugprone-command-processor)
  return ReadFile(Scratch("printed")).value_or("");
}

}  // namespace sieve

#endif  // FORMATS_TEST_SUPPORT_H_
