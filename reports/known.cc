#include "reports/known.h"

#include <algorithm>

#include "cases/strings.h"
#include "cases/text.h"
#include "cases/text_file.h"

namespace sieve {
namespace {

namespace fs = std::filesystem;

Result<> AddFolder(const fs::path& folder, Known& known) {
  std::set<fs::path> records;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    const fs::path name = entry->path().filename();
    if (name == "damaged" || name == ".unfinished") entry.disable_recursion_pending();
    if (name == "finding.json") records.insert(entry->path());
  }
  if (error) return Error(Format("{}: {}", folder.string(), error.message()));
  for (const fs::path& record : records) {
    const Result<std::string> text = ReadTextFile(record);
    if (!text) return Error(text.error());
    Result<Finding> finding = ParseFinding(*text);
    if (!finding) return Error(Format("{}: {}", record.string(), finding.error()));
    finding->path = record.parent_path().string();
    known.findings.push_back(*std::move(finding));
  }
  return {};
}

}  // namespace

bool Known::Mutes(const Fingerprint& fingerprint) const {
  return std::ranges::any_of(SignaturesOf(fingerprint),
                             [&](const std::string& one) { return signatures.contains(one); }) ||
         std::ranges::any_of(findings,
                             [&](const Finding& one) { return Explains(one, fingerprint); });
}

bool Known::Mutes(const Finding& finding) const {
  return signatures.contains(finding.signature) || Mutes(finding.fingerprint);
}

Result<Known> ReadKnown(const fs::path& path) {
  Known known;
  std::error_code ignored;
  if (fs::is_directory(path, ignored))
    return AddFolder(path, known).transform([&] { return known; });
  const Result<std::string> text = ReadTextFile(path);
  if (!text) return Error(text.error());
  for (const std::string_view line : SplitAt(*text, '\n')) {
    const std::string_view entry = Trim(line);
    const fs::path folder = path.parent_path() / entry;
    if (entry.empty() || !fs::is_directory(folder, ignored)) {
      known.signatures.emplace(entry);
    } else if (const Result<> added = AddFolder(folder, known); !added) {
      return Error(added.error());
    }
  }
  return known;
}

bool Explains(const Finding& finding, const Fingerprint& fingerprint) {
  if (Subsumes(finding.fingerprint, fingerprint)) return true;
  if (finding.fingerprint.version < 2) return finding.signature == FirstSignatureOf(fingerprint);
  // A title leaves out too little of a trigger to be worth a second finding.
  return (fingerprint.cause.empty() || finding.fingerprint.shares_cause) &&
         SignaturesOf(fingerprint).contains(finding.signature) &&
         finding.fingerprint.trigger.size() == fingerprint.trigger.size();
}

}  // namespace sieve
