// Equivalent cases for stages that know less than Vulkan. Resources and commands stay as they are,
// and so do the reference's outputs. Modules must be compiled and valid, and lose their source.

#ifndef TARGETS_GL_LOWERING_H_
#define TARGETS_GL_LOWERING_H_

#include "cases/case.pb.h"
#include "cases/result.h"

namespace sieve {

// For any stage that goes through GLSL: each module has one entry point, named "main", and is used
// by a pipeline.
Result<Case> SplitEntryPoints(const Case& test_case);

// Beyond SplitEntryPoints, each pipeline's specializations become its module's defaults.
Result<Case> BakeSpecializations(const Case& test_case);

// Push constants become a storage buffer, at a binding of set 0 that is free.
Case WithPushConstantsInBuffers(Case test_case);

// For GLSL without Vulkan semantics, and for GL's own SPIR-V path. Beyond SplitEntryPoints,
// specializations become defaults, push constants become a storage buffer, and bindings are in set
// 0 and unique across kinds; an array takes one number for each element. The error says what GL
// cannot express.
Result<Case> LowerForGl(const Case& test_case);

// Rewrites a lowered module as SPIR-V 1.0, which is all that GL_ARB_gl_spirv promises to take. The
// result is invalid if the module needs its later version.
void LowerToFirstVersion(Module& module);

}  // namespace sieve

#endif  // TARGETS_GL_LOWERING_H_
