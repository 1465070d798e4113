#ifndef REFERENCE_SOURCE_LINES_H_
#define REFERENCE_SOURCE_LINES_H_

#include <string>

#include "cases/case.pb.h"

namespace sieve::reference {

// The line that an instruction of the module was compiled from. Empty without the OpLine and the
// OpSource that a compiler's -g adds.
std::string SourceLineOf(const Module& module, const Instruction& instruction);

}  // namespace sieve::reference

#endif  // REFERENCE_SOURCE_LINES_H_
