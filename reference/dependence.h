#ifndef REFERENCE_DEPENDENCE_H_
#define REFERENCE_DEPENDENCE_H_

#include <vector>

#include "cases/index.h"

namespace sieve::reference {

// By id: whether data from outside the invocation flows into it. A compiler may work out any other
// value, through variables, phis and calls. A variable counts as a whole, and branches do not
// count.
std::vector<bool> DependsOnInputs(const Index& index);

}  // namespace sieve::reference

#endif  // REFERENCE_DEPENDENCE_H_
