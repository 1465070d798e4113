// How to show a fault with stock tools.

#ifndef TRIAGE_RECIPE_H_
#define TRIAGE_RECIPE_H_

#include "judge/trial.h"
#include "reports/bundle.h"
#include "targets/workers.h"

namespace sieve {

Recipe RecipeOf(const Fault& fault, Workers& workers);

// The fault's target, with another program for the blamed stage; with none, the built-in one.
Target WithProgram(const Fault& fault, const std::string& program);

}  // namespace sieve

#endif  // TRIAGE_RECIPE_H_
