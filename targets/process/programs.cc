#include "targets/process/programs.h"

#include <sys/resource.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "cases/files.h"
#include "cases/strings.h"
#include "cases/text.h"
#include "targets/artifacts.h"
#include "targets/diagnosis.h"
#include "targets/process/scratch_folder.h"
#include "targets/tool.h"

namespace sieve {
namespace {

// A program that fails may have removed what it could not finish, so this much more must fit.
constexpr size_t kSpareBytes = 64 << 10;

// Returns errno, or zero.
int Store(const std::string& path, std::string_view bytes) {
  return std::ofstream(path, std::ios::binary) << bytes << std::flush ? 0 : errno;
}

// Whether a file of that size finds no room in the folder.
bool IsFull(const ScratchFolder& folder, size_t size) {
  rlimit allowed = {};
  getrlimit(RLIMIT_FSIZE, &allowed);
  const int error =
      Store(folder.path() + "room", std::string(std::min(size, allowed.rlim_cur), 'x'));
  return error == ENOSPC || error == EDQUOT;
}

StageResult CannotWrite(const std::string& path, int error) {
  return MakeResult(StageResult::MISUSED, Format("cannot write {}: {}; TMPDIR chooses the folder",
                                                 path, strerrordesc_np(error)));
}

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

bool MustStayInPlace(const Stage& stage, const Artifact& input) {
  std::error_code ignored;
  return ToolOf(stage).facts().reads_in_place &&
         std::filesystem::path(input.path()).extension() ==
             std::filesystem::path(InputFileName(input.language())).extension() &&
         std::filesystem::is_regular_file(input.path(), ignored) &&
         ReadFile(input.path()).value_or("") == input.bytes();
}

StageResult Diagnose(const Process& process, const std::string& output_path) {
  if (std::optional<StageResult> failure = process.Failure()) return *std::move(failure);
  const int code = process.exit_code();
  if (code == 0) {
    std::error_code ignored;
    const bool wrote = std::filesystem::is_regular_file(output_path, ignored);
    return MakeOutput(wrote ? ReadFile(output_path).value_or("") : "");
  }
  const std::string printed = Trim(process.printed()).empty()
                                  ? Format("exit status {}, with no message", code)
                                  : process.printed();
  if (process.DidNotLoad()) return MakeResult(StageResult::MISUSED, printed);
  return MakeResult(StageResult::REFUSED, printed);
}

}  // namespace

StageResult RunProgram(const Stage& stage, const Artifact& input, const ProcessLimits& limits) {
  const ScratchFolder folder;
  const std::string output_path =
      folder.path() + OutputFileName(ToolOf(stage).Gives(stage).language);
  std::string input_path = folder.path() + InputFileName(input.language());
  if (MustStayInPlace(stage, input)) {
    input_path = std::filesystem::absolute(input.path());
  } else if (const int error = Store(input_path, input.bytes()); error != 0) {
    return CannotWrite(input_path, error);
  }
  const auto process = RunToEnd(
      WithVariables(stage.variables(), StockCommand(stage, input_path, output_path)), limits);
  if (!process) return MakeResult(StageResult::MISUSED, process.error());
  StageResult result = Diagnose(**process, output_path);
  // Many programs do not check that their output was written, and exit with 0.
  const bool gave_nothing = result.output().bytes().empty();
  if (IsFull(folder, gave_nothing ? kSpareBytes + input.bytes().size() : 1))
    return CannotWrite(output_path, ENOSPC);
  // The folder's name would make every message different.
  result.set_message(ReplaceAll(result.message(), folder.path(), ""));
  result.set_assertion(ReplaceAll(result.assertion(), folder.path(), ""));
  result.set_cpu_seconds((*process)->cpu_seconds());
  return result;
}

std::string PrintedBy(const std::vector<std::string>& command, const ProcessLimits& limits) {
  const auto process = RunToEnd(command, limits);
  return process && !(*process)->Failure() ? (*process)->printed() : "";
}

}  // namespace sieve
