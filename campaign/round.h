// One case of a campaign: made, and judged on every target.

#ifndef CAMPAIGN_ROUND_H_
#define CAMPAIGN_ROUND_H_

#include <span>
#include <string>
#include <vector>

#include "campaign/schedule.h"
#include "campaign/steering.h"
#include "judge/subject.h"
#include "mutators/profile.h"

namespace sieve {

struct NamedTarget {
  // As the user wrote it.
  std::string name;
  Target target;
  // For a slow one that the user did not ask for: it gets only the cases that are made for it.
  bool takes_only_own_cases = false;
};

// How all the targets read their input, if they read it alike.
SourceOptions CommonSourceOptions(std::span<const NamedTarget> targets);

// What to generate for the target.
Result<Profile> ProfileFor(const Target& target, Workers& workers);

struct Round {
  Feedback feedback;
  // With the name of the target.
  std::vector<std::pair<std::string, Fault>> faults;
  std::vector<Exposure> exposures;
  // Whether the case or its flags were changed, or drawn again, to avoid a hazard.
  bool is_steered = false;
  // Of CPU time.
  double making_seconds = 0;
};

// The case suits one of the profiles. The error says how a target is misused.
Result<Round> PlayRound(uint64_t seed, uint64_t stream, const Assignment& assignment,
                        std::span<const Profile> profiles, std::span<const NamedTarget> targets,
                        const std::vector<Hazard>& known, Steering& steering, Workers& workers);

}  // namespace sieve

#endif  // CAMPAIGN_ROUND_H_
