#ifndef CAMPAIGN_RULING_H_
#define CAMPAIGN_RULING_H_

#include <optional>
#include <string>
#include <vector>

#include "oracles/signature.h"
#include "oracles/verdict.h"
#include "targets/target.h"

namespace sieve {

// What became of one case on one target.
struct Ruling : Judgement {
  // The target itself is wrong, by its flags or its device. The detail says how.
  bool is_misuse = false;
  // What the back end gave, if it ran.
  std::optional<Outputs> outputs;
  // The stages whose output differed from their input.
  std::vector<Stage> changed_by;

  // The rest is set only for findings.
  Stage blamed;
  // The stages that show the fault on `last_good`; any later ones do not matter.
  Target culprits;
  // The case as the last stage that was right left it, if that is not as it began.
  std::optional<Case> last_good;
  // What the blamed stage took and gave.
  Artifact input;
  Artifact output;
  // As in Symptom.
  std::string message;
  std::vector<std::string> frames;
  // Of a wrong result: an id of the output that holds a wrong value or is undefined, or zero.
  uint32_t wrong_id = 0;
};

inline Ruling MakeRuling(Judgement judgement) { return {std::move(judgement)}; }

// For a stage that did not succeed.
Ruling RulingOf(const Stage& stage, const StageResult& result, const Artifact& input = {});

// Blames a stage for a finding.
Ruling Blame(const Stage& stage, const Judgement& judgement, std::string message,
             const Artifact& input = {}, const Artifact& output = {});

}  // namespace sieve

#endif  // CAMPAIGN_RULING_H_
