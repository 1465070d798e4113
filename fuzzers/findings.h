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

// Signatures that do not end a run. known-signatures.txt describes the form.
class KnownSignatures {
 public:
  // `version` is that of the tool under test.
  KnownSignatures(std::string_view list, std::string_view version);

  bool Contains(std::string_view signature) const;

 private:
  std::vector<std::string> patterns_;
};

// The text of known-signatures.txt.
std::string_view ShippedSignatures();

}  // namespace sieve

#endif  // FUZZERS_FINDINGS_H_
