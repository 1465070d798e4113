// SPIRV-Tools as plain functions, which run in the caller's process.

#ifndef TARGETS_COMPILERS_SPIRV_TOOLS_H_
#define TARGETS_COMPILERS_SPIRV_TOOLS_H_

#include <string>

#include "cases/result.h"
#include "targets/worker.pb.h"

namespace sieve {

// For spirv-opt, spirv-val and the assembler. Any other stage is MISUSED.
Response AnswerWithSpirvTools(const Request& request);

// What `spirv-dis --raw-id` prints.
Result<std::string> RunDisassembler(const Artifact& spirv);

}  // namespace sieve

#endif  // TARGETS_COMPILERS_SPIRV_TOOLS_H_
