// What a fault cannot do without. triage/sites.h finds conditions in a case, and triage/probe.h
// works out which of them count.

#ifndef ORACLES_TRIGGER_H_
#define ORACLES_TRIGGER_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sieve {

// What holds of one operation, as bits.
using Qualities = uint32_t;

namespace quality {

// Of its result's and operands' types.
inline constexpr Qualities kNarrow = 1 << 0;
inline constexpr Qualities kWide = 1 << 1;
inline constexpr Qualities kMixedSigns = 1 << 2;
inline constexpr Qualities kAggregate = 1 << 3;
inline constexpr Qualities kVector = 1 << 4;
// Of where its operands come from.
inline constexpr Qualities kEqualOperands = 1 << 5;
inline constexpr Qualities kChained = 1 << 6;
inline constexpr Qualities kSomeConstant = 1 << 7;
inline constexpr Qualities kAllConstant = 1 << 8;
// Of some operand's value.
inline constexpr Qualities kMinimum = 1 << 9;
inline constexpr Qualities kMaximum = 1 << 10;
inline constexpr Qualities kMinusOne = 1 << 11;
inline constexpr Qualities kZero = 1 << 12;
inline constexpr Qualities kOne = 1 << 13;
inline constexpr Qualities kPowerOfTwo = 1 << 14;
inline constexpr Qualities kNegative = 1 << 15;
inline constexpr Qualities kDenormal = 1 << 16;

inline constexpr Qualities kConstants = kSomeConstant | kAllConstant;
inline constexpr Qualities kValues = (2 * kDenormal) - kMinimum;
// Those that no earlier pass is likely to bring about.
inline constexpr Qualities kLasting = kNarrow | kWide | kMixedSigns | kAggregate;

// As they are stored, by bit.
inline constexpr auto kNames = std::to_array<std::string_view>(
    {"narrow", "wide", "mixed signs", "aggregate", "vector", "equal operands", "chained",
     "some constant", "all constant", "minimum", "maximum", "minus one", "zero", "one",
     "power of two", "negative", "denormal"});

}  // namespace quality

struct Condition {
  // The first three can be taken out of any case, and the first two say much about a fault.
  enum class Kind : uint8_t {
    kOperation,
    // Something that front ends seldom write.
    kOddity,
    // Something that a pass may need before it does anything at all.
    kHint,
    // Such as "a loop".
    kShape,
  };

  // The name of an operation for which many others would do.
  static constexpr std::string_view kAnyOperation = "an operation";

  Kind kind = Kind::kOperation;
  std::string name;
  // One instruction must have them all.
  Qualities qualities = 0;
  // Of the narrow or wide type, for the title alone.
  uint32_t width = 0;

  bool IsRemovable() const { return kind != Kind::kShape; }
  bool IsTelling() const { return kind <= Kind::kOddity; }
  // Whether whatever meets the other meets this too.
  bool Covers(const Condition& other) const;
  bool operator==(const Condition&) const = default;
};

// In order of kind. Operations are in the order of their results' use, the last first.
using Trigger = std::vector<Condition>;

bool IsTelling(const Trigger& trigger);
Trigger TellingPart(Trigger trigger);

// Whether every case that holds `narrow` holds `general` too.
bool Covers(const Trigger& general, const Trigger& narrow);

// "OpSNegate of the 16-bit minimum with a loop".
std::string TriggerTitle(const Trigger& trigger);

}  // namespace sieve

#endif  // ORACLES_TRIGGER_H_
