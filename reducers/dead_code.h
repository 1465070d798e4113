#ifndef REDUCERS_DEAD_CODE_H_
#define REDUCERS_DEAD_CODE_H_

#include "cases/case.pb.h"

namespace sieve {

// Of the blocks that no branch leads to, only the stubs that merge instructions need stay.
Case WithoutDeadCode(const Case& test_case, int module);

}  // namespace sieve

#endif  // REDUCERS_DEAD_CODE_H_
