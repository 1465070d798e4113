// What the programs of SPIRV-Tools have in common.

#ifndef TARGETS_TOOLS_SPIRV_TOOLS_H_
#define TARGETS_TOOLS_SPIRV_TOOLS_H_

#include "targets/tool.h"

namespace sieve::tools {

class SpirvToolsProgram : public Tool {
 public:
  using Tool::Tool;

  Flags InputFlags(const Stage& stage) const override;
  uint32_t ReleaseYear(std::string_view said) const override;
  StageResult::Status ReadRefusal(const Stage& stage, std::string_view printed) const override;
  bool IsTooOld(const Stage& given, std::string_view printed) const override;
  const Rewrites& rewrites() const override;

 protected:
  // The value of --target-env that suits the input.
  static std::string TargetEnvironment(const Artifact& input);
  // Every layout feature that the Vulkan back end enables.
  static void AddLayoutFlags(Stage& stage, const Artifact& input);
};

// Whether a program that is built on SPIRV-Tools met something that came after its release.
bool IsNewerThanSpirvTools(std::string_view printed);

}  // namespace sieve::tools

#endif  // TARGETS_TOOLS_SPIRV_TOOLS_H_
