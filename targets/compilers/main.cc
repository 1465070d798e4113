// sieve-compiler-worker: runs the built-in compilers for spirv-sieve.

#include "cases/text.h"
#include "targets/compilers/built_in.h"
#include "targets/diagnosis.h"
#include "targets/process/channel.h"

namespace sieve {
namespace {

struct Tool {
  StageResult (*run)(const Stage&, const Artifact&);
  std::string (*version)();
};

Tool ToolFor(Stage::Kind kind) {
  switch (kind) {
    case Stage::SPIRV_OPT:
      return {RunSpirvOpt, SpirvToolsVersion};
    case Stage::SPIRV_VAL:
      return {RunSpirvVal, SpirvToolsVersion};
    case Stage::ASSEMBLER:
      return {RunAssembler, SpirvToolsVersion};
    case Stage::GLSLANG:
      return {RunGlslang, GlslangVersion};
    default:
      Check(kind == Stage::SPIRV_CROSS, "the stage is a built-in compiler");
      return {RunSpirvCross, SpirvCrossVersion};
  }
}

StageResult Perform(const Request& request) {
  const Tool tool = ToolFor(request.stage().kind());
  if (request.version()) return MakeResult(StageResult::OK, tool.version());
  if (!request.pass_names()) return tool.run(request.stage(), request.input());
  const Result<std::vector<std::string>> names = SpirvOptPassNames(request.stage());
  return names ? MakeResult(StageResult::OK, Join(*names, "\n"))
               : MakeResult(StageResult::MISUSED, names.error());
}

Response Answer(const Request& request) {
  Response response;
  *response.mutable_result() = Perform(request);
  return response;
}

}  // namespace
}  // namespace sieve

int main() { return sieve::ServeRequests(sieve::Answer); }
