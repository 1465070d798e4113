#include "oracles/portability.h"

#include <algorithm>
#include <vector>

#include "cases/scalars.h"
#include "cases/text.h"
#include "oracles/expectations.h"
#include "oracles/outputs.h"
#include "reference/assumptions.h"
#include "reference/rules.h"

namespace sieve {
namespace {

// About two seconds of one thread, for each size.
constexpr uint64_t kMostWork = 1'000'000'000;
constexpr uint32_t kLeastSize = 4;
constexpr uint32_t kGreatestSize = 128;

// The sizes at which one thing happens, and what was said of it at the first.
struct Sizes {
  std::vector<uint32_t> sizes;
  std::string example;

  void Add(uint32_t size, const std::string& detail = {}) {
    if (sizes.empty()) example = detail;
    sizes.push_back(size);
  }

  // "at subgroup sizes 4, 8 and 16 (at 4: ...)".
  std::string Text() const {
    std::string text = sizes.size() == 1 ? "at subgroup size " : "at subgroup sizes ";
    for (size_t place = 0; place < sizes.size(); ++place) {
      if (place != 0) text += place + 1 == sizes.size() ? " and " : ", ";
      text += std::to_string(sizes[place]);
    }
    if (example.empty()) return text;
    return sizes.size() == 1 ? Format("{} ({})", text, example)
                             : Format("{} (at {}: {})", text, sizes[0], example);
  }
};

const Problem* FirstUndefined(const Expected& expected) {
  const auto found = std::ranges::find_if(expected.problems, [](const Problem& one) {
    return one.kind == Problem::Kind::kUndefinedBehaviour ||
           one.kind == Problem::Kind::kUndefinedOutput;
  });
  return found != expected.problems.end() ? &*found : nullptr;
}

bool IsAdmitted(const Expected& run) {
  return !std::ranges::contains(run.problems, kFullSubgroupsDoNotFit, &Problem::rule);
}

void TrySizes(const Case& test_case, ReferenceOptions options, const Expected& expected,
              Portability& found, std::vector<std::string>& notes) {
  const uint32_t own_size = options.subgroup_size;
  options.subgroups_are_known = true;
  options.observe = false;
  // A loop that never ends at some size must not cost the whole limit of steps.
  options.step_limit =
      std::min(options.step_limit, OptionsAfterCompiling(options, expected).step_limit);
  const auto holds = [&](const Expected& run) {
    return HasOutputs(run) && !FailedExpectation(test_case, run.outputs);
  };
  const bool is_defined = FirstUndefined(expected) == nullptr;
  const bool fails = HasExpectations(test_case) && HasOutputs(expected) && !holds(expected);
  Sizes changed;
  Sizes undefined;
  Sizes defined;
  Sizes unknown;
  Sizes held;
  for (options.subgroup_size = kLeastSize; options.subgroup_size <= kGreatestSize;
       options.subgroup_size *= 2) {
    const uint32_t size = options.subgroup_size;
    if (size == own_size) continue;
    const Expected run = RunReference(test_case, options);
    if (!IsAdmitted(run)) continue;
    if (const Problem* problem = FirstUndefined(run)) {
      if (is_defined) undefined.Add(size, problem->detail);
    } else if (!HasOutputs(run)) {
      if (HasOutputs(expected)) unknown.Add(size, JudgeCase(run).detail);
    } else if (!is_defined) {
      defined.Add(size);
    } else if (HasOutputs(expected)) {
      const Judgement judgement = JudgeCompiled(test_case, expected, run);
      if (IsBlamed(judgement.verdict)) changed.Add(size, judgement.detail);
      if (fails && holds(run)) held.Add(size);
      found.decides_expectations |= HasExpectations(test_case) && holds(run) == fails;
    }
  }
  const auto say = [&](const Sizes& sizes, std::string_view what) {
    if (sizes.sizes.empty()) return;
    notes.push_back(Format("{} {}", what, sizes.Text()));
    found.assumes.insert(assumption::kSubgroupSize);
  };
  say(held, "the expectations hold");
  say(changed, Format("the result is that of subgroup size {}, and changes", own_size));
  say(undefined, "the case is undefined");
  say(defined, "the case is defined");
  say(unknown, "the result is not known");
}

// The outputs with each float that has proven bounds at one end of them.
Outputs RoundedTo(const Expected& expected, double Uncertainty::* end) {
  Outputs outputs = expected.outputs;
  for (int snapshot = 0; snapshot < outputs.snapshots_size(); ++snapshot) {
    for (const Uncertainty& one : expected.uncertainties[snapshot]) {
      if (one.certainty != Certainty::kBounded || one.lowest == one.highest) continue;
      const auto size = static_cast<uint32_t>(one.size);
      WriteBits(
          *outputs.mutable_snapshots(snapshot)->mutable_resources(static_cast<int>(one.resource)),
          one.offset, size, FloatBits(one.*end, size * 8));
    }
  }
  return outputs;
}

void TryRoundings(const Case& test_case, const Expected& expected, Portability& found,
                  std::vector<std::string>& notes) {
  const bool holds = !FailedExpectation(test_case, expected.outputs);
  for (const auto end : {&Uncertainty::lowest, &Uncertainty::highest}) {
    if (holds == !FailedExpectation(test_case, RoundedTo(expected, end))) continue;
    notes.emplace_back(holds
                           ? "the expectations rely on one of the roundings that are allowed"
                           : "the expectations hold under another rounding, which is allowed too");
    found.assumes.insert(assumption::kRounding);
    found.decides_expectations = true;
    return;
  }
}

}  // namespace

Portability CheckPortability(const Case& test_case, const ReferenceOptions& options,
                             const Expected& expected) {
  Portability found;
  std::vector<std::string> notes;
  const bool is_size_free = std::ranges::any_of(test_case.pipelines(), [](const Pipeline& one) {
    return one.subgroup_sizing() != Pipeline::REQUIRED;
  });
  const bool is_large = !expected.samples.empty() || expected.work > kMostWork;
  if (expected.uses_subgroups && is_size_free && is_large) {
    notes.emplace_back("the case is too large to try at other subgroup sizes");
    found.assumes.insert(assumption::kSubgroupSize);
  } else if (expected.uses_subgroups && is_size_free) {
    TrySizes(test_case, options, expected, found, notes);
  }
  if (expected.samples.empty() && HasOutputs(expected) && HasExpectations(test_case)) {
    TryRoundings(test_case, expected, found, notes);
  }
  found.note = Join(notes, "; ");
  return found;
}

}  // namespace sieve
