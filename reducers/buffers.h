// A module's buffers, and what is bound to them.

#ifndef REDUCERS_BUFFERS_H_
#define REDUCERS_BUFFERS_H_

#include "reducers/survey.h"

namespace sieve::reducers {

// Of a storage or uniform buffer, in the first pipeline that runs the module. Else null.
const Binding* BindingOf(const Survey& survey, Id variable);

// Whether the variable is the plainest kind of storage buffer: nothing but unsigned words.
bool IsWordBuffer(const Index& index, Id variable);

}  // namespace sieve::reducers

#endif  // REDUCERS_BUFFERS_H_
