// The faults that do not end a libFuzzer target's run. Each is known by a small case that shows it,
// so it is muted only for as long as the library that was linked still fails on that case.

#ifndef FUZZERS_KNOWN_FAULTS_H_
#define FUZZERS_KNOWN_FAULTS_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fuzzers/case_fuzzer.h"
#include "oracles/fingerprint.h"

namespace sieve {

class KnownFaults {
 public:
  // The fuzzer must outlive this.
  explicit KnownFaults(CaseFuzzer& fuzzer) : fuzzer_(fuzzer) {}

  // The case names its target. It is not run until there is a finding to compare it with.
  void Add(std::string name, Case reproducer);

  // These take a result of Test that has a finding. The first gives the name of a known fault with
  // the same message or place of crash, and runs nothing more.
  std::optional<std::string> FindByMessage(const CaseFuzzer::Tested& tested);

  struct Identified {
    // That of the known fault which the finding is.
    std::optional<std::string> name;
    // Otherwise: the finding with the signature of its own cause, and its smallest case.
    FuzzerFinding finding;
    Case reduced;
  };
  // The second tries the known triggers, and then reduces the input.
  Identified Identify(Case input, CaseFuzzer::Tested tested);

 private:
  struct Entry {
    std::string name;
    // As Test gives it.
    std::string signature;
    std::optional<Fault> fault;
    // With the trigger, which takes some tens of runs to find.
    std::optional<Fingerprint> fingerprint;
  };

  // Not all at once: without ASan, another pass's crash might spoil the heap.
  void RunAddedIf(const std::function<bool(const Case&)>& is_wanted);
  // Those of the finding's pass.
  void RunAdded(const CaseFuzzer::Tested& finding);
  // Each with its fingerprint. Crashes have none.
  std::vector<const Entry*> EntriesIf(const std::function<bool(const Fault&)>& is_wanted);
  // The entries whose fault is in the same pass.
  std::vector<const Entry*> EntriesLike(const Fault& fault);
  const Entry* FindInOtherPasses(const Fingerprint& own);
  // Takes the known triggers out of the fault's case, until it passes or holds none.
  const Entry* FindByTrigger(Fault& fault);

  CaseFuzzer& fuzzer_;
  std::vector<std::pair<std::string, Case>> added_;
  // Those that still fail.
  std::vector<Entry> entries_;
};

}  // namespace sieve

#endif  // FUZZERS_KNOWN_FAULTS_H_
