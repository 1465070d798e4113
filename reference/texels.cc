#include "reference/texels.h"

#include <algorithm>
#include <cmath>

#include "cases/text.h"
#include "reference/packing.h"
#include "reference/real.h"

namespace sieve::reference {
namespace {

using enum TexelFormat::Encoding;

constexpr uint32_t kAlpha = 3;
// Of a half, without its sign. The unsigned floats are its highest bits.
constexpr uint32_t kHalfBits = 15;

TexelFormat FormatOf(const Resource& resource, Ledger& ledger) {
  const std::optional<TexelFormat> format = FindTexelFormat(resource.format());
  if (!format) {
    ledger.Unsupported(
        Format("the reference does not model images of the format '{}'", resource.format()));
  }
  return *format;
}

TexelFormat::Encoding EncodingOf(const TexelFormat& format, uint32_t channel) {
  return format.encoding == kSrgb && channel == kAlpha ? kUnorm : format.encoding;
}

bool SharesExponent(const TexelFormat& format) {
  return format.IsPacked() && format.arrangement->shared_exponent.width != 0;
}

double SrgbToLinear(double encoded) {
  return encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
}

double LinearToSrgb(double linear) {
  linear = std::clamp(linear, 0.0, 1.0);
  return linear <= 0.0031308 ? linear * 12.92 : (1.055 * std::pow(linear, 1 / 2.4)) - 0.055;
}

// Vulkan states no precision. Devices use tables and polynomials that are good to half a step of
// the encoding, and may keep the result in twelve bits.
Scalar DecodeSrgb(const Scalar& stored, Ledger& ledger) {
  const Arithmetic math(ledger, 32);
  const auto linear = [&](double steps) {
    return SrgbToLinear((static_cast<double>(stored.bits) + steps) / 255);
  };
  if (!stored.IsExact()) return {FloatBits(linear(0), 32), ledger.Taint(stored.note)};
  return math.Write(Arithmetic::Estimate(
      math.Approximate(linear(0), linear(-0.5), linear(0.5), {.absolute = 0x1p-12}, {})));
}

// Devices widen a channel to 8 or 16 bits first, which is not exact for all of them.
bool WidensInexactly(Channel channel) {
  return channel.width % 8 != 0 || (channel.encoding == kSnorm && channel.width < 16);
}

Scalar DecodeWidened(const Scalar& stored, Channel channel, Ledger& ledger) {
  const Arithmetic math(ledger, 32);
  const Real real = math.Read(UnpackChannel(stored, channel, ledger));
  const Tolerance step = {.absolute = channel.width < 8 ? 1.0 / 255 : 0x1p-14};
  return math.Write(
      Arithmetic::Estimate(math.Approximate(real.value, real.lowest, real.highest, step, {real})));
}

Scalar DecodeChannel(const Scalar& stored, Channel channel, uint32_t width, Ledger& ledger) {
  switch (channel.encoding) {
    case kUint:
      return {stored.bits & WidthMask(width), ledger.Taint(stored.note)};
    case kSint:
      return {SignExtend(stored.bits, channel.width) & WidthMask(width), ledger.Taint(stored.note)};
    case kSrgb:
      return DecodeSrgb(stored, ledger);
    case kUfloat:
      return UnpackChannel({stored.bits << (kHalfBits - channel.width), ledger.Taint(stored.note)},
                           {kFloat, 16}, ledger);
    default:
      return WidensInexactly(channel) ? DecodeWidened(stored, channel, ledger)
                                      : UnpackChannel(stored, channel, ledger);
  }
}

// Vulkan does not say how these round, so only what they hold exactly is known.
Scalar EncodeUfloat(const Scalar& value, uint32_t width, Ledger& ledger) {
  const Arithmetic math(ledger, 32);
  const Real real = math.Read(value);
  const uint32_t spare = kHalfBits - width;
  const uint64_t bits = real.value > 0 ? FloatBits(std::min(real.value, 65504.0), 16) >> spare : 0;
  const double held = FloatValue(bits << spare, 16);
  const bool is_settled =
      real.highest <= 0 || (real.lowest == held && real.highest == held && held >= 0x1p-14);
  return {bits, math.Decision(is_settled, {real})};
}

Scalar EncodeChannel(Scalar value, Channel channel, uint32_t width, Ledger& ledger) {
  if (channel.encoding == kUint || channel.encoding == kSint) {
    const bool fits = channel.encoding == kUint
                          ? value.bits <= WidthMask(channel.width)
                          : SignExtend(value.bits, channel.width) == SignExtend(value.bits, width);
    return {value.bits & WidthMask(channel.width),
            fits ? ledger.Taint(value.note)
                 : ledger.Undefined("an integer does not fit the image's format")};
  }
  if (channel.encoding == kUfloat) return EncodeUfloat(value, channel.width, ledger);
  if (channel.encoding == kSrgb) {
    const Arithmetic math(ledger, 32);
    value = math.Write(Arithmetic::Estimate(
        math.Monotonic(math.Read(value), LinearToSrgb, {.absolute = 0.1 / 255})));
    channel.encoding = kUnorm;
  }
  channel.rounds_either_way = true;
  return PackChannel(value, channel, ledger);
}

}  // namespace

ImageView::ImageView(const Instruction& type, const Binding& binding, const Resource& resource,
                     uint64_t bytes, Ledger& ledger)
    : format(FormatOf(resource, ledger)),
      dimension(static_cast<spv::Dim>(Word(type, 1))),
      is_arrayed(Word(type, 3) != 0),
      axes(dimension == spv::Dim3D                                  ? 3
           : dimension == spv::Dim1D || dimension == spv::DimBuffer ? 1
                                                                    : 2),
      coordinate_count(std::min(axes + (is_arrayed || dimension == spv::DimCube ? 1 : 0), 3U)),
      samples(std::max(resource.image().samples(), 1U)) {
  if (FindSpirvTexelFormat(Word(type, 6)).value_or(format) != format) {
    ledger.Report(Problem::Kind::kUnpromised, "an image's format is not the declared one");
  }
  const Image& image = resource.image();
  if (dimension == spv::DimBuffer || !resource.has_image()) {
    levels = {{{bytes / format.TexelBytes(), 1, 1}, 0}};
    samples = 1;
    return;
  }
  if (bytes != resource.contents().size()) ledger.Unsupported("a part of an image is bound");
  for (uint32_t nth = 0; nth < ViewedLevels(binding, image); ++nth) {
    const auto [extent, first_texel] = LevelOf(image, binding.base_level() + nth);
    Level level = {{extent[0], axes > 1 ? extent[1] : 1, 1}, first_texel};
    if (coordinate_count > axes || axes == 3) level.extents.at(coordinate_count - 1) = extent[2];
    levels.push_back(level);
  }
}

std::optional<uint64_t> ImageView::Locate(uint32_t level,
                                          const std::array<uint64_t, 3>& coordinates,
                                          uint64_t sample) const {
  if (level >= levels.size() || sample >= samples) return std::nullopt;
  const auto& [extents, first_texel] = levels[level];
  uint64_t texel = 0;
  for (size_t axis = extents.size(); axis-- > 0;) {
    if (coordinates[axis] >= extents[axis]) return std::nullopt;
    texel = (texel * extents[axis]) + coordinates[axis];
  }
  return (first_texel + (texel * samples) + sample) * format.TexelBytes();
}

Scalar TexelOne(const TexelFormat& format) { return {format.IsInteger() ? 1 : FloatBits(1, 32)}; }

Texel DefaultTexel(const TexelFormat& format) { return {{{}, {}, {}, TexelOne(format)}}; }

double SharedStep(const Storage& storage, uint64_t offset, const TexelFormat& format,
                  Ledger& ledger) {
  if (!SharesExponent(format)) return 0;
  const uint64_t word = storage.Read(offset, format.channel_bytes, ledger).bits;
  const TexelFormat::Field field = format.arrangement->shared_exponent;
  return std::ldexp(1, static_cast<int>((word >> field.offset) & WidthMask(field.width)) - 24);
}

Texel ReadTexel(const Storage& storage, uint64_t offset, const TexelFormat& format, uint32_t width,
                Ledger& ledger) {
  Texel texel = DefaultTexel(format);
  const Scalar word =
      format.IsPacked() ? storage.Read(offset, format.channel_bytes, ledger) : Scalar();
  const auto part = [&](TexelFormat::Field field) {
    return (word.bits >> field.offset) & WidthMask(field.width);
  };
  const double shared_step = SharedStep(storage, offset, format, ledger);
  for (uint32_t channel = 0; channel < format.channels; ++channel) {
    const TexelFormat::Field field = format.FieldOf(channel);
    if (SharesExponent(format)) {
      const double value = static_cast<double>(part(field)) * shared_step;
      texel[channel] = {FloatBits(value, 32), ledger.Taint(word.note)};
      continue;
    }
    const Scalar stored = format.IsPacked()
                              ? Scalar{part(field), ledger.Taint(word.note)}
                              : storage.Read(offset + (field.offset / 8), field.width / 8, ledger);
    texel[channel] =
        DecodeChannel(stored, {EncodingOf(format, channel), field.width}, width, ledger);
  }
  return texel;
}

Texel EncodeTexel(const Texel& texel, const TexelFormat& format, uint32_t width, Ledger& ledger) {
  if (SharesExponent(format)) {
    ledger.Unsupported("the reference does not model writes to images with a shared exponent");
  }
  Texel words = {};
  for (uint32_t channel = 0; channel < format.channels; ++channel) {
    const TexelFormat::Field field = format.FieldOf(channel);
    const Scalar stored =
        EncodeChannel(texel[channel], {EncodingOf(format, channel), field.width}, width, ledger);
    if (format.IsPacked()) {
      words[0] = {words[0].bits | (stored.bits << field.offset),
                  ledger.Taint(words[0].note, stored.note)};
    } else {
      words.at(field.offset / field.width) = stored;
    }
  }
  return words;
}

}  // namespace sieve::reference
