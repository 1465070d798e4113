// What tells one fault from another, on every run and machine. A signature is its title.

#ifndef ORACLES_FINGERPRINT_H_
#define ORACLES_FINGERPRINT_H_

#include <set>
#include <string>
#include <vector>

#include "oracles/needs.h"
#include "oracles/trigger.h"
#include "oracles/verdict.h"

namespace sieve {

struct Fingerprint {
  // Rises when the same fault would get other values. Zero marks one that was made from a finding
  // which was stored without, and 2 one whose trigger has been worked out.
  uint32_t version = 1;
  Verdict verdict = Verdict::kPass;
  // "spirv-opt", "vulkan".
  std::string tool;
  // Of a driver: the first word of its device's name.
  std::string device;
  std::string pass;
  // What tells the fault without a look at the case: a normalised message, an assertion, a frame.
  // Empty if nothing does, as for a wrong result.
  std::string cause;
  // Of the reduced case. Where there is no cause, they gave the signature before version 2.
  std::vector<Need> needs;
  Trigger trigger;
  // Set where another fault has the same cause, so that the signature must name the trigger too.
  bool shares_cause = false;

  bool operator==(const Fingerprint&) const = default;
};

// "spirv-opt", or "vulkan (llvmpipe)".
std::string ToolTitle(const Fingerprint& fingerprint);

// The same with any pass: "spirv-opt --ccp".
std::string CulpritTitle(const Fingerprint& fingerprint);

// Signatures are kept in people's files, so a fingerprint's must never change.
std::string SignatureOf(const Fingerprint& fingerprint);

// The one that the fault had before version 2.
std::string FirstSignatureOf(Fingerprint fingerprint);

// All that people may know the fault by, from this release or an earlier one.
std::set<std::string> SignaturesOf(Fingerprint fingerprint);

// Whether both have one culprit, verdict and cause.
bool LookAlike(const Fingerprint& first, const Fingerprint& second);

// Passes share their folding of constants, and little else that a trigger can tell.
bool MayBeSharedByPasses(const Trigger& trigger);

// Whether `narrow` is the fault `general`, perhaps with another symptom, or on a case whose
// reduction got stuck. docs/triage.md has the rules.
bool Subsumes(const Fingerprint& general, const Fingerprint& narrow);

}  // namespace sieve

#endif  // ORACLES_FINGERPRINT_H_
