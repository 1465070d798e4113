// The numbers that constants and inputs are drawn from.

#ifndef MUTATORS_GENERATION_NUMBERS_H_
#define MUTATORS_GENERATION_NUMBERS_H_

#include "cases/index.h"
#include "cases/random.h"

namespace sieve {

struct Domain {
  enum class Kind : uint8_t {
    // Integers that are small `number` times in a hundred, else at an edge. Floats that are small
    // and dyadic, so that arithmetic on them is exact.
    kUsual,
    // As kUsual, but floats may be huge, tiny, inexact or not finite.
    kWild,
    // The bits in `number`.
    kFixed,
    // Integers from zero up to `number`, which is left out.
    kBelow,
    // Above zero.
    kPositive,
    // Floats strictly between zero and one.
    kFraction,
    // Floats above one.
    kAboveOne,
  };

  // An integer that comes up far more often than others, so that it meets itself.
  enum class Favourite : uint8_t { kNone, kMinimum, kMaximum, kMinusOne };

  Kind kind = Kind::kUsual;
  uint64_t number = 40;
  Favourite favourite = Favourite::kNone;

  static Domain Fixed(uint64_t bits) { return {Kind::kFixed, bits}; }
  static Domain Below(uint64_t limit) { return {Kind::kBelow, limit}; }
};

// One component of that shape.
uint64_t DrawBits(Random& random, Shape shape, Domain domain = {});

// A number that a rewrite rule might pair with this one: its negation, its neighbour and so on.
uint64_t RelatedBits(Random& random, Shape shape, uint64_t bits);

inline constexpr Shape kBoolShape = {Shape::Kind::kBool, 1, false, 1};
inline constexpr Shape kUintShape = {Shape::Kind::kInt, 32, false, 1};
inline constexpr Shape kIntShape = {Shape::Kind::kInt, 32, true, 1};
inline constexpr Shape kFloatShape = {Shape::Kind::kFloat, 32, false, 1};

constexpr Shape WithCount(Shape shape, uint32_t count) {
  shape.count = count;
  return shape;
}
constexpr Shape WithWidth(Shape shape, uint32_t width) {
  shape.width = width;
  return shape;
}
constexpr Shape WithSign(Shape shape, bool is_signed) {
  shape.is_signed = is_signed;
  return shape;
}
constexpr bool IsInt(Shape shape) { return shape.kind == Shape::Kind::kInt; }
constexpr bool IsFloat(Shape shape) { return shape.kind == Shape::Kind::kFloat; }
constexpr bool IsBool(Shape shape) { return shape.kind == Shape::Kind::kBool; }

}  // namespace sieve

#endif  // MUTATORS_GENERATION_NUMBERS_H_
