// Compiles a case's pipelines on a Vulkan device, and runs its commands.

#ifndef TARGETS_DRIVERS_VULKAN_RUN_H_
#define TARGETS_DRIVERS_VULKAN_RUN_H_

#include "cases/case.pb.h"
#include "targets/drivers/vulkan_device.h"

namespace sieve::vulkan {

// The device must have the case's needs enabled.
Outputs RunOn(Device& device, const Case& test_case, bool only_compiles);

}  // namespace sieve::vulkan

#endif  // TARGETS_DRIVERS_VULKAN_RUN_H_
