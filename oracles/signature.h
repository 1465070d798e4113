// Signatures: readable titles that are the same for one root cause, on every run and machine.

#ifndef ORACLES_SIGNATURE_H_
#define ORACLES_SIGNATURE_H_

#include <string>
#include <string_view>
#include <vector>

#include "cases/case.pb.h"
#include "oracles/verdict.h"

namespace sieve {

struct Symptom {
  Verdict verdict = Verdict::kPass;
  // The tool without its path, and any passes: "spirv-opt --ccp".
  std::string culprit;
  // What the tool or the validator said; for introduces-undefined, the rule that is broken.
  std::string message;
  // Of a crash, innermost first.
  std::vector<std::string> frames;
};

// The first line that says something, without ids, names, numbers, types and paths.
std::string NormalizeMessage(std::string_view message);

// What tells this failure from others of its culprit without a look at the case; empty if nothing
// does, as for a wrong result.
std::string KeyOf(const Symptom& symptom);

// The features of a reduced case beyond those that any case has, the last to be used first.
std::vector<std::string> NeedsOf(const Case& reduced);

// The same where a compiler made `output` of it, and may have made what it then tripped over.
std::vector<std::string> NeedsOf(const Case& reduced, const Module& output);

// The needs count only where KeyOf is empty.
std::string SignatureOf(const Symptom& symptom, const std::vector<std::string>& needs);

}  // namespace sieve

#endif  // ORACLES_SIGNATURE_H_
