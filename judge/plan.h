// The steps that take one case through one target, the implied ones included.

#ifndef JUDGE_PLAN_H_
#define JUDGE_PLAN_H_

#include <optional>
#include <vector>

#include "reference/reference.h"
#include "targets/target.h"

namespace sieve {

struct Step {
  enum class Purpose : uint8_t {
    // The target names it; or it is the reference, which ends any target that needs a back end.
    kNamed,
    // Compiles the case's own source, or applies its script's passes.
    kPreparation,
    // Gives the language that the next stage takes.
    kBridge,
    // Compiles the last step's text back to SPIR-V, so that the reference can judge that step.
    kReader,
  };

  Stage stage;
  Purpose purpose = Purpose::kNamed;
  // Whether it takes the modules' source, and not their SPIR-V.
  bool takes_text = false;
  // The step that made that text, unless it is the case's own.
  std::optional<size_t> translator;
  // The stage of the target that it serves.
  size_t place = 0;
  // Whether it stands in for the translator's reader, so that a failure may be either one's.
  bool replaces_reader = false;
};

struct Plan {
  std::vector<Step> steps;
  // The subgroups of the back end, and the precision of the loosest API on the way.
  ReferenceOptions reference;
};

// A pure function. The case's modules must be compiled. `device` is that of the target's driver, if
// it has one.
Plan MakePlan(const Case& test_case, const Target& target, const std::optional<DeviceInfo>& device);

}  // namespace sieve

#endif  // JUDGE_PLAN_H_
