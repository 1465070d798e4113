// Samples and gathers.
//
// Vulkan fixes the texel that a nearest filter takes, unless the coordinate lies within a device's
// precision of an edge. It states no precision for the arithmetic of a linear filter, so a blend
// has only likely bounds.

#ifndef REFERENCE_SAMPLING_H_
#define REFERENCE_SAMPLING_H_

#include <functional>

#include "reference/evaluate.h"
#include "reference/texels.h"

namespace sieve::reference {

// These take an offset that ImageView::Locate gave.
struct TexelReader {
  std::function<Texel(uint64_t offset)> texel;
  // As SharedStep gives it.
  std::function<double(uint64_t offset)> shared_step;
};

// Evaluates OpImageSampleExplicitLod, its projective form, or OpImageGather.
Texel Sample(const Evaluation& evaluation, const ImageView& view, const Sampler& sampler,
             const TexelReader& read);

}  // namespace sieve::reference

#endif  // REFERENCE_SAMPLING_H_
