// What AmberScript needs of a case before it can be written down.

#ifndef FORMATS_AMBER_FORM_H_
#define FORMATS_AMBER_FORM_H_

#include <set>
#include <string>

#include "cases/case.pb.h"
#include "cases/result.h"

namespace sieve::formats {

// An equivalent case that has no Write, no specialization beyond 32 bits, and unique plain names.
// Each resource's element_type is the one that loses least of its expectations, and fits its bits.
Result<Case> ToAmberForm(const Case& original);

// The DEVICE_FEATURE, DEVICE_PROPERTY and DEVICE_EXTENSION lines. Amber enables nothing unasked,
// so they include what the modules' capabilities imply.
std::set<std::string> AmberRequirements(const Case& written);

}  // namespace sieve::formats

#endif  // FORMATS_AMBER_FORM_H_
