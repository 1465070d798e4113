// The built-in compilers as plain functions, which run in the caller's process.

#ifndef TARGETS_COMPILERS_BUILT_IN_H_
#define TARGETS_COMPILERS_BUILT_IN_H_

#include <string>

#include "targets/worker.pb.h"

namespace sieve {

// Runs any built-in compiler, or gives its version or passes, as the request asks.
Response AnswerWithCompilers(const Request& request);

// Each takes a stage with complete flags (targets/flags.h). SPIR-V for a compiler must be valid.
StageResult RunGlslang(const Stage& stage, const Artifact& input);
StageResult RunSpirvCross(const Stage& stage, const Artifact& input);

std::string GlslangVersion();
std::string SpirvCrossVersion();

}  // namespace sieve

#endif  // TARGETS_COMPILERS_BUILT_IN_H_
