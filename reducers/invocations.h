#ifndef REDUCERS_INVOCATIONS_H_
#define REDUCERS_INVOCATIONS_H_

#include "reducers/draft.h"

namespace sieve::reducers {

// Makes the module's workgroups one invocation large, and its dispatches one workgroup.
void LeaveOneInvocation(const Survey& survey, Draft& draft);

}  // namespace sieve::reducers

#endif  // REDUCERS_INVOCATIONS_H_
