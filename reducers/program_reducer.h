// Shrinks a case that holds a program as its tree, so that the result is a short shader.

#ifndef REDUCERS_PROGRAM_REDUCER_H_
#define REDUCERS_PROGRAM_REDUCER_H_

#include <optional>

#include "reducers/reduce.h"

namespace sieve::reducers {

// As Reduce, with one job. A program that is defined stays so, whatever the options say. Nothing if
// the case holds no program.
std::optional<Case> ReduceProgram(const Case& start, const CasePredicate& still_fails,
                                  const ReduceOptions& options);

}  // namespace sieve::reducers

#endif  // REDUCERS_PROGRAM_REDUCER_H_
