// Small cases that tell what a device's description does not.

#ifndef TARGETS_DEVICE_PROBES_H_
#define TARGETS_DEVICE_PROBES_H_

#include "targets/workers.h"

namespace sieve {

// As DeviceInfo::subgroups_are_known.
bool SubgroupsAreKnown(const DeviceInfo& device, Workers& workers);

// Whether it takes a dispatch and then stores nothing, as one behind Mesa's drm-shim does.
bool ExecutesNothing(const DeviceInfo& device, Workers& workers);

}  // namespace sieve

#endif  // TARGETS_DEVICE_PROBES_H_
