#ifndef CAMPAIGN_OPAQUE_CONSTANTS_H_
#define CAMPAIGN_OPAQUE_CONSTANTS_H_

#include "cases/case.pb.h"

namespace sieve {

// Makes each operation read its constant operands from variables, so that a GLSL front end cannot
// fold it. The module must be valid, and keeps its meaning. Returns whether any had only constants.
bool HideConstants(Module& module);

// The same for the arithmetic of OpSpecConstantOp, whose operands become specialization constants.
// Only Vulkan GLSL keeps those. Returns whether there was any.
bool SpecializeConstants(Module& module);

}  // namespace sieve

#endif  // CAMPAIGN_OPAQUE_CONSTANTS_H_
