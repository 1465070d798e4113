// Making cases fit the tools that they are made for.

#ifndef CAMPAIGN_FITTING_H_
#define CAMPAIGN_FITTING_H_

#include "judge/plan.h"
#include "mutators/profile.h"
#include "targets/traits.h"
#include "targets/workers.h"

namespace sieve {

// Leaves in the profile only what the intake takes.
void Narrow(Profile& profile, const Intake& intake);

// The same for what each stage of the plan declares.
void FitToStages(Profile& profile, const Plan& plan, Workers& workers);

}  // namespace sieve

#endif  // CAMPAIGN_FITTING_H_
