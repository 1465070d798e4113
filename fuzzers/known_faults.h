// The faults that do not end a libFuzzer target's run. Each is known by a small case that shows it,
// so it is muted only for as long as the library that was linked still fails on that case.

#ifndef FUZZERS_KNOWN_FAULTS_H_
#define FUZZERS_KNOWN_FAULTS_H_

#include <functional>
#include <optional>
#include <set>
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

  // The name of a known fault that this one, which need not be isolated, is most likely to be: it
  // runs that fault's pass, and has its message or holds its trigger. This runs nothing, and so
  // goes only by the faults that the calls below have tried. Unless `is_hurried`, a trigger must
  // have an operation or an oddity, and be held exactly.
  std::optional<std::string> FindAtSight(const Fault& fault, bool is_hurried);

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
  // The second tries the known triggers, and then reduces the input. A hang is not reduced, since
  // each run takes the whole allowance, but the fuzzer is told to avoid the known ones.
  Identified Identify(Case input, CaseFuzzer::Tested tested);

 private:
  struct Entry {
    std::string name;
    // As Test gives it.
    std::string signature;
    std::optional<Fault> fault;
    Fingerprint fingerprint;
    // Whether that has the trigger, which takes some tens of runs to find.
    bool is_diagnosed = false;
  };

  // Not all at once: without ASan, another pass's crash might spoil the heap.
  void RunAddedIf(const std::function<bool(const Case&)>& is_wanted);
  // Those of the finding's pass.
  void RunAdded(const CaseFuzzer::Tested& finding);
  // Each is diagnosed. Crashes are left out.
  std::vector<const Entry*> EntriesIf(const std::function<bool(const Fault&)>& is_wanted);
  // The entries whose fault is in the same pass.
  std::vector<const Entry*> EntriesLike(const Fault& fault);
  std::set<std::string> PassesOf(const Stage& stage);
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
