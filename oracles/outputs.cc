#include "oracles/outputs.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>

#include "cases/scalars.h"
#include "cases/text.h"
#include "oracles/addresses.h"
#include "oracles/differences.h"
#include "oracles/wide_numbers.h"
#include "reference/rules.h"

namespace sieve {
namespace {

using enum Problem::Kind;

constexpr uint64_t kPercentToCompare = 99;
constexpr std::string_view kInexactPrint = "DebugPrintf prints inexact floats, or too many lines";
constexpr std::string_view kTooWide =
    "rounding may move the results by more than 2% of the largest, so only gross faults would show";
constexpr std::string_view kNoBound =
    "the specification sets no bound on rearranged float formulas, nor on infinities and NaN";
constexpr std::string_view kMayDiffer = "other runs of the compiled module may give another value";

// One side's view of one resource in one snapshot. Offsets must be asked for in order.
class Side {
 public:
  Side(const std::string& bytes, std::span<const Uncertainty> all, uint32_t resource)
      : bytes_(bytes), rest_(std::ranges::equal_range(all, resource, {}, &Uncertainty::resource)) {}

  const std::string& bytes() const { return bytes_; }
  bool IsExact() const { return rest_.empty(); }

  // A byte without an entry is exact.
  Uncertainty At(uint64_t offset) {
    while (!rest_.empty() && rest_[0].offset + rest_[0].size <= offset) rest_ = rest_.subspan(1);
    if (!rest_.empty() && rest_[0].offset <= offset) return rest_[0];
    return {.offset = offset, .size = 1, .certainty = Certainty::kExact};
  }

 private:
  const std::string& bytes_;
  std::span<const Uncertainty> rest_;
};

const Problem* Find(const Expected& expected, Problem::Kind kind) {
  const auto found = std::ranges::find(expected.problems, kind, &Problem::kind);
  return found != expected.problems.end() ? &*found : nullptr;
}

const Problem* FindSample(const Expected& expected) {
  const auto found = std::ranges::find(expected.problems, kOnlySample, &Problem::rule);
  return found != expected.problems.end() ? &*found : nullptr;
}

// How many of some bytes of a snapshot were written since the one before.
uint64_t WrittenAmong(const Expected& expected, size_t snapshot, uint32_t resource, uint64_t offset,
                      uint64_t size) {
  if (snapshot >= expected.written.size()) return 0;
  const std::vector<WrittenRange>& all = expected.written[snapshot];
  auto range = std::ranges::partition_point(all, [&](const WrittenRange& one) {
    return std::pair(one.resource, one.offset + one.size) <= std::pair(resource, offset);
  });
  uint64_t count = 0;
  for (; range != all.end() && range->resource == resource && range->offset < offset + size;
       ++range) {
    count += std::min(range->offset + range->size, offset + size) - std::max(range->offset, offset);
  }
  return count;
}

uint64_t PrintedBytes(const Outputs& outputs) {
  uint64_t bytes = 0;
  for (const std::string& line : outputs.printed()) bytes += line.size() + 1;
  return bytes;
}

// A judgement that counts what the case wrote, and how much of that can be compared at all.
Judgement Counted(const Expected& expected, bool counts_wide = false) {
  Judgement judgement = {.written = PrintedBytes(expected.outputs), .assumes = expected.assumes};
  uint64_t unknown = expected.outputs.printed_is_known() ? 0 : judgement.written;
  for (size_t snapshot = 0; snapshot < expected.written.size(); ++snapshot) {
    for (const WrittenRange& range : expected.written[snapshot]) judgement.written += range.size;
    for (const Uncertainty& one : expected.uncertainties[snapshot]) {
      if (one.certainty < Certainty::kOpen && (counts_wide || !one.is_too_wide)) continue;
      unknown += WrittenAmong(expected, snapshot, one.resource, one.offset, one.size);
    }
    if (snapshot >= expected.addresses.size()) continue;
    for (const StoredAddress& word : expected.addresses[snapshot]) {
      unknown -= WrittenAmong(expected, snapshot, word.resource, word.offset, 4);
    }
  }
  if (HasOutputs(expected)) judgement.compared = judgement.written - unknown;
  return judgement;
}

Judgement Reworded(Judgement judgement, Verdict verdict, std::string detail) {
  judgement.verdict = verdict;
  judgement.detail = std::move(detail);
  return judgement;
}

// For a run in which nothing compared was amiss. `doubt` says why bytes were left out, if the case
// itself is not the reason.
Judgement Conclude(Judgement counted, const Expected& expected, std::string_view doubt = {}) {
  if (counted.written == 0) {
    return expected.has_stores ? Reworded(counted, Verdict::kInconclusive,
                                          "no output was written, though the shader has stores")
                               : Reworded(counted, Verdict::kPass, "the case has no output");
  }
  std::string detail = Format("compared {} of {}{} bytes written", counted.compared,
                              expected.samples.empty() ? "" : "at most ", counted.written);
  if (counted.compared * 100 < counted.written * kPercentToCompare) {
    const Problem* cause = Find(expected, kUndefinedOutput);
    if (!cause) cause = Find(expected, kOpenOutput);
    const bool has_wide =
        std::ranges::any_of(expected.uncertainties | std::views::join, &Uncertainty::is_too_wide);
    if (const Problem* sample = FindSample(expected); sample && doubt.empty()) {
      detail = Format("{}, and found nothing amiss in it; {}", sample->detail, detail);
      return Reworded(counted, Verdict::kInconclusive,
                      has_wide ? Format("{}; {}", detail, kTooWide) : detail);
    }
    if (doubt.empty()) doubt = cause ? cause->detail : has_wide ? kTooWide : kInexactPrint;
    return Reworded(counted, Verdict::kInconclusive, Format("{}; {}", doubt, detail));
  }
  for (const std::string& assumption : counted.assumes) {
    detail += (assumption == *counted.assumes.begin() ? "; assumes " : ", ") + assumption;
  }
  if (const Problem* unpromised = Find(expected, kUnpromised)) {
    detail += "; not promised: " + unpromised->detail;
  }
  return Reworded(std::move(counted), Verdict::kPass, std::move(detail));
}

class Comparison {
 public:
  Comparison(const Case& test_case, const Expected& expected)
      : test_case_(test_case), expected_(expected) {}

  // `uncertainties` is empty for a driver.
  Judgement Judge(const Outputs& actual, std::span<const std::vector<Uncertainty>> uncertainties) {
    const Outputs& right = expected_.outputs;
    counts_wide_ = AreWideNumbersNear(expected_, actual);
    counted_ = Counted(expected_, counts_wide_);
    if (actual.snapshots_size() != right.snapshots_size()) {
      counted_.compared = 0;
      return Reworded(counted_, Verdict::kInconclusive,
                      "the back end gave another number of snapshots");
    }
    for (snapshot_ = 0; snapshot_ < right.snapshots_size() && wrong_.IsEmpty(); ++snapshot_) {
      for (resource_ = 0; resource_ < test_case_.resources_size(); ++resource_) {
        Side allowed(right.snapshots(snapshot_).resources(resource_),
                     expected_.uncertainties[snapshot_], resource_);
        Side given(
            actual.snapshots(snapshot_).resources(resource_),
            uncertainties.empty() ? std::span<const Uncertainty>() : uncertainties[snapshot_],
            resource_);
        if (allowed.bytes() != given.bytes() || !given.IsExact()) Compare(allowed, given);
      }
      for (const WrongAddress& one : FindWrongAddresses(test_case_, expected_, actual, snapshot_)) {
        resource_ = static_cast<int>(one.resource);
        wrong_.Add(std::nullopt, [&] { return Format("{}: {}", Place(one.offset), one.text); });
      }
    }
    if (right.printed_is_known()) ComparePrinted(actual);
    if (!wrong_.IsEmpty()) return Reworded(counted_, Verdict::kWrongResult, wrong_.Text());
    if (!unlikely_.IsEmpty()) {
      return Reworded(counted_, Verdict::kSuspect,
                      Format("{}; not proven, since {}", unlikely_.Text(), proof_lacks_));
    }
    if (may_have_strayed_) return Reworded(counted_, Verdict::kInconclusive, doubt_);
    return Conclude(counted_, expected_, doubt_);
  }

 private:
  void Compare(Side& allowed, Side& given) {
    const uint64_t size = std::min(allowed.bytes().size(), given.bytes().size());
    for (uint64_t offset = 0; offset < size;) {
      const Uncertainty right = allowed.At(offset);
      const Uncertainty found = given.At(offset);
      uint64_t end = right.offset + right.size;
      if (right.certainty >= Certainty::kOpen) {
        // Any bytes will do.
      } else if (found.certainty == Certainty::kUndefined) {
        end = ShowElement(allowed.bytes(), offset, nullptr, wrong_);
      } else if (right.HasBounds()) {
        CompareWithBounds(right, given);
      } else if (allowed.bytes()[offset] != given.bytes()[offset]) {
        const bool may_agree =
            found.certainty >= Certainty::kOpen || (found.HasBounds() && MayAgree(found, allowed));
        end = ShowElement(allowed.bytes(), offset, &given.bytes(),
                          may_agree ? Unlikely(kMayDiffer) : wrong_);
      } else if (found.certainty == Certainty::kOpen) {
        LeaveOut(offset, 1, "became open to the implementation");
      }
      offset = std::max(end, offset + 1);
    }
    if (size < allowed.bytes().size()) {
      LeaveOut(size, allowed.bytes().size() - size, "was not read back");
    }
  }

  void LeaveOut(uint64_t offset, uint64_t size, std::string_view why) {
    const uint64_t written = WrittenAmong(expected_, snapshot_, resource_, offset, size);
    counted_.compared -= std::min(written, counted_.compared);
    may_have_strayed_ |= written == 0;
    if (doubt_.empty()) doubt_ = Format("{} {}", Place(offset), why);
  }

  Differences& Unlikely(std::string_view proof_lacks) {
    if (unlikely_.IsEmpty()) proof_lacks_ = proof_lacks;
    return unlikely_;
  }

  // Whether the other side may hold a value within a number's bounds.
  static bool MayAgree(const Uncertainty& number, Side other) {
    const Uncertainty first = other.At(number.offset);
    if (first.HasBounds() && first.size == number.size && first.encoding == number.encoding) {
      return number.Overlaps(first);
    }
    for (uint64_t byte = 0; byte < number.size; ++byte) {
      if (other.At(number.offset + byte).certainty != Certainty::kExact) return true;
    }
    return number.Holds(ReadBits(other.bytes(), number.offset, number.size));
  }

  void CompareWithBounds(const Uncertainty& right, Side& given) {
    if (right.offset + right.size > given.bytes().size()) return;
    const uint64_t bits = ReadBits(given.bytes(), right.offset, right.size);
    const Uncertainty found = given.At(right.offset);
    if (right.Holds(bits)) {
      if (found.certainty == Certainty::kOpen && (counts_wide_ || !right.is_too_wide)) {
        LeaveOut(right.offset, right.size, "became open to the implementation");
      }
      return;
    }
    Differences& grade = right.certainty == Certainty::kEstimated ? Unlikely(kNoBound)
                         : MayAgree(right, given)                 ? Unlikely(kMayDiffer)
                                                                  : wrong_;
    const std::string& own = expected_.outputs.snapshots(snapshot_).resources(resource_);
    const double likeliest = right.ValueOf(ReadBits(own, right.offset, right.size));
    grade.Add(NumberAt(right.offset, likeliest, right.ValueOf(bits)), [&] {
      return Format("{}: expected {}, got {}", Place(right.offset), right.RangeText(),
                    right.TextOf(bits));
    });
  }

  // Returns where the element ends. Without bytes, the value is undefined.
  uint64_t ShowElement(const std::string& right, uint64_t offset, const std::string* found,
                       Differences& grade) {
    ScalarType type = test_case_.resources(resource_).element_type();
    if (offset - (offset % ByteSize(type)) + ByteSize(type) > right.size()) type = UINT8;
    const uint32_t size = ByteSize(type);
    offset -= offset % size;
    const auto text = [&](const std::string& bytes) {
      const uint64_t bits = ReadBits(bytes, offset, size);
      return Format("{} ({:#x})", ScalarText(type, bits), bits);
    };
    const auto value = [&](const std::string& bytes) {
      return static_cast<double>(NumericValue(type, ReadBits(bytes, offset, size)));
    };
    grade.Add(NumberAt(offset, value(right), found ? value(*found) : NAN), [&] {
      return Format("{}: expected {}, got {}", Place(offset), text(right),
                    found ? text(*found) : "an undefined value");
    });
    return offset + size;
  }

  void ComparePrinted(const Outputs& actual) {
    const auto& right = expected_.outputs.printed();
    if (!actual.printed_is_known()) {
      counted_.compared -= std::min(PrintedBytes(expected_.outputs), counted_.compared);
      if (doubt_.empty() && !right.empty()) doubt_ = "what DebugPrintf prints is not known";
      return;
    }
    std::vector<std::string> missing(right.begin(), right.end());
    std::vector<std::string> given(actual.printed().begin(), actual.printed().end());
    std::ranges::sort(missing);
    std::ranges::sort(given);
    const auto [first, second] = std::ranges::mismatch(missing, given);
    if (first == missing.end() && second == given.end()) return;
    wrong_.Add(std::nullopt, [&] {
      return Format("DebugPrintf: expected {}, got {}",
                    first == missing.end() ? "no more lines" : "'" + *first + "'",
                    second == given.end() ? "no more lines" : "'" + *second + "'");
    });
  }

  Differences::Number NumberAt(uint64_t offset, double expected, double actual) const {
    return {static_cast<uint32_t>(resource_), offset, expected, actual};
  }

  std::string Place(uint64_t offset) const {
    const bool is_last = snapshot_ + 1 == expected_.outputs.snapshots_size();
    return Format("{}, byte {}{}", ResourceText(test_case_, resource_), offset,
                  is_last || snapshot_ == 0 ? "" : Format(", at readback {}", snapshot_ + 1));
  }

  const Case& test_case_;
  const Expected& expected_;
  Judgement counted_;
  bool counts_wide_ = false;
  int snapshot_ = 0;
  int resource_ = 0;
  Differences wrong_{test_case_};
  Differences unlikely_{test_case_};
  std::string_view proof_lacks_;
  // Why the first bytes were left out, and whether any of them should have stayed as they were.
  std::string doubt_;
  bool may_have_strayed_ = false;
};

// A race explains much else, so all come first, one to a line.
Judgement Undefined(Judgement judgement, const Expected& expected) {
  constexpr size_t kMaxRacesShown = 16;
  std::vector<std::string> lines;
  size_t races = 0;
  for (const Problem& problem : expected.problems) {
    if (problem.kind != kUndefinedBehaviour || !problem.race || ++races > kMaxRacesShown) continue;
    lines.push_back(problem.detail);
    judgement.races.push_back(*problem.race);
  }
  if (races > kMaxRacesShown) lines.push_back(Format("and {} more races", races - kMaxRacesShown));
  if (!expected.problems[0].race) lines.push_back(expected.problems[0].detail);
  return Reworded(std::move(judgement), Verdict::kUndefined, Join(lines, "\n"));
}

// A difference proves nothing if the case took something for granted.
Judgement Graded(Judgement judgement, const Expected& expected) {
  const Problem* unpromised = Find(expected, kUnpromised);
  if (!unpromised || !IsFinding(judgement.verdict)) return judgement;
  judgement.verdict = Verdict::kSuspect;
  judgement.detail += "; not proven, since " + unpromised->detail;
  return judgement;
}

}  // namespace

Judgement JudgeCase(const Expected& expected) {
  Judgement counted = Counted(expected);
  if (expected.problems.empty()) return Conclude(std::move(counted), expected);
  const Problem& gravest = expected.problems[0];
  switch (gravest.kind) {
    case kUndefinedBehaviour:
    case kUndefinedOutput:
      return Undefined(std::move(counted), expected);
    case kUnsupported:
      return Reworded(counted, Verdict::kUnsupported, gravest.detail);
    case kOpenOutput:
    case kUnpromised:
      return Conclude(std::move(counted), expected);
    default:
      return Reworded(counted, Verdict::kInconclusive, gravest.detail);
  }
}

bool HasOutputs(const Expected& expected) {
  return expected.finished && !Find(expected, kUndefinedBehaviour) && !Find(expected, kOpenPath);
}

Judgement JudgeOutputs(const Case& test_case, const Expected& expected, const Outputs& actual) {
  return Graded(Comparison(test_case, expected).Judge(actual, {}), expected);
}

Judgement JudgeCompiled(const Case& test_case, const Expected& before, const Expected& after) {
  const Problem* undefined = Find(after, kUndefinedBehaviour);
  const bool is_endless = Find(after, kStepLimit) && after.steps < kMaxSteps;
  const auto uncompared = [&](Verdict verdict, std::string detail) {
    Judgement judgement = Reworded(Counted(before), verdict, std::move(detail));
    judgement.compared = 0;
    return judgement;
  };
  if (!undefined && !after.samples.empty() && after.samples != before.samples) {
    return uncompared(Verdict::kInconclusive,
                      "in the compiled module, " + FindSample(after)->detail);
  }
  if (const Problem* fork = Find(after, kOpenPath); fork && !undefined && after.finished) {
    // The reference took one of the paths that the compiled module allows.
    const Judgement one_path =
        Comparison(test_case, before).Judge(after.outputs, after.uncertainties);
    if (IsBlamed(one_path.verdict)) {
      return Reworded(one_path, Verdict::kSuspect,
                      Format("{}; in the compiled module, {}", one_path.detail, fork->detail));
    }
  }
  if (!undefined && (Find(after, kOpenPath) || (!after.finished && !is_endless))) {
    return uncompared(Verdict::kInconclusive, "in the compiled module, " + JudgeCase(after).detail);
  }
  Judgement judgement =
      after.finished
          ? Comparison(test_case, before).Judge(after.outputs, after.uncertainties)
          : uncompared(Verdict::kWrongResult,
                       is_endless ? Format("the case ends after {} steps, but the compiled module "
                                           "still runs after {}",
                                           before.steps, after.steps)
                                  : "the compiled module gives no result");
  const Problem* cause = undefined ? undefined : Find(after, kUndefinedOutput);
  if (undefined && judgement.verdict != Verdict::kWrongResult) {
    judgement = Reworded(judgement, Verdict::kIntroducesUndefined,
                         "the compiled module has " + undefined->detail);
  } else if (cause && judgement.verdict == Verdict::kWrongResult && !Find(before, cause->kind)) {
    judgement.detail += "; the compiled module has " + cause->detail;
  }
  if (undefined && undefined->race) {
    // A compiled module no longer knows where in a script its source began.
    Race& race = judgement.races.emplace_back(*undefined->race);
    race.later.source = race.earlier.source = "";
  }
  return Graded(std::move(judgement), before);
}

ReferenceOptions OptionsAfterCompiling(ReferenceOptions options, const Expected& before) {
  options.step_limit =
      before.samples.empty() ? std::min((100 * before.steps) + 200'000, kMaxSteps) : kMaxSteps;
  options.samples = before.samples;
  return options;
}

std::string ResourceText(const Case& test_case, uint32_t resource) {
  for (const Pipeline& pipeline : test_case.pipelines()) {
    for (const Binding& binding : pipeline.bindings()) {
      if (binding.resource() == resource && binding.kind() < Binding::SAMPLER) {
        return Format("set {}, binding {}", binding.set(), binding.binding());
      }
    }
  }
  return Format("'{}'", test_case.resources(static_cast<int>(resource)).name());
}

}  // namespace sieve
