// What judging one case on one target gives.

#ifndef JUDGE_TRIAL_H_
#define JUDGE_TRIAL_H_

#include <optional>
#include <string>
#include <vector>

#include "oracles/verdict.h"
#include "targets/target.h"

namespace sieve {

// A stage that is held to account, and all that shows why.
struct Fault {
  Judgement judgement;
  // Where it showed. The target's flags are chosen.
  Case test_case;
  Target target;

  Stage blamed;
  // The stages that show it on `last_good`; any others do not matter.
  Target culprits;
  // The case as the last stage that was right left it, if that is not as it began.
  std::optional<Case> last_good;
  // Whether it lies in compiling the case's own source, which is then what has to be kept.
  bool is_in_source = false;
  // What the blamed stage took and gave, and the values that came of it.
  Artifact input;
  Artifact output;
  std::optional<Outputs> outputs;

  // As in Fingerprint.
  std::string cause;
  // What the proof lacks. Empty if the fault is proven.
  std::string unproven;
  // Of a wrong value: an id of the output that holds one or is undefined, or zero.
  uint32_t wrong_id = 0;
  // Of a validator: it refuses what it should accept, and not the other way round.
  bool refuses_valid = false;
  // As in StageResult.
  bool lost_device = false;
  // Whether it has been seen a second time, with the usual allowance of time.
  bool is_confirmed = false;
  // Each showing holds up all users of a GPU: the device is lost, or the kernel runs for long.
  bool stalls_gpu = false;
};

struct Trial : Judgement {
  // Whether the reference followed the case to its end, with every check on.
  bool is_complete = false;
  // Unset if the script has none, or they could not be tried.
  std::optional<bool> expectations_held;
  // The target itself is wrong, by its flags or its device. The detail says how.
  bool is_misuse = false;
  // What the back end gave, or else what the reference makes of the last module.
  std::optional<Outputs> outputs;
  // The stages whose output differed from their input.
  std::vector<Stage> changed_by;
  // Set exactly if IsBlamed(verdict).
  std::optional<Fault> fault;
};

}  // namespace sieve

#endif  // JUDGE_TRIAL_H_
