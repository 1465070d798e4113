#ifndef ORACLES_VERDICT_H_
#define ORACLES_VERDICT_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace sieve {

// docs/verdicts.md says what each means. Findings come last.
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
};

inline constexpr std::array<std::string_view, 13> kVerdictNames = {"pass",
                                                                   "undefined",
                                                                   "inconclusive",
                                                                   "unsupported",
                                                                   "invalid-input",
                                                                   "bad-expectation",
                                                                   "wrong-result",
                                                                   "introduces-undefined",
                                                                   "invalid-output",
                                                                   "rejected",
                                                                   "verdict-mismatch",
                                                                   "crash",
                                                                   "hang"};

constexpr std::string_view VerdictName(Verdict verdict) {
  return kVerdictNames[static_cast<size_t>(verdict)];
}
constexpr bool IsFinding(Verdict verdict) { return verdict >= Verdict::kWrongResult; }

struct Judgement {
  Verdict verdict = Verdict::kPass;
  std::string detail;
};

}  // namespace sieve

#endif  // ORACLES_VERDICT_H_
