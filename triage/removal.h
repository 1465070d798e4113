// Edits the sites of a condition, above all to take it out of a case.

#ifndef TRIAGE_REMOVAL_H_
#define TRIAGE_REMOVAL_H_

#include <functional>
#include <span>

#include "cases/builder.h"
#include "triage/sites.h"

namespace sieve {

// Calls `edit` for each site that meets one of the conditions, the last first, with the builder at
// the site if that is in a block. The sites must be those of an equal case. Returns whether any
// call did.
bool EditSites(Case& edited, std::span<const Site> sites, std::span<const Condition> conditions,
               const std::function<bool(Builder&, Instruction&, const Site&)>& edit);

// An operation gives way to an operand or a constant, so the case may need repair. An oddity or a
// hint gives way to a plain form with the same meaning. In rare cases the result is not valid.
bool RemoveConditions(Case& edited, std::span<const Site> sites,
                      std::span<const Condition> conditions);

// Emits a true boolean, or a vector of them, that no compiler can work out.
Id OpaqueTrue(Builder& builder, uint8_t count);

}  // namespace sieve

#endif  // TRIAGE_REMOVAL_H_
