// Rewrites text into other text that GLSL's preprocessor turns back into it. That is the
// preprocessor of C++98, in which an empty argument is undefined.

#ifndef PROGRAMS_GLSL_PREPROCESSOR_H_
#define PROGRAMS_GLSL_PREPROCESSOR_H_

#include <map>
#include <string>
#include <vector>

#include "cases/random.h"
#include "programs/program.pb.h"

namespace sieve::programs::glsl {

class Preprocessor {
 public:
  explicit Preprocessor(const Program& program) : program_(program) {}

  // Of the macros that the results so far use.
  const std::string& definitions() const { return definitions_; }

  // No text that these take may have a comma outside parentheses.
  std::string HideInMacro(const std::string& text, Random& random);
  // A use of a macro whose body names its parameters as Parameter does.
  std::string CallMacro(const std::string& body, const std::vector<std::string>& arguments,
                        Random& random);
  static std::string Parameter(size_t number);

  // These two take one token. The first leaves it as it is if it cannot be pasted.
  std::string Paste(const std::string& token, Random& random);
  static std::string Interrupt(const std::string& token, Random& random);

  // Puts whole lines into the one branch of a conditional that is taken.
  std::string UnderConditional(const std::string& lines, Random& random);

 private:
  // A condition's text, with the precedence of its outermost operator.
  struct Term {
    std::string text;
    int32_t value;
    int precedence;
  };

  // Returns the name. Equal definitions share one.
  std::string Define(const std::string& rest_of_line);
  std::string DefineAnew(const std::string& rest_of_line);
  Term DrawTerm(int depth, Random& random);
  Term DrawLeaf(Random& random);
  std::string DrawCondition(bool holds, Random& random);

  const Program& program_;
  std::string definitions_;
  std::map<std::string, std::string> names_;
  uint32_t count_ = 0;
};

}  // namespace sieve::programs::glsl

#endif  // PROGRAMS_GLSL_PREPROCESSOR_H_
