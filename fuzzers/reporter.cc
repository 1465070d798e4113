#include "fuzzers/reporter.h"

#include <cctype>
#include <cstdio>
#include <cstdlib>

#include "cases/random.h"
#include "cases/text.h"
#include "cases/text_file.h"
#include "formats/files.h"
#include "formats/read.h"
#include "fuzzers/crash_guard.h"

namespace sieve {
namespace {

namespace fs = std::filesystem;

// Of the CPU time, one part in so many may go into findings that turn out to be known.
constexpr int kTimePerExamining = 10;

// "spirv-opt --ccp: wrong result" gives "spirv-opt-ccp-wrong-result".
std::string FileStem(std::string_view signature) {
  const size_t culprit_end = signature.find(':');
  std::string stem;
  for (const char letter :
       signature.substr(0, std::min<size_t>(signature.find(':', culprit_end + 1), 80))) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      stem += static_cast<char>(std::tolower(letter));
    } else if (!stem.ends_with('-')) {
      stem += '-';
    }
  }
  return stem;
}

[[noreturn]] void EndRun(const FuzzerFinding& finding) {
  std::fputs(ReportText(finding).c_str(), stderr);
  std::abort();
}

}  // namespace

Result<> Reporter::Mute(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error) && path.extension() != ".sieve" &&
      path.extension() != ".textproto") {
    return ReadTextFile(path).transform(
        [&](const std::string& list) { signatures_ = KnownSignatures(list, fuzzer_.Version()); });
  }
  for (const std::string& file : FindCaseFiles(std::array{path.string()})) {
    Result<Case> reproducer = ReadCase(file);
    if (!reproducer) return Error(reproducer.error());
    if (reproducer->target().empty()) return Error(Format("{}: the case names no target", file));
    faults_.Add(file, *std::move(reproducer));
  }
  return {};
}

void Reporter::SayMuted(const std::string& name) {
  if (told_.insert(name).second) std::fprintf(stderr, "Muted: %s\n", name.c_str());
  if (!HasLostTooMuchMemory()) return;
  std::fputs("Ending the run, since muted faults have left too much memory behind.\n", stderr);
  std::_Exit(0);
}

void Reporter::Keep(KnownFaults::Identified found) {
  const std::string bytes = found.reduced.SerializeAsString();
  // The start of the name tells build.sh which target the case is for.
  const std::string tool = FileStem(found.finding.target.substr(0, found.finding.target.find(' ')));
  std::string stem = FileStem(found.finding.signature);
  if (!stem.starts_with(tool)) stem = Format("{}-{}", tool, stem);
  const fs::path path = *folder_ / Format("{}-{:04x}.sieve", stem, HashText(bytes) & 0xffff);
  if (const Result<> written = WriteFile(path, bytes); !written) {
    std::fprintf(stderr, "%s\n", written.error().c_str());
    EndRun(found.finding);
  }
  std::fprintf(stderr, "Kept: %s: %s\n", path.c_str(), found.finding.signature.c_str());
  faults_.Add(path, std::move(found.reduced));
}

bool Reporter::MutesAtSight(const Fault& fault) {
  const std::optional<std::string> name =
      faults_.FindAtSight(fault, /*is_hurried=*/kTimePerExamining * examining_ > std::clock());
  if (name) SayMuted(*name);
  return name.has_value();
}

void Reporter::Report(std::string_view input, CaseFuzzer::Tested tested) {
  const ExtraTime extra_time;
  const std::clock_t start = std::clock();
  Examine(input, std::move(tested));
  examining_ += std::clock() - start;
}

void Reporter::Examine(std::string_view input, CaseFuzzer::Tested tested) {
  if (signatures_.Contains(tested.finding->signature)) return SayMuted(tested.finding->signature);
  if (const std::optional<std::string> name = faults_.FindByMessage(tested)) return SayMuted(*name);
  if (tested.fault && MutesAtSight(*tested.fault)) return;
  const Verdict verdict = tested.fault ? tested.fault->judgement.verdict : Verdict::kPass;
  // ClusterFuzz tells crashes and hangs apart by the frames in the report that this ends with.
  const auto run_unguarded = [&] {
    const Unguarded unguarded;
    fuzzer_.Test(input, [](const Fault&) { return true; });
  };
  if (!folder_ && verdict == Verdict::kCrash) {
    run_unguarded();
    EndRun(*tested.finding);
  }
  Case test_case;
  test_case.ParseFromArray(input.data(), static_cast<int>(input.size()));
  KnownFaults::Identified found = faults_.Identify(std::move(test_case), std::move(tested));
  if (found.name) return SayMuted(*found.name);
  if (signatures_.Contains(found.finding.signature)) return SayMuted(found.finding.signature);
  // One that ends within libFuzzer's timeout was only slow.
  if (verdict == Verdict::kHang) return run_unguarded();
  folder_ ? Keep(std::move(found)) : EndRun(found.finding);
}

}  // namespace sieve
