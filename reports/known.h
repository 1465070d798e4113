// The faults that a user has asked not to hear of again.

#ifndef REPORTS_KNOWN_H_
#define REPORTS_KNOWN_H_

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "reports/records.h"

namespace sieve {

struct Known {
  std::set<std::string> signatures;
  // With their paths.
  std::vector<Finding> findings;

  bool Mutes(const Fingerprint& fingerprint) const;
  bool Mutes(const Finding& finding) const;
};

// Takes a folder with findings at any depth, or a file with a signature or such a folder on each
// line.
Result<Known> ReadKnown(const std::filesystem::path& path);

// Whether the fault is the finding's, whichever release stored that.
bool Explains(const Finding& finding, const Fingerprint& fingerprint);

}  // namespace sieve

#endif  // REPORTS_KNOWN_H_
