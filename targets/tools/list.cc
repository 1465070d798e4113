#include "targets/tools/list.h"

namespace sieve {

// Each line names a function, in a file of this folder, that gives the tool.
#define SIEVE_TOOLS(TOOL) \
  TOOL(Reference)         \
  TOOL(SpirvOpt)          \
  TOOL(SpirvCross)        \
  TOOL(Glslang)           \
  TOOL(GlslangHlsl)       \
  TOOL(Tint)              \
  TOOL(SpirvVal)          \
  TOOL(SpirvAs)           \
  TOOL(Zig)               \
  TOOL(Vulkan)            \
  TOOL(Gl)                \
  TOOL(Gles)              \
  TOOL(Recorded)          \
  TOOL(AnyProgram)

namespace tools {
#define SIEVE_DECLARE(name) const Tool& name();
SIEVE_TOOLS(SIEVE_DECLARE)
}  // namespace tools

std::vector<const Tool*> ListedTools() {
#define SIEVE_ADDRESS(name) &tools::name(),
  return {SIEVE_TOOLS(SIEVE_ADDRESS)};
}

}  // namespace sieve
