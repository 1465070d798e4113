// Which workgroups stand for a dispatch that is too large to run whole.

#ifndef REFERENCE_WORKGROUP_SAMPLE_H_
#define REFERENCE_WORKGROUP_SAMPLE_H_

#include <span>
#include <vector>

#include "reference/machine.h"

namespace sieve::reference {

// The numbers of so many workgroups, or of all if there are fewer. A longer list starts with the
// shorter: the first, the last, a seeded one, the other corners; then three from the edges for each
// one from anywhere, spread evenly.
std::vector<uint32_t> SampleOrder(const std::array<uint32_t, 3>& grid, uint64_t length);

// Whether the current dispatch may be sampled: no workgroup's result may depend on another's.
bool MaySample(const World& world, const Program& program);

// How many workgroups the options ask of the current dispatch, if they do.
std::optional<uint32_t> GivenSampleSize(const World& world);

// The current dispatch's share of what is left of a limit.
uint64_t ShareOf(uint64_t left, const World& world);

// For when only these workgroups have run.
void RecordSample(World& world, const Program& program, std::span<const uint32_t> run,
                  uint32_t all);

// Says that a difference from the samples proves nothing.
Problem ProblemOfSamples(std::span<const WorkgroupSample> samples);

}  // namespace sieve::reference

#endif  // REFERENCE_WORKGROUP_SAMPLE_H_
