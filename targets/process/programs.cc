#include "targets/process/programs.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "cases/text.h"
#include "targets/diagnosis.h"
#include "targets/flags.h"
#include "targets/strings.h"

namespace sieve {
namespace {

class ScratchFolder {
 public:
  ScratchFolder() {
    const char* parent = std::getenv("TMPDIR");
    path_ = Format("{}/spirv-sieve.XXXXXX", parent != nullptr && *parent != 0 ? parent : "/tmp");
    exists_ = mkdtemp(path_.data()) != nullptr;
    path_ += '/';
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    if (exists_) std::filesystem::remove_all(path_, ignored);
  }

  // Ends in a slash.
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  bool exists_;
};

Result<std::unique_ptr<Process>> RunToEnd(const std::vector<std::string>& command,
                                          const ProcessLimits& limits) {
  for (int attempt = 0;; ++attempt) {
    Result<std::unique_ptr<Process>> process = Process::Start(command);
    if (!process) return process;
    (*process)->BeginTask(limits);
    (*process)->AwaitEnd();
    if (attempt == 1 || !(*process)->WasKilledFromOutside()) return process;
  }
}

// Zig finds what a file imports beside that file.
bool MustStayInPlace(const Artifact& input) {
  std::error_code ignored;
  return input.language() == Artifact::ZIG && input.path().ends_with(".zig") &&
         std::filesystem::is_regular_file(input.path(), ignored) &&
         FileContents(input.path()) == input.bytes();
}

StageResult Diagnose(const Stage& stage, const Artifact& input, const Process& process,
                     const std::string& output_path) {
  if (std::optional<StageResult> failure = process.Failure()) return *std::move(failure);
  const int code = process.exit_code();
  if (code == 0) {
    std::error_code ignored;
    const bool wrote = std::filesystem::is_regular_file(output_path, ignored);
    return DiagnoseOutput(stage, input, wrote ? FileContents(output_path) : "");
  }
  const std::string printed = Trimmed(process.printed()).empty()
                                  ? Format("exit status {}, with no message", code)
                                  : process.printed();
  if (process.DidNotLoad()) return MakeResult(StageResult::MISUSED, printed);
  return DiagnoseRefusal(stage, printed);
}

}  // namespace

StageResult RunProgram(const Stage& stage, const Artifact& input, const ProcessLimits& limits) {
  const ScratchFolder folder;
  const std::string output_path =
      folder.path() + (stage.kind() == Stage::SPIRV_CROSS ? "output.txt" : "output.spv");
  std::string input_path = folder.path() + InputFileName(input.language());
  if (MustStayInPlace(input)) {
    input_path = std::filesystem::absolute(input.path());
  } else if (!(std::ofstream(input_path, std::ios::binary) << input.bytes() << std::flush)) {
    return MakeResult(StageResult::MISUSED,
                      Format("cannot write {}; TMPDIR chooses the folder", input_path));
  }
  const auto process = RunToEnd(StockCommand(stage, input_path, output_path), limits);
  if (!process) return MakeResult(StageResult::MISUSED, process.error());
  StageResult result = Diagnose(stage, input, **process, output_path);
  // The folder's name would make every message different.
  result.set_message(ReplaceAll(result.message(), folder.path(), ""));
  result.set_cpu_seconds((*process)->cpu_seconds());
  return result;
}

std::string PrintedBy(const std::vector<std::string>& command, const ProcessLimits& limits) {
  const auto process = RunToEnd(command, limits);
  return process && !(*process)->Failure() ? (*process)->printed() : "";
}

}  // namespace sieve
