#ifndef ORACLES_FAMILIES_H_
#define ORACLES_FAMILIES_H_

#include <string_view>

namespace sieve {

// The name that operations share where compilers handle them in one place: "integer min or max" for
// "SMin". All of OpSpecConstantOp share one, and so do decorations. Any other name stays as it is.
std::string_view FamilyName(std::string_view operation);

}  // namespace sieve

#endif  // ORACLES_FAMILIES_H_
