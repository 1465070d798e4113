#ifndef ORACLES_VERDICT_H_
#define ORACLES_VERDICT_H_

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "reference/race.h"

namespace sieve {

// docs/verdicts.md says what each means. The values are part of the library's interface.
enum class Verdict : uint8_t {
  kPass,
  kUndefined,
  kInconclusive,
  kUnsupported,
  kInvalidInput,
  kBadExpectation,
  kWrongResult,
  kIntroducesUndefined,
  kInvalidOutput,
  kRejected,
  kVerdictMismatch,
  kCrash,
  kHang,
  kSuspect,
};

inline constexpr std::array<std::string_view, 14> kVerdictNames = {
    "pass",           "undefined",       "inconclusive",     "unsupported",
    "invalid-input",  "bad-expectation", "wrong-result",     "introduces-undefined",
    "invalid-output", "rejected",        "verdict-mismatch", "crash",
    "hang",           "suspect"};

constexpr std::string_view VerdictName(Verdict verdict) {
  return kVerdictNames[static_cast<size_t>(verdict)];
}
// Whether a stage is held to account, with or without proof.
constexpr bool IsBlamed(Verdict verdict) { return verdict >= Verdict::kWrongResult; }

// Whether the fault is proven.
constexpr bool IsFinding(Verdict verdict) {
  return IsBlamed(verdict) && verdict != Verdict::kSuspect;
}

struct Judgement {
  Verdict verdict = Verdict::kPass;
  std::string detail;
  // The bytes of output that the case wrote, and how many of those were compared.
  uint64_t written = 0;
  uint64_t compared = 0;
  // What the answer rests on, in the words of reference/assumptions.h.
  std::set<std::string> assumes;
  // Those that the detail words.
  std::vector<Race> races;
};

}  // namespace sieve

#endif  // ORACLES_VERDICT_H_
