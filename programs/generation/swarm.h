// The part of the language that one program draws on. Leaving most of it out each time makes the
// rest meet more often, and keeps one common fault from hiding all others.

#ifndef PROGRAMS_GENERATION_SWARM_H_
#define PROGRAMS_GENERATION_SWARM_H_

#include <bitset>
#include <functional>
#include <vector>

#include "cases/random.h"
#include "programs/operators.h"

namespace sieve::programs {

enum class Feature : uint8_t {
  kVectors,
  kMatrices,
  kArrays,
  kStructs,
  kLongArrays,
  // Indices and swizzles of what is no variable, a swizzle included.
  kPartsOfValues,
  kExtremeValues,
  kConstants,
  kSpecialization,
  kConversions,
  kEffects,
  kFunctions,
  kOverloads,
  kBranches,
  kLoops,
  kSwitches,
  kHiding,
  kMediump,
  kLayouts,
  kSharedMemory,
  kCount,
};

// Whether the targets have a SPIR-V capability.
using CapabilityCheck = std::function<bool(uint32_t capability)>;

struct Swarm {
  std::bitset<static_cast<size_t>(Feature::kCount)> features;
  // Some stand several times.
  std::vector<Type> scalars;
  std::vector<const Operator*> operators;
  std::vector<Style::Spelling> spellings;
  uint32_t percent_respelled = 0;
  int depth = 0;

  bool Has(Feature feature) const { return features[static_cast<size_t>(feature)]; }
};

// For a program whose dialect is set.
Swarm DrawSwarm(Random& random, const Program& program, const CapabilityCheck& allows);

// Gives some nodes one of the swarm's spellings that suits them.
void Respell(Program& program, Random& random, const Swarm& swarm);

}  // namespace sieve::programs

#endif  // PROGRAMS_GENERATION_SWARM_H_
