// The register of devices: which there are, what they can do, and running a case on one. What it
// learns, it keeps for all threads.

#ifndef TARGETS_DEVICES_H_
#define TARGETS_DEVICES_H_

#include <string>
#include <vector>

#include "targets/workers.h"

namespace sieve {

struct DeviceList {
  std::vector<DeviceInfo> devices;
  // For each kind of back end that has no device: why, and what to do about it.
  std::vector<std::string> missing;
};

DeviceList ListDevices(Workers& workers);

// The error names the devices that there are.
Result<DeviceInfo> DescribeDevice(const Stage& back_end, Workers& workers);

// Whether the stage is a driver whose device is there, and is not software.
bool IsGpu(const Stage& stage, Workers& workers);

// Runs a case that passed CheckCase. Its modules must be valid. A driver that takes text needs a
// case from LowerForGl, and takes a module's source if its version is zero. With
// `only_compiles`, the pipelines are built, and there are no outputs.
StageResult RunOnDevice(const Stage& back_end, Case test_case, Workers& workers,
                        bool only_compiles = false);

// Of any stage, in one line. Empty if it has none to give.
std::string VersionOf(const Stage& stage, Workers& workers);

// Of any stage's release, or zero if its tool cannot tell.
uint32_t ReleaseYear(const Stage& stage, Workers& workers);

// Whether a release of that year is at least two years behind the pinned toolchain, so that its
// faults may long be fixed.
inline bool IsYearsOld(uint32_t year) { return year != 0 && year <= 2024; }

// The stage with its release_year, if what it takes may depend on that.
Stage Dated(Stage stage, Workers& workers);

}  // namespace sieve

#endif  // TARGETS_DEVICES_H_
