#include "targets/diagnosis.h"

#include <cxxabi.h>

#include <cstdlib>

#include "cases/strings.h"
#include "cases/text.h"

namespace sieve {
namespace {

constexpr size_t kMaxMessageBytes = 4000;
constexpr int kMaxFrames = 32;

std::string_view Between(std::string_view text, std::string_view before, std::string_view after) {
  const size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find(after));
}

std::string Demangled(const std::string& symbol) {
  char* demangled = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
  std::string name = demangled != nullptr ? demangled : symbol;
  std::free(demangled);
  return name;
}

// A line of glibc's backtrace, "library(symbol+0x1f)[0x7f00]", or of a sanitizer's,
// "#0 0x7f00 in function(int) file:12". Empty if it names no function of the code under test.
std::string FunctionOfFrame(std::string_view line) {
  if (ContainsAny(line, {"/libc.so", "/libstdc++.so", "/libgcc_s.so", "/sieve-", "compiler-rt"})) {
    return {};
  }
  std::string name = line.starts_with('#') ? std::string(Between(line, " in ", " /"))
                                           : Demangled(std::string(Between(line, "(", "+")));
  name = ReplaceAll(name, "(anonymous namespace)::", "");
  name.resize(std::min(name.find('('), name.size()));
  return name.starts_with("std::") || name.starts_with("__") ? "" : name;
}

bool IsFrame(std::string_view line) {
  return (line.starts_with('#') && line.contains(" 0x")) ||
         (line.ends_with(']') && line.contains("[0x"));
}

}  // namespace

StageResult MakeResult(StageResult::Status status, std::string_view message) {
  StageResult result;
  result.set_status(status);
  message = Trim(message);
  std::string kept(Trim(message.substr(0, kMaxMessageBytes)));
  // Some programs print a listing before their errors.
  if (message.size() > kMaxMessageBytes) {
    const size_t tail = message.find('\n', message.size() - kMaxMessageBytes);
    if (tail != std::string_view::npos) kept += message.substr(std::max(tail, kMaxMessageBytes));
  }
  result.set_message(kept);
  return result;
}

StageResult MakeOutput(std::string bytes) {
  StageResult result;
  result.mutable_output()->set_bytes(std::move(bytes));
  return result;
}

std::string PanicIn(std::string_view printed) {
  const std::vector<std::string_view> lines =
      SplitAt(printed.substr(std::min(printed.find("panicked at "), printed.size())), '\n');
  return lines.size() < 2 ? "" : Format("{} {}", lines[0], lines[1]).substr(0, kMaxMessageBytes);
}

StageResult DiagnoseCrash(std::string_view cause, std::string_view printed) {
  StageResult result = MakeResult(StageResult::CRASHED, cause);
  std::vector<std::string_view> reasons;
  std::string_view last_words;
  for (std::string_view line : SplitAt(printed, '\n')) {
    line = Trim(line);
    if (IsFrame(line)) {
      const std::string function = FunctionOfFrame(line);
      if (!function.empty() && result.frames_size() < kMaxFrames) result.add_frames(function);
    } else if (ContainsAny(line, {"Assertion", "ASSERT", "terminate called", "what():", "SUMMARY: ",
                                  "LLVM ERROR", "panic", "internal compiler error"})) {
      if (reasons.size() < 2) reasons.push_back(line);
    } else if (reasons.size() == 1 && reasons[0].ends_with(':') && line.contains(" error: ")) {
      // The first was only a heading.
      reasons.push_back(line);
    } else if (!line.empty()) {
      last_words = line;
    }
  }
  if (reasons.empty() && !last_words.empty()) reasons.push_back(last_words);
  if (!reasons.empty()) {
    const std::string said = Join(reasons, " ").substr(0, kMaxMessageBytes);
    result.set_message(Format("{}: {}", cause, said));
    for (const std::string_view mark : {"what():", "Assertion", "internal compiler error"}) {
      if (said.contains(mark)) result.set_assertion(said.substr(said.find(mark)));
    }
  }
  return result;
}

}  // namespace sieve
