// What the back ends that run on a device have in common.

#ifndef TARGETS_TOOLS_DRIVER_H_
#define TARGETS_TOOLS_DRIVER_H_

#include "targets/tool.h"

namespace sieve::tools {

class DriverTool : public Tool {
 public:
  using Tool::Tool;

  uint32_t ReleaseYear(std::string_view said) const override;

  // A case cannot hold what some modules need, so a driver would read garbage.
  Reason WhyUnsupported(const Stage& stage, const Case& input, const Module& module) const override;
};

}  // namespace sieve::tools

#endif  // TARGETS_TOOLS_DRIVER_H_
