// Runs changed copies of a failing case, to see what its fault depends on.

#ifndef TRIAGE_EXPERIMENT_H_
#define TRIAGE_EXPERIMENT_H_

#include <optional>

#include "judge/trial.h"
#include "targets/workers.h"
#include "triage/sites.h"

namespace sieve {

class Experiment {
 public:
  struct Outcome {
    enum class Kind : uint8_t {
      // The copy is not valid or not defined, or there was nothing to change.
      kUnknown,
      kPasses,
      kFailsAlike,
      kFailsOtherwise,
    };
    Kind kind = Kind::kUnknown;
    std::optional<Fault> fault;

    bool Passes() const { return kind == Kind::kPasses; }
    bool FailsAlike() const { return kind == Kind::kFailsAlike; }
  };

  // The fault must be isolated. It and the workers must outlive this.
  Experiment(const Fault& fault, Workers& workers);

  // False for a fault in compiling source text or in judging validity, and for a case whose right
  // results the reference does not know. Every outcome is unknown then.
  bool IsPossible() const { return is_possible_; }
  const Fault& fault() const { return fault_; }
  // Compiled, and without expectations. It has no sites unless it is valid.
  const Case& test_case() const { return test_case_; }
  const std::vector<Site>& sites() const { return sites_; }
  // How often the target has run.
  uint64_t runs() const { return runs_; }

  // From here on, a copy that passes is run a few more times if the case itself sometimes passes.
  void AllowForChance();

  Outcome Try(Case changed);
  // Takes the conditions out, and repairs what is left.
  Outcome Without(std::span<const Condition> conditions);

 private:
  Outcome Run(Case changed, bool repairs);

  const Fault& fault_;
  std::optional<Workers> impatient_;
  Workers* workers_;
  Case test_case_;
  std::vector<Site> sites_;
  ReferenceOptions reference_;
  bool is_possible_ = false;
  bool has_outputs_ = false;
  bool is_conclusive_ = false;
  int tries_ = 1;
  uint64_t runs_ = 0;
};

// Whether the trial has the fault's verdict, tool and cause.
bool FailsAlike(const Trial& trial, const Fault& fault);

}  // namespace sieve

#endif  // TRIAGE_EXPERIMENT_H_
