// The built-in compilers as plain functions, which run in the caller's process.

#ifndef TARGETS_COMPILERS_BUILT_IN_H_
#define TARGETS_COMPILERS_BUILT_IN_H_

#include <string>
#include <vector>

#include "cases/result.h"
#include "targets/worker.pb.h"

namespace sieve {

// Each takes a stage with complete flags (targets/flags.h). SPIR-V for a compiler must be valid.
StageResult RunSpirvOpt(const Stage& stage, const Artifact& input);
StageResult RunSpirvVal(const Stage& stage, const Artifact& input);
StageResult RunAssembler(const Stage& stage, const Artifact& input);
StageResult RunGlslang(const Stage& stage, const Artifact& input);
StageResult RunSpirvCross(const Stage& stage, const Artifact& input);

// The passes that a spirv-opt stage runs, as the library names them.
Result<std::vector<std::string>> SpirvOptPassNames(const Stage& stage);

std::string SpirvToolsVersion();
std::string GlslangVersion();
std::string SpirvCrossVersion();

}  // namespace sieve

#endif  // TARGETS_COMPILERS_BUILT_IN_H_
