#ifndef MUTATORS_PROFILE_H_
#define MUTATORS_PROFILE_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cases/instruction.h"
#include "reference/reference.h"

namespace sieve {

// A cooperative matrix product: m by k, times k by n.
struct MatrixShape {
  uint32_t m;
  uint32_t n;
  uint32_t k;
  ScalarType a;
  ScalarType b;
  // Of the addend and the result.
  ScalarType accumulator;
  bool saturates = false;
};

// What the targets support. Generation and mutation add nothing beyond it; what a seed already
// has, it keeps.
struct Profile {
  // SPIR-V capabilities. Without a value, all.
  std::optional<std::set<uint32_t>> capabilities;
  // Keep to what SPIRV-Cross can put into GLSL.
  bool glsl_expressible = false;
  // A driver has a high cost for each pipeline, and faults of its own in divergent code, narrow
  // types and register allocation, so it gets larger cases with more invocations.
  bool ends_in_driver = false;
  uint32_t max_spirv_version = SpirvVersion(6);
  ReferenceOptions reference;
  // The size to aim at. With zero, each case draws its own.
  uint32_t instructions = 0;
  // Whether the drivers have VK_KHR_shader_maximal_reconvergence.
  bool has_maximal_reconvergence = false;
  // Vulkan's features, where a capability does not tell enough. Without a value, all.
  std::optional<std::set<std::string>> features;
  // Without any, there are no cooperative matrices.
  std::vector<MatrixShape> matrix_shapes;
  // Codes of the operation table that are never drawn, though a guard or a loop may still need one.
  std::set<uint32_t> avoided_operations;
  // Whether the targets take a case. One that they do not is drawn again, a limited number of
  // times.
  std::function<bool(const Case&)> fits;
  // Whether the GLSL may use any extension for which there is a capability.
  bool glsl_is_recent = false;
  // How many cases in a hundred are GLSL programs (programs/), and the APIs that those are for.
  uint32_t program_percent = 0;
  std::vector<Api> program_apis = {VULKAN};

  bool ReconvergesMaximally() const {
    return !glsl_expressible && (!capabilities || has_maximal_reconvergence);
  }
  bool KeepsToPlainGlsl() const { return glsl_expressible && !glsl_is_recent; }
  bool Fits(const Case& made) const { return !fits || fits(made); }
  bool HasFeature(const std::string& name) const { return !features || features->contains(name); }
  bool Allows(uint32_t capability) const {
    return !capabilities || capabilities->contains(capability);
  }
};

}  // namespace sieve

#endif  // MUTATORS_PROFILE_H_
