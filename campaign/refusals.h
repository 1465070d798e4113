// Learns what a program does not take, from the cases that did not get through it. The lessons
// depend only on the order of the notes, so a campaign replays.

#ifndef CAMPAIGN_REFUSALS_H_
#define CAMPAIGN_REFUSALS_H_

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cases/random.h"
#include "mutators/profile.h"
#include "oracles/verdict.h"
#include "targets/target.h"
#include "targets/traits.h"

namespace sieve {

// How a case fared on the target that it was made for.
struct Fate {
  std::string target;
  Traits traits;
  bool got_through = false;
};

// Nothing for a target without a program, since built-in tools declare all that they lack.
std::optional<Fate> FateOf(const Case& made, const std::string& name, const Target& target,
                           Verdict verdict);

// The traits to avoid, by target.
using Lessons = std::map<std::string, Traits>;

// The profile without those. Now and then it is left whole, so that a wrong lesson is unlearnt.
Profile Heeding(Profile profile, const Lessons& lessons, const std::string& target, Random& random);

class Refusals {
 public:
  void Note(const Fate& fate);
  Lessons Conclude() const;

 private:
  struct Sample {
    // Places in Record::names.
    std::vector<uint32_t> traits;
    bool got_through;
  };
  struct Record {
    std::map<Trait, uint32_t> places;
    std::vector<Trait> names;
    // Of the latest cases.
    std::deque<Sample> samples;
  };

  static Traits Explain(const Record& record);

  std::map<std::string, Record> records_;
};

}  // namespace sieve

#endif  // CAMPAIGN_REFUSALS_H_
