// Which features and extensions to enable.

#ifndef TARGETS_DRIVERS_VULKAN_NEEDS_H_
#define TARGETS_DRIVERS_VULKAN_NEEDS_H_

#include "cases/case.pb.h"
#include "targets/drivers/vulkan_features.h"

namespace sieve::vulkan {

// What the device has of the features that shaders often need and that change no result. They are
// always on, so that one logical device serves nearly all cases: NVIDIA's driver makes and destroys
// them in one process at a time, and can stall all others for seconds when it does.
Names CommonFeatures(const PhysicalDevice& device);

// Throws if the device lacks something.
Names NeedsOf(const Case& test_case, const PhysicalDevice& device);

}  // namespace sieve::vulkan

#endif  // TARGETS_DRIVERS_VULKAN_NEEDS_H_
