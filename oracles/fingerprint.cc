#include "oracles/fingerprint.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "cases/text.h"
#include "oracles/families.h"
#include "oracles/roots.h"

namespace sieve {
namespace {

constexpr size_t kMaxNeedsInTitle = 4;

bool HaveOneCulprit(const Fingerprint& first, const Fingerprint& second) {
  return first.tool == second.tool && first.device == second.device && first.pass == second.pass;
}

// For findings that were stored without a trigger.
bool SubsumesByNeeds(const Fingerprint& general, const Fingerprint& narrow) {
  // One piece of structure says too little to go by.
  const bool is_telling =
      general.needs.size() > 1 || (!general.needs.empty() && !general.needs[0].is_structure);
  return FirstSignatureOf(general) == FirstSignatureOf(narrow) ||
         (is_telling && general.cause.empty() && LookAlike(general, narrow) &&
          Includes(narrow.needs, general.needs));
}

Trigger ShapesOf(Trigger trigger) {
  std::erase_if(trigger, std::mem_fn(&Condition::IsRemovable));
  return trigger;
}

Trigger WithoutQualities(Trigger trigger, Qualities kept = 0) {
  for (Condition& condition : trigger) {
    condition.qualities &= condition.name == Condition::kAnyOperation ? quality::kLasting : kept;
    condition.name = std::string(FamilyName(condition.name));
  }
  return trigger;
}

// Whether they share an operation or an oddity, or differ only in which operation has some
// qualities.
bool Overlap(const Trigger& first, const Trigger& second) {
  const auto marks = [](const Condition& one) {
    using namespace quality;
    return one.qualities & ((one.qualities & kAllConstant) != 0 ? ~kValues : ~0U);
  };
  for (const Condition& one : first) {
    for (const Condition& other : second) {
      // Folding constants is other code than simplifying an expression.
      if (one.name != other.name &&
          ((one.qualities ^ other.qualities) & quality::kAllConstant) != 0)
        continue;
      if (Covers(WithoutQualities({one}), WithoutQualities({other})) ||
          ((marks(one) & ~(quality::kConstants | quality::kVector)) != 0 &&
           marks(one) == marks(other)))
        return true;
    }
  }
  return false;
}

bool IsOddConstant(const Condition& condition) { return condition.name.contains("constant with"); }

// A pass that moves code to where it should not run shows that on whatever can be undefined.
bool AreMovedAlike(const Fingerprint& general, const Fingerprint& narrow) {
  const Trigger shapes = ShapesOf(general.trigger);
  return general.verdict == Verdict::kIntroducesUndefined && narrow.verdict == general.verdict &&
         !shapes.empty() && Covers(shapes, narrow.trigger);
}

bool IsSharedByPasses(Fingerprint first, const Fingerprint& second) {
  const Trigger ours = TellingPart(first.trigger);
  const Trigger theirs = TellingPart(second.trigger);
  first.pass = second.pass;
  if (ours.empty() || !Covers(ours, theirs) || !HaveOneCulprit(first, second)) return false;
  if (!LookAlike(first, second)) return IsFinding(first.verdict) && IsOddConstant(ours[0]);
  const bool share_function = first.verdict == Verdict::kCrash && first.cause.starts_with("in ");
  return share_function || (MayBeSharedByPasses(ours) && Covers(theirs, ours));
}

}  // namespace

std::string ToolTitle(const Fingerprint& fingerprint) {
  return fingerprint.device.empty() ? fingerprint.tool
                                    : Format("{} ({})", fingerprint.tool, fingerprint.device);
}

std::string CulpritTitle(const Fingerprint& fingerprint) {
  return ToolTitle(fingerprint) + (fingerprint.pass.empty() ? "" : " ") + fingerprint.pass;
}

std::string SignatureOf(const Fingerprint& fingerprint) {
  std::string verdict(VerdictName(fingerprint.verdict));
  std::ranges::replace(verdict, '-', ' ');
  std::string title = Format("{}: {}", CulpritTitle(fingerprint), verdict);
  const std::string trigger = TriggerTitle(fingerprint.trigger);
  if (!fingerprint.cause.empty()) {
    return Format("{}: {}{}", title, fingerprint.cause,
                  fingerprint.shares_cause ? ", for " + trigger : "");
  }
  if (!trigger.empty()) return Format("{} for {}", title, trigger);
  const Need* previous = nullptr;
  for (const Need& need : fingerprint.needs | std::views::take(kMaxNeedsInTitle)) {
    const std::string_view link = previous == nullptr      ? "for"
                                  : previous->is_structure ? "and"
                                  : need.is_structure      ? "with"
                                                           : "of";
    title += Format(" {} {}", link, need.name);
    previous = &need;
  }
  return title;
}

std::string FirstSignatureOf(Fingerprint fingerprint) {
  fingerprint.trigger.clear();
  fingerprint.shares_cause = false;
  return SignatureOf(fingerprint);
}

std::set<std::string> SignaturesOf(Fingerprint fingerprint) {
  std::set<std::string> signatures = {FirstSignatureOf(fingerprint)};
  fingerprint.shares_cause = !fingerprint.trigger.empty();
  signatures.insert(SignatureOf(fingerprint));
  // Which of the narrow widths a campaign meets first is chance.
  for (Condition& condition : fingerprint.trigger) {
    if ((condition.qualities & quality::kNarrow) != 0) condition.width = 8 + 16 - condition.width;
  }
  signatures.insert(SignatureOf(fingerprint));
  return signatures;
}

bool LookAlike(const Fingerprint& first, const Fingerprint& second) {
  return HaveOneCulprit(first, second) && first.verdict == second.verdict &&
         first.cause == second.cause;
}

bool MayBeSharedByPasses(const Trigger& trigger) {
  return std::ranges::any_of(trigger, [](const Condition& one) {
    return (one.qualities & quality::kAllConstant) != 0 || IsOddConstant(one);
  });
}

bool Subsumes(const Fingerprint& general, const Fingerprint& narrow) {
  if (!HaveOneCulprit(general, narrow)) return IsSharedByPasses(general, narrow);
  if (general.version < 2 || narrow.version < 2) return SubsumesByNeeds(general, narrow);
  if (AreMovedAlike(general, narrow)) return true;
  const Trigger ours = TellingPart(general.trigger);
  const Trigger theirs = TellingPart(narrow.trigger);
  const bool is_covered = Covers(general.trigger, narrow.trigger);
  // A suspect is a wrong result that lacks only the proof.
  const bool are_wrong_results =
      general.verdict == Verdict::kWrongResult && narrow.verdict == Verdict::kSuspect;
  if (!LookAlike(general, narrow) && !are_wrong_results) {
    // One bare operation can have several faults, which only their symptoms tell apart. A chain
    // meets other rules than a single operation does.
    const bool is_specific =
        std::ranges::any_of(ours, &Condition::qualities) || narrow.verdict == Verdict::kSuspect ||
        Covers(WithoutQualities(theirs, quality::kChained), WithoutQualities(ours));
    return !ours.empty() && is_covered && is_specific &&
           (IsFinding(general.verdict) || !IsFinding(narrow.verdict));
  }
  if (!general.cause.empty()) {
    const Trigger shapes = ShapesOf(general.trigger);
    // A pass that crashes in one function on one shape seldom cares what that shape computes.
    if (general.verdict == Verdict::kCrash && !shapes.empty() && Covers(shapes, narrow.trigger))
      return true;
    return ours.empty() || theirs.empty() || Overlap(ours, theirs) || Overlap(theirs, ours) ||
           (shapes.size() > 1 && shapes == ShapesOf(narrow.trigger));
  }
  if (HaveOneRoot(general.trigger, narrow.trigger, !general.device.empty())) return true;
  // Shapes alone say so little that they take in no more than another shape.
  return is_covered && (!ours.empty() || (theirs.empty() && (general.trigger.size() > 1 ||
                                                             narrow.trigger.size() <= 1)));
}

}  // namespace sieve
