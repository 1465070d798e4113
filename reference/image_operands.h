// Where an image instruction's optional operands stand.

#ifndef REFERENCE_IMAGE_OPERANDS_H_
#define REFERENCE_IMAGE_OPERANDS_H_

#include <optional>

#include "reference/step.h"

namespace sieve::reference {

// Places among a step's operands. Zero for one that is absent.
struct ImageOperands {
  explicit ImageOperands(const Step& step) {
    if (step.code == spv::OpImageTexelPointer) {
      sample = 2;
      return;
    }
    const uint32_t mask = step.words.empty() ? 0 : step.words[0];
    size_t next = step.code == spv::OpImageWrite || step.code == spv::OpImageGather ? 3 : 2;
    const auto take = [&](uint32_t bits, size_t count = 1) {
      return (mask & bits) != 0 ? std::exchange(next, next + count) : 0;
    };
    bias = take(spv::ImageOperandsBiasMask);
    level = take(spv::ImageOperandsLodMask);
    gradients = take(spv::ImageOperandsGradMask, 2);
    offset = take(spv::ImageOperandsConstOffsetMask | spv::ImageOperandsOffsetMask);
    four_offsets = take(spv::ImageOperandsConstOffsetsMask);
    sample = take(spv::ImageOperandsSampleMask);
    least_level = take(spv::ImageOperandsMinLodMask);
    if ((mask & spv::ImageOperandsOffsetsMask) != 0) four_offsets = step.operands.size() - 1;
    if ((mask & spv::ImageOperandsSignExtendMask) != 0) is_signed = true;
    if ((mask & spv::ImageOperandsZeroExtendMask) != 0) is_signed = false;
  }

  size_t bias = 0;
  size_t level = 0;
  // For x, and then for y.
  size_t gradients = 0;
  size_t offset = 0;
  size_t four_offsets = 0;
  size_t sample = 0;
  size_t least_level = 0;
  // Unless it goes by the texel's type.
  std::optional<bool> is_signed;
};

}  // namespace sieve::reference

#endif  // REFERENCE_IMAGE_OPERANDS_H_
