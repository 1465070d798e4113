// How an oracle's failure ends a libFuzzer target.

#ifndef FUZZERS_FINDINGS_H_
#define FUZZERS_FINDINGS_H_

#include <string>
#include <string_view>
#include <vector>

namespace sieve {

struct FuzzerFinding {
  std::string signature;
  std::string detail;
  // The target on which `triage` shows it; empty if there is none.
  std::string target;
};

// The lines by which ClusterFuzz and -minimize_crash tell findings apart, then those for a person.
std::string ReportText(const FuzzerFinding& finding);

// Signatures that do not end a run, one a line. A last * stands for any rest. Lines below [VERSION]
// count only if the tool under test has that version.
class KnownSignatures {
 public:
  KnownSignatures() = default;
  // `version` is that of the tool under test.
  KnownSignatures(std::string_view list, std::string_view version);

  bool Contains(std::string_view signature) const;

 private:
  std::vector<std::string> patterns_;
};

}  // namespace sieve

#endif  // FUZZERS_FINDINGS_H_
