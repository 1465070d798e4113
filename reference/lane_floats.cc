// Sums, products and conversions of floats, in all lanes at once. The rules are Arithmetic's.

#include <spirv/unified1/GLSL.std.450.h>

#include "reference/lanes.h"
#include "reference/real_scalars.h"
#include "reference/vectorised.h"

namespace sieve::reference {
namespace {

using enum Certainty;
using Left = LaneEvaluation::Left;

constexpr uint32_t kFma = Operation::kGlsl + GLSLstd450Fma;
// So many lanes go through a step at a time, which keeps their Reals in the first cache.
constexpr uint32_t kBlock = 64;

// What may vary in the Arithmetic of lanes. A loop makes that itself, so that the rest is constant.
struct Format {
  bool is_half;
  bool rounds_to_nearest;
  bool keeps_denormals;
  Ledger* ledger;

  static std::optional<Format> Of(const Shape& shape, FloatModes modes, Ledger& ledger) {
    if (shape.width > 32 || FloatFormat(shape).is_brain || modes.keeps_specials ||
        modes.rounding > FloatModes::Rounding::kToNearest ||
        modes.denormals == FloatModes::Denormals::kFlush) {
      return std::nullopt;
    }
    return Format{shape.width == 16, modes.rounding == FloatModes::Rounding::kToNearest,
                  modes.denormals == FloatModes::Denormals::kPreserve, &ledger};
  }

  [[gnu::always_inline]] Arithmetic math() const {
    return {*ledger,
            is_half ? 16U : 32U,
            false,
            false,
            {rounds_to_nearest ? FloatModes::Rounding::kToNearest : FloatModes::Rounding::kAny,
             keeps_denormals ? FloatModes::Denormals::kPreserve : FloatModes::Denormals::kAny}};
  }
};

// Whether a sum or a product with it is estimated, whatever the other operand.
[[gnu::always_inline]] inline bool IsLoose(const Real& real) {
  return real.certainty > kBounded || (real.certainty == kBounded && real.IsComputed());
}

[[gnu::always_inline]] inline bool IsLeaf(const Real& real) {
  return real.certainty == kExact && !real.IsComputed();
}

// Those of a block of lanes. No mode of theirs keeps the sign of a zero.
struct Reals {
  template <typename Field>
  using Fields = std::array<Field, kBlock>;

  [[gnu::always_inline]] Real Get(size_t lane) const {
    return {.value = value[lane],
            .lowest = lowest[lane],
            .highest = highest[lane],
            .certainty = static_cast<Certainty>(grade[lane] >> 1),
            .is_pinned = (grade[lane] & 1) != 0,
            .chain = {units[lane], fraction_bits[lane]},
            .formula = {terms[lane], gain[lane], reach[lane]}};
  }

  // The same for a leaf, in a way that lets the compiler drop what no leaf needs.
  [[gnu::always_inline]] Real GetLeaf(size_t lane) const {
    return {.value = value[lane],
            .lowest = value[lane],
            .highest = value[lane],
            .chain = {units[lane], fraction_bits[lane]},
            .formula = {0, gain[lane], reach[lane]}};
  }

  [[gnu::always_inline]] bool IsKnown(size_t lane) const {
    return grade[lane] < 2 * static_cast<int>(kOpen);
  }

  [[gnu::always_inline]] void Set(size_t lane, const Real& real, bool is_known) {
    value[lane] = real.value;
    lowest[lane] = real.lowest;
    highest[lane] = real.highest;
    units[lane] = real.chain.units;
    reach[lane] = real.formula.reach;
    grade[lane] =
        (2 * static_cast<int>(is_known ? real.certainty : kOpen)) + (real.is_pinned ? 1 : 0);
    fraction_bits[lane] = real.chain.fraction_bits;
    terms[lane] = real.formula.terms;
    gain[lane] = real.formula.gain;
  }

  alignas(64) Fields<double> value;
  Fields<double> lowest;
  Fields<double> highest;
  Fields<double> units;
  Fields<double> reach;
  // The certainty, and below it whether the value is pinned.
  Fields<int> grade;
  Fields<int> fraction_bits;
  Fields<uint32_t> terms;
  Fields<int> gain;
  // Of all active lanes.
  bool are_leaves;
  bool are_loose;
};

class Block {
 public:
  Block(const Lanes& lanes, uint32_t first, Format format)
      : first_(first),
        count_(std::min(kBlock, lanes.end - first)),
        mask_(lanes.mask.data() + first),
        format_(format) {}

  void Read(const Column& column, Reals& out) const { Read(column, format_, out); }

  void Read(const Column& column, Format format, Reals& out) const {
    const uint32_t* bits = column.lower + first_;
    if (!column.has_notes) {
      return Fill(out, [=](size_t lane, bool&) { return format.math().Read<true>({bits[lane]}); });
    }
    const NoteId* notes = column.notes + first_;
    const auto fill = [&]<bool kHasOwnBounds> {
      Fill(out, [=, reach = column.reach + first_, low = column.low + first_,
                 high = column.high + first_](size_t lane, bool&) {
        return format.math().Read<true, kHasOwnBounds>(
            {bits[lane], notes[lane], reach[lane], {low[lane], high[lane]}});
      });
    };
    const bool have_own_bounds =
        Vectorised(0, count_, [=, mask = mask_](size_t lane) {
          return mask[lane] & (format.math().IsOwnBounds(notes[lane]) ? 0 : 1);
        }) == 0;
    have_own_bounds ? fill.operator()<true>() : fill.operator()<false>();
  }

  // Each lane takes the one at its index.
  void Gather(const Real* reals, const uint32_t* indices, Reals& out) const {
    Fill(out, [=](size_t lane, bool& is_known) {
      const Real& real = reals[indices[lane]];
      is_known = real.IsFinite();
      return real;
    });
  }

  void FromInteger(const Column& column, uint32_t width, bool is_signed, Reals& out) const {
    const uint32_t sign = is_signed ? 1U << (width - 1) : 0;
    Fill(out, [=, format = format_, bits = column.lower + first_](size_t lane, bool&) {
      const double value = static_cast<double>(bits[lane] ^ sign) - sign;
      return format.math().RoundedLeaf<true>(value, value, value);
    });
  }

  void Convert(const Reals& in, Reals& out) const {
    Fill(out, [format = format_, in = &in](size_t lane, bool& is_known) {
      is_known = in->IsKnown(lane);
      return format.math().Convert<true>(in->Get(lane));
    });
  }

  void Negate(Reals& reals) const {
    Fill(reals, [in = &reals](size_t lane, bool&) { return Arithmetic::Negate(in->Get(lane)); });
  }

  void Add(const Reals& first, const Reals& second, Reals& out) const {
    Combine<false>(first, second, out);
  }
  void Multiply(const Reals& first, const Reals& second, Reals& out) const {
    Combine<true>(first, second, out);
  }

  // Returns whether it leaves a lane.
  bool Write(const Reals& reals, Column& out, uint32_t* is_left) const {
    return reals.are_loose ? Write<true>(reals, out, is_left) : Write<false>(reals, out, is_left);
  }

 private:
  template <bool kAreLoose>
  bool Write(const Reals& reals, Column& out, uint32_t* is_left) const {
    out.has_notes = true;
    return Vectorised(
               0, count_,
               [format = format_, in = &reals, bits = out.lower + first_,
                notes = out.notes + first_, reach = out.reach + first_, low = out.low + first_,
                high = out.high + first_, is_left = is_left + first_, mask = mask_](size_t lane) {
                 Real real = in->Get(lane);
                 if (kAreLoose) real.certainty = real.certainty == kBounded ? kBounded : kEstimated;
                 const Scalar scalar = format.math().Write<true>(real);
                 bits[lane] = scalar.bits;
                 notes[lane] = scalar.note;
                 reach[lane] = scalar.reach;
                 low[lane] = scalar.bounds.low;
                 high[lane] = scalar.bounds.high;
                 return is_left[lane] |= mask[lane] & (in->IsKnown(lane) ? 0 : 1);
               }) != 0;
  }

  // make(lane, is_known) may clear its second argument.
  template <typename Maker>
  void Fill(Reals& reals, Maker make) const {
    const uint32_t others = Vectorised(0, count_, [=, out = &reals, mask = mask_](size_t lane) {
      bool is_known = true;
      Real real;
      [[clang::always_inline]] real = make(lane, is_known);
      out->Set(lane, real, is_known);
      return mask[lane] & ((IsLoose(real) ? 0 : 1) | (IsLeaf(real) ? 0 : 2));
    });
    reals.are_loose = (others & 1) == 0;
    reals.are_leaves = (others & 2) == 0;
  }

  // A loop works out every case that its lanes may meet, so the two commonest have their own.
  template <bool kMultiplies>
  void Combine(const Reals& first, const Reals& second, Reals& out) const {
    const auto fill = [&]<bool kAreLeaves, bool kAreLoose> {
      Fill(out, [format = format_, first = &first, second = &second](size_t lane, bool& is_known) {
        is_known = first->IsKnown(lane) && second->IsKnown(lane);
        const Real x = kAreLeaves ? first->GetLeaf(lane) : first->Get(lane);
        const Real y = kAreLeaves ? second->GetLeaf(lane) : second->Get(lane);
        const Arithmetic math = format.math();
        if constexpr (kAreLoose) {
          return kMultiplies ? math.EstimateProduct<true>(x.value * y.value, x, y)
                             : math.EstimateSum<true>(x, y);
        }
        return kMultiplies ? math.Multiply<true>(x, y) : math.Add<true>(x, y);
      });
    };
    if (first.are_loose || second.are_loose) return fill.template operator()<false, true>();
    if (first.are_leaves && second.are_leaves) return fill.template operator()<true, false>();
    fill.template operator()<false, false>();
  }

  const uint32_t first_;
  const uint32_t count_;
  const uint32_t* const mask_;
  const Format format_;
};

// Returns whether it leaves a lane.
bool EvaluateBlock(const LaneEvaluation& evaluation, const Block& block, uint32_t component,
                   Format operands) {
  const Step& step = evaluation.step;
  // NOLINTBEGIN(cppcoreguidelines-pro-type-member-init): each is filled before it is read.
  Reals a;
  Reals b;
  Reals result;
  // NOLINTEND(cppcoreguidelines-pro-type-member-init)
  const auto multiply = [&](uint32_t at, Reals& product) {
    block.Read(evaluation.In(0, at), a);
    block.Read(evaluation.In(1, at), b);
    block.Multiply(a, b, product);
  };
  switch (step.code) {
    case spv::OpFAdd:
    case spv::OpFSub:
      block.Read(evaluation.In(0, component), a);
      block.Read(evaluation.In(1, component), b);
      if (step.code == spv::OpFSub) block.Negate(b);
      block.Add(a, b, result);
      break;
    case spv::OpFNegate:
      block.Read(evaluation.In(0, component), result);
      block.Negate(result);
      break;
    case spv::OpFConvert:
      block.Read(evaluation.In(0, component), operands, a);
      block.Convert(a, result);
      break;
    case spv::OpConvertSToF:
    case spv::OpConvertUToF:
      block.FromInteger(evaluation.In(0, component), step.operands[0].type->shape.width,
                        step.code == spv::OpConvertSToF, result);
      break;
    default:
      multiply(component, result);
  }
  if (step.code == kFma) {
    block.Read(evaluation.In(2, component), b);
    block.Add(result, b, result);
  }
  for (uint32_t term = 1; step.code == spv::OpDot && term < step.operands[0].type->size; ++term) {
    multiply(term, a);
    block.Add(result, a, result);
  }
  return block.Write(result, *evaluation.results[component], evaluation.is_left);
}

}  // namespace

Left EvaluateFloats(const LaneEvaluation& evaluation, Ledger& ledger) {
  constexpr auto kCodes = std::to_array<uint32_t>(
      {spv::OpFAdd, spv::OpFMul, kFma, spv::OpFSub, spv::OpVectorTimesScalar, spv::OpDot,
       spv::OpFNegate, spv::OpFConvert, spv::OpConvertSToF, spv::OpConvertUToF});
  const Step& step = evaluation.step;
  if (!std::ranges::contains(kCodes, step.code) || step.no_contraction || step.is_relaxed)
    return Left::kAll;
  const Shape& taken = step.operands[0].type->shape;
  const bool takes_integers = taken.kind == Shape::Kind::kInt;
  const std::optional<Format> format = Format::Of(step.result.type->shape, step.modes, ledger);
  const std::optional<Format> operands =
      takes_integers ? format : Format::Of(taken, step.operand_modes, ledger);
  if (!format || !operands || taken.width > 32) return Left::kAll;
  for (uint32_t component = 0; takes_integers && component < evaluation.results.size();
       ++component) {
    if (!evaluation.registers.IsExact(evaluation.At(0, component))) return Left::kAll;
  }
  bool leaves_some = false;
  for (uint32_t component = 0; component < evaluation.results.size(); ++component) {
    for (uint32_t first = evaluation.lanes.first; first < evaluation.lanes.end; first += kBlock) {
      leaves_some |=
          EvaluateBlock(evaluation, Block(evaluation.lanes, first, *format), component, *operands);
    }
  }
  return leaves_some ? Left::kSome : Left::kNone;
}

std::vector<Real> MultiplyMatrices(const std::array<std::vector<Real>, 3>& operands,
                                   uint32_t columns, const Shape& shape, Ledger& ledger) {
  const auto& [first, second, addends] = operands;
  const std::optional<Format> format = Format::Of(shape, {}, ledger);
  if (!format || columns > kBlock) return {};
  std::vector<Real> sums = addends;
  const uint32_t inner = second.size() / columns;
  // A lane is a sum, and a block has whole rows, so that all blocks have the same second factors.
  const uint32_t count = std::min<size_t>(kBlock / columns * columns, sums.size());
  Lanes lanes = {.mask = std::vector<uint32_t>(kBlock)};
  lanes.Assign(FirstLanes(count));
  const Block block(lanes, 0, *format);
  std::array<uint32_t, kBlock> indices = {};
  const auto gather = [&](std::span<const Real> reals, auto index_of, Reals& out) {
    for (uint32_t lane = 0; lane < count; ++lane)
      indices[lane] = std::min<size_t>(index_of(lane), reals.size() - 1);
    block.Gather(reals.data(), indices.data(), out);
  };
  std::vector<Reals> factors(inner + 2);
  Reals& sum = factors[inner];
  Reals& product = factors[inner + 1];
  for (uint32_t term = 0; term < inner; ++term) {
    gather(
        second, [&](uint32_t lane) { return (term * columns) + (lane % columns); }, factors[term]);
  }
  for (uint32_t start = 0; start < sums.size(); start += count) {
    gather(sums, [&](uint32_t lane) { return start + lane; }, sum);
    for (uint32_t term = 0; term < inner; ++term) {
      gather(
          first, [&](uint32_t lane) { return ((start + lane) / columns * inner) + term; }, product);
      block.Multiply(product, factors[term], product);
      block.Add(sum, product, sum);
    }
    for (uint32_t lane = 0; lane < std::min<size_t>(count, sums.size() - start); ++lane)
      sums[start + lane] = sum.Get(lane);
  }
  return sums;
}

}  // namespace sieve::reference
