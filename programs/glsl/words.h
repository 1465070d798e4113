// GLSL's words for types and numbers.

#ifndef PROGRAMS_GLSL_WORDS_H_
#define PROGRAMS_GLSL_WORDS_H_

#include <string>

#include "programs/types.h"

namespace sieve::programs::glsl {

// Without any brackets. The synonym is mat2x2 for mat2.
std::string TypeWord(Type type, bool prefers_synonym = false);
// "[2][3]". Empty for a type that is no array.
std::string Brackets(Type type);

// It is one token, unless it starts with a minus or is a constructor. A float has all its digits,
// so that a compiler which folds in higher precision starts from the same number.
std::string LiteralText(const Program& program, const Expression& literal);

}  // namespace sieve::programs::glsl

#endif  // PROGRAMS_GLSL_WORDS_H_
