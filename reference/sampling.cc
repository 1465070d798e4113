#include "reference/sampling.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "reference/footprint.h"
#include "reference/image_operands.h"
#include "reference/real.h"

namespace sieve::reference {
namespace {

using enum TexelFormat::Encoding;

constexpr double kSubTexelStep = 1.0 / (1 << kSubTexelBits);
// Of a level of detail: the least that Vulkan allows is four bits.
constexpr double kLevelSteps = 16;
// The offsets that every device takes.
constexpr int64_t kLeastOffset = -8;
constexpr int64_t kMostOffset = 7;
constexpr std::string_view kUnsettled = "the precision of a sampler decides which texel it reads";

using Colour = std::array<Span, 4>;
using Offset = std::array<int64_t, 3>;

// A place in an image, before a level is chosen.
struct Place {
  std::array<Span, 3> coordinates;
  // With a cube's face counted in.
  int64_t layer = 0;
};

// Thrown when nothing can be said of the result.
struct Unbounded {
  NoteId note;
};

void AddScaled(Colour& sum, const Colour& part, double weight) {
  for (size_t channel = 0; channel < sum.size(); ++channel) {
    sum[channel].value += weight * part[channel].value;
    sum[channel].lowest += weight * part[channel].lowest;
    sum[channel].highest += weight * part[channel].highest;
  }
}

// The first colour that is included gives the value.
void Include(std::optional<Colour>& hull, const Colour& colour) {
  if (!hull) hull = colour;
  for (size_t channel = 0; channel < colour.size(); ++channel) {
    (*hull)[channel].Include(colour[channel]);
  }
}

// What one step of a blend may lose: devices filter in no more bits than the format has.
double BlendError(const TexelFormat& format, uint32_t channel, double magnitude) {
  const int width = static_cast<int>(format.FieldOf(channel).width);
  switch (format.encoding) {
    case kFloat:
      return width == 16 ? std::max(magnitude, 0x1p-4) * 0x1p-10 : magnitude * 0x1p-21;
    case kUfloat:
      return std::max(magnitude, 0x1p-9) * std::ldexp(1.0, 5 - width);
    default:
      return 1 / (std::ldexp(1.0, std::min(width, 13) - (format.encoding == kSnorm ? 1 : 0)) - 1);
  }
}

class Sampling {
 public:
  Sampling(const Evaluation& evaluation, const ImageView& view, const Sampler& sampler,
           const TexelReader& read)
      : evaluation_(evaluation),
        operands_(evaluation.step),
        view_(view),
        sampler_(sampler),
        read_(read),
        ledger_(evaluation.ledger),
        math_(ledger_, 32),
        is_cube_(view.dimension == spv::DimCube) {}

  Texel Run() {
    try {
      CheckUse();
      return evaluation_.step.code == spv::OpImageGather ? Gather() : Filter();
    } catch (const Unbounded& unbounded) {
      Texel texel;
      texel.fill({0, unbounded.note});
      return texel;
    }
  }

 private:
  // A texel that the result may depend on. The border has no offset.
  struct Source {
    std::optional<uint64_t> offset;
    Texel texel;
    double shared_step;
    Colour colour;
  };

  [[noreturn]] void Unsettled() const { throw Unbounded{ledger_.Open(kUnsettled)}; }

  void CheckUse() const {
    const bool is_gather = evaluation_.step.code == spv::OpImageGather;
    if (view_.format.IsInteger() && HasLinearFilter(sampler_) && !is_gather) {
      ledger_.Void("an image of integers is sampled with a linear filter");
      throw Unbounded{ledger_.Undefined("an image of integers is sampled with a linear filter")};
    }
    if (sampler_.unnormalized() &&
        (evaluation_.step.code != spv::OpImageSampleExplicitLod || operands_.offset != 0 ||
         view_.axes > 2 || view_.coordinate_count > view_.axes || view_.levels.size() > 1)) {
      throw Unbounded{ledger_.Undefined(
          "unnormalised coordinates are used with an offset, a gather, a projection, layers or "
          "mip levels")};
    }
  }

  Span Float(size_t operand, uint32_t component = 0) {
    const Arithmetic math(ledger_, evaluation_.WidthIn(operand));
    const Real real = math.Read(evaluation_.In(operand, component));
    if (!real.IsKnown()) throw Unbounded{real.note};
    if (!std::isfinite(real.highest - real.lowest) || !std::isfinite(real.value)) {
      throw Unbounded{ledger_.Open("a sampler is given an infinity or a NaN")};
    }
    choosers_.push_back(real);
    return {real.value, real.lowest, real.highest};
  }

  int64_t Integer(size_t operand, uint32_t component, uint32_t width) const {
    const Scalar& scalar = evaluation_.In(operand, component);
    if (!scalar.IsExact()) throw Unbounded{ledger_.Taint(scalar.note)};
    return SignExtend(scalar.bits, width);
  }

  // `nth` is the place in an array of offsets.
  Offset OffsetIn(size_t operand, uint32_t nth = 0) const {
    Offset offset = {};
    if (operand == 0) return offset;
    const Type& type = evaluation_.TypeIn(operand);
    const uint32_t width = (type.opcode == spv::OpTypeArray ? *type.element : type).shape.width;
    for (uint32_t axis = 0; axis < view_.axes; ++axis) {
      offset[axis] = Integer(operand, (nth * view_.axes) + axis, width);
      if (offset[axis] < kLeastOffset || offset[axis] > kMostOffset) {
        throw Unbounded{ledger_.Open("a sampler's offset is one that not every device takes")};
      }
    }
    return offset;
  }

  // Every layer and face that may be chosen, with the reference's own first.
  std::vector<Place> Places() {
    const uint32_t count = is_cube_ ? 3 : view_.axes;
    std::array<Span, 3> given;
    for (uint32_t axis = 0; axis < count; ++axis) given[axis] = Float(1, axis);
    if (evaluation_.step.code == spv::OpImageSampleProjExplicitLod) {
      const Span divisor = Float(1, count);
      if (divisor.Magnitude().lowest == 0) Unsettled();
      for (Span& coordinate : given) coordinate = coordinate.Over(divisor);
    }
    const int64_t faces = is_cube_ ? 6 : 1;
    std::vector<Tap> layers = {{0, 0}};
    if (view_.is_arrayed) {
      const auto all = static_cast<int64_t>(view_.levels[0].extents[view_.coordinate_count - 1]);
      const double last = static_cast<double>(std::max<int64_t>(all / faces, 1) - 1);
      layers = NearestTaps(Float(1, count).Clamped(0, last).Scaled(1, 0.5).Widened(0x1p-20));
    }
    std::vector<Place> places;
    for (const Tap& layer : layers) {
      if (!is_cube_) places.push_back({given, layer.first});
      for (const auto& [face, on_face] : is_cube_ ? CubePlaces(given) : std::vector<CubePlace>()) {
        places.push_back({{on_face[0], on_face[1]}, (layer.first * faces) + face});
      }
    }
    if (places.empty()) Unsettled();
    return places;
  }

  // Vulkan lets a device take the length of a gradient to be anything between its largest part and
  // the square root of two times the sum of its parts.
  Span LevelOfGradients() {
    if (is_cube_) return {0, -kLevelSteps, kLevelSteps};
    Span scale = Span::Of(0x1p-32);
    for (const size_t operand : {operands_.gradients, operands_.gradients + 1}) {
      Span length;
      for (uint32_t axis = 0; axis < view_.axes; ++axis) {
        const auto extent = static_cast<double>(view_.levels[0].extents[axis]);
        const Span part = Float(operand, axis).Magnitude().Scaled(extent);
        length = {std::hypot(length.value, part.value), std::max(length.lowest, part.lowest),
                  length.highest + (std::numbers::sqrt2 * part.highest)};
      }
      scale = {std::max(scale.value, length.value), std::max(scale.lowest, length.lowest),
               std::max(scale.highest, length.highest)};
    }
    // Devices take a rough logarithm.
    return Span{std::log2(scale.value), std::log2(scale.lowest), std::log2(scale.highest)}.Widened(
        2 / kLevelSteps);
  }

  Span LevelOfDetail() {
    Span level = operands_.gradients != 0 ? LevelOfGradients() : Float(operands_.level);
    level = level.Scaled(1, sampler_.lod_bias());
    if (operands_.least_level != 0) {
      const Span least = Float(operands_.least_level);
      level = {std::max(level.value, least.value), std::max(level.lowest, least.lowest),
               std::max(level.highest, least.highest)};
    }
    level = level.Clamped(sampler_.min_lod(), sampler_.max_lod());
    return {level.value, std::floor(level.lowest * kLevelSteps) / kLevelSteps,
            std::ceil(level.highest * kLevelSteps) / kLevelSteps};
  }

  // In texels of a level. `shift` moves the edges that matter onto whole numbers.
  Span InTexels(const Place& place, uint32_t axis, uint32_t level, int64_t offset,
                double shift) const {
    const uint64_t extent = view_.levels[level].extents[axis];
    const auto size = static_cast<double>(extent);
    const Span scaled = place.coordinates[axis].Scaled(sampler_.unnormalized() ? 1 : size);
    const Span moved = scaled.Scaled(1, static_cast<double>(offset) + shift);
    // Nothing rounds here. But a device that mirrors the coordinate and not the texel, or that
    // takes the nearest texel by way of a blend, ends on the other side of an edge.
    const double steps = scaled.value / kSubTexelStep;
    const Sampler::AddressMode mode = AddressModes(sampler_)[axis];
    if (scaled.IsPoint() && steps == std::floor(steps) && std::has_single_bit(extent) &&
        std::min(scaled.value, moved.value) >= 0 && std::max(scaled.value, moved.value) < size &&
        mode != Sampler::MIRRORED_REPEAT && mode != Sampler::MIRROR_CLAMP_TO_EDGE &&
        sampler_.mag_filter() == sampler_.min_filter()) {
      return moved;
    }
    // Some devices hold a coordinate in 16 bits of fraction before they scale it.
    return moved.Widened(kSubTexelStep + (size * 0x1p-15) + (scaled.Magnitude().highest * 0x1p-21));
  }

  Texel Border() const {
    if (HasIntegerBorder(sampler_) != view_.format.IsInteger()) {
      throw Unbounded{ledger_.Undefined("a sampler's border colour is not of the image's type")};
    }
    const Sampler::BorderColor colour = sampler_.border_color();
    const bool is_white = colour >= Sampler::FLOAT_OPAQUE_WHITE;
    const bool is_opaque = colour >= Sampler::FLOAT_OPAQUE_BLACK;
    if (is_opaque && !is_white && view_.format.FieldOf(0).width == 4) {
      throw Unbounded{ledger_.Open("a device may swap the channels of a border of four bits")};
    }
    Texel texel = DefaultTexel(view_.format);
    for (uint32_t channel = 0; channel < view_.format.channels; ++channel) {
      const bool is_one = channel == 3 ? is_opaque : is_white;
      texel[channel] = is_one ? TexelOne(view_.format) : Scalar();
    }
    return texel;
  }

  Colour Use(std::optional<uint64_t> offset) {
    const auto known = std::ranges::find(sources_, offset, &Source::offset);
    if (known != sources_.end()) return known->colour;
    Source source = {offset, offset ? read_.texel(*offset) : Border(),
                     offset ? read_.shared_step(*offset) : 0};
    for (uint32_t channel = 0; channel < 4 && !view_.format.IsInteger(); ++channel) {
      const Real real = math_.Read(source.texel[channel]);
      source.colour[channel] =
          real.IsKnown() ? Span{real.value, real.lowest, real.highest} : Span::Of(real.value);
    }
    return sources_.emplace_back(source).colour;
  }

  Colour CubeTexelAt(uint32_t level, int64_t layer, int64_t x, int64_t y, bool is_seamless) {
    const auto size = static_cast<int64_t>(view_.levels[level].extents[0]);
    const auto use = [&](int64_t at_x, int64_t at_y, bool is_outside) {
      CubeTexel texel = {static_cast<uint32_t>(layer % 6), at_x, at_y};
      if (is_outside) texel = AcrossEdge(texel, size);
      const std::optional<uint64_t> offset =
          view_.Locate(level, {static_cast<uint64_t>(texel.x), static_cast<uint64_t>(texel.y),
                               static_cast<uint64_t>(layer - (layer % 6) + texel.face)});
      if (!offset) throw Unbounded{ledger_.Undefined("an image that is no cube is sampled as one")};
      return Use(offset);
    };
    const int64_t inner_x = std::clamp<int64_t>(x, 0, size - 1);
    const int64_t inner_y = std::clamp<int64_t>(y, 0, size - 1);
    if (!is_seamless) return use(inner_x, inner_y, false);
    if (x == inner_x || y == inner_y) return use(x, y, x != inner_x || y != inner_y);
    // Any blend of the three texels at a corner may stand for the fourth.
    std::optional<Colour> hull;
    Include(hull, use(inner_x, inner_y, false));
    Include(hull, use(x, inner_y, true));
    Include(hull, use(inner_x, y, true));
    blends_ = std::max(blends_, 1);
    return *hull;
  }

  Colour TexelAt(uint32_t level, int64_t layer, const Offset& texel, bool is_linear) {
    if (is_cube_) return CubeTexelAt(level, layer, texel[0], texel[1], is_linear);
    std::array<uint64_t, 3> wrapped = {};
    if (view_.is_arrayed) wrapped.at(view_.coordinate_count - 1) = layer;
    for (uint32_t axis = 0; axis < view_.axes; ++axis) {
      const auto size = static_cast<int64_t>(view_.levels[level].extents[axis]);
      const std::optional<int64_t> inside = Wrap(texel[axis], size, AddressModes(sampler_)[axis]);
      if (!inside) return Use(std::nullopt);
      wrapped[axis] = *inside;
    }
    return Use(view_.Locate(level, wrapped));
  }

  // Calls visit(taps) for each choice of one tap an axis, the reference's own first.
  template <typename Visitor>
  void ForEachChoice(const std::array<std::vector<Tap>, 3>& taps, const Visitor& visit) const {
    if (std::ranges::any_of(taps, &std::vector<Tap>::empty)) Unsettled();
    for (const Tap& z : taps[2]) {
      for (const Tap& y : taps[1]) {
        for (const Tap& x : taps[0]) visit(std::array{x, y, z});
      }
    }
  }

  Colour FilterLevel(const Place& place, uint32_t level, bool is_linear) {
    const Offset offset = OffsetIn(operands_.offset);
    std::array<std::vector<Tap>, 3> taps;
    taps.fill({{0, 0}});
    for (uint32_t axis = 0; axis < view_.axes; ++axis) {
      const Span texels = InTexels(place, axis, level, offset[axis], is_linear ? -0.5 : 0);
      taps[axis] = is_linear ? LinearTaps(texels) : NearestTaps(texels);
    }
    if (is_linear) blends_ = std::max(blends_, static_cast<int>(view_.axes));
    std::optional<Colour> hull;
    ForEachChoice(taps, [&](const std::array<Tap, 3>& chosen) {
      Colour sum;
      for (uint32_t corner = 0; corner < (is_linear ? 1U << view_.axes : 1); ++corner) {
        Offset texel = {};
        double weight = 1;
        for (uint32_t axis = 0; axis < view_.axes; ++axis) {
          const bool is_second = (corner >> axis & 1) != 0;
          texel[axis] = chosen[axis].first + (is_second ? 1 : 0);
          weight *= is_second ? chosen[axis].weight : 1 - chosen[axis].weight;
        }
        // A texel without weight is still used: an infinity there may spoil the blend.
        AddScaled(sum, TexelAt(level, place.layer, texel, is_linear), weight);
      }
      Include(hull, sum);
    });
    return *hull;
  }

  Texel Filter() {
    const Span detail = LevelOfDetail();
    const Span level = detail.Clamped(0, static_cast<double>(view_.levels.size() - 1));
    const std::vector<Tap> levels =
        sampler_.mipmap_filter() == Sampler::LINEAR
            ? LinearTaps(level)
            : NearestTaps(Span{level.value - 0x1p-30, level.lowest - 0x1p-30, level.highest}.Scaled(
                  1, 0.5));
    if (levels.empty()) Unsettled();
    const auto filter_at = [&](double at) {
      return at <= 0 ? sampler_.mag_filter() : sampler_.min_filter();
    };
    std::vector<Sampler::Filter> filters = {filter_at(detail.value)};
    for (const double end : {detail.lowest, detail.highest}) {
      if (!std::ranges::contains(filters, filter_at(end))) filters.push_back(filter_at(end));
    }
    std::optional<Colour> hull;
    for (const Place& place : Places()) {
      for (const Sampler::Filter filter : filters) {
        for (const auto& [first, weight] : levels) {
          Colour sum;
          AddScaled(sum, FilterLevel(place, first, filter == Sampler::LINEAR), 1 - weight);
          if (weight > 0)
            AddScaled(sum, FilterLevel(place, first + 1, filter == Sampler::LINEAR), weight);
          Include(hull, sum);
        }
      }
    }
    // A device may take the path for blending even where one texel has all the weight.
    if (sampler_.mipmap_filter() == Sampler::LINEAR && view_.levels.size() > 1) ++blends_;
    if (sampler_.mag_filter() != sampler_.min_filter()) blends_ = std::max(blends_, 1);
    Texel result;
    for (uint32_t channel = 0; channel < 4; ++channel) result[channel] = Finish(*hull, channel);
    return result;
  }

  Texel Gather() {
    constexpr std::array<Offset, 4> kCorners = {{{0, 1}, {1, 1}, {1, 0}, {0, 0}}};
    const int64_t channel = Integer(2, 0, evaluation_.WidthIn(2));
    if (channel < 0 || channel > 3) throw Unbounded{ledger_.Undefined("a gather names no channel")};
    if (operands_.bias != 0 || operands_.level != 0) {
      ledger_.Unsupported("the reference does not model gathers with a level of detail");
    }
    const std::vector<Place> places = Places();
    Texel result;
    for (uint32_t nth = 0; nth < 4; ++nth) {
      const bool has_own = operands_.four_offsets != 0;
      const Offset offset =
          has_own ? OffsetIn(operands_.four_offsets, nth) : OffsetIn(operands_.offset);
      const Offset corner = has_own ? Offset() : kCorners[nth];
      std::optional<Colour> hull;
      sources_.clear();
      blends_ = 0;
      for (const Place& place : places) {
        ForEachChoice({NearestTaps(InTexels(place, 0, 0, offset[0], -0.5)),
                       NearestTaps(InTexels(place, 1, 0, offset[1], -0.5)),
                       {{0, 0}}},
                      [&](const std::array<Tap, 3>& chosen) {
                        const Offset texel = {chosen[0].first + corner[0],
                                              chosen[1].first + corner[1]};
                        Include(hull, TexelAt(0, place.layer, texel, true));
                      });
      }
      result[nth] = Finish(*hull, channel);
    }
    return result;
  }

  // The one texel that can be read. It is only as sure as the floats that chose it.
  Scalar Settled(const Scalar& texel) const {
    NoteId doubt = 0;
    for (const Real& chooser : choosers_)
      doubt = ledger_.Taint(doubt, math_.Decision(true, {chooser}));
    if (doubt == 0) return texel;
    if (view_.format.IsInteger()) return {texel.bits, ledger_.Taint(doubt, texel.note)};
    return math_.Write(Arithmetic::Estimate(math_.Read(texel)));
  }

  Scalar Finish(const Colour& hull, uint32_t channel) const {
    const Scalar& first = sources_[0].texel[channel];
    if (channel >= view_.format.channels && (blends_ == 0 || view_.format.IsInteger()))
      return first;
    const bool are_alike = std::ranges::all_of(sources_, [&](const Source& source) {
      const Scalar& texel = source.texel[channel];
      return texel.bits == first.bits && (sources_.size() == 1 || texel.IsExact());
    });
    if (are_alike && blends_ == 0) return Settled(first);
    if (view_.format.IsInteger()) {
      NoteId note = ledger_.Open(kUnsettled);
      for (const Source& source : sources_) note = ledger_.Taint(note, source.texel[channel].note);
      return {first.bits, note};
    }
    Span texels = sources_[0].colour[channel];
    for (const Source& source : sources_) {
      const Real real = math_.Read(source.texel[channel]);
      if (!real.IsKnown()) return math_.Write(real);
      if (!std::isfinite(real.highest - real.lowest) || !std::isfinite(real.value)) {
        return {first.bits, ledger_.Open("an infinity or a NaN is filtered")};
      }
      texels.Include(source.colour[channel]);
    }
    // A device may blend at the largest exponent, even that of a texel which is zero.
    const double shared_step =
        std::ranges::max_element(sources_, {}, &Source::shared_step)->shared_step;
    // Products of weights are rounded as the weights are.
    const double error = (kSubTexelStep * (texels.highest - texels.lowest)) + shared_step +
                         BlendError(view_.format, channel < view_.format.channels ? channel : 0,
                                    texels.Magnitude().highest);
    const Span& span = hull[channel];
    return math_.Write(Arithmetic::Estimate(math_.Approximate(span.value, span.lowest, span.highest,
                                                              {.absolute = blends_ * error}, {})));
  }

  const Evaluation& evaluation_;
  const ImageOperands operands_;
  const ImageView& view_;
  const Sampler& sampler_;
  const TexelReader& read_;
  Ledger& ledger_;
  const Arithmetic math_;
  const bool is_cube_;
  // The floats that decide which texels are read.
  std::vector<Real> choosers_;
  // The reference's own choice comes first.
  std::vector<Source> sources_;
  // How many steps of blending a texel may pass through.
  int blends_ = 0;
};

}  // namespace

Texel Sample(const Evaluation& evaluation, const ImageView& view, const Sampler& sampler,
             const TexelReader& read) {
  return Sampling(evaluation, view, sampler, read).Run();
}

}  // namespace sieve::reference
