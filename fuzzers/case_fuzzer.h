// What the libFuzzer targets whose input is a binary Case have in common.

#ifndef FUZZERS_CASE_FUZZER_H_
#define FUZZERS_CASE_FUZZER_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "cases/random.h"
#include "fuzzers/findings.h"
#include "judge/subject.h"
#include "mutators/make_case.h"
#include "oracles/trigger.h"

namespace sieve {

// What sets one such target apart.
struct FuzzerPlan {
  // What judges an input that names no target of this kind.
  std::string target;
  // Whether inputs may run no passes but that target's.
  bool keeps_to_passes = false;
  // These must answer in this process. A call that passes their compiler_seconds is cut short
  // wherever it is, so that must leave time for what a library sets up under a lock.
  WorkerOptions workers;
  Profile profile;
  // May change a valid mutant further, and need not leave it valid.
  void (*vary)(Case& mutant, Random& random) = nullptr;
  // A further oracle, for an input on which the target gave no finding.
  std::optional<FuzzerFinding> (*check)(Subject& subject, Workers& workers) = nullptr;
};

// Each target's own file defines this.
FuzzerPlan PlanFuzzer();

class CaseFuzzer {
 public:
  // With `is_target_fixed`, the plan's target judges every input, whatever that names.
  explicit CaseFuzzer(FuzzerPlan plan, bool is_target_fixed = false);

  struct Tested {
    // Whether the input may join the corpus.
    bool is_keepable = false;
    std::optional<FuzzerFinding> finding;
    // Isolated. A finding of the plan's own check has none.
    std::optional<Fault> fault;
    // As FeaturesOf gives them.
    std::vector<uint64_t> features;
  };
  // A fault that `is_known` accepts is not isolated, and gives no finding.
  using FaultFilter = std::function<bool(const Fault&)>;
  Tested Test(std::string_view input, const FaultFilter& is_known = {});
  // Tests a case with whatever flags it names, if they are for the plan's tool.
  Tested Replay(Case test_case);

  // These take any bytes, and depend only on their arguments and on what is avoided. The result is
  // a case of at most `limit` bytes, or else empty. An input that is itself longer is shrunk and
  // not changed otherwise.
  std::string Mutate(std::string_view input, size_t limit, uint64_t seed);
  std::string CrossOver(std::string_view input, std::string_view other, size_t limit,
                        uint64_t seed);

  // No later mutant holds the trigger, if it has an operation or an oddity.
  void Avoid(const Trigger& trigger);

  // Says so if the plan's target has flags that its tool does not take.
  Result<> CheckTarget();
  // Of the tool under test.
  std::string Version() { return workers_.Version(default_target_.stages[0]); }
  Workers& workers() { return workers_; }

 private:
  std::optional<Target> NamedTarget(const Case& test_case) const;
  Target TargetOf(const Case& test_case) const;
  void DropOtherPasses(Stage& stage) const;
  Tested TestOn(Subject& subject, const Target& target, const FaultFilter& is_known = {});
  bool IsValid(const Case& test_case);
  std::optional<Case> DecodeValid(std::string_view input);
  std::string Generate(size_t limit, Random& random);
  std::string Finish(MadeCase mutant, const Target& target, size_t limit, Random& random);
  Target DrawTarget(Random& random);
  Target VaryTarget(Target target, Random& random);

  FuzzerPlan plan_;
  bool is_target_fixed_;
  Target default_target_;
  Workers workers_;
  std::vector<Trigger> avoided_;
  // The last mutant, which libFuzzer tests next. It is valid, and the reference has run it.
  std::string last_bytes_;
  std::optional<Subject> last_subject_;
  // By an input's hash. Mutators need a valid case, and most have just been validated by Test.
  std::unordered_map<size_t, bool> validity_;
};

}  // namespace sieve

#endif  // FUZZERS_CASE_FUZZER_H_
