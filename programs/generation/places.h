// Draws the way from a value to a part of it: members, indices and swizzles.

#ifndef PROGRAMS_GENERATION_PLACES_H_
#define PROGRAMS_GENERATION_PLACES_H_

#include <functional>

#include "programs/generation/values.h"

namespace sieve::programs {

struct Route {
  Type wanted;
  bool is_written = false;
  // Gives any integer of that type, for an index. Without it, indices are literals.
  std::function<Expression(Type)> draw_integer;
};

bool Reaches(const Program& program, Type from, const Route& route);

// The value's type must reach the wanted one.
Expression Descend(Context& context, Expression value, const Route& route);

}  // namespace sieve::programs

#endif  // PROGRAMS_GENERATION_PLACES_H_
